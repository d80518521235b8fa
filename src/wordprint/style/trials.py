"""Trying the method on the known texts, one work left out at a time, to learn its error rate and its probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.metrics.intervals import share_interval
from wordprint.style import calibration
from wordprint.style.calibration import Calibration, evidence
from wordprint.style.findings import CandidateErrors, ErrorRate, Mistake
from wordprint.style.known import Known
from wordprint.style.method import Method, Scores

_SAMPLES, _WORDS = 500, 1_000_000
"""About the most that one length's trials use, though every work gives a sample."""
_PARTS = 4
_ANOTHER_WORK = 0.6
"""The evidence that an author's other work gives, as a share of the way from a stranger's to the same work's."""
_STEPS = (10, 15, 20, 30, 40, 50, 75)
_LENGTHS = np.array(
    [step * 10**power for power in range(3) for step in _STEPS]
    + [step * 10**power for power in range(4, 9) for step in (1, 2, 5)]
)


def trial_length(words: int) -> int:
    """The round length at or just below this. Texts of like length share their trials."""
    return int(_LENGTHS[max(np.searchsorted(_LENGTHS, words, "right") - 1, 0)])


@dataclass(frozen=True)
class Tested:
    calibration: Calibration
    error: ErrorRate | None
    skill: float
    """The share of a blind guesser's errors that the trials avoided."""


@dataclass(frozen=True, eq=False)
class _Trials:
    samples: Known
    scores: Scores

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


class SelfTest:
    def __init__(self, known: Known, fit: Callable[[Known], Method], names: dict[int, str], open_set: bool) -> None:
        self.method = fit(known)
        self._known, self._fit, self._names, self._open_set = known.joined(), fit, names, open_set
        self._spare = [known.spare(work) for work in self._known.works]
        self._tested: dict[int, Tested] = {}

    @property
    def untested(self) -> list[str]:
        """The candidates whose every work is needed to know them by."""
        tested = set(self._known.authors[self._spare].tolist())
        return [candidate for number, candidate in enumerate(self._known.candidates) if number not in tested]

    @property
    def within_works(self) -> bool:
        """Whether so few candidates can be tested that probabilities must come from parts of one work."""
        count = len(self._known.candidates)
        return count - len(self.untested) < max(count / 2, 2)

    @cached_property
    def _parted(self) -> tuple[Known, Method]:
        parts = self._known.parted(_PARTS)
        return parts, self._fit(parts)

    def at(self, words: int) -> Tested:
        """With samples of so many words."""
        words = min(words, max(map(len, self._known.texts)))
        if words not in self._tested:
            self._tested[words] = self._test(words)
        return self._tested[words]

    def _test(self, words: int) -> Tested:
        fair = self._run(self._known, self.method, self._spare, words) if any(self._spare) else None
        trials = fair
        if trials is None or self.within_works:
            parts, method = self._parted
            trials = self._run(parts, method, [parts.spare(work) for work in parts.works], words)
        fitted = self._calibrate(trials)
        skill = 1 - float(trials.weights @ trials.wrong) / (1 - 1 / len(self._known.candidates))
        return Tested(fitted, self._error(fair, fitted) if fair else None, skill)

    def _run(self, known: Known, method: Method, spare: list[bool], words: int) -> _Trials:
        most = max(min(_SAMPLES, _WORDS // words) // sum(spare), 1)
        cut = [text.samples(words, most) if free else [] for text, free in zip(known.texts, spare, strict=True)]
        samples = known.split(cut)
        strangers = samples.authors if self._open_set and len(known.candidates) > 2 else None
        return _Trials(samples, method.score(samples.texts, samples.works, strangers))

    def _calibrate(self, trials: _Trials) -> Calibration:
        scores, authors = trials.scores.overall, trials.samples.authors
        works = len(np.unique((self._known if self.within_works else trials.samples).works))
        fitted = calibration.closed(scores, authors, trials.weights, works)
        if not self._open_set:
            return fitted
        if scores.shape[1] > 2:
            strange = evidence(trials.scores.strangers)
        else:
            # With one of two left out there is no contest. Stand in a stranger who is as like the one as the other.
            means = np.stack([scores[authors == author].mean(axis=0) for author in range(2)])
            strange = evidence(scores - means[authors])
        own = evidence(scores)
        if self.within_works:
            own = own - (1 - _ANOTHER_WORK) * max(float(trials.weights @ (own - strange)), 0)
        return calibration.opened(fitted, own, strange, trials.weights, works)

    def _error(self, trials: _Trials, fitted: Calibration) -> ErrorRate:
        samples, wrong, candidates = trials.samples, trials.wrong, self._known.candidates
        answers = trials.scores.overall.argmax(axis=1)
        by_candidate = tuple(
            CandidateErrors(candidates[author], int((own := samples.authors == author).sum()), int(wrong[own].sum()))
            for author in np.unique(samples.authors)
        )
        has_strangers = self._open_set and len(candidates) > 2
        return ErrorRate(
            words=int(np.median([len(text) for text in samples.texts])),
            works=len(np.unique(samples.works)),
            samples=len(wrong),
            wrong=int(wrong.sum()),
            rate=float(wrong.mean()),
            interval=share_interval(wrong, samples.works),
            balanced=float(np.mean([each.wrong / each.samples for each in by_candidate])),
            guessing=1 - 1 / len(candidates),
            by_candidate=by_candidate,
            mistakes=tuple(
                Mistake(self._names[samples.works[row]], candidates[samples.authors[row]], candidates[answers[row]])
                for row in np.flatnonzero(wrong)
            ),
            refused=1 - float(fitted.accepts(trials.scores.overall).mean()) if self._open_set else None,
            strangers_accepted=float(fitted.accepts(trials.scores.strangers).mean()) if has_strangers else None,
        )
