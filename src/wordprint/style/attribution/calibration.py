"""From scores to probabilities, fitted to samples of known works that were left out.

    P(candidate | one of them wrote it) = softmax(inverse_temperature * scores)
    P(one of them wrote it) = ceiling * sigmoid(slope * likeness + bias)

Both are fitted to Platt's targets with n counting works, so a few works cannot support certainty.
"""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.target_kinds import MULTI_LABEL, SINGLE_LABEL, sigmoid, softmax
from wordprint.metrics.logistic import fit_inverse_temperature, fit_sigmoid, platt_targets
from wordprint.style.attribution.methods.method import CandidateScores

_INVERSE_TEMPERATURES = (1e-4, 1e4)
"""The fit is kept in this range. Above 0, even scores that tell nothing keep their order as probabilities."""
_CLOSENESS_WEIGHT = 0.7
"""Closeness counts this much beside the method's own measure. One weight for all cases did better than a weight fitted
to each case's few works, on 116 cases from novels, news, blogs and PAN (docs/benchmarks/authorship.md)."""


@dataclass(frozen=True)
class AttributionCalibrator:
    """The defaults are those of a closed set, in which one of the candidates is sure to be the author."""

    inverse_temperature: float
    slope: float = 0.0
    bias: float = np.inf
    ceiling: float = 1.0

    def probabilities(self, scores: CandidateScores, closeness: np.ndarray) -> np.ndarray:
        """Texts by candidates, as `closeness` is. What a row lacks of 1 is the probability of a stranger."""
        in_set = self.ceiling * sigmoid(self.slope * likeness(scores, closeness) + self.bias)
        return softmax(self.inverse_temperature * scores.overall) * in_set[:, None]


def is_named(probabilities: np.ndarray) -> np.ndarray:
    """For each text, whether the best candidate is likelier than a stranger."""
    return probabilities.max(axis=1) >= 1 - probabilities.sum(axis=1)


def likeness(scores: CandidateScores, closeness: np.ndarray) -> np.ndarray:
    """For each text, how like its best candidate it is, by the method and by closeness together."""
    best = np.arange(len(closeness)), scores.overall.argmax(axis=1)
    return scores.resemblance[best] + _CLOSENESS_WEIGHT * closeness[best]


def fit_closed_set(
    scores: np.ndarray, authors: np.ndarray, sample_weight: np.ndarray, works: int
) -> AttributionCalibrator:
    targets = platt_targets(np.arange(scores.shape[1]) == authors[:, None], works, SINGLE_LABEL, np.float64)
    fitted = fit_inverse_temperature(scores, targets, sample_weight)
    return AttributionCalibrator(float(np.clip(fitted, *_INVERSE_TEMPERATURES)))


def fit_open_set(
    closed: AttributionCalibrator,
    values: np.ndarray,
    is_own: np.ndarray,
    sample_weight: np.ndarray,
    works: int,
    pairs: int,
    prior: float,
) -> AttributionCalibrator:
    """Fit to the likeness `values` of trials, in which `is_own` marks those whose author was among the candidates.

    A stranger has the probability `prior` beforehand. The trials set only so many `pairs` of a stranger and a candidate
    against each other. By the rule of succession, one in pairs + 2 may be more alike than any of those, and pass.
    """
    targets = platt_targets(is_own[:, None], works, MULTI_LABEL, np.float64)[:, 0]
    balanced = sample_weight / np.bincount(is_own, sample_weight)[is_own.astype(int)] / 2
    centre, spread = balanced @ values, values.std() + 1e-9
    (slope,), bias = fit_sigmoid((values[:, None] - centre) / spread, targets, balanced)
    slope, bias = (slope / spread, bias - slope * centre / spread) if slope > 0 else (0.0, 0.0)
    odds = np.log((1 - prior) / prior)
    return replace(closed, slope=float(slope), bias=float(bias + odds), ceiling=(pairs + 1) / (pairs + 2))
