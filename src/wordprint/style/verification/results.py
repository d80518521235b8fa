"""What a verification returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL
from wordprint.style.record import CaseRecord

Verdict = Literal[
    "same author", "different authors", "inconclusive", "too little text", "shared text", "unlike the reference"
]

_STRENGTHS = ((1000, "strong"), (100, "moderately strong"), (10, "moderate"), (2, "weak"))


def strength(log10_lr: float) -> str:
    """The usual forensic scale, which steps at ratios of 2, 10, 100 and 1,000."""
    return next((name for ratio, name in _STRENGTHS if 10 ** abs(log10_lr) >= ratio), "none")


@dataclass(frozen=True)
class HeldOutCase:
    """A case whose answer is known, as judged by a calibration that saw no case of its known author."""

    id: str
    same_author: bool
    log10_lr: float
    scores: tuple[float, ...]
    """The raw scores, in the order of `CalibrationSummary.weights`."""
    known_words: int
    questioned_words: int


@dataclass(frozen=True)
class CalibrationSummary:
    """How scores became a likelihood ratio, and how well that did in cross-validation."""

    source: Literal["solved", "background"]
    same_cases: int
    different_cases: int
    same_authors: int
    """How many known authors the same-author cases have. One author's cases are not independent evidence."""
    different_authors: int
    known_words: int
    """The median length of the known side over the cases."""
    questioned_words: int
    within_works: bool
    """Whether the same-author cases had to be two halves of one work, which makes the figures below too good."""
    cllr: float
    """0 is perfect, and 1 is no better than always saying that the evidence is neutral."""
    auc: float
    false_same: float
    """The share of different-author cases with a ratio above 1."""
    false_different: float
    """The share of same-author cases with a ratio below 1."""
    bounds: tuple[float, float]
    """The least and the greatest log10 ratio that these cases can support."""
    weights: dict[str, float]
    """What a standard deviation of each score adds to the log10 ratio, before the bounds."""
    typical_same: dict[str, float]
    """The median of each score over the same-author cases."""
    typical_different: dict[str, float]
    trials: tuple[HeldOutCase, ...] = field(metadata=DETAIL, repr=False)


@dataclass(frozen=True)
class Construction:
    """Two masked tokens in a row. `*` stands for a masked word, `Name` for one with a capital and `#` for a number."""

    pattern: str
    weight: float
    """Its part of the grammar model's uncalibrated log10 ratio. Positive speaks for one author."""
    known: int
    """How often the known side has it."""
    questioned: int
    example: str
    """One use of it in the questioned text, with its context."""


@dataclass(frozen=True)
class Evidence:
    """What the methods found, before calibration."""

    impostor_wins: float
    """The share of contests with the nearest impostors that the other side of the case won."""
    lambda_g: float
    """log10 of how much likelier the masked questioned text is under the known author's model than under others'."""
    scores: dict[str, float]
    contributions: dict[str, float]
    """What each score adds to the log10 ratio before the bounds, against the average calibration case."""
    for_same: tuple[Construction, ...]
    for_different: tuple[Construction, ...]


@dataclass(frozen=True)
class Finding:
    """The answer to one case. Where the case cannot be judged the ratio is 1, and `reason` says why."""

    id: str
    verdict: Verdict
    known_words: int
    """How many words of the known side were compared."""
    questioned_words: int
    log10_lr: float = 0.0
    """log10 of how much likelier the evidence is with one author than with two."""
    probability: float = 0.5
    """The probability of one author, for someone who thought it an even chance beforehand."""
    strength: str = "none"
    reason: str | None = None
    notes: tuple[str, ...] = ()
    calibration: CalibrationSummary | None = None
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Verification(Displayed):
    cases: tuple[Finding, ...]
    reference_authors: int
    reference_words: int
    """The size of the whole reference. Each case is judged without the part that is by its own authors."""
    notes: tuple[str, ...]
    record: CaseRecord

    @property
    def log10_lr(self) -> np.ndarray:
        return np.array([case.log10_lr for case in self.cases], np.float64)

    @property
    def verdict_counts(self) -> Counter[str]:
        return Counter(case.verdict for case in self.cases)

    @property
    def calibration_counts(self) -> list[tuple[CalibrationSummary, int]]:
        """Each calibration with the number of cases that share it, the commonest first."""
        used = {id(case.calibration): case.calibration for case in self.cases if case.calibration}
        counts = Counter(id(case.calibration) for case in self.cases if case.calibration)
        return [(used[key], count) for key, count in counts.most_common()]

    @property
    def table(self) -> pa.Table:
        """A row for each case: id, log10_lr and probability."""
        return arrays.table(
            {
                "id": arrays.strings([case.id for case in self.cases], pa.string()),
                "log10_lr": arrays.numbers(self.log10_lr),
                "probability": arrays.numbers(np.array([case.probability for case in self.cases], np.float64)),
            }
        )
