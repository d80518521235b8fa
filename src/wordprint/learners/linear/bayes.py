"""Multinomial naive Bayes: weight[f, k] = ln P(f | k), on any features that are not negative."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.features.totals import label_totals, overall_totals
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.sparse_weights import MOST_DENSE_LABELS, entry_rows, scaled, sparse_totals, transposed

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


def largest_ratios(x: Sparse, examples: Examples) -> np.ndarray:
    """For each feature, the largest size of its `CountRatios` by presence, without a table of features by labels."""
    totals, overall = sparse_totals(x, examples, presence=True), overall_totals(x, examples, presence=True)
    labels = entry_rows(totals)
    sums = np.bincount(labels, totals.values, len(totals))
    prior, rests = 1 / max(sums.mean(), 1e-12), np.maximum(overall.sum(dtype=float) - sums, _TINY)
    outside = np.maximum(overall[totals.indices] - totals.values, 0) / rests[labels]
    ratios = np.abs(np.log((totals.values / sums[labels] + prior) / (outside + prior))).astype(np.float32)
    # Among the labels that lack a feature, the one with the least outside it has the largest ratio.
    ranked, least_rest = np.argsort(rests, kind="stable"), np.full(x.width, np.inf)
    waiting = np.flatnonzero(overall)
    for label in ranked[sums[ranked] > 0]:
        if not len(waiting):
            break
        has = np.isin(waiting, totals.block(label, label + 1).indices, kind="table")
        least_rest[waiting[~has]], waiting = rests[label], waiting[has]
    largest = np.log1p(overall / least_rest / prior).astype(np.float32)
    np.maximum.at(largest, totals.indices, ratios)
    return largest


def _check_signs(totals: np.ndarray) -> None:
    if totals.min(initial=0) < 0:
        raise SettingError("naive Bayes cannot learn from features that go below zero. Give it other blocks.")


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

    def is_sparse(self, targets: Targets) -> bool:
        return len(targets.labels) > MOST_DENSE_LABELS and targets.kind.exclusive and not self.smoothing

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        x = sparse(x)
        if self.is_sparse(examples.targets):
            yield from self._fit_sparse(x, examples, choices)
            return
        counts = CountRatios.among(x, examples)
        _check_signs(counts.totals)
        factors = self._factors(x, examples, counts.overall)
        for smoothing in self._smoothings(x, examples, counts.overall, choices):
            weights, bias = self._log_odds(counts, smoothing, examples)
            weights *= factors
            yield Linear(np.ascontiguousarray(weights.T), bias.astype(np.float32))

    def _fit_sparse(self, x: Sparse, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        """ln(share + prior) = ln(1 + share / prior) + ln(prior). The first term is 0 where a label lacks a feature,
        and the second is the same for all labels, so a softmax ignores it.
        """
        totals = transposed([sparse_totals(x, examples)])
        _check_signs(totals.values)
        sums = np.bincount(totals.indices, totals.values, totals.width)
        overall = np.bincount(entry_rows(totals), totals.values, len(totals))
        shares = (totals.values * (sums.mean() / np.maximum(sums, _TINY))[totals.indices]).astype(np.float32)
        factors = self._factors(x, examples, overall)
        for smoothing in self._smoothings(x, examples, overall, choices):
            weights = replace(totals, values=np.log1p(shares / np.float32(smoothing)))
            yield Linear(scaled(weights, factors), np.zeros(totals.width, np.float32))

    def _factors(self, x: Sparse, examples: Examples, overall: np.ndarray) -> np.ndarray:
        """What each feature's weights are multiplied by. A feature that no example has gets none."""
        factors = (overall > 0).astype(np.float32)
        if self.damping:
            factors *= np.maximum(overall_totals(x, examples, presence=True), 1) ** np.float32(-self.damping)
        return factors

    def _smoothings(self, x: Sparse, examples: Examples, overall: np.ndarray, choices: Sequence[int]) -> list[float]:
        # Weighted features have no natural unit, so their mean entry stands in for a count of 1.
        typical = max(float(overall.sum()), 1e-6) / max(float(np.diff(x.indptr) @ examples.weights), 1)
        return [self.smoothing or _STRENGTHS[choice] * typical for choice in choices]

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
