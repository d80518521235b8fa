"""Held-out probabilities for every row, whatever rows the validation held out."""

from collections.abc import Iterator

import numpy as np

from wordprint.corpus import folds
from wordprint.corpus.folds import Split
from wordprint.features.matrix import take_rows
from wordprint.model import familiarity
from wordprint.runtime import progress, threads
from wordprint.runtime.limits import serial_blas
from wordprint.training import members
from wordprint.training.validation import Validation, trust_in_rows

_PARTS = 4  # Beside a hold-out of one fifth, these make five folds.
_SCORES_AT_ONCE = 2_000_000


def _splits(validation: Validation, missing: np.ndarray) -> list[Split]:
    """Groups stay whole, unless a label has only one: its rows can then be judged only by each other."""
    task = validation.task
    sets, strata = task.duplicates.sets, task.targets.strata()
    labels = len(task.targets.labels)

    def distinct(bundles: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        return np.bincount(np.unique(bundles[rows] * labels + strata[rows]) % labels, minlength=labels)

    lone = distinct(task.split_groups, slice(None))[strata] < 2
    bundles = np.where(lone | validation.plan.groups_ignored, len(task) + sets, task.split_groups)
    # A few rows that are each alone in their label can all be held out at once.
    count = _PARTS if distinct(bundles, missing).max() > 1 or _PARTS * len(missing) > len(task) else 1
    parts = np.full(len(task), -1)
    parts[missing] = folds.assign_folds(bundles[missing], strata[missing], [1.0] * count, task.seed)
    splits = []
    for part in range(count):
        held = parts == part
        unseen = folds.hold_out(held, sets).train
        splits.append(Split(unseen[~np.isin(bundles[unseen], bundles[held])], np.flatnonzero(held)))
    return [split for split in splits if len(split.held) and len(split.train)]


def _scored(validation: Validation, split: Split, trusted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """By the validation's own settings, calibration and blend, fitted anew on the training side."""
    task, trials = validation.task, list(validation.members.values())

    def fit(trial: members.OutOfFoldScores) -> tuple:
        view, scorers = members.fit(task, trial.spec, split.train, [trial.choice])
        return trial.calibration, next(scorers), view.matrix

    size = max(_SCORES_AT_ONCE // len(task.targets.labels), 1)
    with serial_blas():
        fitted = threads.run(fit, trials)
        for start in range(0, len(split.held), size):
            rows = split.held[start : start + size]
            scores = [calibrated(scorer.scores(take_rows(matrix, rows))) for calibrated, scorer, matrix in fitted]
            logits = validation.blend.logits(scores)
            yield (
                rows,
                familiarity.probabilities(
                    logits, trusted[rows], task.targets.multi_label, validation.decision.never_empty
                ),
            )


def held_out(validation: Validation, every_row: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of rows of the task, with probabilities from learners that never saw them."""
    task, plan = validation.task, validation.plan
    yield plan.rows, validation.probabilities
    missing = np.setdiff1d(np.arange(len(task)), plan.rows)
    if not every_row or not len(missing) or not plan.splits:
        return
    trusted = trust_in_rows(task, list(validation.members.values()))
    splits = _splits(validation, missing)
    for done, split in enumerate(splits):
        progress.advance("Scoring the remaining rows", done, len(splits))
        yield from _scored(validation, split, trusted)
