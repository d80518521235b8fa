"""What a verification returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL
from wordprint.style.case.record import CaseRecord

Outcome = Literal[
    "same author", "different authors", "inconclusive", "too little text", "shared text", "unlike the reference"
]

SCALE = ((2, "weak"), (10, "moderate"), (100, "moderately strong"), (1000, "strong"))
"""The usual forensic scale: the ratio at which each strength of support begins."""
LEAST_SUPPORT = float(np.log10(SCALE[0][0]))


def strength(log10_lr: float) -> str:
    return next((name for ratio, name in reversed(SCALE) if 10 ** abs(log10_lr) >= ratio), "none")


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
    on_topic_cases: int
    """How many further different-author cases were paired for being close in topic."""
    same_authors: int
    """How many known authors the same-author cases have. One author's cases are not independent evidence."""
    different_authors: int
    known_words: int
    """The median length of the known side over the cases."""
    questioned_words: int
    within_works: bool
    """Whether the same-author cases had to be two halves of one work, which makes the figures below too good."""
    cllr: float
    """The Cllr to expect on new authors. 0 is perfect, and 1 is no better than always calling the evidence neutral."""
    measured_cllr: float
    """The Cllr of these cases, before the doubt that comes from having only so many authors."""
    auc: float
    false_same: float
    """The share of different-author cases whose scores lean towards one author, however slightly."""
    false_different: float
    """The share of same-author cases whose scores lean towards two."""
    true_support: float
    """The share of same-author cases that got weak or stronger support for one author."""
    false_support_on_topic: float
    """The share of the cases paired by topic that got weak or stronger support for one author."""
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
    adjustments: dict[str, float]
    """What the starting point, the bounds and the topic check add. With the contributions, they sum to the ratio."""
    for_same: tuple[Construction, ...]
    for_different: tuple[Construction, ...]


@dataclass(frozen=True)
class Finding:
    """The answer to one case. Where the case cannot be judged the ratio is 1, and `reason` says why."""

    id: str
    verdict: Outcome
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
    topic_may_explain: bool = False
    """Whether the scores alone would support one author, but different authors on one topic can look as alike."""

    @property
    def answer(self) -> str:
        """The verdict in words, with the strength of any support."""
        if self.strength != "none":
            return f"{self.strength} support for {'one author' if self.log10_lr > 0 else 'different authors'}"
        if self.reason:
            return "not judged" if self.verdict == "inconclusive" else f"not judged: {self.verdict}"
        return "inconclusive: the likeness may be only the topic" if self.topic_may_explain else self.verdict

    @property
    def ratio_in_words(self) -> str:
        times = float(f"{10 ** abs(self.log10_lr):.2g}")
        if self.topic_may_explain:
            return (
                "The texts are alike, but different authors who are as close in topic can be as alike. "
                f"So the ratio is held to {min(times, 1.9):g}, which supports neither one author nor two."
            )
        if times == 1:
            return "The evidence is about as likely with one author as with two."
        likelier = "one author as with two" if self.log10_lr > 0 else "two authors as with one"
        return f"The evidence is {times:,g} times as likely with {likelier}."

    def probability_from(self, prior: float) -> float:
        """The probability of one author, for someone who gave it the probability `prior` before seeing the texts."""
        return prior / (prior + (1 - prior) * 10**-self.log10_lr)


@dataclass(frozen=True)
class Verification(Displayed):
    cases: tuple[Finding, ...]
    reference_authors: int
    authors_inferred: bool
    """Whether the reference names no authors, so that `reference_authors` is an inference, and may be too high."""
    reference_words: int
    """The size of the whole reference. Each case is judged without the part that is by its own authors."""
    notes: tuple[str, ...]
    record: CaseRecord

    scale: ClassVar = SCALE

    @property
    def log10_lr(self) -> np.ndarray:
        return np.array([case.log10_lr for case in self.cases], np.float64)

    @property
    def reference_in_words(self) -> str:
        if self.authors_inferred:
            return (
                f"{self.reference_words:,} words whose authors are not named, "
                f"and are taken to be {self.reference_authors:,} other people"
            )
        return f"{self.reference_words:,} words labelled as by {self.reference_authors:,} authors"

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
