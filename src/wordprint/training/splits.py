"""Which rows are held out from which, so that the estimate holds on the texts to come."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.errors import DataError
from wordprint.metrics import intervals
from wordprint.model.summary import Kind
from wordprint.training.task import Task

_HOLD_OUT_PARTS = 5
_AMPLE_SCORES, _AMPLE_ROWS, _MOST_SCORES = 3_000_000, 10_000, 10_000_000
_FEWEST_LATEST = 10
_FEW_BUNDLES = 50


@dataclass(frozen=True, eq=False)
class SplitPlan:
    kind: Kind
    splits: tuple[Split, ...]
    """Each holds out only rows whose label its training side has."""
    rows: np.ndarray
    """The held-out rows, split after split. Held-out scores follow this order."""
    parts: np.ndarray
    """For each of those, its part: what is fitted to held-out scores is judged on one part, fitted on the others."""
    bundles: np.ndarray
    """For each of those, what to resample it with."""
    unseen: tuple[np.ndarray, ...]
    """For each split, further held-out rows, whose label its training side lacks. New texts bring new labels at about
    this rate (Good and Turing's estimate), so these count as mistakes. Nothing is fitted to them."""
    resampling_group: np.ndarray
    """As `bundles`, for `judged`."""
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
    labels = len(task.targets.labels)
    most = min(max(_AMPLE_SCORES // labels, _AMPLE_ROWS), _MOST_SCORES // labels) // splits
    if len(split.held) <= most:
        return split
    return Split(split.train, np.sort(np.random.default_rng(task.seed).choice(split.held, most, replace=False)))


def _parted(task: Task, split: Split, excused: np.ndarray) -> tuple[Split, np.ndarray]:
    """The split with only the held-out rows whose label it can learn, and the others that are not excused."""
    if task.targets.multi_label:
        return split, split.held[:0]
    known = task.targets.take(split.train).counts()[task.targets.values[split.held]] > 0
    return Split(split.train, split.held[known]), split.held[~known & ~excused[split.held]]


def _sole_works(labels: np.ndarray, bundles: np.ndarray) -> np.ndarray:
    """Whether each row is in a bundle of several rows that is all of its label and nothing else.

    An author with one book, or a label for one form letter, cannot be tested, and is no sign that new labels will come.
    """
    _, pair, together = np.unique(bundles * np.int64(labels.max() + 1) + labels, False, True, True)
    together = together[pair]
    return (together > 1) & (together == np.bincount(bundles)[bundles]) & (together == np.bincount(labels)[labels])


def _plan(task: Task, kind: Kind, splits: list[Split], bundles: np.ndarray, groups_ignored: bool) -> SplitPlan | None:
    """None unless it can tell something about two labels."""
    excused = np.zeros(len(task), bool) if kind == "time" else _sole_works(task.targets.strata(), bundles)
    parted = [_parted(task, _sampled(task, split, len(splits)), excused) for split in splits]
    parted = [(split, unseen) for split, unseen in parted if len(split.held) and len(split.train)]
    splits, unseen = [split for split, _ in parted], tuple(rows for _, rows in parted)
    rows = np.concatenate([np.zeros(0, int), *(split.held for split in splits)])
    if np.count_nonzero(task.targets.take(rows).counts()) < 2:
        return None
    if len(splits) > 1:
        parts = np.repeat(np.arange(len(splits)), [len(split.held) for split in splits])
    else:
        apart = bundles if len(np.unique(bundles[rows])) >= 4 * _HOLD_OUT_PARTS else task.duplicates.sets
        parts = folds.assign_folds(apart[rows], task.targets.strata()[rows], [1.0] * _HOLD_OUT_PARTS, task.seed)
    judged = np.concatenate([rows, *unseen])
    return SplitPlan(kind, tuple(splits), rows, parts, bundles[rows], unseen, bundles[judged], groups_ignored)


def _folded(task: Task, kind: Kind, count: int, repeats: np.ndarray, groups_ignored: bool = False) -> SplitPlan | None:
    bundles = task.split_groups if kind == "grouped" else repeats
    total = _HOLD_OUT_PARTS if count == 1 else count
    parts = folds.assign_folds(bundles, task.targets.strata(), [1.0] * total, task.seed)
    splits = [folds.hold_out(parts == part, repeats) for part in range(count)]
    plan = _plan(task, kind, splits, bundles, groups_ignored)
    if count > 1:
        return plan
    # A fifth of very few bundles can miss labels that folds would reach, and would speak only for the others.
    if plan is None or np.count_nonzero(np.bincount(bundles)) < _FEW_BUNDLES:
        folded = _folded(task, kind, total, repeats, groups_ignored)
        if _labels_reached(task, folded) > _labels_reached(task, plan):
            return folded
    return plan


def _labels_reached(task: Task, plan: SplitPlan | None) -> int:
    return int(np.count_nonzero(task.targets.take(plan.rows).counts())) if plan else 0


def _copies(task: Task) -> np.ndarray:
    """A number for each row, shared only by its exact copies."""
    return np.unique(task.duplicates.fingerprints, return_inverse=True)[1]


def _within_letters(task: Task, count: int) -> SplitPlan | None:
    """Where each label is one form letter, a new letter can have no known label. The texts to come are then variants
    of these letters, and only exact copies stay together. The interval still counts letters.
    """
    sets, strata = task.duplicates.sets, task.targets.strata()
    if len(np.unique(sets * np.int64(strata.max() + 1) + strata)) > len(np.unique(strata)):
        return None
    plan = _folded(task, "random", count, _copies(task), groups_ignored=True)
    return plan and replace(plan, bundles=sets[plan.rows], resampling_group=sets[plan.judged])


def _by_time(task: Task) -> SplitPlan:
    column = task.corpus.table["time"].cast(pa.float64())
    times, sets = np.array(column.to_pylist(), float), task.duplicates.sets
    if not (times > times[~np.isnan(times)].min(initial=np.inf)).any():
        raise DataError(
            f"{task.corpus.origin.name}: no row is later than another by {task.corpus.origin.time}, since its "
            "times are empty or all the same. Choose another column, or leave out --time."
        )
    # Where every group runs through the whole period, the texts to come are from known groups too.
    # The same goes for form letters, and then only exact copies are left out.
    copies = _copies(task)
    for bundles, repeats in ((task.split_groups, sets), (sets, sets), (copies, copies)):
        plan = _plan(task, "time", [folds.latest(times, bundles, repeats)], bundles, bundles is not task.split_groups)
        if plan and len(plan.rows) >= max(_FEWEST_LATEST, len(task) // 20 if bundles is not repeats else 0):
            return plan
    raise DataError(
        f"{task.corpus.origin.name}: the latest fifth of the rows by {task.corpus.origin.time} has under "
        f"{_FEWEST_LATEST} new texts with known labels, or only one label. Add data, or leave out --time."
    )


def plan_splits(task: Task, count: int) -> SplitPlan:
    """`count` folds, or one hold-out. Recipes with the same count get the same plan."""
    timed = task.corpus.has("time")
    key = ("plan", 1 if timed else count)
    if key not in task.memo:
        grouped, sets = task.groups is not None, task.duplicates.sets
        plan = _by_time(task) if timed else _folded(task, "grouped", count, sets) if grouped else None
        nothing = np.zeros(0, int)
        none = SplitPlan("none", (), nothing, nothing, nothing, (), nothing)
        task.memo[key] = plan or _folded(task, "random", count, sets, grouped) or _within_letters(task, count) or none
    return task.memo[key]


def naive_split(task: Task) -> Split:
    """A fifth of the rows held out with no regard for groups, duplicates or time."""
    held = folds.assign_folds(np.arange(len(task)), task.targets.strata(), [1.0] * _HOLD_OUT_PARTS, task.seed) == 0
    return _sampled(task, Split(np.flatnonzero(~held), np.flatnonzero(held)))
