"""Which rows are held out from which, so that the estimate holds on the texts to come."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.errors import DataError
from wordprint.model.summary import Kind
from wordprint.model.task import Task

_HOLD_OUT_PARTS = 5
_MOST_SCORES = 10_000_000
_FEWEST_LATEST = 10
_FEW_BUNDLES = 50


@dataclass(frozen=True, eq=False)
class Plan:
    kind: Kind
    splits: tuple[Split, ...]
    """Each holds out only rows whose label its training side has."""
    rows: np.ndarray
    """The held-out rows, split after split. Held-out scores follow this order."""
    parts: np.ndarray
    """For each of those, its part: what is fitted to held-out scores is judged on one part, fitted on the others."""
    bundles: np.ndarray
    """For each of those, what to resample it with."""
    groups_ignored: bool = False
    """Whether groups exist but are too few to hold out."""


def _assessable(task: Task, split: Split, most: int) -> Split:
    held = split.held
    if not task.targets.multi_label:
        held = held[task.targets.take(split.train).counts()[task.targets.values[held]] > 0]
    if len(held) > most:
        held = np.sort(np.random.default_rng(task.seed).choice(held, most, replace=False))
    return Split(split.train, held)


def _plan(task: Task, kind: Kind, splits: list[Split], bundles: np.ndarray, groups_ignored: bool) -> Plan | None:
    """None unless it can tell something about two labels."""
    most = _MOST_SCORES // len(task.targets.labels) // len(splits)
    splits = [_assessable(task, split, most) for split in splits]
    splits = [split for split in splits if len(split.held) and len(split.train)]
    rows = np.concatenate([np.zeros(0, int), *(split.held for split in splits)])
    if np.count_nonzero(task.targets.take(rows).counts()) < 2:
        return None
    if len(splits) > 1:
        parts = np.repeat(np.arange(len(splits)), [len(split.held) for split in splits])
    else:
        apart = bundles if len(np.unique(bundles[rows])) >= 4 * _HOLD_OUT_PARTS else task.duplicates.sets
        parts = folds.deal(apart[rows], task.targets.strata()[rows], [1.0] * _HOLD_OUT_PARTS, task.seed)
    return Plan(kind, tuple(splits), rows, parts, bundles[rows], groups_ignored)


def _folded(task: Task, kind: Kind, count: int, groups_ignored: bool = False) -> Plan | None:
    bundles = task.bundles if kind == "grouped" else task.duplicates.sets
    total = _HOLD_OUT_PARTS if count == 1 else count
    parts = folds.deal(bundles, task.targets.strata(), [1.0] * total, task.seed)
    splits = [folds.hold_out(parts == part, task.duplicates.sets) for part in range(count)]
    plan = _plan(task, kind, splits, bundles, groups_ignored)
    if count > 1:
        return plan
    # A fifth of very few bundles can miss labels that folds would reach, and would speak only for the others.
    if plan is None or np.count_nonzero(np.bincount(bundles)) < _FEW_BUNDLES:
        folded = _folded(task, kind, total, groups_ignored)
        if _labels_reached(task, folded) > _labels_reached(task, plan):
            return folded
    return plan


def _labels_reached(task: Task, plan: Plan | None) -> int:
    return int(np.count_nonzero(task.targets.take(plan.rows).counts())) if plan else 0


def _by_time(task: Task) -> Plan:
    column = task.corpus.table["time"].cast(pa.float64())
    times, sets = np.array(column.to_pylist(), float), task.duplicates.sets
    if not (times > times[~np.isnan(times)].min(initial=np.inf)).any():
        raise DataError(
            f"{task.corpus.origin.name}: no row is later than another by {task.corpus.origin.time}, since its "
            "times are empty or all the same. Choose another column, or leave out --time."
        )
    # Where every group runs through the whole period, the texts to come are from known groups too.
    for bundles in (task.bundles, sets):
        plan = _plan(task, "time", [folds.latest(times, bundles, sets)], bundles, bundles is not task.bundles)
        if plan and len(plan.rows) >= max(_FEWEST_LATEST, len(task) // 20 if bundles is not sets else 0):
            return plan
    raise DataError(
        f"{task.corpus.origin.name}: the latest fifth of the rows by {task.corpus.origin.time} has under "
        f"{_FEWEST_LATEST} new texts with known labels, or only one label. Add data, or leave out --time."
    )


def plan_for(task: Task, count: int) -> Plan:
    """`count` folds, or one hold-out. Recipes with the same count get the same plan."""
    timed = task.corpus.has("time")
    key = ("plan", 1 if timed else count)
    if key not in task.memo:
        grouped = task.groups is not None
        plan = _by_time(task) if timed else _folded(task, "grouped", count) if grouped else None
        nothing = np.zeros(0, int)
        task.memo[key] = plan or _folded(task, "random", count, grouped) or Plan("none", (), nothing, nothing, nothing)
    return task.memo[key]


def naive_split(task: Task) -> Split:
    """A fifth of the rows held out with no regard for groups, duplicates or time."""
    held = folds.deal(np.arange(len(task)), task.targets.strata(), [1.0] * _HOLD_OUT_PARTS, task.seed) == 0
    return _assessable(
        task, Split(np.flatnonzero(~held), np.flatnonzero(held)), _MOST_SCORES // len(task.targets.labels)
    )
