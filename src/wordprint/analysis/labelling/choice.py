"""Which rows to pick for labelling, and whether more answers are still helping."""

import numpy as np

from wordprint.analysis.learning_curve import training_subsets, validate_on
from wordprint.learners.descriptions import EmbeddedPool
from wordprint.metrics import intervals
from wordprint.training.validation import Validation

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
COVERING_ANSWERS = 50
"""Until this many rows are labelled, picks cover the data. The model's doubts mean little before that."""
# So many rows are picked at a time, from so many candidates. On the training files of six sets, 12 candidates a pick
# beat both random rows and picks from all rows. On banking77 they also beat 5 candidates a pick by about a point.
_BATCH, _CANDIDATES = 40, 480
# Answers still help if their second half saved this share of the log loss, which is about a point of accuracy.
_WORTHWHILE = 0.03
_ENOUGH_TO_TELL = 100  # With fewer random rows, only a gain that chance does not explain is reported.


def by_doubt(logits: np.ndarray, exclusive: bool) -> np.ndarray:
    """The order of the rows, from the one whose answer is closest to changing."""
    if not exclusive:
        return np.argsort(np.abs(logits).min(axis=1), kind="stable")
    second, first = np.partition(logits, -2, axis=1)[:, -2:].T
    return np.argsort(first - second, kind="stable")


def pick(pool: EmbeddedPool, candidates: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """Rows of the pool that differ from each other and from the `known` ones. Early candidates are preferred."""
    picks = candidates[:0]
    while len(candidates) and len(picks) < count:
        batch = pool.most_informative(
            candidates[:_CANDIDATES], np.append(known, picks), min(_BATCH, count - len(picks))
        )
        picks, candidates = np.append(picks, batch), candidates[~np.isin(candidates, batch)]
    return picks


def still_helping(validation: Validation) -> bool | None:
    """Compare the held-out log loss with that of a model that learnt from half of the rows."""
    subsets = [training_subsets(validation, split.train) for split in validation.plan.splits]
    if not subsets or not all(subsets):
        return None
    half, whole = validate_on(validation, tuple(each[-1] for each in subsets)).outcomes, validation.outcomes
    saved = intervals.paired(half.loss, whole.loss, validation.plan.resampling_group[: len(whole)])
    worthwhile = bool(saved.change >= _WORTHWHILE * whole.loss.mean())
    return worthwhile if len(whole) >= _ENOUGH_TO_TELL or (worthwhile and saved.real) else None
