"""From a validation to the summary that is saved with the model."""

import numpy as np

from wordprint.metrics import calibration, intervals
from wordprint.metrics.outcomes import Outcomes, majority_score
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model.familiarity import LEAST_FAMILIAR
from wordprint.model.summary import FEWEST_RANDOM_ROWS, Coverage, Estimate, MemberScore, Summary
from wordprint.training.splits import SplitPlan
from wordprint.training.task import Task
from wordprint.training.validation import Validation, outcomes_of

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
    if targets.kind.exclusive:  # The plan holds out no other rows.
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
    """What to multiply the variance of a score on the plan's rows by."""
    return plan.inflation(intervals.instability(judged.micro_f1, baseline(task, plan), len(task)))


def score_interval(validation: Validation) -> tuple[float, float]:
    """The 95% interval of accuracy or, with several labels a text, of micro-F1."""
    outcomes, plan = validation.judged, validation.plan
    inflated = inflation(validation.task, plan, outcomes)
    if outcomes.truth.kind.exclusive:
        return intervals.share_interval(outcomes.right, plan.resampling_group, inflated)
    return intervals.score_interval(*outcomes.f1_terms(), plan.resampling_group, inflated)


def _coverage(curve: PrecisionCurve, precision: float, confidence: np.ndarray, familiar: np.ndarray) -> Coverage:
    """Prediction declines an unfamiliar text however sure the model is, so such rows do not count as answered."""
    threshold, _ = curve.reach(precision) or (np.inf, 0)
    return Coverage(precision, float(((confidence >= threshold) & (familiar >= LEAST_FAMILIAR)).mean()))


def estimate_of(validation: Validation, familiar: np.ndarray, random_split: float | None) -> Estimate | None:
    curve, outcomes, plan = precision_curve(validation), validation.judged, validation.plan
    if curve is None:
        return None
    truth, inflated = outcomes.truth, inflation(validation.task, plan, outcomes)
    per_label = outcomes.per_label()
    f1s = [per_label[truth.labels[label]].f1 for label in np.flatnonzero(_assessed(validation))]
    return Estimate(
        accuracy=outcomes.accuracy,
        interval=intervals.share_interval(outcomes.right, plan.resampling_group, inflated),
        baseline=baseline(validation.task, plan),
        random_baseline=float(2 * truth.counts().mean() / (truth.counts().sum() + len(truth))),
        split=plan.kind,
        folds=len(plan.splits),
        n=len(outcomes),
        macro_f1=float(np.mean(f1s or [0])),
        micro_f1=outcomes.micro_f1,
        micro_f1_interval=score_interval(validation),
        log_loss=outcomes.log_loss or 0.0,
        ece=calibration.calibration_error(calibration.reliability(outcomes.confidence, outcomes.credit)),
        per_label=per_label,
        confusions=outcomes.confusions(),
        coverage=tuple(_coverage(curve, each, outcomes.confidence, familiar) for each in PRECISIONS),
        random_split=random_split,
        groups_ignored=plan.groups_ignored,
        unseen=len(outcomes) - len(plan.rows),
    )


def _member_scores(validation: Validation) -> tuple[MemberScore, ...]:
    truth, scores = validation.outcomes.truth, []
    for (name, member), weight in zip(validation.members.items(), validation.blend.weights.tolist(), strict=True):
        alone = outcomes_of(truth, truth.kind.link(member.logits), validation.decision)
        accuracy = int(alone.right.sum()) / len(validation.judged) if len(alone) else None
        setting = member.spec.learner.choices[member.choice]
        scores.append(MemberScore(name, setting, weight, accuracy, alone.log_loss))
    return tuple(scores)


def summary_of(
    validation: Validation, familiar: np.ndarray, random_split: float | None, strongest: dict[str, tuple[str, ...]]
) -> Summary:
    """`familiar` has the familiarity of each judged row, and `random_split` is the score of a random split."""
    task = validation.task
    labels, assessed = task.targets.labels, _assessed(validation)
    random_rows = len(task) if task.random_sample is None else int(task.random_sample.sum())
    return Summary(
        rows=len(task),
        label_counts=dict(zip(labels, task.targets.counts().tolist(), strict=True)),
        left_out=task.left_out,
        groups=0 if task.groups is None else int(task.groups.max()) + 1,
        duplicates=len(task) - int(task.duplicates.sets.max(initial=-1)) - 1,
        recipe=validation.recipe.name,
        estimate=estimate_of(validation, familiar, random_split),
        not_assessable=tuple(labels[label] for label in np.flatnonzero(~assessed)),
        members=_member_scores(validation),
        strongest=strongest,
        picked=len(task) - random_rows,
        unlabelled=len(task.pool.corpus) - len(task) if task.pool else 0,
        random_rows_needed=0 if task.random_sample is None else max(FEWEST_RANDOM_ROWS - random_rows, 0),
        notes=task.corpus.origin.notes,
    )
