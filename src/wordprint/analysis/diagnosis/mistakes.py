"""Examples of a classifier's answers, and its most confident mistakes with their explanations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.analysis.explain import Explanation, explain
from wordprint.analysis.locations import Location, excerpt, locate
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.targets import Targets
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.model import Model
from wordprint.runtime import progress
from wordprint.training.final_model import fold_model
from wordprint.training.training import Training

_MISTAKES = 12  # The most mistakes that a report explains.
_LONGEST_EXPLAINED = 100_000  # A text with more characters than this is quoted without an explanation.
_ALL_EXCERPTS_BYTES, _EXCERPT_BYTES = 800_000, 400  # These bound the size of a report.
_QUICK_FIT = 3_000_000  # Up to this many bytes of text times labels, a fit takes a second or less.
_SLOW_REFITS = 2  # Beyond that size, only this many folds are fitted again.


@dataclass(frozen=True)
class AnsweredRow:
    location: Location
    text: str
    """The beginning of the text."""
    labels: tuple[str, ...]
    answers: tuple[str, ...]
    confidence: float
    explanation: Explanation | None = None
    """For a mistake, the explanation of the label at fault, unless the text is too long."""


@dataclass(frozen=True)
class Mistakes:
    shown: tuple[AnsweredRow, ...]
    among: int
    """The number of rows that they were picked from."""


@dataclass(frozen=True, eq=False)
class Answered:
    """Answers, and the texts that they were given to."""

    outcomes: Outcomes
    corpus: Corpus
    rows: np.ndarray
    """Each answer's row in the corpus."""

    def _text(self, place: int) -> str:
        return self.corpus.table["text"][int(self.rows[place])].as_py()

    def _example(self, place: int, size: int = _EXCERPT_BYTES) -> AnsweredRow:
        outcomes, location = self.outcomes, locate(self.corpus, int(self.rows[place]))
        labels, answers = _names(outcomes.truth, place), _names(outcomes.chosen, place)
        return AnsweredRow(
            location, excerpt(self._text(place), size), labels, answers, float(outcomes.confidence[place])
        )

    def examples(self, places: Sequence[int]) -> dict[int, AnsweredRow]:
        """The examples at these positions in the outcomes. The more there are, the shorter each excerpt is."""
        size = min(_ALL_EXCERPTS_BYTES // max(len(places), 1), _EXCERPT_BYTES)
        return {place: self._example(place, size) for place in places}

    def surest_mistakes(self, among: int) -> list[int]:
        """The most confident mistakes among the first `among` answers, each text once. Incomplete answers come last."""
        wrong = np.flatnonzero(~self.outcomes.right[:among])
        misplaced = (self.outcomes.confidence * (1 - self.outcomes.credit))[wrong]
        by_text: dict[str, int] = {}
        for place in wrong[np.argsort(-misplaced, kind="stable")[: 10 * _MISTAKES]].tolist():
            by_text.setdefault(excerpt(self._text(place)), place)
        return list(by_text.values())[:_MISTAKES]

    def mistake(self, place: int, model: Model) -> AnsweredRow:
        example, text = self._example(place), self._text(place)
        labels, answers = example.labels, example.answers
        at_fault = [it for it in (*answers, *labels) if (it in answers) != (it in labels) and it in model.labels]
        if at_fault and len(text) <= _LONGEST_EXPLAINED:
            return replace(example, explanation=explain(model, text, at_fault[0]))
        return example


def _names(targets: Targets, row: int) -> tuple[str, ...]:
    return tuple(targets.labels[number] for number in targets.take(np.array([row])).lists()[1])


def held_out_mistakes(training: Training, answered: Answered) -> Mistakes:
    """The final model was trained on these rows, so each mistake is explained by the model of its own fold."""
    task, splits = training.validation.task, training.validation.plan.splits
    if int(task.sizes.sum()) * len(task.targets.labels) > _QUICK_FIT:
        splits = splits[:_SLOW_REFITS]
    ends = np.cumsum([len(split.held) for split in splits])
    places = answered.surest_mistakes(int(ends[-1]))
    found: dict[int, AnsweredRow] = {}
    for number, split in enumerate(splits):
        progress.advance("Explaining mistakes", number, len(splits))
        if own := [place for place in places if np.searchsorted(ends, place, side="right") == number]:
            model = fold_model(training.model, training.validation, split)
            found |= {place: answered.mistake(place, model) for place in own}
            del model  # Each is as large as the final model, so it goes before the next is fitted.
    return Mistakes(tuple(found[place] for place in places), int(ends[-1]))


def tested_mistakes(model: Model, answered: Answered) -> Mistakes:
    places = answered.surest_mistakes(len(answered.rows))
    return Mistakes(tuple(answered.mistake(place, model) for place in places), len(answered.rows))
