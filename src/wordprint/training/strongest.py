"""Each label's strongest features, as readable text.

A feature's strength for a label is how much more it adds to that label's score in the label's own texts than in the
other texts: weight * (mean value in its own texts - mean value in the others).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Sparse, sparse
from wordprint.features.ngrams import NgramBlock
from wordprint.features.ngrams.selection import Columns
from wordprint.features.store import View
from wordprint.features.totals import label_totals, overall_totals
from wordprint.learners.linear.scorer import Linear
from wordprint.training.members import FittedMember
from wordprint.training.task import Task, renumbered

# No tuning of these constants is recorded, so take them as judgements.
FEWEST_SOURCES = 3
"""A feature is shown only if this many groups and different texts have it, since a rarer one could reveal a person."""

_SHOWN, _CONSIDERED = 12, 30_000  # So many features are shown for a label, from among so many of the commonest.
_MOST_STRENGTHS = 10_000_000  # Among many labels fewer features are considered, to keep features times labels to this.
_MOST_DIGITS = 4  # A year or an error code is shown. A longer number may be one person's phone, card or account.
# A sample of this many bytes is shared among the labels, and each label gets at least this many rows.
_SAMPLE_BYTES, _FEWEST_SAMPLED = 2_000_000, 10


def _sample(task: Task) -> np.ndarray:
    """Ascending rows, with about as much text of each label."""
    strata, labels = task.targets.strata(), len(task.targets.labels)
    rows, size = np.bincount(strata, minlength=labels), np.bincount(strata, task.sizes, labels)
    shares = np.maximum(_SAMPLE_BYTES / labels / np.maximum(size, 1), _FEWEST_SAMPLED / np.maximum(rows, 1))
    return np.flatnonzero(np.random.default_rng(task.seed).random(len(task), np.float32) < shares[strata])


def _sources_with(x: Sparse, source_of_row: np.ndarray) -> np.ndarray:
    """For each column, how many different sources have it."""
    pairs = np.sort(np.repeat(source_of_row.astype(np.int64), np.diff(x.indptr)) * x.width + x.indices)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % x.width, minlength=x.width)


def _contrasts(task: Task, rows: np.ndarray, x: Sparse) -> np.ndarray:
    """Labels by columns: how far the mean in a label's own rows exceeds that in the others, or 0 if it is not shown.

    Each group or set of duplicates counts once, so that no one person's words come first.
    """
    groups, targets = renumbered(task.split_groups[rows]), task.targets.take(rows)
    examples = Examples(targets, (1 / np.bincount(groups)[groups]).astype(np.float32))
    own, total = label_totals(x, examples), overall_totals(x, examples)
    shared = np.minimum(_sources_with(x, groups), _sources_with(x, task.duplicates.sets[rows])) >= FEWEST_SOURCES
    for label, size in enumerate(targets.counts(examples.weights).tolist()):
        others = (total - own[label]) / max(groups.max() + 1 - size, 1e-3)
        members = np.flatnonzero(targets.has(np.array([label])))
        # An author with one book still has features, among the words that other books have too.
        widespread = _sources_with(x.take(members), groups[members]) >= min(FEWEST_SOURCES, len({*groups[members]}))
        own[label] = np.maximum(own[label] / max(size, 1e-3) - others, 0) * (shared & widespread)
    return own


def _in_block(task: Task, view: View, scorer: Linear, rows: np.ndarray) -> list[dict[str, float]]:
    """For each label, the strongest features of the view's first block."""
    block, extraction = view.blocks[0], task.store.extraction(view.blocks[0])
    if extraction.rows_with is None:
        return []
    sources = view.transforms[0].sources(np.arange(view.widths[0]))
    columns = np.flatnonzero(sources >= 0)
    columns = columns[extraction.rows_with[sources[columns]] >= FEWEST_SOURCES]
    columns = columns[: min(_CONSIDERED, _MOST_STRENGTHS // len(task.targets.labels))]
    if not len(columns):
        return []
    weights = scorer.weights_of(columns)
    if task.targets.kind.exclusive:
        weights -= weights.mean(axis=1, keepdims=True)
    strength = _contrasts(task, rows, Columns(columns, view.matrix.shape[1]).apply(sparse(view.take(rows))))
    strength *= weights.T
    top = np.argpartition(-strength, min(_SHOWN, len(columns) - 1), axis=1)[:, :_SHOWN]
    names = iter(extraction.names(sources[columns[top.ravel()]]))
    found = [{next(names): value for value in values} for values in np.take_along_axis(strength, top, axis=1).tolist()]
    # Many numbers share each run of a few digits, and yet overlapping runs could spell one person's number.
    most = 0 if isinstance(block, NgramBlock) and block.unit in ("char", "masked") else _MOST_DIGITS
    return [
        {name: value for name, value in own.items() if value > 0 and sum(map(str.isdigit, name)) <= most}
        for own in found
    ]


def strongest(task: Task, members: Sequence[FittedMember]) -> dict[str, tuple[str, ...]]:
    """Summed over the first block of each linear member, on a sample of large data."""
    labels, rows = task.targets.labels, _sample(task)
    found: list[Counter[str]] = [Counter() for _ in labels]
    for view, scorer in ((member.features, member.scorer) for member in members if len(rows)):
        if isinstance(scorer, Linear) and isinstance(view, View):
            for tally, strengths in zip(found, _in_block(task, view, scorer, rows), strict=False):
                tally.update(strengths)
    return {
        label: tuple(name for name, _ in tally.most_common(_SHOWN)) for label, tally in zip(labels, found, strict=True)
    }
