"""From a validation to the summary that is saved with the model."""

import numpy as np

from wordprint.corpus.targets import Targets
from wordprint.metrics import calibration, intervals
from wordprint.metrics.outcomes import Outcomes, majority_score
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model.summary import Coverage, Estimate, MemberScore, Summary
from wordprint.training.splits import SplitPlan
from wordprint.training.task import Task
from wordprint.training.validation import Validation

PRECISIONS = (0.9, 0.95, 0.99)


def precision_curve(validation: Validation) -> PrecisionCurve | None:
    outcomes = validation.judged
    if not len(outcomes):
        return None
    effect = intervals.design_effect(outcomes.credit, validation.plan.resampling_group)
    return PrecisionCurve.of(outcomes.confidence, outcomes.credit, effect)


def _assessed(validation: Validation) -> np.ndarray:
    """For each label, whether some split has it on both sides."""
    targets = validation.task.targets
    if not targets.multi_label:  # The plan holds out no other rows.
        return validation.outcomes.truth.counts() > 0
    assessed = np.zeros(len(targets.labels), bool)
    for split in validation.plan.splits:
        assessed |= targets.values[split.train].any(axis=0) & targets.values[split.held].any(axis=0)
    return assessed


def baseline(task: Task, plan: SplitPlan) -> float:
    """Always answering the commonest label. Labels shift with time, so there only the earlier rows may choose it."""
    known = task.targets.take(plan.splits[0].train) if plan.kind == "time" else task.targets
    return majority_score(task.targets.take(plan.judged), known.counts())


def inflation(task: Task, plan: SplitPlan, judged: Outcomes) -> float:
    """For the intervals of scores on the plan's rows."""
    return plan.inflation(intervals.instability(judged.micro_f1, baseline(task, plan), len(task)))


def estimate(validation: Validation, random_split: float | None = None) -> Estimate | None:
    curve, outcomes, plan = precision_curve(validation), validation.judged, validation.plan
    if curve is None:
        return None
    truth = outcomes.truth
    inflated = inflation(validation.task, plan, outcomes)
    f1_interval = interval = intervals.share_interval(outcomes.right, plan.resampling_group, inflated)
    if truth.multi_label:
        f1_interval = intervals.score_interval(*outcomes.f1_terms(), plan.resampling_group, inflated)
    per_label = outcomes.per_label()
    f1s = [per_label[truth.labels[label]].f1 for label in np.flatnonzero(_assessed(validation))]
    return Estimate(
        accuracy=outcomes.accuracy,
        interval=interval,
        baseline=baseline(validation.task, plan),
        random_baseline=float(2 * truth.counts().mean() / (truth.counts().sum() + len(truth))),
        split=plan.kind,
        folds=len(plan.splits),
        n=len(outcomes),
        macro_f1=float(np.mean(f1s or [0])),
        micro_f1=outcomes.micro_f1,
        micro_f1_interval=f1_interval,
        log_loss=outcomes.log_loss or 0.0,
        ece=calibration.calibration_error(calibration.reliability(outcomes.confidence, outcomes.credit)),
        per_label=per_label,
        confusions=outcomes.confusions(),
        coverage=tuple(Coverage(each, (curve.reach(each) or (1.0, 0.0))[1]) for each in PRECISIONS),
        random_split=random_split,
        groups_ignored=plan.groups_ignored,
        unseen=len(outcomes) - len(plan.rows),
    )


def member_scores(validation: Validation) -> tuple[MemberScore, ...]:
    truth, scores = validation.outcomes.truth, []
    for (name, trial), weight in zip(validation.members.items(), validation.blend.weights.tolist(), strict=True):
        probabilities = truth.kind.link(trial.logits)
        chosen, confidence = validation.decision.choose(probabilities)
        alone = Outcomes(truth, Targets(truth.labels, chosen), confidence, truth.losses(probabilities))
        accuracy = int(alone.right.sum()) / len(validation.judged) if len(alone) else None
        setting = trial.spec.learner.choices[trial.choice]
        scores.append(MemberScore(name, setting, weight, accuracy, alone.log_loss))
    return tuple(scores)


def summarise(validation: Validation, random_split: float | None, strongest: dict[str, tuple[str, ...]]) -> Summary:
    task = validation.task
    labels, assessed = task.targets.labels, _assessed(validation)
    return Summary(
        rows=len(task),
        label_counts=dict(zip(labels, task.targets.counts().tolist(), strict=True)),
        left_out=task.left_out,
        groups=0 if task.groups is None else int(task.groups.max()) + 1,
        duplicates=len(task) - int(task.duplicates.sets.max()) - 1,
        recipe=validation.recipe.name,
        estimate=estimate(validation, random_split),
        not_assessable=tuple(labels[label] for label in np.flatnonzero(~assessed)),
        members=member_scores(validation),
        strongest=strongest,
        notes=task.corpus.origin.notes,
    )
