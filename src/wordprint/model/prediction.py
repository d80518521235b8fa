"""A model's answers for some texts."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.runtime.display import Displayed


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Displayed):
    ids: list[str]
    labels: list[Any]
    """A label for each text, or a list of labels from a multi-label model. None where the model declines."""
    confidence: np.ndarray
    """The probability that the label is right. For several labels, the share of them that can be expected to be."""
    probabilities: np.ndarray
    """Texts by `classes`."""
    classes: tuple[str, ...]
    familiarity: np.ndarray
    """How like the training texts each text is: 1 as their median, 0.5 as their 1st percentile, 0 not at all."""
    pooled: np.ndarray
    """Whether each text was cut into pieces, whose scores were pooled."""
    notes: tuple[str, ...] = ()
    """Such as files that could not be read, or why the threshold for a precision was raised."""
    kept: pa.Table | None = None
    """The input's columns that `keep` asked for."""

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        shown = ", ".join(
            f"{label!r} {sure:.2f}" for label, sure in zip(self.labels[:5], self.confidence, strict=False)
        )
        return f"Prediction({len(self):,} texts: {shown}{', ...' if len(self) > 5 else ''})"

    def table(self, top: int = 1, probabilities: bool = False) -> pa.Table:
        """`id`, `label` and `confidence`, then what else was asked for, and last the kept columns of the input.

        Args:
            top: Add the likeliest labels that were not given, as `label_2`, `confidence_2` and so on.
            probabilities: Add a column for each label, named as in `probability_billing`.
        """
        given = [[] if label is None else label if isinstance(label, list) else [label] for label in self.labels]
        joined = [None if label is None else "|".join(each) for label, each in zip(self.labels, given, strict=True)]
        columns = {
            "id": arrays.strings(self.ids, pa.string()),
            "label": arrays.strings(joined, pa.string()),
            "confidence": arrays.numbers(self.confidence.round(4)),
        }
        if top > 1:
            number = {label: place for place, label in enumerate(self.classes)}
            others = self.probabilities.copy()
            for row, labels in enumerate(given):
                others[row, [number[label] for label in labels]] = -1
            order = np.argsort(-others, axis=1, kind="stable")
            for rank, places in enumerate(order.T[: min(top, len(self.classes)) - 1], 2):
                runner_up = others[np.arange(len(self)), places]
                names = [
                    self.classes[place] if probability >= 0 else None
                    for place, probability in zip(places, runner_up, strict=True)
                ]
                columns[f"label_{rank}"] = arrays.strings(names, pa.string())
                columns[f"confidence_{rank}"] = arrays.numbers(np.maximum(runner_up, 0).round(4))
        for label, column in zip(self.classes, self.probabilities.T, strict=True) if probabilities else ():
            columns[f"probability_{label}"] = arrays.numbers(column.round(6))
        return arrays.table(columns | self._kept_beside(columns))

    def _kept_beside(self, answers: Container[str]) -> dict[str, pa.ChunkedArray]:
        """A column that is named like one of the answers becomes `input_label`, say."""
        if self.kept is None:
            return {}
        columns, names = {}, self.kept.column_names
        for name in names:
            free = name
            while free in answers or (free != name and free in names):
                free = f"input_{free}"
            columns[free] = self.kept[name]
        return columns

    def take(self, rows: slice) -> "Prediction":
        """The answers for a run of the texts."""
        by_text = ("ids", "labels", "confidence", "probabilities", "familiarity", "pooled")
        kept = None if self.kept is None else self.kept[rows]
        return replace(self, kept=kept, **{name: getattr(self, name)[rows] for name in by_text})


def concatenate(batches: list[Prediction]) -> Prediction:
    """One prediction of all the batches' texts, in order."""
    return Prediction(
        ids=[name for batch in batches for name in batch.ids],
        labels=[label for batch in batches for label in batch.labels],
        confidence=np.concatenate([batch.confidence for batch in batches]),
        probabilities=np.concatenate([batch.probabilities for batch in batches]),
        classes=batches[0].classes,
        familiarity=np.concatenate([batch.familiarity for batch in batches]),
        pooled=np.concatenate([batch.pooled for batch in batches]),
        notes=tuple(dict.fromkeys(note for batch in batches for note in batch.notes)),
        kept=None if batches[0].kept is None else pa.concat_tables([batch.kept for batch in batches]),
    )
