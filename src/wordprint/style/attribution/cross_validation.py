"""Leave-one-work-out cross-validation on the known texts, which gives a method's error rate and its calibration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.metrics.intervals import share_interval
from wordprint.style.attribution.background import WithBackground, background_works
from wordprint.style.attribution.calibration import (
    AttributionCalibrator,
    fit_closed_set,
    fit_open_set,
    is_named,
    likeness,
)
from wordprint.style.attribution.closeness import Closeness
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.method import NO_WORK, AttributionMethod, CandidateScores
from wordprint.style.attribution.results import CandidateErrors, ErrorRate, Misattribution
from wordprint.style.passages import Passage

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
_MOST_SAMPLES, _MOST_WORDS = 500, 1_000_000
"""About the most that is scored at one length, though every work gives a sample."""
_PARTS = 4
"""If too few works can be left out, each is cut into this many parts, and those are left out."""
_OTHER_WORK_SHARE = 0.4
"""Parts of one work are more alike than an author's works are. When calibrating an open set on parts, their lead over
strangers is cut to this share."""
_PRIOR, _PRIOR_OF_TWO = 0.5, 0.25
"""A stranger's probability beforehand. With two candidates and no background no real stranger can be tried, and even
odds refused a quarter of the true authors of novels. The lower figure names more, though at no more than 75%.
Both were chosen on some 400 cases, which docs/benchmarks/authorship.md lists."""
_STEPS = (10, 15, 20, 30, 40, 50, 75)  # The round lengths of sample within a power of ten.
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
    usual_closeness: np.ndarray
    """How close each candidate's own works are to them."""


