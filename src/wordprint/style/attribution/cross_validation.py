"""Leave-one-work-out cross-validation on the known texts, which gives a method's error rate and its calibration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.metrics.intervals import share_interval
from wordprint.style.attribution.calibration import (
    AttributionCalibrator,
    fit_closed_set,
    fit_open_set,
    is_named,
    open_set_features,
    stranger_prior,
)
from wordprint.style.attribution.closeness import Closeness
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.method import AttributionMethod, CandidateScores
from wordprint.style.attribution.results import CandidateErrors, ErrorRate, Misattribution
from wordprint.style.passages import Passage

_MOST_SAMPLES, _MOST_WORDS = 500, 1_000_000
"""About the most that is scored at one length, though every work gives a sample."""
_PARTS = 4
"""If too few works can be left out, each is cut into this many parts, and those are left out."""
_OTHER_WORK_SHARE = 0.4
"""Parts of one work are more alike than an author's works are. When calibrating an open set on parts, their lead over
strangers is cut to this share."""
_STEPS = (10, 15, 20, 30, 40, 50, 75)
_LENGTHS = np.array(
    [step * 10**power for power in range(3) for step in _STEPS]
    + [step * 10**power for power in range(4, 9) for step in (1, 2, 5)]
)


def sample_length(words: int) -> int:
    """The round length at or just below this. Texts of like length are validated together."""
    return int(_LENGTHS[max(int(np.searchsorted(_LENGTHS, words, "right")) - 1, 0)])


@dataclass(frozen=True)
class Validated:
    """What cross-validation found at one length of sample."""

    calibrator: AttributionCalibrator
    words: int
    """The length of the median sample."""
    error: ErrorRate | None
    skill: float
    """The share of a blind guesser's errors that the method avoided."""


@dataclass(frozen=True, eq=False)
class _OutOfFold:
    """Samples of the known works, each scored with its own work left out."""

    samples: KnownTexts
    scores: CandidateScores
    closeness: np.ndarray

    @property
    def words(self) -> int:
        return int(np.median([len(text) for text in self.samples.texts]))

    @property
    def wrong(self) -> np.ndarray:
        return self.scores.overall.argmax(axis=1) != self.samples.authors

    @cached_property
    def sample_weight(self) -> np.ndarray:
        """Every author weighs the same, and so does each of an author's works."""
        authors, works = self.samples.authors, self.samples.works
        by_work = 1 / np.bincount(works)[works]
        sample_weight = by_work / np.bincount(authors, by_work)[authors]
        return sample_weight / sample_weight.sum()


