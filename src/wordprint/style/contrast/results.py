"""What `contrast` returns."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.runtime.display import Displayed
from wordprint.style.case.record import CaseRecord


@dataclass(frozen=True)
class ConcordanceLine:
    """One use of a word, in its context."""

    id: str
    label: str
    before: str
    word: str
    after: str

    @property
    def line(self) -> str:
        return self.before + self.word + self.after


@dataclass(frozen=True)
class Marker:
    word: str
    craig: float
    eder: float
    target: float
    against: float
    """The shares of each side's segments that have the word."""
    examples: tuple[ConcordanceLine, ...]
    """They come from the side that uses the word more."""


@dataclass(frozen=True)
class LabelContrast:
    target: str
    against: tuple[str, ...]
    segments: tuple[int, int]
    preferred: tuple[Marker, ...]
    avoided: tuple[Marker, ...]


@dataclass(frozen=True)
class Contrast(Displayed):
    measure: str
    segment: int
    comparisons: tuple[LabelContrast, ...]
    notes: tuple[str, ...]
    record: CaseRecord

    def table(self) -> pa.Table:
        """A row for each word of each comparison. The avoided words have a Zeta below 0."""
        rows = [(each.target, marker) for each in self.comparisons for marker in each.preferred + each.avoided]
        columns = {"label": arrays.strings([x for x, _ in rows]), "word": arrays.strings([x.word for _, x in rows])}
        for name in ("craig", "eder", "target", "against"):
            columns[name] = arrays.numbers(np.array([getattr(marker, name) for _, marker in rows], float).round(6))
        columns["example"] = arrays.strings([x.examples[0].line if x.examples else None for _, x in rows])
        columns["example_label"] = arrays.strings([x.examples[0].label if x.examples else None for _, x in rows])
        columns["example_id"] = arrays.strings([x.examples[0].id if x.examples else None for _, x in rows])
        return arrays.table(columns)
