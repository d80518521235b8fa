"""Fitting a trained model's members again on part of the rows. Features and settings are reused, so it is quick."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.corpus.targets import Targets
from wordprint.metrics import intervals
from wordprint.metrics.outcomes import Outcomes, joined
from wordprint.model import members
from wordprint.model.blend import Blend, calibrate
from wordprint.model.logistic import link
from wordprint.model.model import Model
from wordprint.model.scoring import Member
from wordprint.model.task import Task
from wordprint.model.training import Training
from wordprint.model.validation import Validation
from wordprint.runtime import threads
from wordprint.runtime.limits import serial_blas

_PARTS = [1.0, 1.0, 2.0, 4.0]  # Together, an eighth, a quarter, a half and all.
_FEWEST_HELD, _ENOUGH_HELD, _FEWEST_TRAINED = 30, 800, 10
_QUICK = 3_000_000  # Bytes of text times labels.


@dataclass(frozen=True)
class Step:
    rows: int
    score: float
    """Accuracy or, with several labels a text, micro-F1."""
    interval: tuple[float, float]


@dataclass(frozen=True)
class LearningCurve:
    steps: tuple[Step, ...]
    held: int
    """Every step is scored on the same so many rows."""
    rising: bool
    """Whether the last step gained more than chance explains."""

    @property
    def gain(self) -> float:
        return self.steps[-1].score - self.steps[-2].score


def is_quick(task: Task) -> bool:
    """Whether a fit costs so little that every fold can be fitted again."""
    return int(task.sizes.sum()) * len(task.targets.labels) <= _QUICK


def _used(validation: Validation) -> tuple[list[str], Blend]:
    """The learners that have a weight, and their blend."""
    blend = validation.blend
    names = [name for name, weight in zip(validation.trials, blend.weights, strict=True) if weight > 0]
    return names, replace(blend, weights=blend.weights[blend.weights > 0])


def fold_model(training: Training, split: Split) -> Model:
    """The model as it was when it answered this split's held-out rows, which it has never seen."""
    model, validation = training.model, training.validation
    names, blend = _used(validation)

    def refit(name: str) -> Member:
        trial, final = validation.trials[name], next(it for it in model.ensemble.members if name in it.learners)
        view, (scorer,) = members.fit(validation.task, trial.entrant, split.train, [trial.choice])
        feeds = tuple(replace(feed, transform=own) for feed, own in zip(final.feeds, view.transforms, strict=True))
        return Member((name,), feeds, scorer, trial.calibration.scale, trial.calibration.offsets)

    with serial_blas():
        refitted = tuple(threads.run(refit, names))
    return replace(model, ensemble=replace(model.ensemble, members=refitted, blend=blend), pooling=None)


def _subsets(validation: Validation, train: np.ndarray) -> list[np.ndarray]:
    """Each lies in the next. Where groups were held out, more data means more groups."""
    task, plan = validation.task, validation.plan
    bundles = task.duplicates.sets if plan.groups_ignored else task.bundles
    parts = folds.deal(bundles[train], task.targets.strata()[train], _PARTS, task.seed)
    by_size = {len(rows): rows for rows in (train[parts <= part] for part in range(len(_PARTS) - 1))}
    return [
        rows
        for size, rows in by_size.items()
        if _FEWEST_TRAINED <= size < len(train) and np.count_nonzero(task.targets.take(rows).counts()) > 1
    ]


def _answers(validation: Validation, logits: np.ndarray, held: np.ndarray) -> Outcomes:
    truth = validation.task.targets.take(held)
    if truth.multi_label:  # Thresholds suit only scores on the scale that they were chosen for.
        logits = calibrate(logits, truth, validation.task.worth(held))(logits)
    chosen, confidence = validation.decision.choose(link(logits, truth.multi_label))
    return Outcomes(truth, Targets(truth.labels, chosen), confidence, confidence)


def _step(rows: int, outcomes: Outcomes, bundles: np.ndarray) -> Step:
    if outcomes.truth.multi_label:
        low, high = intervals.ratio_interval(*outcomes.f1_terms(), bundles)
    else:
        low, high = intervals.share_interval(outcomes.right, bundles)
    return Step(rows, outcomes.micro_f1, (max(low, 0.0), high))


def learning_curve(validation: Validation) -> LearningCurve | None:
    """Over as many splits as it takes to hold out some hundreds of rows. None if there are too few to show anything."""
    plan = validation.plan
    ends = np.cumsum([len(split.held) for split in plan.splits])
    splits = plan.splits[: int(np.searchsorted(ends, _ENOUGH_HELD)) + 1 if is_quick(validation.task) else 1]
    held = plan.rows[: sum(len(split.held) for split in splits)]
    by_split = [_subsets(validation, split.train)[::-1] for split in splits]
    smaller = list(zip(*by_split, strict=False))[::-1]  # For each size, every split's rows.
    if len(held) < _FEWEST_HELD or not smaller:
        return None
    # Rows with unseen labels are wrong at every size, as they are in the estimate.
    unseen = len(plan.rows) + np.arange(sum(map(len, plan.unseen[: len(splits)])))
    bundles = plan.judged_bundles[np.append(np.arange(len(held)), unseen)]
    (names, blend), lost = _used(validation), validation.judged.take(unseen)
    trials = [validation.trials[name] for name in names]

    def scores(job: tuple[tuple[np.ndarray, ...], members.Trial]) -> np.ndarray:
        subsets, trial = job
        cut = (Split(rows, split.held) for rows, split in zip(subsets, splits, strict=True))
        found = [members.held_out_scores(validation.task, trial.entrant, each, [trial.choice])[0] for each in cut]
        return trial.calibration(np.concatenate(found))

    with serial_blas():
        done = iter(threads.run(scores, [(rows, trial) for rows in smaller for trial in trials], "Learning curve"))
        by_size = [[next(done) for _ in trials] for _ in smaller] + [[trial.logits[: len(held)] for trial in trials]]
        answers = [joined([_answers(validation, blend.logits(each), held), lost]) for each in by_size]
    last = intervals.paired(answers[-1].row_scores, answers[-2].row_scores, bundles)
    sizes = [sum(map(len, each)) // len(splits) for each in (*smaller, [split.train for split in splits])]
    steps = tuple(_step(size, each, bundles) for size, each in zip(sizes, answers, strict=True))
    return LearningCurve(steps, len(bundles), last.real and last.change > 0 and steps[-1].score > steps[-2].score)