class _FittedMethod:
    def __init__(self, known: KnownTexts, method: AttributionMethod, open_set: bool) -> None:
        self.known, self.method = known.joined(), method
        self.can_leave_out = [known.can_leave_out(work) for work in self.known.works]
        self._closeness = Closeness(known) if open_set else None

    def closeness(self, texts: Sequence[Passage], works: np.ndarray, words: int) -> np.ndarray:
        """Zeros in a closed set, where closeness plays no part."""
        if self._closeness is None:
            return np.zeros((len(texts), len(self.known.candidates)))
        return self._closeness.of(texts, works, words)

    def out_of_fold(self, words: int) -> _OutOfFold:
        most = max(min(_MOST_SAMPLES, _MOST_WORDS // words) // sum(self.can_leave_out), 1)
        texts = zip(self.known.texts, self.can_leave_out, strict=True)
        samples = self.known.split([text.samples(words, most) if used else [] for text, used in texts])
        authors = samples.authors if self._closeness and len(self.known.candidates) > 2 else None
        scores = self.method.score(samples.texts, samples.works, authors)
        return _OutOfFold(samples, scores, self.closeness(samples.texts, samples.works, words))


class CrossValidation:
    """Fits a method to the known texts, and validates it at each length that is asked for.

    `names` gives the id by which to report each work.
    """

    def __init__(
        self, known: KnownTexts, fit: Callable[[KnownTexts], AttributionMethod], names: dict[int, str], open_set: bool
    ) -> None:
        self.method = fit(known)
        self._on_works = _FittedMethod(known, self.method, open_set)
        self._known, self._fit, self._names, self._open_set = self._on_works.known, fit, names, open_set
        self._validated: dict[int, Validated] = {}

    @property
    def untested(self) -> list[str]:
        """The candidates with no work that can be left out."""
        tested = set(self._known.authors[self._on_works.can_leave_out].tolist())
        return [candidate for number, candidate in enumerate(self._known.candidates) if number not in tested]

    @property
    def within_works(self) -> bool:
        """Whether so few candidates can be tested that probabilities must come from parts of one work."""
        count = len(self._known.candidates)
        return count - len(self.untested) < max(count / 2, 2)

    @cached_property
    def _on_parts(self) -> _FittedMethod:
        parts = self._known.parts_as_works(_PARTS)
        return _FittedMethod(parts, self._fit(parts), self._open_set)

    def probabilities(self, texts: Sequence[Passage], works: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Texts by candidates. Each text gets the calibration for its own length."""
        lengths, found = np.array([sample_length(len(text)) for text in texts]), np.empty(scores.shape)
        for length in np.unique(lengths).tolist():
            rows, validated = np.flatnonzero(lengths == length), self.at(length)
            closeness = self._on_works.closeness([texts[row] for row in rows.tolist()], works[rows], validated.words)
            found[rows] = validated.calibrator.probabilities(scores[rows], closeness)
        return found

    def at(self, words: int) -> Validated:
        """The result with samples of `words` words."""
        words = min(words, max(map(len, self._known.texts)))
        if words not in self._validated:
            self._validated[words] = self._validate(words)
        return self._validated[words]

    def _validate(self, words: int) -> Validated:
        on_works = self._on_works.out_of_fold(words) if any(self._on_works.can_leave_out) else None
        held_out = self._on_parts.out_of_fold(words) if on_works is None or self.within_works else on_works
        calibrator = self._calibrate(held_out)
        skill = 1 - float(held_out.sample_weight @ held_out.wrong) / (1 - 1 / len(self._known.candidates))
        return Validated(calibrator, held_out.words, self._error(on_works, calibrator) if on_works else None, skill)

    def _calibrate(self, held_out: _OutOfFold) -> AttributionCalibrator:
        scores, authors = held_out.scores.overall, held_out.samples.authors
        works = len(np.unique((self._known if self.within_works else held_out.samples).works))
        calibrator = fit_closed_set(scores, authors, held_out.sample_weight, works)
        if not self._open_set:
            return calibrator
        if scores.shape[1] > 2:
            without_author = open_set_features(held_out.scores.without_author, held_out.closeness)
        else:
            # Leaving out one of two authors leaves no choice. Simulate a stranger who is equally like both.
            means = np.stack([scores[authors == author].mean(axis=0) for author in range(2)])
            to_other = held_out.closeness[np.arange(len(authors)), 1 - authors]
            without_author = open_set_features(scores - means[authors], np.stack([to_other, to_other], axis=1))
        with_author = open_set_features(scores, held_out.closeness)
        if self.within_works:
            lead = np.maximum(held_out.sample_weight @ (with_author - without_author), 0)
            with_author = with_author - (1 - _OTHER_WORK_SHARE) * lead
        prior = stranger_prior(scores.shape[1])
        return fit_open_set(calibrator, with_author, without_author, held_out.sample_weight, works, prior)

    def _error(self, held_out: _OutOfFold, calibrator: AttributionCalibrator) -> ErrorRate:
        samples, wrong, candidates = held_out.samples, held_out.wrong, self._known.candidates
        answers = held_out.scores.overall.argmax(axis=1)
        by_candidate = tuple(
            CandidateErrors(candidates[author], int((own := samples.authors == author).sum()), int(wrong[own].sum()))
            for author in np.unique(samples.authors)
        )
        has_strangers = self._open_set and len(candidates) > 2

        def share_named(scores: np.ndarray) -> float:
            return float(is_named(calibrator.probabilities(scores, held_out.closeness)).mean())

        return ErrorRate(
            words=held_out.words,
            works=len(np.unique(samples.works)),
            samples=len(wrong),
            wrong=int(wrong.sum()),
            rate=float(wrong.mean()),
            interval=share_interval(wrong, samples.works),
            balanced=float(np.mean([each.wrong / each.samples for each in by_candidate])),
            guessing=1 - 1 / len(candidates),
            by_candidate=by_candidate,
            mistakes=tuple(
                Misattribution(self._names[work], candidates[author], candidates[answer])
                for work, author, answer in zip(samples.works, samples.authors, answers, strict=True)
                if answer != author
            ),
            refused=1 - share_named(held_out.scores.overall) if self._open_set else None,
            strangers_accepted=share_named(held_out.scores.without_author) if has_strangers else None,
        )
