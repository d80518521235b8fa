"""Probabilities for labelled and unlabelled rows alike, each from a model that learnt from the other folds.

Unlabelled rows are assigned to the folds too, with their groups and duplicates. Were they scored by one model of all
the labels, they would get surer probabilities than the labelled rows do, and the correction would not fit them.
"""

from dataclasses import replace

import numpy as np

from wordprint.corpus import arrays, folds
from wordprint.features.matrix import side_by_side, take_rows
from wordprint.features.store import View
from wordprint.runtime import progress
from wordprint.runtime.limits import serial_blas
from wordprint.training.members import FittedMember
from wordprint.training.pool import Pool
from wordprint.training.task import Task
from wordprint.training.validation import Validation

FOLDS = 5  # This is the customary number, and was not tuned.
_ROWS_AT_ONCE = 2000


def _logits(member: FittedMember, pool: Pool, rows: np.ndarray) -> np.ndarray:
    """A member's calibrated scores for these ascending rows of the pool."""
    features = member.features
    if isinstance(features, View):
        inputs = [take_rows(pool.store.extraction(block).features.matrix, rows) for block in features.blocks]
    else:
        texts = ((pool.store.cleaned(steps).take(arrays.numbers(rows)), each) for steps, each in features.inputs)
        inputs = [extractor.extract(cleaned.combine_chunks()).matrix for cleaned, extractor in texts]
    matrix = side_by_side([step.apply(each) for step, each in zip(features.transforms, inputs, strict=True)])
    return member.calibration(member.scorer.scores(matrix))


def cross_fit(validation: Validation, task: Task, seed: int) -> np.ndarray:
    """The rows of the task's pool by its labels. `validation` gives the members, their settings and their blend."""
    assert task.pool
    pool, labelled = task.pool, task.pool.rows_of(task)
    # The folds are even in labelled rows, and take no notice of what the labels are.
    groups = pool.split_groups
    of_group = np.random.default_rng([seed, 5]).integers(FOLDS, size=groups.max() + 1)
    of_group[groups[labelled]] = folds.assign_folds(groups[labelled], np.zeros(len(task), int), [1.0] * FOLDS, seed)
    parts = of_group[groups]
    for member in validation.used.values():
        member.spec.prepare(task)
    # A fit that the validation kept reads the features of its own task, and not those of the pool.
    fresh = {name: replace(member, kept=None) for name, member in validation.members.items()}
    refitting = replace(validation, task=task, members=fresh)
    probabilities = np.zeros((len(parts), len(task.targets.labels)), np.float32)
    for part in range(FOLDS):
        progress.advance("Scoring every row", part, FOLDS)
        held, train = np.flatnonzero(parts == part), np.flatnonzero(parts[labelled] != part)
        if not (len(held) and len(train)):
            continue
        members = refitting.refit(train)
        for rows in np.array_split(held, -(-len(held) // _ROWS_AT_ONCE)):
            with serial_blas():
                logits = validation.used_blend.logits([_logits(member, pool, rows) for member in members])
            probabilities[rows] = task.targets.kind.link(logits)
    return probabilities
