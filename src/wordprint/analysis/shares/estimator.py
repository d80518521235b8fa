"""Prediction-powered estimates of the labels' shares in a finite set of rows.

    share = mean(y) + power * (mean(f over all scored rows) - mean(f over the sample))

y marks the labels of a random sample, and f are cross-fitted probabilities. The last term is 0 on average whatever the
model, and `power` is tuned to make the variance least (Angelopoulos, Duchi and Zrnic, "PPI++", 2023).

The interval is a score interval. It holds every distance d from the estimate for which

    d^2 <= z^2 * (variance + skew * d - d^2) / n

The bracket is the variance that the residuals y - power * f would have if the truth were at that distance. With no
model this is all but Wilson's interval, and unlike Wald's it stays open when the sample shows no mistake.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

# The power of a subgroup or a label is pulled toward the common one, which counts as this many rows. A judgement.
_PRIOR_ROWS = 30
_MOST_POWER = 1.5  # Above 1, it makes up for a model that is too modest. A judgement, not tuned.
# In simulations with 2 to 20 labels and models from poor to nearly perfect, a model narrowed the intervals of a
# subgroup with 40 sampled rows, and a poor one widened them with 20.
FEWEST_FOR_MODEL = 30
_CHANCE_FIT = 4  # The rows times the share of variance explained is about t squared. Below this, the model is not used.
# The skew allows for z squared times this many rows with the worst possible residual, which a small sample can miss.
# In the same simulations, half as many let the coverage fall to 94% with 100 rows, and twice as many only added width.
_UNSEEN_ROWS = 0.5
# Up to this many rows with a label, the near end of a score interval is too close, and Poisson's bound replaces it
# (Brown, Cai and DasGupta, "Interval Estimation for a Binomial Proportion", 2001).
_FEW_ROWS = 3


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What is known of the scored rows, which are all labelled rows and all or a random part of the others."""

    truth: np.ndarray
    """Booleans of rows by labels. They are all false for an unlabelled row."""
    probabilities: np.ndarray
    labelled: np.ndarray
    sample: np.ndarray
    """Whether each row is in the random sample."""
    counted: np.ndarray
    """Whether each row is a labelled one that the sample could not have drawn. Such a row stands only for itself."""
    weights: np.ndarray
    """How many of the input's rows each stands for."""
    clusters: np.ndarray | None
    """Each row's group, if the sample was drawn by groups."""
    exclusive: bool


@dataclass(frozen=True, eq=False)
class Estimates:
    """Each array has a value for each label."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    power: float
    """The mean over the labels."""


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=0, dtype=float)


def _between_clusters(residuals: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the sum of the clusters' squared totals, and the clusters' sizes.

    A large cluster pulls the mean toward itself, so its total is scaled up as the jackknife does.
    """
    _, numbers, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    totals = np.zeros((len(sizes), residuals.shape[1]))
    np.add.at(totals, numbers, residuals)
    totals /= np.maximum(1 - sizes / len(clusters), 1e-6)[:, None]
    return (totals**2).sum(axis=0) * max(len(sizes) - 1, 0) / len(sizes), sizes


