"""From scores to probabilities, by trials on the known texts.

P(candidate | one of them) = softmax(sharpness * scores), and P(one of them) = logistic(slopes . evidence + bias).
Each is fitted to targets of (n + 1) / (n + 2) for n works, after Platt, so a few works cannot support certainty.
"""

from dataclasses import dataclass, replace

import numpy as np

_STEEPEST = 1e4


@dataclass(frozen=True)
class AttributionCalibrator:
    sharpness: float
    slopes: tuple[float, float] = (0.0, 0.0)
    bias: float = np.inf

    def probabilities(self, scores: np.ndarray, closeness: np.ndarray) -> np.ndarray:
        """Texts by candidates, as both arguments are. What a row lacks of 1 is for none of them."""
        present = _logistic(evidence(scores, closeness) @ self.slopes + self.bias)
        return _softmax(self.sharpness * np.maximum(scores, -1e9)) * present[:, None]


def named(probabilities: np.ndarray) -> np.ndarray:
    """Whether the best candidate is likelier than none of them."""
    return probabilities.max(axis=1) >= 1 - probabilities.sum(axis=1)


def evidence(scores: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """Two signs for each text that the best candidate wrote it: their score plus its lead, and their closeness."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return np.stack([2 * first - second, closeness[np.arange(len(scores)), scores.argmax(axis=1)]], axis=1)


def _logistic(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def closed(scores: np.ndarray, authors: np.ndarray, weights: np.ndarray, works: int) -> AttributionCalibrator:
    """The likelihood is greatest where the expected score equals the targets' score, and that rises with sharpness."""
    doubt, count = 1 / (works + 2), scores.shape[1]
    targets = np.where(np.arange(count) == authors[:, None], 1 - doubt, doubt / (count - 1))
    low, high = np.log(1 / _STEEPEST), np.log(_STEEPEST)
    for _ in range(40):
        middle = (low + high) / 2
        too_sharp = weights @ ((_softmax(np.exp(middle) * scores) - targets) * scores).sum(axis=1) >= 0
        low, high = (low, middle) if too_sharp else (middle, high)
    return AttributionCalibrator(float(np.exp(low)))


def stranger_prior(candidates: int) -> float:
    """The chance, before reading a text, that no candidate wrote it: a half up to four of them, a third from nine."""
    return float(np.clip(candidates**-0.5, 1 / 3, 1 / 2))


def opened(
    fitted: AttributionCalibrator, own: np.ndarray, strange: np.ndarray, weights: np.ndarray, works: int, prior: float
) -> AttributionCalibrator:
    """`own` and `strange` are the evidence of the same samples with their author among the candidates, and without.

    Each sign gets a logistic curve of its own, and a second fit weighs their mean. Fitted together, the one that does
    best against the other candidates could silence the one that tells a text from another century.
    """
    values, doubt = np.concatenate([own, strange]), 1 / (works + 2)
    targets, shares = np.repeat([1 - doubt, doubt], len(own)), np.tile(weights / weights.sum() / 2, 2)
    slopes = np.array([_rising(sign, targets, shares)[0] for sign in values.T])
    scale, bias = _rising(values @ slopes, targets, shares)
    first, second = (scale * slopes).tolist()
    return replace(fitted, slopes=(first, second), bias=bias + float(np.log((1 - prior) / prior)))


def _rising(values: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """The slope and bias of a logistic curve, by Newton's method. One that would fall is flat."""
    centre, spread = values.mean(), values.std() + 1e-9
    design, line = np.stack([(values - centre) / spread, np.ones(len(values))], axis=1), np.zeros(2)
    for _ in range(30):
        fit = _logistic(design @ line)
        curvature = design.T * (shares * fit * (1 - fit)) @ design + 1e-4 * np.eye(2)
        line += np.linalg.solve(curvature, design.T @ (shares * (targets - fit)))
    return (float(line[0] / spread), float(line[1] - line[0] * centre / spread)) if line[0] > 0 else (0.0, 0.0)
