"""Trying the method on the known texts, one work left out at a time, to learn its error rate and its probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.metrics.intervals import share_interval
from wordprint.style.attribution import calibration
from wordprint.style.attribution.calibration import AttributionCalibrator, evidence, named
from wordprint.style.attribution.closeness import Closeness
from wordprint.style.attribution.known import Known
from wordprint.style.attribution.methods.method import AttributionMethod, Scores
from wordprint.style.attribution.results import CandidateErrors, ErrorRate, Misattribution
from wordprint.style.passages import Passage

_SAMPLES, _WORDS = 500, 1_000_000
"""About the most that one length's trials use, though every work gives a sample."""
_PARTS = 4
_ANOTHER_WORK = 0.4
"""The evidence that an author's other work gives, as a share of the way from a stranger's to the same work's."""
_STEPS = (10, 15, 20, 30, 40, 50, 75)
_LENGTHS = np.array(
    [step * 10**power for power in range(3) for step in _STEPS]
    + [step * 10**power for power in range(4, 9) for step in (1, 2, 5)]
)


def trial_length(words: int) -> int:
    """The round length at or just below this. Texts of like length share their trials."""
    return int(_LENGTHS[max(int(np.searchsorted(_LENGTHS, words, "right")) - 1, 0)])


@dataclass(frozen=True)
class Tested:
    calibration: AttributionCalibrator
    words: int
    """The length of the median sample."""
    error: ErrorRate | None
    skill: float
    """The share of a blind guesser's errors that the trials avoided."""


@dataclass(frozen=True, eq=False)
class _Trials:
    samples: Known
    scores: Scores
    closeness: np.ndarray

    @property
    def words(self) -> int:
        return int(np.median([len(text) for text in self.samples.texts]))

    @property
    def wrong(self) -> np.ndarray:
        return self.scores.overall.argmax(axis=1) != self.samples.authors

    @cached_property
    def weights(self) -> np.ndarray:
        """Every author weighs the same, and so does each of an author's works."""
        authors, works = self.samples.authors, self.samples.works
        by_work = 1 / np.bincount(works)[works]
        weights = by_work / np.bincount(authors, by_work)[authors]
        return weights / weights.sum()