@dataclass(frozen=True, eq=False)
class _OutOfFold:
    """Samples of the known works, each scored with its own work left out."""

    samples: KnownTexts
    scores: CandidateScores
    raw_closeness: np.ndarray

    @cached_property
    def usual_closeness(self) -> np.ndarray:
        """Some authors vary more than others. One who was not tested gets the mean of those who were."""
        authors = self.samples.authors
        own = self.raw_closeness[np.arange(len(authors)), authors]
        tested = [authors == author for author in range(len(self.samples.candidates))]
        return np.array([own[rows].mean() if rows.any() else self.sample_weight @ own for rows in tested])

    @property
    def closeness(self) -> np.ndarray:
        return self.raw_closeness - self.usual_closeness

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
    def __init__(
        self, known: KnownTexts, fit: Callable[[KnownTexts], AttributionMethod], open_set: bool, others: list[Passage]
    ) -> None:
        self.known, self._others = known.joined(), others
        self.method = WithBackground.fit(fit, known, others) if others else fit(known)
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
        authors = samples.authors if self._closeness and len(self.known.candidates) + len(self._others) > 2 else None
        scores = self.method.score(samples.texts, samples.works, authors)
        return _OutOfFold(samples, scores, self.closeness(samples.texts, samples.works, words))

    def background_likeness(self, words: int, usual_closeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The likeness of samples of the background, each with its writer left out, and weights of 1 for a writer."""
        most = max(min(_MOST_SAMPLES, _MOST_WORDS // words) // len(self._others) // 2, 1)
        samples = [text.samples(words, most) for text in self._others]
        sizes, texts = np.array([len(each) for each in samples]), [sample for each in samples for sample in each]
        works = np.repeat(background_works(len(sizes)), sizes)
        closeness = self.closeness(texts, np.full(len(texts), NO_WORK), words) - usual_closeness
        return likeness(self.method.score(texts, works), closeness), np.repeat(1 / sizes, sizes)


class CrossValidation:
    """Fits a method to the known texts, and validates it at each length that is asked for.

    `names` gives the id by which to report each work, and `background` has a text for each writer who is no candidate.
    """

    def __init__(
        self,
        known: KnownTexts,
        fit: Callable[[KnownTexts], AttributionMethod],
        names: dict[int, str],
        open_set: bool,
        background: list[Passage],
    ) -> None:
        self._on_works = _FittedMethod(known, fit, open_set, background)
        self.method, self._known = self._on_works.method, self._on_works.known
        self._fit, self._names, self._open_set, self._background = fit, names, open_set, background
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
        return _FittedMethod(self._known.parts_as_works(_PARTS), self._fit, self._open_set, self._background)

    def probabilities(self, texts: Sequence[Passage], works: np.ndarray, scores: CandidateScores) -> np.ndarray:
        """Texts by candidates. Each text gets the calibration for its own length."""
        lengths, found = np.array([sample_length(len(text)) for text in texts]), np.empty(scores.overall.shape)
        for length in np.unique(lengths).tolist():
            rows, validated = np.flatnonzero(lengths == length), self.at(length)
            closeness = self._on_works.closeness([texts[row] for row in rows.tolist()], works[rows], validated.words)
            found[rows] = validated.calibrator.probabilities(scores.take(rows), closeness - validated.usual_closeness)
        return found

    def at(self, words: int) -> Validated:
        """The result with samples of `words` words."""
        words = min(words, max(map(len, self._known.texts)))
        if words not in self._validated:
            self._validated[words] = self._validate(words)
        return self._validated[words]

    def _validate(self, words: int) -> Validated:
        on_works = self._on_works.out_of_fold(words) if any(self._on_works.can_leave_out) else None
        fitted = self._on_parts if on_works is None or self.within_works else self._on_works
        held_out = on_works if on_works and fitted is self._on_works else fitted.out_of_fold(words)
        calibrator = self._calibrate(fitted, held_out)
        skill = 1 - float(held_out.sample_weight @ held_out.wrong) / (1 - 1 / len(self._known.candidates))
        error = self._error(on_works, calibrator) if on_works else None
        return Validated(calibrator, held_out.words, error, skill, held_out.usual_closeness)

    def _calibrate(self, fitted: _FittedMethod, held_out: _OutOfFold) -> AttributionCalibrator:
        scores, weights, count = held_out.scores, held_out.sample_weight, len(self._known.candidates)
        works = len(np.unique((self._known if self.within_works else held_out.samples).works))
        calibrator = fit_closed_set(scores.overall, held_out.samples.authors, weights, works)
        if not self._open_set:
            return calibrator
        own = likeness(scores, held_out.closeness)
        strangers = likeness(scores.without_author or _between_two(held_out), held_out.closeness)
        if self.within_works:
            own = own - (1 - _OTHER_WORK_SHARE) * max(weights @ (own - strangers), 0)
        trials = [(own, weights), (strangers, count * weights)]
        if self._background:
            trials.append(fitted.background_likeness(held_out.words, held_out.usual_closeness))
        values, sample_weight = map(np.concatenate, zip(*trials, strict=True))
        pairs = count * (count - 1 + len(self._background))
        prior = _PRIOR if scores.without_author else _PRIOR_OF_TWO
        return fit_open_set(calibrator, values, np.arange(len(values)) < len(own), sample_weight, works, pairs, prior)

    def _error(self, held_out: _OutOfFold, calibrator: AttributionCalibrator) -> ErrorRate:
        samples, wrong, candidates = held_out.samples, held_out.wrong, self._known.candidates
        answers = held_out.scores.overall.argmax(axis=1)
        by_candidate = tuple(
            CandidateErrors(candidates[author], int((own := samples.authors == author).sum()), int(wrong[own].sum()))
            for author in np.unique(samples.authors)
        )
        without_author = held_out.scores.without_author

        def share_named(scores: CandidateScores) -> float:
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
            refused=1 - share_named(held_out.scores) if self._open_set else None,
            strangers_accepted=share_named(without_author) if without_author else None,
        )


def _between_two(held_out: _OutOfFold) -> CandidateScores:
    """Leaving out one of two authors leaves no choice. Simulate a stranger who is on average equally like both.

    The stranger resembles the other candidate as much as the sample, less its author's mean, resembles either.
    """
    authors, resemblance = held_out.samples.authors, held_out.scores.resemblance
    means = np.stack([resemblance[authors == author].mean(axis=0) for author in range(2)])
    scores = np.where(authors[:, None] == np.arange(2), -np.inf, (resemblance - means[authors]).max(axis=1)[:, None])
    return CandidateScores(scores[None], scores)
