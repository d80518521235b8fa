"""Each label's strongest features, as readable text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wordprint.features.store import View
from wordprint.learners.learner import Scorer
from wordprint.learners.linear import Linear, both_sides
from wordprint.model.task import Task

FEWEST_ROWS = 3
"""People share models, and a phrase from one or two rows could give a person away."""

_SHOWN, _CONSIDERED = 12, 30_000


def strongest(task: Task, members: Sequence[tuple[View, Scorer]]) -> dict[str, tuple[str, ...]]:
    """By weight times the root of how many rows have the feature, in the first block of each linear member."""
    labels = task.targets.labels
    found: list[Counter[str]] = [Counter() for _ in labels]
    for view, scorer in members:
        extraction = task.store.extraction(view.blocks[0])
        if not isinstance(scorer, Linear) or extraction.rows_with is None:
            continue
        sources = view.transforms[0].sources(np.arange(view.widths[0]))
        rows = np.where(sources >= 0, extraction.rows_with[sources], 0)
        columns = np.flatnonzero(rows >= FEWEST_ROWS)[:_CONSIDERED]
        if not len(columns):
            continue
        weights = both_sides(scorer.weights[columns].astype(np.float32))
        if not task.targets.multi_label:
            weights -= weights.mean(axis=1, keepdims=True)
        strength = np.ascontiguousarray(weights.T) * np.sqrt(rows[columns], dtype=np.float32)
        top = np.argpartition(-strength, min(_SHOWN, len(columns) - 1), axis=1)[:, :_SHOWN]
        names = iter(extraction.names(sources[columns[top.ravel()]]))
        for tally, values in zip(found, np.take_along_axis(strength, top, axis=1).tolist(), strict=True):
            tally.update({next(names): value for value in values})
    return {
        label: tuple(name for name, _ in (+tally).most_common(_SHOWN))
        for label, tally in zip(labels, found, strict=True)
    }