class _Fitted:
    def __init__(self, known: Known, method: AttributionMethod, open_set: bool) -> None:
        self.known, self.method = known.joined(), method
        self.spare = [known.spare(work) for work in self.known.works]
        self._closeness = Closeness(known) if open_set else None

    def closeness(self, texts: Sequence[Passage], works: np.ndarray, words: int) -> np.ndarray:
        """It plays no part in a closed set."""
        if self._closeness is None:
            return np.zeros((len(texts), len(self.known.candidates)))
        return self._closeness.of(texts, works, words)

    def trials(self, words: int) -> _Trials:
        most = max(min(_SAMPLES, _WORDS // words) // sum(self.spare), 1)
        texts = zip(self.known.texts, self.spare, strict=True)
        samples = self.known.split([text.samples(words, most) if spare else [] for text, spare in texts])
        strangers = samples.authors if self._closeness and len(self.known.candidates) > 2 else None
        scores = self.method.score(samples.texts, samples.works, strangers)
        return _Trials(samples, scores, self.closeness(samples.texts, samples.works, words))


class SelfTest:
    def __init__(
        self, known: Known, fit: Callable[[Known], AttributionMethod], names: dict[int, str], open_set: bool
    ) -> None:
        self.method = fit(known)
        self._whole = _Fitted(known, self.method, open_set)
        self._known, self._fit, self._names, self._open_set = self._whole.known, fit, names, open_set
        self._tested: dict[int, Tested] = {}

    @property
    def untested(self) -> list[str]:
        """The candidates whose every work is needed to know them by."""
        tested = set(self._known.authors[self._whole.spare].tolist())
        return [candidate for number, candidate in enumerate(self._known.candidates) if number not in tested]

    @property
    def within_works(self) -> bool:
        """Whether so few candidates can be tested that probabilities must come from parts of one work."""
        count = len(self._known.candidates)
        return count - len(self.untested) < max(count / 2, 2)

    @cached_property
    def _parted(self) -> _Fitted:
        parts = self._known.parted(_PARTS)
        return _Fitted(parts, self._fit(parts), self._open_set)

    def probabilities(self, texts: Sequence[Passage], works: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Texts by candidates, each text by the trials at its own length."""
        lengths, found = np.array([trial_length(len(text)) for text in texts]), np.empty(scores.shape)
        for length in np.unique(lengths).tolist():
            rows, tested = np.flatnonzero(lengths == length), self.at(length)
            closeness = self._whole.closeness([texts[row] for row in rows.tolist()], works[rows], tested.words)
            found[rows] = tested.calibration.probabilities(scores[rows], closeness)
        return found

    def at(self, words: int) -> Tested:
        """With samples of so many words."""
        words = min(words, max(map(len, self._known.texts)))
        if words not in self._tested:
            self._tested[words] = self._test(words)
        return self._tested[words]

    def _test(self, words: int) -> Tested:
        fair = self._whole.trials(words) if any(self._whole.spare) else None
        trials = self._parted.trials(words) if fair is None or self.within_works else fair
        fitted = self._calibrate(trials)
        skill = 1 - float(trials.weights @ trials.wrong) / (1 - 1 / len(self._known.candidates))
        return Tested(fitted, trials.words, self._error(fair, fitted) if fair else None, skill)

    def _calibrate(self, trials: _Trials) -> AttributionCalibrator:
        scores, authors = trials.scores.overall, trials.samples.authors
        works = len(np.unique((self._known if self.within_works else trials.samples).works))
        fitted = calibration.closed(scores, authors, trials.weights, works)
        if not self._open_set:
            return fitted
        if scores.shape[1] > 2:
            strange = evidence(trials.scores.strangers, trials.closeness)
        else:
            # With one of two left out there is no contest. Stand in a stranger who is as like the one as the other.
            means = np.stack([scores[authors == author].mean(axis=0) for author in range(2)])
            to_other = trials.closeness[np.arange(len(authors)), 1 - authors]
            strange = evidence(scores - means[authors], np.stack([to_other, to_other], axis=1))
        own = evidence(scores, trials.closeness)
        if self.within_works:
            own = own - (1 - _ANOTHER_WORK) * np.maximum(trials.weights @ (own - strange), 0)
        return calibration.opened(
            fitted, own, strange, trials.weights, works, calibration.stranger_prior(scores.shape[1])
        )

    def _error(self, trials: _Trials, fitted: AttributionCalibrator) -> ErrorRate:
        samples, wrong, candidates = trials.samples, trials.wrong, self._known.candidates
        answers = trials.scores.overall.argmax(axis=1)
        by_candidate = tuple(
            CandidateErrors(candidates[author], int((own := samples.authors == author).sum()), int(wrong[own].sum()))
            for author in np.unique(samples.authors)
        )
        has_strangers = self._open_set and len(candidates) > 2

        def share_named(scores: np.ndarray) -> float:
            return float(named(fitted.probabilities(scores, trials.closeness)).mean())

        return ErrorRate(
            words=trials.words,
            works=len(np.unique(samples.works)),
            samples=len(wrong),
            wrong=int(wrong.sum()),
            rate=float(wrong.mean()),
            interval=share_interval(wrong, samples.works),
            balanced=float(np.mean([each.wrong / each.samples for each in by_candidate])),
            guessing=1 - 1 / len(candidates),
            by_candidate=by_candidate,
            mistakes=tuple(
                Misattribution(
                    self._names[samples.works[row]], candidates[samples.authors[row]], candidates[answers[row]]
                )
                for row in np.flatnonzero(wrong)
            ),
            refused=1 - share_named(trials.scores.overall) if self._open_set else None,
            strangers_accepted=share_named(trials.scores.strangers) if has_strangers else None,
        )
