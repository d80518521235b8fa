"""What the templates of a model, a training and an evaluation are given."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wordprint.analysis.diagnosis.run import Diagnosis
from wordprint.learners.network.layers import History, Layers
from wordprint.metrics.outcomes import LabelScore
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model.caveats import no_estimate
from wordprint.model.evaluation.results import Evaluation
from wordprint.model.model import Model
from wordprint.report.charts import Chart
from wordprint.report.classifier import figures
from wordprint.report.methods.classifier import methods_of
from wordprint.report.methods.works import Methods


@dataclass(frozen=True)
class LabelRow:
    label: str
    trained: int
    score: LabelScore | None
    """None if the label was neither among the scored rows nor given to any."""
    assessed: bool
    """Whether the score says how well the label was learnt."""


@dataclass(frozen=True)
class ClassifierView:
    model: Model
    labels: tuple[LabelRow, ...]
    """The weakest first."""
    precision: Chart | None
    histories: dict[str, History]
    """Of each network, by the learner's name."""
    diagnosis: Diagnosis
    source: str | None = None
    """The name of the data's file, for a training or an evaluation."""

    @cached_property
    def confidence(self) -> figures.Confidence | None:
        return figures.confidence(outcomes) if (outcomes := self.diagnosis.outcomes) else None

    @cached_property
    def label_numbers(self) -> dict[str, int]:
        """The place of each label in `labels`, by which the page links to it."""
        return {row.label: number for number, row in enumerate(self.labels)}

    @property
    def methods(self) -> Methods:
        return methods_of(self.model)

    @property
    def caveats(self) -> tuple[str, ...]:
        return self.model.caveats

    @property
    def no_estimate(self) -> str:
        return no_estimate(self.model.summary)

    @property
    def commonest(self) -> str:
        counts = self.model.summary.label_counts
        return max(counts, key=counts.__getitem__)


def _labels(model: Model, scores: dict[str, LabelScore], not_assessable: Iterable[str] = ()) -> tuple[LabelRow, ...]:
    counts = model.summary.label_counts
    assessed = {label for label, score in scores.items() if score.support}.difference(not_assessable)
    rows = [LabelRow(label, counts.get(label, 0), scores.get(label), label in assessed) for label in {*counts, *scores}]
    return tuple(sorted(rows, key=lambda it: (scores[it.label].f1 if it.assessed else 2, -it.trained, it.label)))


def of_model(model: Model, diagnosis: Diagnosis, source: str | None = None) -> ClassifierView:
    estimate, members = model.summary.estimate, model.ensemble.members
    return ClassifierView(
        model=model,
        labels=_labels(model, estimate.per_label if estimate else {}, model.summary.not_assessable),
        precision=figures.precision(model.curve) if model.curve else None,
        histories={it.learners[0]: it.scorer.history for it in members if isinstance(it.scorer, Layers)},
        diagnosis=diagnosis,
        source=source and Path(source).name,
    )


def of_evaluation(evaluation: Evaluation, diagnosis: Diagnosis) -> ClassifierView:
    scores, model, source = evaluation.headline, evaluation.model, Path(evaluation.corpus.origin.name).name
    precision = figures.precision(PrecisionCurve.of(scores.outcomes.confidence, scores.outcomes.credit))
    return ClassifierView(model, _labels(model, scores.per_label), precision, {}, diagnosis, source)
