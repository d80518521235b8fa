"""Leaving texts unanswered, so that a given share of the answers is right on the input at hand."""

import math
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from tempfile import SpooledTemporaryFile

import numpy as np

from wordprint.errors import SettingError
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model.decision import Decision
from wordprint.model.familiarity import LEAST_FAMILIAR
from wordprint.model.held_out import Adjustment, Answers, HeldOutAnswers
from wordprint.model.prediction import Prediction
from wordprint.runtime import spill
from wordprint.runtime.wording import option

FEWEST_TO_COMPARE = 33
"""Fewer new texts than this say too little about their mix to be compared with the held-out rows."""
_MOST_TO_COMPARE = 20_000  # A larger input is sampled, so that time and memory stay bounded.
_BYTES_IN_MEMORY = 32_000_000  # Predictions that wait for their threshold go to disk beyond this.
_CANNOT_COMPARE = (
    "The model was saved by release 0.1, so the precision holds only if these texts are like its training data. "
    "Train it again to have that checked."
)


def answers_of(prediction: Prediction, decision: Decision) -> Answers:
    probabilities = prediction.probabilities
    given = decision.kind.first(decision.choose(probabilities)[0], probabilities)
    return Answers(given, prediction.confidence, prediction.familiarity)


@dataclass(frozen=True, eq=False)
class Declining:
    """The rule for one precision. It may depend on the whole input, but changes no text's label or confidence."""

    precision: float
    curve: PrecisionCurve | None
    held_out: HeldOutAnswers | None
    held_out_documents: HeldOutAnswers | None
    decision: Decision

    def __post_init__(self) -> None:
        if not 0 < self.precision < 1:
            raise SettingError(f"The precision must be above 0 and below 1, such as 0.95, not {self.precision:g}.")

    @cached_property
    def threshold(self) -> float:
        """The least confidence for texts like the held-out rows. It is infinite if those cannot show the precision."""
        reached = self.curve.reach(self.precision) if self.curve else None
        return reached[0] if reached else math.inf

    def apply(self, prediction: Prediction) -> Prediction:
        """Decline texts of a prediction that holds the whole input."""
        answers = answers_of(prediction, self.decision)
        if len(answers) >= FEWEST_TO_COMPARE:
            (sample := _Sample()).add(answers)
            answers = sample.answers
        return self.decline(prediction, *self.thresholds(answers, 2 * prediction.pooled.sum() > len(prediction)))

    def apply_to_batches(self, batches: Iterable[Prediction]) -> Iterator[Prediction]:
        """Decline texts of an input of any size. No batch is given back until the last has been seen."""
        with Backlog(self) as backlog:
            for batch in batches:
                backlog.add(batch)
            yield from backlog.declined()

    def thresholds(self, new: Answers, mostly_pooled: bool) -> tuple[np.ndarray, tuple[str, ...]]:
        """The least confidence for each predicted label and for giving none, and what to tell the user."""
        labels, threshold = len(self.decision.thresholds) + 1, self.threshold
        if math.isinf(threshold):
            return np.full(labels, threshold), (self._out_of_reach(),)
        if len(new) < FEWEST_TO_COMPARE:
            return np.full(labels, threshold), ()
        if not (held_out := self.held_out_documents if mostly_pooled else self.held_out):
            return np.full(labels, threshold), (_CANNOT_COMPARE,)
        if adjustment := held_out.adjustment(new, labels, threshold, self.precision):
            return adjustment.thresholds, (self._raised(adjustment, adjustment.thresholds[new.predicted]),)
        return np.full(labels, threshold), ()

    def decline(self, prediction: Prediction, thresholds: np.ndarray, notes: tuple[str, ...]) -> Prediction:
        answers = answers_of(prediction, self.decision)
        sure = (answers.confidence >= thresholds[answers.predicted]) & (answers.familiarity >= LEAST_FAMILIAR)
        labels = [label if kept else None for label, kept in zip(prediction.labels, sure.tolist(), strict=True)]
        return replace(prediction, labels=labels, notes=prediction.notes + notes)

    def _out_of_reach(self) -> str:
        lower = (points / 100 for points in range(math.ceil(100 * self.precision) - 1, 0, -1))
        most = next((each for each in lower if self.curve and self.curve.reach(each)), None)
        way_out = f"The most that they show is {option('min_precision', most)}." if most else "Train on more rows."
        return (
            f"The held-out rows cannot show {100 * self.precision:g}% precision, so every text is declined. {way_out}"
        )

    def _raised(self, adjustment: Adjustment, used: np.ndarray) -> str:
        unlike = f"about {adjustment.novel_share:.0%} of these texts are unlike any that the model was trained on"
        mix = "the labels have other shares in these texts than they had in training"
        mostly_known = adjustment.novel_share < 0.5
        causes = [unlike] * (adjustment.novel_share > 0) + [mix] * (adjustment.label_shift and mostly_known)
        cause, wanted = f"It seems that {', and that '.join(causes)}.", f"{100 * self.precision:g}% precision"
        if np.isinf(used).all():
            return f"{cause} No threshold gives {wanted} on them, so every text is declined. Train on texts like these."
        low, high = (f"{each:.3f}" for each in (used.min(), used.max()))
        raised = high if low == high else f"between {low} and {high}, by label"
        return f"{cause} To keep {wanted}, the least confidence was raised from {self.threshold:.3f} to {raised}."


class _Sample:
    """A random sample of a stream of answers: those with the lowest random keys, however the stream was batched."""

    def __init__(self) -> None:
        self._random, self._keys = np.random.default_rng(0), np.zeros(0)
        self.answers = Answers(np.zeros(0, np.int32), np.zeros(0), np.zeros(0))

    def add(self, new: Answers) -> None:
        keys = np.append(self._keys, self._random.random(len(new)))
        kept, old = np.argsort(keys)[:_MOST_TO_COMPARE], self.answers
        self._keys = keys[kept]
        self.answers = Answers(
            np.append(old.predicted, new.predicted),
            np.append(old.confidence, new.confidence),
            np.append(old.familiarity, new.familiarity),
        ).take(kept)


class Backlog:
    """Predictions that wait for their threshold, in a temporary file that has no name once they are many."""

    def __init__(self, rule: Declining | None) -> None:
        self._rule, self._sample = rule, _Sample()
        self._batches = self._texts = self._pooled = 0
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY, prefix="wordprint-", dir=spill.folder())  # noqa: SIM115

    def __enter__(self) -> "Backlog":
        return self

    def __exit__(self, *_: object) -> None:
        spill.discard(self._file)

    def add(self, batch: Prediction) -> None:
        if self._rule:
            self._sample.add(answers_of(batch, self._rule.decision))
        with spill.writing("label fewer texts at a time"):
            pickle.dump(batch, self._file)
            self._file.flush()
        self._batches += 1
        self._texts += len(batch)
        self._pooled += int(batch.pooled.sum())

    def declined(self) -> Iterator[Prediction]:
        self._file.seek(0)
        batches = (pickle.load(self._file) for _ in range(self._batches))
        if not self._rule:
            yield from batches
            return
        thresholds, notes = self._rule.thresholds(self._sample.answers, 2 * self._pooled > self._texts)
        yield from (self._rule.decline(batch, thresholds, notes) for batch in batches)
