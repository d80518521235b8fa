"""Diagnosing a training or an evaluation. All the fitting and explaining that its report needs happens here."""

from dataclasses import dataclass, replace

from wordprint.analysis.diagnosis.confusion import ConfusionMatrix, confusion_matrix
from wordprint.analysis.diagnosis.label_errors import LabelErrors, errors_by_label
from wordprint.analysis.diagnosis.mistakes import Answered, AnsweredRow, Mistakes, held_out_mistakes, tested_mistakes
from wordprint.analysis.learning_curve import LearningCurve, learning_curve
from wordprint.metrics.outcomes import ConfusedPair, Outcomes
from wordprint.model.evaluation.results import Evaluation
from wordprint.training.training import Training


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Every field is empty for a model alone, which has no rows to be diagnosed on."""

    outcomes: Outcomes | None = None
    matrix: ConfusionMatrix | None = None
    pairs: tuple[ConfusedPair, ...] = ()
    errors: dict[str, LabelErrors] | None = None
    examples: dict[int, AnsweredRow] | None = None
    """The rows that `matrix` and `errors` cite, by their position in `outcomes`."""
    mistakes: Mistakes | None = None
    curve: LearningCurve | None = None


def _of_answers(answered: Answered, quotes: bool) -> Diagnosis:
    outcomes = answered.outcomes
    pairs, errors = outcomes.confused_pairs(), errors_by_label(outcomes)
    cited = [(it.label, it.other) for it in pairs] + [(it.label, it.predicted) for it in outcomes.confusions(1)]
    matrix = confusion_matrix(outcomes, (label for pair in cited for label in pair))
    quoted = [row for cell in matrix.cells.values() for row in cell.rows]
    quoted += [row for each in errors.values() for row in (*each.missed.rows, *each.wrongly_given.rows)]
    return Diagnosis(outcomes, matrix, pairs, errors, answered.examples(quoted) if quotes else None)


def diagnose(result: object, quotes: bool) -> Diagnosis:
    """Without `quotes`, no text is excerpted or explained. Other kinds of result have an empty diagnosis."""
    if isinstance(result, Evaluation):
        answered = Answered(result.headline.outcomes, result.corpus, result.headline.rows)
        mistakes = tested_mistakes(result.model, answered) if quotes else None
        return replace(_of_answers(answered, quotes), mistakes=mistakes)
    if isinstance(result, Training) and len((validation := result.validation).outcomes):
        answered = Answered(validation.judged, validation.task.corpus, validation.plan.judged)
        mistakes = held_out_mistakes(result, answered) if quotes else None
        return replace(_of_answers(answered, quotes), mistakes=mistakes, curve=learning_curve(result))
    return Diagnosis()
