"""How sure a score is. Rows that belong together are resampled together."""

from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np

_Z = 1.959964
_DRAWS = 2000
_MOST_BUNDLES = 1000
_EXACT_UP_TO = 300


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% interval for a share of n independent rows."""
    centre, spread = share + _Z**2 / (2 * n), _Z * sqrt(share * (1 - share) / n + _Z**2 / (4 * n * n))
    return max((centre - spread) / (1 + _Z**2 / n), 0.0), min((centre + spread) / (1 + _Z**2 / n), 1.0)


def _bundle_sums(columns: np.ndarray, bundles: np.ndarray | None) -> np.ndarray:
    """Bundles by columns. Very many bundles are pooled at random, which keeps the variance of a total."""
    numbers = np.arange(len(columns)) if bundles is None else np.unique(bundles, return_inverse=True)[1]
    pools = np.random.default_rng(0).permutation(numbers.max() + 1) % _MOST_BUNDLES
    return np.stack([np.bincount(pools[numbers], column) for column in columns.T], axis=1)


def ratio_interval(tops: np.ndarray, bottoms: np.ndarray, bundles: np.ndarray | None) -> tuple[float, float]:
    """The 95% bootstrap interval for sum(tops) / sum(bottoms), stretched from normal to Student's t for few bundles."""
    from scipy.special import stdtrit

    sums = _bundle_sums(np.stack([tops, bottoms], axis=1).astype(float), bundles)
    count, centre = len(sums), sums[:, 0].sum() / max(sums[:, 1].sum(), 1e-12)
    if count < 2:
        return -1.0, 1.0
    draws = np.random.default_rng(0).integers(count, size=(_DRAWS, count), dtype=np.int16)
    top, bottom = (column[draws].sum(axis=1) for column in sums.T)
    stretch = stdtrit(count - 1, 0.975) / _Z * sqrt(count / (count - 1))
    low, high = centre + stretch * (np.quantile(top / np.maximum(bottom, 1e-12), [0.025, 0.975]) - centre)
    return max(float(low), -1.0), min(float(high), 1.0)


def share_interval(right: np.ndarray, bundles: np.ndarray | None = None) -> tuple[float, float]:
    """The 95% interval for a share of rows. Never narrower than Wilson's, which holds where every row is right."""
    share = float(right.mean())
    count = len(right) if bundles is None else len(np.unique(bundles))
    # If every bundle is wholly right or wholly wrong, a bundle is all that one observation is.
    low, high = wilson(share, count if share in (0, 1) else len(right))
    if count == len(right):
        return low, high
    resampled = ratio_interval(right, np.ones(len(right)), bundles)
    return max(min(low, resampled[0]), 0.0), max(high, resampled[1])


def design_effect(right: np.ndarray, bundles: np.ndarray) -> float:
    """How many rows it takes to tell as much as one independent row would (Kish): at least 1."""
    errors = right - right.mean()
    return max(float((np.bincount(bundles, errors) ** 2).sum() / max((errors**2).sum(), 1e-12)), 1.0)


@dataclass(frozen=True)
class Difference:
    change: float
    interval: tuple[float, float]
    p_value: float
    """Two-sided, from flipping the sign of each bundle's change. For single rows this is McNemar's test."""

    @property
    def real(self) -> bool:
        return self.p_value < 0.05


def paired(new: np.ndarray, old: np.ndarray, bundles: np.ndarray | None = None) -> Difference:
    """The mean of `new - old`, two scores of the same rows."""
    changes = new.astype(float) - old
    sums = changes if bundles is None else np.bincount(bundles, changes)
    sums = sums[np.abs(sums) > 1e-9]
    if len(sums) > _EXACT_UP_TO:
        p_value = erfc(abs(sums.sum()) / sqrt(2 * (sums**2).sum()))
    else:
        flipped = np.random.default_rng(0).choice([-1.0, 1.0], (10 * _DRAWS, len(sums))) @ sums
        p_value = (1 + (np.abs(flipped) >= abs(sums.sum()) - 1e-9).sum()) / (1 + len(flipped))
    return Difference(float(changes.mean()), ratio_interval(changes, np.ones(len(changes)), bundles), float(p_value))
