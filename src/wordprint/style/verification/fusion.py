"""Logistic regression from a case's scores to a log10 ratio, and the bounds that few authors set on it."""

from dataclasses import dataclass

import numpy as np

from wordprint.metrics.logistic import fit_sigmoid

# docs/benchmarks/verification.md says which data the scores and their calibration were chosen on.
_EQUAL_WEIGHTS_PRECISION = 0.5
"""How firmly the weights are drawn towards each other, when each author counts as one observation."""


@dataclass(frozen=True, eq=False)
class LinearFusion:
    """log10 ratio = bias + weights . (scores - centre) / scale."""

    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    bias: float

    def terms(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.centre) / self.scale * self.weights

    def ratios(self, scores: np.ndarray) -> np.ndarray:
        return self.terms(scores).sum(axis=-1) + self.bias


def effective_authors(authors: np.ndarray) -> float:
    """Kish's (sum n)^2 / sum n^2 over each author's n cases. One author with most of the cases makes it nearly 1."""
    counts = np.unique(authors, return_counts=True)[1]
    return float(len(authors) ** 2 / max((counts**2).sum(), 1))


def fit_fusion(scores: np.ndarray, same: np.ndarray, authors: np.ndarray, used: np.ndarray) -> LinearFusion:
    """Fit the `used` columns. Both kinds of case have the same total weight, so the odds are a likelihood ratio.

    No weight is negative, and a prior draws them towards each other. The targets are Platt's, (n + 1) / (n + 2) and
    1 / (n + 2) with n counting authors, so a few cases that separate perfectly do not give certainty.
    """
    weights = np.zeros(len(used))
    if same.all() or not same.any():
        return LinearFusion(weights, weights + 1, weights, 0.0)
    centre, scale = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-9)
    same_authors, different_authors = effective_authors(authors[same]), effective_authors(authors[~same])
    targets = np.where(same, (same_authors + 1) / (same_authors + 2), 1 / (different_authors + 2))
    sample_weight = 0.5 / np.where(same, same.sum(), (~same).sum())
    precision = _EQUAL_WEIGHTS_PRECISION / (same_authors + different_authors)
    weights[used], bias = fit_sigmoid(((scores - centre) / scale)[:, used], targets, sample_weight, precision)
    return LinearFusion(centre, scale, weights / np.log(10), bias / np.log(10))


def _upper_bound(should_be_high: np.ndarray, should_be_low: np.ndarray, authors: float) -> float:
    """The greatest log10 ratio that the cases support.

    Acting on ratios above T must cost less than ignoring them, even with one more misleading case of each kind
    (the empirical bound of Vergeer and others, 2016). And n authors cannot show anything to be rarer than 1 in n + 1.
    """
    levels = np.linspace(0, np.log10(authors + 1), 200)[1:, None]
    missed = ((should_be_high <= levels).sum(axis=1) + 1) / (len(should_be_high) + 1)
    misled = ((should_be_low > levels).sum(axis=1) + 1) / (len(should_be_low) + 1)
    useful = missed + 10 ** levels[:, 0] * misled <= 1
    return float(np.append(0.0, levels)[np.argmin(np.append(useful, False))])


def find_bounds(ratios: np.ndarray, same: np.ndarray, authors: np.ndarray, within_works: bool) -> tuple[float, float]:
    """The least and the greatest log10 ratio. Cases made of halves of one work cannot rule an author out."""
    floor = 0.0 if within_works else _upper_bound(-ratios[~same], -ratios[same], effective_authors(authors[same]))
    return 0.0 - floor, _upper_bound(ratios[same], ratios[~same], effective_authors(authors[~same]))


def bounded(ratios: np.ndarray, low: float, high: float | np.ndarray) -> np.ndarray:
    """x / (1 + (x / bound)^8)^(1/8). Unlike clipping, this keeps cases in the order of their evidence."""
    limits = np.where(ratios < 0, -low, high)
    return ratios * limits / np.maximum(limits**8 + ratios**8, 1e-300) ** 0.125 + 0.0