def _margin(variance: np.ndarray, skew: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The positive root of d^2 = scale * (variance + skew * d - d^2)."""
    return (scale * skew + np.sqrt((scale * skew) ** 2 + 4 * (1 + scale) * scale * variance)) / (2 * (1 + scale))


def _few_rows_bound(rows: np.ndarray, size: np.ndarray, alpha: float) -> np.ndarray:
    """The highest lower bound that so few rows of a sample can support, or 1 if they are not few."""
    return np.where(rows <= _FEW_ROWS, gammaincinv(np.maximum(rows, 1e-9), alpha) / size, 1.0)


class Estimator:
    """It tunes the power on the whole sample once, and then estimates any subgroup."""

    def __init__(self, evidence: ScoredRows) -> None:
        self.evidence = evidence
        y, f = _centred(evidence.truth[evidence.sample]), _centred(evidence.probabilities[evidence.sample])
        self._spread = max(float((f**2).sum()) / len(f), 1e-12)
        self._power = float(np.clip((y * f).sum() / len(f) / self._spread, 0, _MOST_POWER))
        residuals = y - self._power * f
        self._correlation, effect = np.zeros(y.shape[1]), 1.0
        if evidence.clusters is not None:
            between, sizes = _between_clusters(residuals, evidence.clusters[evidence.sample])
            within, others = (residuals**2).sum(axis=0) + 1e-12, max((sizes**2).sum() / len(y) - 1, 1e-9)
            # A rare label shows little of how it clusters, so it is taken to cluster at least as the labels do overall.
            effects = np.maximum(between / within, between.sum() / within.sum())
            self._correlation = np.clip((effects - 1) / others, 0, 1) if y.any() else np.ones(y.shape[1])
            effect = max(float(between.sum() / within.sum()), 1.0)
        # A model fits a few groups by chance as easily as a few rows, and would then narrow the interval falsely.
        self._useful = (residuals**2).sum() < (1 - _CHANCE_FIT * effect / len(y)) * (y**2).sum()

    def estimate(self, rows: np.ndarray, size: int, alpha: float = 0.05) -> Estimates:
        """The shares among `size` rows of the input, of which these are the scored ones."""
        evidence = self.evidence
        known, unknown = evidence.truth[rows].sum(axis=0), size - int(evidence.labelled[rows].sum())
        if not unknown:
            return Estimates(known / size, known / size, known / size, 0.0)
        counted, rest = rows[evidence.counted[rows]], rows[~evidence.counted[rows]]
        certain, represented = evidence.truth[counted].sum(axis=0), size - len(counted)
        sampled = self._from_sample(rest, represented, alpha)
        share, low, high = (certain + represented * each for each in (sampled.share, sampled.low, sampled.high))
        # No count can contradict the labels that are known.
        among_unknown = np.clip((share - known) / unknown, 0, 1)
        if evidence.exclusive:
            among_unknown /= among_unknown.sum()
        share = known + unknown * among_unknown
        # A count is a whole number, so rounding the bounds is the continuity correction.
        low = np.clip(np.minimum(np.rint(low), np.floor(share + 1e-6)), known, known + unknown - 1)
        high = np.clip(np.maximum(np.rint(high), np.ceil(share - 1e-6)), low + 1, known + unknown)
        return Estimates(np.clip(share, low, high) / size, low / size, high / size, sampled.power)

    def _tuned(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        """Each label's power. Labels that exclude each other have the same, so that their shares add up.

        A rare label's probabilities vary little, so it stays near the common power and cannot fit its own to noise.
        """
        axis, prior = None if self.evidence.exclusive else 0, _PRIOR_ROWS * self._spread
        power = ((y * f).sum(axis=axis) + prior * self._power) / ((f**2).sum(axis=axis) + prior)
        return np.clip(power, 0, _MOST_POWER) * (self._useful and len(y) >= FEWEST_FOR_MODEL)

    def _guess(self, rows: np.ndarray) -> np.ndarray:
        """For a subgroup with no row in the sample: the model's word, corrected as for all rows."""
        evidence = self.evidence
        overall, expected = (each[evidence.sample].mean(axis=0) for each in (evidence.truth, evidence.probabilities))
        return overall + self._power * (evidence.probabilities[rows].mean(axis=0) - expected) if len(rows) else overall

    def _from_sample(self, rows: np.ndarray, size: int, alpha: float) -> Estimates:
        """The shares among the `size` rows that the sample represents."""
        evidence = self.evidence
        sample, labels = rows[evidence.sample[rows]], evidence.truth.shape[1]
        if not (n := len(sample)):
            return Estimates(self._guess(rows), np.zeros(labels), np.ones(labels), 0.0)
        y, f, scored = evidence.truth[sample], evidence.probabilities[sample], evidence.probabilities[rows]
        power = self._tuned(_centred(y), _centred(f))
        weights = evidence.weights[rows] / evidence.weights[rows].sum()
        correction = (y - power * f).mean(axis=0, dtype=float)
        residuals = y - power * f - correction
        share = np.clip(power * (weights @ scored) + correction, 0, 1)

        squares, cubes = (residuals**2).sum(axis=0), (residuals**3).sum(axis=0)
        effect, quantile = self._design(residuals, rows, alpha)
        scale = quantile**2 * effect * (size - n) / (size - 1) / n
        # Where only a part of the unlabelled rows was scored, the mean of the probabilities has an error too.
        scoring = ndtri(alpha / 2) ** 2 * power**2 * scored.var(axis=0) * max(1 / len(rows) - 1 / size, 0)

        unseen = _UNSEEN_ROWS * ndtri(alpha / 2) ** 2

        def margin(sign: int, worst: np.ndarray) -> np.ndarray:
            skew = (sign * cubes + unseen * worst**3) / (squares + unseen * worst**2 + 1e-12)
            return np.sqrt(_margin(squares / n, skew, scale) ** 2 + scoring)

        low = share - margin(-1, power * scored.max(axis=0) + correction)
        high = share + margin(1, 1 - power * scored.min(axis=0) - correction)
        having = y.sum(axis=0)
        low = np.minimum(low, _few_rows_bound(having / effect, n / effect, alpha))
        high = np.maximum(high, 1 - _few_rows_bound((n - having) / effect, n / effect, alpha))
        return Estimates(share, low, high, float(power.mean()))

    def _design(self, residuals: np.ndarray, rows: np.ndarray, alpha: float) -> tuple[np.ndarray, float]:
        """Each label's design effect, and the quantile of the interval: Student's if whole groups were drawn."""
        evidence = self.evidence
        if evidence.clusters is None:
            return np.ones(residuals.shape[1]), float(ndtri(1 - alpha / 2))
        sample, others = rows[evidence.sample[rows]], rows[~evidence.sample[rows]]
        between, sizes = _between_clusters(residuals, evidence.clusters[sample])
        typical, weights = (sizes**2).sum() / len(sample), evidence.weights[others]
        # A large group that the sample missed moves the true share, and no residual shows it.
        pairs = (np.bincount(evidence.clusters[others], weights) ** 2).sum() - weights @ weights
        size = max(typical, 1 + pairs / max(weights.sum(), 1))
        # A few groups can look alike by chance, so the correlation in the whole sample sets a floor.
        effect = np.maximum(between / ((residuals**2).sum(axis=0) + 1e-12), 1 + self._correlation * (size - 1))
        return effect, float(stdtrit(max(len(sample) / typical - 1, 1), 1 - alpha / 2))


def spanning(readings: list[Estimates]) -> Estimates:
    """The first estimate, with an interval that covers those of all."""
    low, high = np.min([each.low for each in readings], axis=0), np.max([each.high for each in readings], axis=0)
    return Estimates(readings[0].share, low, high, readings[0].power)


def stratified(strata: list[Estimates], sizes: np.ndarray, independent: bool) -> Estimates:
    """The strata's estimates, weighted by their sizes. The margins of independent strata add in quadrature.

    Each stratum gives its larger margin to both sides, since a sum is less skewed than its parts.
    """
    weights = sizes / sizes.sum()
    share, low, high = (np.array([getattr(each, name) for each in strata]) for name in ("share", "low", "high"))
    margin = np.linalg.norm(weights[:, None] * np.maximum(share - low, high - share), 1 + independent, axis=0)
    share, power = weights @ share, float(weights @ [each.power for each in strata])
    return Estimates(
        share, np.maximum(share - margin, weights @ low), np.minimum(share + margin, weights @ high), power
    )


def difference(first: Estimates, second: Estimates) -> Estimates:
    """`first` minus `second`, with the margins added in quadrature (Newcombe, 1998, method 10)."""
    gap = first.share - second.share
    low = gap - np.hypot(first.share - first.low, second.high - second.share)
    return Estimates(gap, low, gap + np.hypot(first.high - first.share, second.share - second.low), 0.0)
