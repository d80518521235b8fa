"""Multinomial naive Bayes: weight[f, k] = ln P(f | k), on any features that are not negative."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.features.totals import label_totals, overall_totals
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.linear.scorer import Linear

_STRENGTHS = (0.1, 0.4, 1.5)  # The data chooses among these smoothings, as multiples of the mean entry.
_TINY = np.float32(1e-12)


def _log_shares(totals: np.ndarray, sums: np.ndarray, prior: float) -> np.ndarray:
    """ln(totals / sums + prior). Every label gets the same prior share, so a small one is not flattened more."""
    shares = totals / np.maximum(sums, _TINY)[:, None]
    shares += np.float32(prior)
    return np.log(shares, out=shares)


@dataclass(frozen=True, eq=False)
class CountRatios:
    """ln P(f | label) - ln P(f | not label): r in Wang and Manning, "Baselines and Bigrams" (2012)."""

    totals: np.ndarray
    overall: np.ndarray
    mean_sum: float

    @staticmethod
    def among(x: Sparse, examples: Examples, presence: bool = False) -> "CountRatios":
        totals = label_totals(x, examples, presence)
        overall = totals.sum(axis=0) if examples.targets.kind.exclusive else overall_totals(x, examples, presence)
        return CountRatios(totals, overall, max(float(totals.sum(axis=1).mean()), 1e-12))

    def of(self, label: int, smoothing: float = 1) -> np.ndarray:
        own = self.totals[label]
        both = np.stack([own, np.maximum(self.overall - own, 0)])
        inside, outside = _log_shares(both, both.sum(axis=1), smoothing / self.mean_sum)
        return (inside - outside) * (own.any() & (self.overall > 0))


@dataclass(frozen=True, kw_only=True)
class Bayes(FeatureLearner):
    smoothing: float | None = None
    """Added to every total (1 is Laplace's rule). By default it is chosen from the data."""
    damping: float = 0.0
    """Divide a feature's weight by its row count to this power. Common n-grams overlap, and would count twice."""

    def __post_init__(self) -> None:
        if (self.smoothing is not None and self.smoothing <= 0) or not 0 <= self.damping <= 1:
            raise SettingError("smoothing must be above 0, and damping from 0 to 1.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.smoothing else tuple(f"smoothing {strength:g}" for strength in _STRENGTHS)

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        x = sparse(x)
        counts = CountRatios.among(x, examples)
        if counts.totals.min(initial=0) < 0:
            raise SettingError("naive Bayes cannot learn from features that go below zero. Give it other blocks.")
        # Weighted features have no natural unit, so their mean entry stands in for a count of 1.
        typical = max(float(counts.overall.sum()), 1e-6) / max(float(np.diff(x.indptr) @ examples.weights), 1)
        factors = (counts.overall > 0).astype(np.float32)  # A feature that no example has gets no weight.
        if self.damping:
            factors *= np.maximum(overall_totals(x, examples, presence=True), 1) ** np.float32(-self.damping)
        for choice in choices:
            weights, bias = self._log_odds(counts, self.smoothing or _STRENGTHS[choice] * typical, examples)
            weights *= factors
            yield Linear(np.ascontiguousarray(weights.T), bias.astype(np.float32))

    def _log_odds(self, counts: CountRatios, smoothing: float, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        """Weights as labels by features, and biases."""
        totals, bias = counts.totals, np.zeros(len(counts.totals))
        if not examples.targets.kind.exclusive:
            return np.stack([counts.of(label, smoothing) for label in range(len(totals))]), bias
        sums = totals.sum(axis=1)
        if self.smoothing:
            weights = (
                np.log(totals + np.float32(smoothing)) - np.log(sums + smoothing * max(totals.shape[1], 1))[:, None]
            )
            bias = np.log(np.maximum(examples.targets.counts(examples.weights), 1e-9))
        else:
            # The bias is left to the blend: evidence from scaled values and a log prior are not in the same units.
            weights = _log_shares(totals, sums, smoothing / counts.mean_sum)
        weights -= weights.mean(axis=0)
        columns = slice(1, 2) if len(totals) == 2 else slice(None)
        return weights[columns], (bias - bias.mean())[columns]
