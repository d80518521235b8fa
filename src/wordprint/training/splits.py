"""Which rows are held out from which, so that the estimate holds on the texts to come."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.errors import DataError
from wordprint.metrics import intervals
from wordprint.model.summary import FEWEST_RANDOM_ROWS, SplitKind
from wordprint.runtime.wording import option
from wordprint.training.task import Task, renumbered

# No tuning of these constants is recorded, so take them as judgements.
_HOLD_OUT_PARTS = 5  # A single hold-out is one of this many parts.
# The held-out rows are sampled down to the first number of scores (rows times labels), but keep the second number of
# rows, unless that would pass the third number of scores.
_AMPLE_SCORES, _AMPLE_ROWS, _MOST_SCORES = 3_000_000, 10_000, 10_000_000
_FEWEST_LATEST = 10  # A split by time must hold out this many rows.
_FEW_GROUPS = 50  # With fewer split groups, a single hold-out can miss labels.


@dataclass(frozen=True, eq=False)
class SplitPlan:
    kind: SplitKind
    splits: tuple[Split, ...]
    """Each holds out only rows whose label its training side has."""
    rows: np.ndarray
    """The held-out rows, split after split. Held-out scores follow this order."""
    parts: np.ndarray
    """The part of each of those. What is fitted to held-out scores is judged on one part, and fitted on the others."""
    unseen: tuple[np.ndarray, ...]
    """For each split, further held-out rows, whose label its training side lacks. New texts bring new labels at about
    this rate (Good and Turing's estimate), so these count as mistakes. Nothing is fitted to them."""
    resampling_group: np.ndarray
    """The group of each row of `judged`. The bootstrap draws whole groups."""
    groups_ignored: bool = False
    """Whether groups or form letters exist but could not be held out."""

    @property
    def judged(self) -> np.ndarray:
        """The rows behind the estimate: `rows`, then the unseen."""
        return np.concatenate([self.rows, *self.unseen])

    def inflation(self, instability: float) -> float:
        """What to multiply the variance of a score by, since the rows behind it were also learnt from."""
        trained = sum(len(split.train) for split in self.splits) / len(self.splits)
        return intervals.overlap_inflation(len(self.resampling_group), trained, instability)


def _sampled(task: Task, split: Split, splits: int = 1) -> Split:
    """Held-out scores stay in memory, in several copies, so no more rows are scored than it takes."""
    if task.random_sample is not None:
        split = Split(split.train, split.held[task.random_sample[split.held]])
    labels = len(task.targets.labels)
    most = min(max(_AMPLE_SCORES // labels, _AMPLE_ROWS), _MOST_SCORES // labels) // splits
    if len(split.held) <= most:
        return split
    return Split(split.train, np.sort(np.random.default_rng(task.seed).choice(split.held, most, replace=False)))


def _by_seen_label(task: Task, split: Split, excused: np.ndarray) -> tuple[Split, np.ndarray]:
    """The split with only the held-out rows whose label it can learn, and the others that are not excused."""
    if not task.targets.kind.exclusive:
        return split, split.held[:0]
    known = (task.described | (task.targets.take(split.train).counts() > 0))[task.targets.values[split.held]]
    return Split(split.train, split.held[known]), split.held[~known & ~excused[split.held]]


def _sole_works(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Whether each row is in a group of several rows that holds all rows of its label and no others.

    An author with one book, or a label for one form letter, cannot be tested, and is no sign that new labels will come.
    """
    _, pair, together = np.unique(groups * np.int64(labels.max() + 1) + labels, False, True, True)
    together = together[pair]
    return (together > 1) & (together == np.bincount(groups)[groups]) & (together == np.bincount(labels)[labels])


def _plan(
    task: Task, kind: SplitKind, splits: list[Split], groups: np.ndarray, groups_ignored: bool
) -> SplitPlan | None:
    """The plan of these splits, or None unless rows of two labels are held out."""
    excused = np.zeros(len(task), bool) if kind == "time" else _sole_works(task.targets.strata(), groups)
    parted = [_by_seen_label(task, _sampled(task, split, len(splits)), excused) for split in splits]
    parted = [(split, unseen) for split, unseen in parted if len(split.held) and len(split.train)]
    splits, unseen = [split for split, _ in parted], tuple(rows for _, rows in parted)
    rows = np.concatenate([np.zeros(0, int), *(split.held for split in splits)])
    if np.count_nonzero(task.targets.take(rows).counts()) < 2:
        return None
    if len(splits) > 1:
        parts = np.repeat(np.arange(len(splits)), [len(split.held) for split in splits])
    else:
        apart = groups if len(np.unique(groups[rows])) >= 4 * _HOLD_OUT_PARTS else task.duplicates.sets
        parts = folds.assign_folds(apart[rows], task.targets.strata()[rows], [1.0] * _HOLD_OUT_PARTS, task.seed)
    judged = np.concatenate([rows, *unseen])
    return SplitPlan(kind, tuple(splits), rows, parts, unseen, groups[judged], groups_ignored)


def _folded(
    task: Task, kind: SplitKind, count: int, one_split: bool, repeats: np.ndarray, groups_ignored: bool = False
) -> SplitPlan | None:
    groups = task.split_groups if kind == "grouped" else repeats
    # A group that has no row of the random sample is never scored, so every fold may learn from it.
    rows = slice(None) if task.random_sample is None else np.isin(groups, groups[task.random_sample])

    def first_folds(count: int, total: int) -> SplitPlan | None:
        parts = np.full(len(task), -1)
        parts[rows] = folds.assign_folds(groups[rows], task.targets.strata()[rows], [1.0] * total, task.seed)
        splits = [folds.hold_out(parts == part, repeats) for part in range(count)]
        return _plan(task, kind, splits, groups, groups_ignored)

    if count > 1:
        return first_folds(count, count)
    plans = [first_folds(1, _HOLD_OUT_PARTS)]
    # A fifth of very few groups can miss labels. Five folds can reach them, and so can a larger hold-out.
    if plans[0] is None or np.count_nonzero(np.bincount(groups[rows])) < _FEW_GROUPS:
        plans += [first_folds(1, 3), first_folds(1, 2)] if one_split else [first_folds(*[_HOLD_OUT_PARTS] * 2)]
    return max(plans, key=lambda plan: _labels_reached(task, plan))


def _labels_reached(task: Task, plan: SplitPlan | None) -> int:
    return int(np.count_nonzero(task.targets.take(plan.rows).counts())) if plan else 0


def _copies(task: Task) -> np.ndarray:
    """A number for each row, shared only by its exact copies."""
    return renumbered(task.duplicates.fingerprints)


def _within_letters(task: Task, count: int, one_split: bool) -> SplitPlan | None:
    """Where each label is one form letter, a new letter can have no known label. The texts to come are then variants
    of these letters, and only exact copies stay together. The interval still counts letters.
    """
    sets, strata = task.duplicates.sets, task.targets.strata()
    if len(np.unique(sets * np.int64(strata.max() + 1) + strata)) > len(np.unique(strata)):
        return None
    plan = _folded(task, "random", count, one_split, _copies(task), groups_ignored=True)
    return plan and replace(plan, resampling_group=sets[plan.judged])


def _by_time(task: Task) -> SplitPlan:
    column = task.corpus.table["time"].cast(pa.float64())
    times, sets = np.array(column.to_pylist(), float), task.duplicates.sets
    if not (times > times[~np.isnan(times)].min(initial=np.inf)).any():
        raise DataError(
            f"{task.corpus.origin.name}: no row is later than another by {task.corpus.origin.time}, since its "
            f"times are empty or all the same. Choose another column, or leave out {option('time')}."
        )
    # Where every group runs through the whole period, the texts to come are from known groups too.
    # The same goes for form letters, and then only exact copies are left out.
    copies = _copies(task)
    for groups, repeats in ((task.split_groups, sets), (sets, sets), (copies, copies)):
        plan = _plan(task, "time", [folds.latest(times, groups, repeats)], groups, groups is not task.split_groups)
        if plan and len(plan.rows) >= max(_FEWEST_LATEST, len(task) // 20 if groups is not repeats else 0):
            return plan
    raise DataError(
        f"{task.corpus.origin.name}: the latest fifth of the rows by {task.corpus.origin.time} has under "
        f"{_FEWEST_LATEST} new texts with known labels, or only one label. Add data, or leave out {option('time')}."
    )


def _new_plan(task: Task, count: int, one_split: bool) -> SplitPlan | None:
    if not len(task) or (task.random_sample is not None and task.random_sample.sum() < FEWEST_RANDOM_ROWS):
        return None
    if task.corpus.has("time"):
        return _by_time(task)
    grouped, sets = task.groups is not None, task.duplicates.sets
    plan = _folded(task, "grouped", count, one_split, sets) if grouped else None
    return plan or _folded(task, "random", count, one_split, sets, grouped) or _within_letters(task, count, one_split)


def plan_splits(task: Task, count: int, one_split: bool = False) -> SplitPlan:
    """`count` folds or, for 1, a hold-out. Calls with the same arguments get the same plan.

    A hold-out gives way to five folds where the groups are very few. With `one_split`, it never does.
    """
    key = (1, True) if one_split or task.corpus.has("time") else (count, False)
    if key not in task.cache:
        nothing = np.zeros(0, int)
        task.cache[key] = _new_plan(task, *key) or SplitPlan("none", (), nothing, nothing, (), nothing)
    return task.cache[key]


def random_split(task: Task) -> Split | None:
    """A fifth of the rows held out with no regard for groups, duplicates or time."""
    held = folds.assign_folds(np.arange(len(task)), task.targets.strata(), [1.0] * _HOLD_OUT_PARTS, task.seed) == 0
    split = _sampled(task, Split(np.flatnonzero(~held), np.flatnonzero(held)))
    return split if len(split.held) else None
