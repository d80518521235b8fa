"""What `attribute` returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL
from wordprint.style.case.record import CaseRecord

AttributionVerdict = Literal["attributed", "none of these", "too little text", "unlike the known texts"]


@dataclass(frozen=True)
class Candidate:
    label: str
    works: int
    words: int


@dataclass(frozen=True)
class CandidateErrors:
    label: str
    samples: int
    wrong: int


@dataclass(frozen=True)
class Misattribution:
    id: str
    """The first text of the work that was left out."""
    label: str
    attributed: str


@dataclass(frozen=True)
class ErrorRate:
    """How often samples of a known work went to the wrong candidate when all of that work was left out."""

    words: int
    """The length of the median sample."""
    works: int
    samples: int
    wrong: int
    rate: float
    interval: tuple[float, float]
    """The 95% interval of the rate, with the samples of one work resampled together."""
    balanced: float
    """The mean of the tested candidates' own rates."""
    guessing: float
    """The balanced rate of blind guesses."""
    by_candidate: tuple[CandidateErrors, ...]
    """Only candidates with two works or more are here. The others cannot be tested."""
    mistakes: tuple[Misattribution, ...] = field(metadata=DETAIL)
    refused: float | None = None
    """In an open set, the share of samples that got "none of these" though their author was a candidate."""
    strangers_accepted: float | None = None
    """In an open set of three or more, or with a background, the share that got a name with their author left out."""


@dataclass(frozen=True)
class Ranked:
    label: str
    probability: float
    score: float
    distance: float | None = None
    """With a plain distance as the method, the distance to the candidate's nearest text."""


@dataclass(frozen=True)
class MethodVote:
    method: str
    """A distance, or a view of the ensemble."""
    words: int | None
    label: str


@dataclass(frozen=True)
class Stability:
    agreeing: int
    """How many votes go to the first in the ranking."""
    total: int
    stable: bool
    votes: tuple[MethodVote, ...]


@dataclass(frozen=True)
class DecidingWord:
    """Its rates are per 1,000 words: in the questioned text, and in those of the first and second in the ranking."""

    word: str
    weight: float
    """How much it favours the first in the ranking over the second, which every deciding word does."""
    questioned: float
    first: float
    second: float


@dataclass(frozen=True)
class Window:
    start: int
    end: int
    """Its first and last word, counted from 1."""
    label: str | None
    confidence: float
    probabilities: tuple[float, ...]
    """One for each candidate, in order. In an open set, what they lack of 1 is the probability of a stranger."""
    opening: str = ""
    """Its first words, as they were written."""


@dataclass(frozen=True)
class AttributedSpan:
    start: int
    end: int
    label: str | None
    confidence: float
    """The mean confidence of its windows."""
    opening: str = ""
    closing: str = ""
    """Its first and its last words, as they were written."""


@dataclass(frozen=True)
class Rolling:
    window: int
    step: int
    windows: tuple[Window, ...]
    stretches: tuple[AttributedSpan, ...]
    """Runs of windows with one answer. A word belongs to the window whose middle is nearest."""
    error: ErrorRate | None
    """The error rate on samples as long as a window."""


@dataclass(frozen=True)
class AttributedText:
    """The answer for one questioned text. One that cannot be judged has no ranking and a confidence of 0."""

    id: str
    words: int
    verdict: AttributionVerdict
    label: str | None = None
    confidence: float = 0.0
    """The probability of the first in the ranking."""
    none: float | None = None
    """In an open set, the probability that no candidate wrote it."""
    ranking: tuple[Ranked, ...] = ()
    error: ErrorRate | None = None
    """The error rate on samples about as long as this text, if any candidate has a second work to test on."""
    stability: Stability | None = None
    deciding: tuple[DecidingWord, ...] = ()
    rolling: Rolling | None = None

    @property
    def dissent(self) -> Counter[str]:
        """The votes for each candidate other than the first in the ranking."""
        votes = self.stability.votes if self.stability else ()
        return Counter(vote.label for vote in votes if vote.label != self.ranking[0].label)


@dataclass(frozen=True)
class Attribution(Displayed):
    method: str
    open_set: bool
    candidates: tuple[Candidate, ...]
    findings: tuple[AttributedText, ...]
    """One for each questioned text, in order."""
    notes: tuple[str, ...]
    record: CaseRecord
    corpora: tuple[Corpus, Corpus] = field(metadata=DETAIL, repr=False, compare=False)
    """The known and the questioned texts, from which a report draws its tree."""
    background: int = 0
    """How many writers of a background stood in for strangers."""

    @property
    def labels(self) -> list[str | None]:
        return [finding.label for finding in self.findings]

    @property
    def confidence(self) -> np.ndarray:
        return np.array([finding.confidence for finding in self.findings])

    @property
    def answer_counts(self) -> Counter[str]:
        """How many texts went to each candidate, or got each other verdict."""
        return Counter(finding.label or finding.verdict for finding in self.findings)

    @property
    def unstable(self) -> list[AttributedText]:
        """The findings that name an author on whom the votes do not agree."""
        return [each for each in self.findings if each.label and each.stability and not each.stability.stable]

    @property
    def error_rates(self) -> list[ErrorRate]:
        """The distinct error rates of the findings, or of their rolling windows, the commonest first."""
        errors = Counter(each.rolling.error if each.rolling else each.error for each in self.findings)
        return [error for error, _ in errors.most_common() if error]

    def table(self, top: int = 1) -> pa.Table:
        """`id`, `label` and `confidence` for each questioned text, then `label_2`, `confidence_2` and so on."""
        columns = _answers([finding.id for finding in self.findings], self.labels, self.confidence.tolist())
        for place in range(1, min(top, len(self.candidates))):
            ranked = [finding.ranking[place] if finding.ranking else None for finding in self.findings]
            columns[f"label_{place + 1}"] = arrays.strings([each.label if each else None for each in ranked])
            columns[f"confidence_{place + 1}"] = _shares([each.probability if each else 0 for each in ranked])
        return arrays.table(columns)

    def windows_table(self, top: int = 1) -> pa.Table:
        """The same for each rolling window, with its `start`, `end` and `opening`. A text too short keeps a row."""
        nothing = (0.0,) * len(self.candidates)
        rows = [
            (finding.id, window)
            for finding in self.findings
            for window in (finding.rolling.windows if finding.rolling else [Window(1, finding.words, None, 0, nothing)])
        ]
        windows = [window for _, window in rows]
        columns = _answers([id_ for id_, _ in rows], [x.label for x in windows], [x.confidence for x in windows])
        probabilities = np.array([window.probabilities for window in windows])
        for place, ranked in enumerate(np.argsort(-probabilities, kind="stable").T[1:top], 2):
            shares = probabilities[np.arange(len(rows)), ranked].tolist()
            labels = [
                self.candidates[each].label if share else None for each, share in zip(ranked, shares, strict=True)
            ]
            columns |= {f"label_{place}": arrays.strings(labels), f"confidence_{place}": _shares(shares)}
        columns["start"] = arrays.numbers(np.array([window.start for window in windows]))
        columns["end"] = arrays.numbers(np.array([window.end for window in windows]))
        columns["opening"] = arrays.strings([window.opening for window in windows])
        return arrays.table(columns)


def _answers(ids: list[str], labels: list[str | None], confidence: list[float]) -> dict[str, pa.Array]:
    return {"id": arrays.strings(ids), "label": arrays.strings(labels), "confidence": _shares(confidence)}


def _shares(values: list[float]) -> pa.Array:
    return arrays.numbers(np.array(values, float).round(4))
