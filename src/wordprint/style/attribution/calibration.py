"""From scores to probabilities, fitted to samples of known works that were left out.

    P(candidate | one of them wrote it) = softmax(inverse_temperature * scores)
    P(one of them wrote it) = sigmoid(slopes . open_set_features + bias)

Both are fitted to Platt's targets with n counting works, so a few works cannot support certainty.
"""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.target_kinds import sigmoid, softmax
from wordprint.metrics.logistic import fit_inverse_temperature, fit_sigmoid, platt_targets

_INVERSE_TEMPERATURES = (1e-4, 1e4)
"""The fit is kept in this range. Above 0, even scores that tell nothing keep their order as probabilities."""


@dataclass(frozen=True)
class AttributionCalibrator:
    """The defaults are those of a closed set, in which one of the candidates is sure to be the author."""

    inverse_temperature: float
    slopes: tuple[float, float] = (0.0, 0.0)
    bias: float = np.inf

    def probabilities(self, scores: np.ndarray, closeness: np.ndarray) -> np.ndarray:
        """Texts by candidates, as both arguments are. What a row lacks of 1 is the probability of a stranger."""
        in_set = sigmoid(open_set_features(scores, closeness) @ self.slopes + self.bias)
        return softmax(self.inverse_temperature * scores) * in_set[:, None]


def is_named(probabilities: np.ndarray) -> np.ndarray:
    """For each text, whether the best candidate is likelier than a stranger."""
    return probabilities.max(axis=1) >= 1 - probabilities.sum(axis=1)


def open_set_features(scores: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """Two signs for each text that the best candidate wrote it: their score plus its lead, and their closeness."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return np.stack([2 * first - second, closeness[np.arange(len(scores)), scores.argmax(axis=1)]], axis=1)


def stranger_prior(candidates: int) -> float:
    """The prior probability that no candidate wrote a text: a half for up to four of them, and a third from nine.

    It was chosen on small cases from novels and the Federalist Papers (docs/benchmarks/authorship.md).
    """
    return float(np.clip(candidates**-0.5, 1 / 3, 1 / 2))


def fit_closed_set(
    scores: np.ndarray, authors: np.ndarray, sample_weight: np.ndarray, works: int
) -> AttributionCalibrator:
    targets = platt_targets(np.arange(scores.shape[1]) == authors[:, None], works, False, np.float64)
    fitted = fit_inverse_temperature(scores, targets, sample_weight)
    return AttributionCalibrator(float(np.clip(fitted, *_INVERSE_TEMPERATURES)))


def fit_open_set(
    closed: AttributionCalibrator,
    with_author: np.ndarray,
    without_author: np.ndarray,
    sample_weight: np.ndarray,
    works: int,
    prior: float,
) -> AttributionCalibrator:
    """From the open-set features of the same samples, with their author among the candidates and without.

    Each feature gets a sigmoid of its own, and a second fit scales the sum of their logits. In a joint fit, the feature
    that does best against the other candidates could silence the one that tells a text from another century.
    """
    features = np.concatenate([with_author, without_author])
    targets = platt_targets(np.repeat([[True], [False]], len(with_author), axis=0), works, True, np.float64)[:, 0]
    balanced = np.tile(sample_weight / sample_weight.sum() / 2, 2)

    def fit(values: np.ndarray) -> tuple[float, float]:
        centre, spread = values.mean(), values.std() + 1e-9
        (slope,), bias = fit_sigmoid((values[:, None] - centre) / spread, targets, balanced)
        return slope / spread, bias - slope * centre / spread

    slopes = np.array([fit(values)[0] for values in features.T])
    scale, bias = fit(features @ slopes)
    first, second = (scale * slopes).tolist()
    return replace(closed, slopes=(first, second), bias=float(bias + np.log((1 - prior) / prior)))
