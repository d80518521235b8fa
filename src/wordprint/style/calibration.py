"""From scores to probabilities, by trials on the known texts.

P(candidate | one of them) = softmax(sharpness * scores), and P(one of them) = logistic(slope * evidence + bias).
Each is fitted to targets of (n + 1) / (n + 2) for n works, after Platt, so a few works cannot support certainty.
"""

from dataclasses import dataclass, replace

import numpy as np

STRANGER_PRIOR = 1 / 3
"""In an open set, the chance before reading a text that no candidate wrote it."""
_STEEPEST = 1e4


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    slope: float = 0.0
    bias: float = np.inf

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Texts by candidates. What a row lacks of 1 is for none of them."""
        present = 0.5 + 0.5 * np.tanh((self.slope * evidence(scores) + self.bias) / 2)
        return _softmax(self.sharpness * np.maximum(scores, -1e9)) * present[:, None]

    def accepts(self, scores: np.ndarray) -> np.ndarray:
        """Whether the best candidate is likelier than none of them."""
        probabilities = self.probabilities(scores)
        return probabilities.max(axis=1) >= 1 - probabilities.sum(axis=1)


def evidence(scores: np.ndarray) -> np.ndarray:
    """The best score plus its lead over the next."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return 2 * first - second


def _softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def closed(scores: np.ndarray, authors: np.ndarray, weights: np.ndarray, works: int) -> Calibration:
    """The likelihood is greatest where the expected score equals the targets' score, and that rises with sharpness."""
    doubt, count = 1 / (works + 2), scores.shape[1]
    targets = np.where(np.arange(count) == authors[:, None], 1 - doubt, doubt / (count - 1))
    low, high = np.log(1 / _STEEPEST), np.log(_STEEPEST)
    for _ in range(40):
        middle = (low + high) / 2
        too_sharp = weights @ ((_softmax(np.exp(middle) * scores) - targets) * scores).sum(axis=1) >= 0
        low, high = (low, middle) if too_sharp else (middle, high)
    return Calibration(float(np.exp(low)))


def opened(fitted: Calibration, own: np.ndarray, strange: np.ndarray, weights: np.ndarray, works: int) -> Calibration:
    """`own` and `strange` are the evidence of the same samples with their author among the candidates, and without."""
    values, doubt = np.concatenate([own, strange]), 1 / (works + 2)
    targets = np.repeat([1 - doubt, doubt], len(own))
    shares = np.tile(weights / weights.sum() / 2, 2)
    centre, spread = values.mean(), values.std() + 1e-12
    design = np.stack([(values - centre) / spread, np.ones(len(values))], axis=1)
    line = np.zeros(2)
    for _ in range(30):  # Newton's method
        fit = 0.5 + 0.5 * np.tanh(design @ line / 2)
        curvature = design.T * (shares * fit * (1 - fit)) @ design + 1e-6 * np.eye(2)
        line += np.linalg.solve(curvature, design.T @ (shares * (targets - fit)))
    slope, bias = (line[0] / spread, line[1]) if line[0] > 0 else (0.0, 0.0)
    prior = np.log((1 - STRANGER_PRIOR) / STRANGER_PRIOR)
    return replace(fitted, slope=float(slope), bias=float(bias - slope * centre + prior))
