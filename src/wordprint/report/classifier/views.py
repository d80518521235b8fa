"""What the templates of a model, a training and an evaluation are given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wordprint.analysis.diagnosis.confusion import Matrix, matrix_of
from wordprint.analysis.diagnosis.label_errors import LabelErrors, errors_by_label
from wordprint.analysis.diagnosis.mistakes import Answered, Example, Mistakes, held_out_mistakes, tested_mistakes
from wordprint.analysis.learning_curve import LearningCurve, learning_curve
from wordprint.learners.network.layers import History, Layers
from wordprint.metrics.outcomes import ConfusedPair, LabelScore
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model.caveats import caveats
from wordprint.model.evaluation import Evaluation
from wordprint.model.model import Model
from wordprint.report.charts import Chart
from wordprint.report.classifier import figures
from wordprint.training.training import Training


@dataclass(frozen=True)
class LabelRow:
    label: str
    trained: int
    score: LabelScore | None
    """None if the label was neither among the scored rows nor given to any."""
    assessed: bool
    """Whether the score says how well the label was learnt."""


@dataclass(frozen=True)
class Classifier:
    """A model knows its figures but no rows, so the later fields are filled only for a training or an evaluation."""

    model: Model
    labels: tuple[LabelRow, ...]
    """The weakest first."""
    precision: Chart | None
    histories: dict[str, History]
    """Of each network, by the learner's name."""
    source: str | None = None
    matrix: Matrix | None = None
    pairs: tuple[ConfusedPair, ...] = ()
    errors: dict[str, LabelErrors] | None = None
    confidence: figures.Confidence | None = None
    curve: LearningCurve | None = None
    examples: dict[int, Example] | None = None
    mistakes: Mistakes | None = None

    @cached_property
    def label_numbers(self) -> dict[str, int]:
        """The place of each label in `labels`, by which the page links to it."""
        return {row.label: number for number, row in enumerate(self.labels)}

    @property
    def caveats(self) -> tuple[str, ...]:
        return caveats(self.model.summary, self.model.origin)

    @property
    def commonest(self) -> str:
        counts = self.model.summary.label_counts
        return max(counts, key=counts.__getitem__)


def _labels(model: Model, scores: dict[str, LabelScore], not_assessable: Iterable[str] = ()) -> tuple[LabelRow, ...]:
    counts = model.summary.label_counts
    assessed = {label for label, score in scores.items() if score.support}.difference(not_assessable)
    rows = [LabelRow(label, counts.get(label, 0), scores.get(label), label in assessed) for label in {*counts, *scores}]
    return tuple(sorted(rows, key=lambda it: (scores[it.label].f1 if it.assessed else 2, -it.trained, it.label)))


def of_model(model: Model) -> Classifier:
    estimate, members = model.summary.estimate, model.ensemble.members
    return Classifier(
        model=model,
        labels=_labels(model, estimate.per_label if estimate else {}, model.summary.not_assessable),
        precision=figures.precision(model.curve) if model.curve else None,
        histories={it.learners[0]: it.scorer.history for it in members if isinstance(it.scorer, Layers)},
    )


def _with_answers(view: Classifier, answered: Answered, quotes: bool) -> Classifier:
    outcomes = answered.outcomes
    pairs, errors = outcomes.confused_pairs(), errors_by_label(outcomes)
    cited = [(it.label, it.other) for it in pairs] + [(it.label, it.predicted) for it in outcomes.confusions(1)]
    matrix = matrix_of(outcomes, (label for pair in cited for label in pair))
    quoted = [row for cell in matrix.cells.values() for row in cell.rows]
    quoted += [row for each in errors.values() for row in (*each.missed.rows, *each.wrongly_given.rows)]
    examples = answered.examples(quoted) if quotes else None
    confidence = figures.confidence(outcomes)
    return replace(view, matrix=matrix, pairs=pairs, errors=errors, confidence=confidence, examples=examples)


def of_training(training: Training, quotes: bool) -> Classifier:
    validation = training.validation
    view = replace(of_model(training.model), source=Path(validation.task.corpus.origin.name).name)
    if not len(validation.outcomes):
        return view
    answered = Answered(validation.judged, validation.task.corpus, validation.plan.judged)
    mistakes = held_out_mistakes(training, answered) if quotes else None
    return replace(_with_answers(view, answered, quotes), curve=learning_curve(training), mistakes=mistakes)


def of_scores(evaluation: Evaluation) -> Classifier:
    """Only what is at hand."""
    scores, model = evaluation.headline, evaluation.model
    precision = figures.precision(PrecisionCurve.of(scores.outcomes.confidence, scores.outcomes.credit))
    return Classifier(model, _labels(model, scores.per_label), precision, {}, Path(evaluation.corpus.origin.name).name)


def of_evaluation(evaluation: Evaluation, quotes: bool) -> Classifier:
    answered = Answered(evaluation.headline.outcomes, evaluation.corpus, evaluation.headline.rows)
    mistakes = tested_mistakes(evaluation.model, answered) if quotes else None
    return replace(_with_answers(of_scores(evaluation), answered, quotes), mistakes=mistakes)
