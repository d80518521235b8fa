"""Judging quantised weights on held-out rows, so that the estimate is of the model that is saved."""

from dataclasses import replace

import numpy as np

from wordprint.corpus.folds import Split
from wordprint.features.matrix import Sparse
from wordprint.metrics.outcomes import Outcomes
from wordprint.runtime import progress, threads
from wordprint.runtime.limits import serial_blas
from wordprint.training.calibration.blend import calibrate
from wordprint.training.size.merging import Part, merged, quantised
from wordprint.training.validation import Validation, outcomes_of

STAGE = "Making the model smaller"

# Noise is the standard deviation that rounding adds to a logit. On held-out rows of the training files of banking77
# and spooky, 0.03 changed one answer in 300 and cost nothing, and 0.1 began to cost log loss.
_NOISES = (0.04, 0.02, 0.01)
_LABELS_FOR_FULL_NOISE = 16  # With fewer, the n-grams' hashes are most of the file, so finer steps cost little room.
_FEWEST_WEIGHTS = 250_000  # Fewer take under half a megabyte as they are.
# Quantising has no cost if it adds at most this share to the log loss, and loses at most this share of the answers.
_MOST_LOSS, _MOST_ANSWERS = 0.003, 0.001


def _weight_count(part: Part) -> int:
    table = part.linear.table
    return len(table.values) if isinstance(table, Sparse) else table.size


def _fitted_on(validation: Validation, final: list[Part], split: Split) -> list[Part]:
    """Those of the final parts that can be quantised, fitted on a split's training rows."""
    names = [name for part in final if part.can_be_quantised for name in part.learners]
    weights = validation.blend.weights * np.isin(list(validation.members), names)
    only = replace(validation, blend=replace(validation.blend, weights=weights))
    return merged(only, only.refit(split.train))


def _scores(validation: Validation, parts: list[Part], rows: np.ndarray, noise: float | None) -> np.ndarray:
    def of(part: Part) -> np.ndarray:
        scorer = quantised(validation.task, part, noise) if noise else part.member.scorer
        return part.member.features.on_rows(rows, [scorer.scores])[0]

    return sum(threads.run(of, parts), np.zeros((len(rows), len(validation.task.targets.labels)), np.float32))


def _outcomes(validation: Validation, logits: np.ndarray, rows: np.ndarray) -> Outcomes:
    truth = validation.task.targets.take(rows)
    return outcomes_of(truth, truth.kind.link(logits), validation.decision)


def quantised_if_free(validation: Validation, final: list[Part]) -> Validation:
    """With the most noise that costs nothing on the last split's held-out rows, or else unchanged.

    `final` is the model's own parts. With two labels they have one weight for each hash, which is not worth the time.
    """
    plan, labels = validation.plan, len(validation.task.targets.labels)
    count = sum(_weight_count(part) for part in final if part.can_be_quantised)
    if not plan.splits or labels == 2 or count < _FEWEST_WEIGHTS:
        return validation
    progress.advance(STAGE)
    rows, parts = plan.splits[-1].held, _fitted_on(validation, final, plan.splits[-1])
    logits = validation.logits[-len(rows) :]
    before, rest = _outcomes(validation, logits, rows), logits - _scores(validation, parts, rows, None)
    for noise in (each * min(labels / _LABELS_FOR_FULL_NOISE, 1) for each in _NOISES):
        logits = rest + _scores(validation, parts, rows, noise)
        after = _outcomes(validation, logits, rows)
        if (
            after.loss.mean() <= before.loss.mean() * (1 + _MOST_LOSS)
            and after.micro_f1 >= before.micro_f1 - _MOST_ANSWERS
        ):
            return replace(validation.with_logits(np.vstack([validation.logits[: -len(rows)], logits])), noise=noise)
    return validation


def quantised_to(validation: Validation, final: list[Part], noise: float) -> Validation:
    """With every split's fit quantised to this noise, whatever that costs, and calibrated again."""
    task, plan, changes = validation.task, validation.plan, []
    if not (plan.splits and any(part.can_be_quantised for part in final)):
        return replace(validation, noise=noise)
    for done, split in enumerate(plan.splits):
        progress.advance(STAGE, done, len(plan.splits))
        parts = _fitted_on(validation, final, split)
        changes.append(_scores(validation, parts, split.held, noise) - _scores(validation, parts, split.held, None))
    logits, truth = validation.logits + np.vstack(changes), validation.outcomes.truth
    with serial_blas():
        again = calibrate(logits, truth, task.sample_weight(plan.rows), task.unsampled_labels)
    return replace(validation.with_logits(again(logits)), noise=noise, recalibration=again)
