"""How the estimate grows with the number of training rows.

Every point is scored on all the held-out rows of the estimate, by the same validation, and the last point is the
estimate itself. The smaller fits reuse the features, learners and regularisation that training chose.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.metrics import intervals
from wordprint.runtime.limits import serial_blas
from wordprint.training.estimate import score_interval
from wordprint.training.out_of_fold import cross_validate
from wordprint.training.training import Training
from wordprint.training.validation import Validation, combine

# No tuning of these constants is recorded, so take them as judgements.
_PARTS = [1.0, 1.0, 2.0, 4.0]  # Added up in turn, these are an eighth, a quarter, a half and all of the rows.
_FEWEST_HELD_OUT, _FEWEST_TRAINED = 30, 10  # With fewer rows, the intervals span most of the scale.
_MANY_HELD_OUT = 5000  # Past this the eighth is left out: on 10,000 rows, three sizes took as long as training did.


@dataclass(frozen=True)
class Step:
    rows: int
    """The mean number of training rows in a fold."""
    score: float
    """Accuracy or, with several labels a text, micro-F1."""
    interval: tuple[float, float]


@dataclass(frozen=True)
class LearningCurve:
    steps: tuple[Step, ...]
    """From the fewest training rows to the most."""
    n: int
    """The number of held-out rows, which are the same at every step."""
    rising: bool
    """Whether the last step gained more than chance explains."""

    @property
    def gain(self) -> float:
        """What the last step added to the score."""
        return self.steps[-1].score - self.steps[-2].score


def training_subsets(validation: Validation, train: np.ndarray) -> list[np.ndarray]:
    """Each lies in the next. Where groups were held out, more data means more groups."""
    task, plan = validation.task, validation.plan
    groups = task.duplicates.sets if plan.groups_ignored else task.split_groups
    parts = folds.assign_folds(groups[train], task.targets.strata()[train], _PARTS, task.seed)
    by_size = {len(rows): rows for rows in (train[parts <= part] for part in range(len(_PARTS) - 1))}
    return [
        rows
        for size, rows in by_size.items()
        if _FEWEST_TRAINED <= size < len(train) and np.count_nonzero(task.targets.take(rows).counts()) > 1
    ]


def validate_on(validation: Validation, subsets: tuple[np.ndarray, ...]) -> Validation:
    """Validate again, with each fold's learners fitted on its subset of the training rows."""
    task, used = validation.task, validation.used
    splits = tuple(Split(rows, split.held) for rows, split in zip(subsets, validation.plan.splits, strict=True))
    specs, choices = zip(*((member.spec, member.choice) for member in used.values()), strict=True)
    with serial_blas():
        scores = cross_validate(task, replace(validation.plan, splits=splits), specs, choices)
    return combine(task, validation.recipe, validation.plan, dict(zip(used, scores, strict=True)))


def _step(subsets: Sequence[np.ndarray], validation: Validation) -> Step:
    return Step(sum(map(len, subsets)) // len(subsets), validation.judged.micro_f1, score_interval(validation))


def learning_curve(training: Training) -> LearningCurve | None:
    """The held-out score after training on an eighth, a quarter, a half and all of each fold's training rows.

    On large data the eighth is left out. `training` is the result of `wordprint.fit`.
    The answer is None if there are too few rows to show anything, or if a member is too costly to fit again.
    """
    validation, plan = training.validation, training.validation.plan
    if len(plan.rows) < _FEWEST_HELD_OUT or validation.costly:
        return None
    sizes = 2 if len(plan.rows) > _MANY_HELD_OUT else 3
    by_split = [training_subsets(validation, split.train)[::-1][:sizes] for split in plan.splits]
    by_size = list(zip(*by_split, strict=False))[::-1]
    if not by_size:
        return None
    steps = []
    for subsets in by_size:
        smaller = validate_on(validation, subsets)
        steps.append(_step(subsets, smaller))
    steps.append(_step([split.train for split in plan.splits], validation))
    inflation = plan.inflation(intervals.PAIRED_INSTABILITY)
    last = intervals.paired(validation.judged.row_scores, smaller.judged.row_scores, plan.resampling_group, inflation)
    rising = last.real and last.change > 0 and steps[-1].score > steps[-2].score
    return LearningCurve(tuple(steps), len(validation.judged), rising)
