"""Multinomial naive Bayes: weight[f, k] = ln P(f | k), on any features that are not negative."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.features.totals import label_totals, overall_totals
from wordprint.learners.learner import Learner
from wordprint.learners.linear import Linear

_STRENGTHS = (0.1, 0.4, 1.5)
_TINY = np.float32(1e-12)


def _log_shares(totals: np.ndarray, sums: np.ndarray, prior: float) -> np.ndarray:
    """ln(totals / sums + prior). Every label gets the same prior share, so a small one is not flattened more."""
    shares = totals / np.maximum(sums, _TINY)[:, None]
    shares += np.float32(prior)
    return np.log(shares, out=shares)


def log_count_ratios(totals: np.ndarray, overall: np.ndarray, smoothing: float) -> Iterator[np.ndarray]:
    """For each label, ln P(f | label) - ln P(f | not label): r in Wang and Manning, "Baselines and Bigrams" (2012)."""
    prior = smoothing / max(float(totals.sum(axis=1).mean()), 1e-12)
    for own in totals:
        both = np.stack([own, np.maximum(overall - own, 0)])
        inside, outside = _log_shares(both, both.sum(axis=1), prior)
        yield (inside - outside) * (own.any() & (overall > 0))


@dataclass(frozen=True, kw_only=True)
class Bayes(Learner):
    smoothing: float | None = None
    """Added to every total (1 is Laplace's rule). By default it is chosen from the data."""

    def __post_init__(self) -> None:
        if self.smoothing is not None and self.smoothing <= 0:
            raise SettingError("smoothing must be above 0.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.smoothing else tuple(f"smoothing {strength:g}" for strength in _STRENGTHS)

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        x = sparse(x)
        totals = label_totals(x, examples)
        if totals.min(initial=0) < 0:
            raise SettingError("naive Bayes cannot learn from features that go below zero. Give it other blocks.")
        overall = overall_totals(x, examples) if examples.targets.multi_label else totals.sum(axis=0)
        for choice in choices:
            smoothing = self.smoothing or _STRENGTHS[choice] * _typical_value(x, examples, overall)
            if examples.targets.multi_label:
                weights = np.stack(list(log_count_ratios(totals, overall, smoothing)), axis=1)
                yield Linear(weights, np.zeros(len(totals), np.float32))
            else:
                yield self._exclusive(totals, overall, smoothing, examples.targets.counts(examples.weights))

    def _exclusive(self, totals: np.ndarray, overall: np.ndarray, smoothing: float, rows: np.ndarray) -> Linear:
        sums = totals.sum(axis=1)
        if self.smoothing:
            weights = np.log(totals + np.float32(smoothing)) - np.log(sums + smoothing * max(len(overall), 1))[:, None]
            bias = np.log(np.maximum(rows, 1e-9) / rows.sum())
        else:
            # The bias is left to the blend: evidence from scaled values and a log prior are not in the same units.
            weights = _log_shares(totals, sums, smoothing / max(float(sums.mean()), 1e-12))
            bias = np.zeros(len(rows))
        weights -= weights.mean(axis=0)
        weights *= overall > 0  # What no example has is no evidence.
        bias = (bias - bias.mean()).astype(np.float32)
        columns = slice(1, 2) if len(rows) == 2 else slice(None)
        return Linear(np.ascontiguousarray(weights[columns].T), bias[columns])


def _typical_value(x: Sparse, examples: Examples, overall: np.ndarray) -> float:
    """The mean entry, which is to weighted features what one occurrence is to counts."""
    return max(float(overall.sum()), 1e-6) / max(float(np.diff(x.indptr) @ examples.weights), 1)
