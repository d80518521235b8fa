"""Confidence intervals and paired tests for scores. Rows that belong together are resampled together.

`inflation` multiplies the variance. It is 1 on a test set, and more where the scored rows were also learnt from.
"""

from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np

from wordprint.metrics.beta import student_quantile

_Z = 1.959964  # The 97.5th percentile of the standard normal distribution.
_DRAWS = 2000  # The number of bootstrap samples.
_MOST_GROUPS = 1000  # More groups than this are pooled at random, which bounds the cost of the bootstrap.
_EXACT_UP_TO = 300  # With more groups than this, the sign-flip test takes its normal approximation.
_FEW_ROWS = 100  # Up to this many rows, a learner counts as wholly unstable. `instability` says how it was chosen.

PAIRED_INSTABILITY = 0.5
"""For the difference between two recipes on the same folds. It was chosen on small samples of five corpora."""


def instability(score: float, baseline: float, rows: int) -> float:
    """How much a learner's answers depend on which rows it learnt from, from 0 to 1.

    It is 1 if the learner is no better than the baseline or has few rows, and falls as mistakes get rare and rows many.
    The root and the few rows were chosen on samples of 20 to 3,000 rows of five corpora, and on random labels.
    """
    return sqrt(min(max((1 - score) / max(1 - baseline, 1e-9), _FEW_ROWS / rows), 1.0))


def overlap_inflation(scored: int, trained: float, instability: float) -> float:
    """Nadeau and Bengio's (2003) correction for splits that share training rows: 1 + rows scored / rows in one fit.

    Their term is for a learner whose answers turn on every training row, so a steadier learner gets a part of it.
    """
    return 1 + instability * scored / trained


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% interval for a share of n independent rows."""
    centre, spread = share + _Z**2 / (2 * n), _Z * sqrt(share * (1 - share) / n + _Z**2 / (4 * n * n))
    return max((centre - spread) / (1 + _Z**2 / n), 0.0), min((centre + spread) / (1 + _Z**2 / n), 1.0)


def _group_sums(columns: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Groups by columns. Very many groups are pooled at random, which keeps the variance of a total."""
    numbers = np.arange(len(columns)) if groups is None else np.unique(groups, return_inverse=True)[1]
    pools = np.random.default_rng(0).permutation(numbers.max() + 1) % _MOST_GROUPS
    return np.stack([np.bincount(pools[numbers], column) for column in columns.T], axis=1)


def ratio_interval(
    tops: np.ndarray, bottoms: np.ndarray, groups: np.ndarray | None, inflation: float = 1.0
) -> tuple[float, float]:
    """The 95% bootstrap interval for sum(tops) / sum(bottoms), stretched from normal to Student's t for few groups."""
    sums = _group_sums(np.stack([tops, bottoms], axis=1).astype(float), groups)
    count, centre = len(sums), sums[:, 0].sum() / max(sums[:, 1].sum(), 1e-12)
    if count < 2:
        return -1.0, 1.0
    draws = np.random.default_rng(0).integers(count, size=(_DRAWS, count), dtype=np.int16)
    top, bottom = (column[draws].sum(axis=1) for column in sums.T)
    stretch = student_quantile(count - 1, 0.975) / _Z * sqrt(inflation * count / (count - 1))
    low, high = centre + stretch * (np.quantile(top / np.maximum(bottom, 1e-12), [0.025, 0.975]) - centre)
    return max(float(low), -1.0), min(float(high), 1.0)


def score_interval(
    tops: np.ndarray, bottoms: np.ndarray, groups: np.ndarray | None, inflation: float = 1.0
) -> tuple[float, float]:
    """`ratio_interval` for a score from 0 to 1, such as micro-F1.

    A bootstrap cannot draw a kind of group that it has not seen. So the interval claims no more than Wilson's would
    if every group were wholly right, or wholly wrong. Groups of unequal size count as fewer (Kish).
    """
    sizes = np.ones(len(tops)) if groups is None else np.unique(groups, return_counts=True)[1].astype(float)
    count = float(sizes.sum() ** 2 / (sizes**2).sum()) / inflation
    low, high = ratio_interval(tops, bottoms, groups, inflation)
    return max(min(low, wilson(1, count)[0]), 0.0), max(high, wilson(0, count)[1])


def share_interval(right: np.ndarray, groups: np.ndarray | None = None, inflation: float = 1.0) -> tuple[float, float]:
    """The 95% interval for a share of rows: Wilson's for as many independent rows, widened to the bootstrap's."""
    share, rows = float(right.mean()), len(right) / inflation
    names, numbers = np.unique(np.arange(len(right)) if groups is None else groups, return_inverse=True)
    if len(names) == len(right):
        return wilson(share, rows)
    low, high = wilson(share, rows / design_effect(right, numbers))
    resampled = score_interval(right, np.ones(len(right)), numbers, inflation)
    return min(low, resampled[0]), max(high, resampled[1])


def design_effect(right: np.ndarray, groups: np.ndarray) -> float:
    """How many rows it takes to tell as much as one independent row would (Kish): at least 1.

    Where every row is right or every row is wrong, nothing shows that a group tells more than one row does.
    """
    errors = right - right.mean()
    if not errors.any():
        return len(right) / len(np.unique(groups))
    return max(float((np.bincount(groups, errors) ** 2).sum() / max((errors**2).sum(), 1e-12)), 1.0)


@dataclass(frozen=True)
class PairedDifference:
    change: float
    interval: tuple[float, float]
    p_value: float
    """Two-sided, from flipping the sign of each group's change. For single rows this is McNemar's test."""

    @property
    def real(self) -> bool:
        return self.p_value < 0.05


def paired(
    new: np.ndarray, old: np.ndarray, groups: np.ndarray | None = None, inflation: float = 1.0
) -> PairedDifference:
    """The mean of `new - old`, two scores of the same rows."""
    changes = new.astype(float) - old
    sums = changes if groups is None else np.bincount(groups, changes)
    sums = sums[np.abs(sums) > 1e-9]
    observed = abs(sums.sum()) / sqrt(inflation)
    if len(sums) > _EXACT_UP_TO:
        p_value = erfc(observed / sqrt(2 * (sums**2).sum()))
    else:
        flipped = np.random.default_rng(0).choice([-1.0, 1.0], (10 * _DRAWS, len(sums))) @ sums
        p_value = (1 + (np.abs(flipped) >= observed - 1e-9).sum()) / (1 + len(flipped))
    interval = ratio_interval(changes, np.ones(len(changes)), groups, inflation)
    return PairedDifference(float(changes.mean()), interval, float(p_value))
