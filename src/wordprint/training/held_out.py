"""Held-out probabilities for every row, whatever rows the validation held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.runtime import progress
from wordprint.runtime.limits import serial_blas
from wordprint.training.validation import Validation, combine

_PARTS = 4  # Beside a hold-out of one fifth, these make five folds.
_SCORES_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class HeldOutProbabilities:
    """Training rows in the order of the input, each scored by a model that did not learn from it."""

    positions: np.ndarray
    """Where each row stood in the input, from 0. Where documents were cut, the rows are their pieces."""
    probabilities: np.ndarray
    """Rows by labels."""
    classes: tuple[str, ...]
    """The label of each column."""
    labels: list[Any]
    """The label, or the list of labels, that each row has in the input."""


def _splits(validation: Validation, missing: np.ndarray) -> list[Split]:
    """Groups stay whole, unless a label has only one: its rows can then be judged only by each other."""
    task = validation.task
    sets, strata = task.duplicates.sets, task.targets.strata()
    labels = len(task.targets.labels)

    def distinct(groups: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        return np.bincount(np.unique(groups[rows] * labels + strata[rows]) % labels, minlength=labels)

    lone = distinct(task.split_groups, slice(None))[strata] < 2
    groups = np.where(lone | validation.plan.groups_ignored, len(task) + sets, task.split_groups)
    # A few rows that are each alone in their label can all be held out at once.
    count = _PARTS if distinct(groups, missing).max() > 1 or _PARTS * len(missing) > len(task) else 1
    parts = np.full(len(task), -1)
    parts[missing] = folds.assign_folds(groups[missing], strata[missing], [1.0] * count, task.seed)
    splits = []
    for part in range(count):
        held = parts == part
        unseen = folds.hold_out(held, sets).train
        splits.append(Split(unseen[~np.isin(groups[unseen], groups[held])], np.flatnonzero(held)))
    return [split for split in splits if len(split.held) and len(split.train)]


def held_out(validation: Validation, every_row: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of rows of the task, with probabilities from members that never saw them.

    The first block is the validation's own. With `every_row`, the members are fitted again to score the other rows,
    with the validation's settings, calibration and blend. A costly member is left out of those fits.
    """
    task, plan = validation.task, validation.plan
    yield plan.rows, validation.probabilities
    missing = np.setdiff1d(np.arange(len(task)), plan.rows)
    cheap = {name: member for name, member in validation.members.items() if not member.spec.learner.costly}
    if not (every_row and len(missing) and plan.splits and cheap):
        return
    if validation.costly:
        validation = combine(task, validation.recipe, plan, cheap)
    splits, size = _splits(validation, missing), max(_SCORES_AT_ONCE // len(task.targets.labels), 1)
    for done, split in enumerate(splits):
        progress.advance("Scoring the remaining rows", done, len(splits))
        members = validation.refit(split.train)
        for rows in np.split(split.held, range(size, len(split.held), size)):
            with serial_blas():
                logits = [member.logits(rows) for member in members]
            yield rows, validation.blended(logits, rows)
        del members  # Each fit is as large as the model, so it is freed before the next.


def held_out_probabilities(validation: Validation, every_row: bool) -> HeldOutProbabilities:
    task = validation.task
    rows, probabilities = map(np.concatenate, zip(*held_out(validation, every_row), strict=True))
    order = np.argsort(rows)
    truth = task.targets.take(rows[order])
    return HeldOutProbabilities(task.positions[rows[order]], probabilities[order], truth.labels, truth.names())
