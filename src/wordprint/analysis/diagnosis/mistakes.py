"""The rows that a classifier's page quotes: those behind the matrix, and the most confident mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.analysis.explain import explain
from wordprint.analysis.fold_model import fold_model
from wordprint.analysis.locations import Location, locate
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.targets import Targets
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.model import Model
from wordprint.report.highlights import Stretch, excerpt, highlighted
from wordprint.runtime import progress
from wordprint.training.training import Training

_MISTAKES, _WORDS = 12, 90
_LONGEST_EXPLAINED = 100_000  # Characters.
_LONGEST_PASSAGE = 3000  # A "word" can be any length.
_ALL_EXCERPTS_BYTES, _EXCERPT_BYTES = 800_000, 400
_QUICK_FIT = 3_000_000  # Bytes of text times labels. Up to this, a fit takes a second or less.
_SLOW_REFITS = 2


@dataclass(frozen=True)
class Example:
    location: Location
    text: str
    labels: tuple[str, ...]
    answers: tuple[str, ...]
    confidence: float


@dataclass(frozen=True)
class Mistake:
    location: Location
    labels: tuple[str, ...]
    answers: tuple[str, ...]
    confidence: float
    explained: str | None
    """The label that the shading speaks for. None if the text is too long to explain."""
    stretches: tuple[Stretch, ...]
    exact: bool


@dataclass(frozen=True)
class Mistakes:
    shown: tuple[Mistake, ...]
    among: int
    """The rows that they were picked from."""


@dataclass(frozen=True, eq=False)
class Answered:
    """Answers, and the texts that they were given to."""

    outcomes: Outcomes
    corpus: Corpus
    rows: np.ndarray
    """Each answer's row in the corpus."""

    def _text(self, place: int) -> str:
        return self.corpus.table["text"][int(self.rows[place])].as_py()

    def _location(self, place: int) -> Location:
        return locate(self.corpus, int(self.rows[place]))

    def examples(self, places: Sequence[int]) -> dict[int, Example]:
        """By place in the outcomes. The more that a page quotes, the shorter each is."""
        size = min(_ALL_EXCERPTS_BYTES // max(len(places), 1), _EXCERPT_BYTES)
        truth, chosen, sure = self.outcomes.truth, self.outcomes.chosen, self.outcomes.confidence
        return {
            at: Example(
                self._location(at), excerpt(self._text(at), size), _names(truth, at), _names(chosen, at), sure[at]
            )
            for at in places
        }

    def surest_mistakes(self, among: int) -> list[int]:
        """Places among the first so many, with no text twice. An answer that is only incomplete comes last."""
        wrong = np.flatnonzero(~self.outcomes.right[:among])
        misplaced = (self.outcomes.confidence * (1 - self.outcomes.credit))[wrong]
        by_text: dict[str, int] = {}
        for place in wrong[np.argsort(-misplaced, kind="stable")[: 10 * _MISTAKES]].tolist():
            by_text.setdefault(excerpt(self._text(place)), place)
        return list(by_text.values())[:_MISTAKES]

    def mistake(self, place: int, model: Model) -> Mistake:
        text, outcomes = self._text(place), self.outcomes
        labels, answers = _names(outcomes.truth, place), _names(outcomes.chosen, place)
        at_fault = [it for it in (*answers, *labels) if (it in answers) != (it in labels) and it in model.labels]
        row = self._location(place), labels, answers, float(outcomes.confidence[place])
        if at_fault and len(text) <= _LONGEST_EXPLAINED:
            explanation = explain(model, text, at_fault[0])
            stretches = highlighted(explanation, _WORDS)
            if sum(len(each.text) for each in stretches) <= _LONGEST_PASSAGE:
                return Mistake(*row, at_fault[0], stretches, not explanation.measured)
        return Mistake(*row, None, (Stretch(excerpt(text)),), True)


def _names(targets: Targets, row: int) -> tuple[str, ...]:
    numbers = np.flatnonzero(targets.values[row]) if targets.multi_label else [targets.values[row]]
    return tuple(targets.labels[number] for number in numbers)


def held_out_mistakes(training: Training, answered: Answered) -> Mistakes:
    """The final model has learnt these rows, so each is explained by its own fold's. On large data, two folds serve."""
    task, splits = training.validation.task, training.validation.plan.splits
    if int(task.sizes.sum()) * len(task.targets.labels) > _QUICK_FIT:
        splits = splits[:_SLOW_REFITS]
    ends = np.cumsum([len(split.held) for split in splits])
    places = answered.surest_mistakes(int(ends[-1]))
    found: dict[int, Mistake] = {}
    for number, split in enumerate(splits):
        progress.advance("Explaining mistakes", number, len(splits))
        if own := [place for place in places if np.searchsorted(ends, place, side="right") == number]:
            model = fold_model(training, split)
            found |= {place: answered.mistake(place, model) for place in own}
            del model  # Before the next is fitted: each is as large as the final one.
    return Mistakes(tuple(found[place] for place in places), int(ends[-1]))


def tested_mistakes(model: Model, answered: Answered) -> Mistakes:
    places = answered.surest_mistakes(len(answered.rows))
    return Mistakes(tuple(answered.mistake(place, model) for place in places), len(answered.rows))
