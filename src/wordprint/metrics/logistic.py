"""Logistic regression on a few scores: the one solver behind every calibration and blend.

    logits[row, label] = sum over m of weights[m] * scores[m, row, label] + bias[label]

The weights are not negative. The loss is the weighted log loss of a softmax over the labels, or of a sigmoid for each
label, plus Gaussian priors. It is convex, and is minimised by Newton's method with an active set.
"""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.target_kinds import MULTI_LABEL, SINGLE_LABEL, TargetKind

FLAT_PRIOR = 1e-9
"""A precision too small to move the fit. It keeps the Hessian invertible where a score is constant."""
FIXED_PRIOR = 1e12
"""A precision so large that the parameter stays at its prior mean."""

_MAX_ITERATIONS, _MAX_HALVINGS = 30, 20  # The most Newton steps, and the most times that one is halved.
_FULL_HESSIAN_LABELS = 400
"""With more labels than this, the biases' block of the Hessian is taken to be diagonal, to save a cubic solve."""


def platt_targets(truth: np.ndarray, n: float, kind: TargetKind, dtype: type = np.float32) -> np.ndarray:
    """Soft targets for booleans of shape (rows, labels) that amount to `n` independent observations.

    A true label gets (n + 1) / (n + 2), as in Platt scaling, so that a few rows that are all right cannot claim
    certainty.
    """
    smoothing = dtype(1 / (n + 2))
    return np.where(truth, 1 - smoothing, smoothing / kind.alternatives(truth.shape[1])).astype(dtype)


@dataclass(frozen=True, eq=False)
class LogisticProblem:
    """The parameters are one vector: a weight for each score, and then a bias for each label."""

    scores: np.ndarray
    """Shape (scores, rows, labels). The arithmetic on rows is done in its dtype."""
    targets: np.ndarray
    """The probability that each row should give each label, with shape (rows, labels)."""
    sample_weight: np.ndarray
    """Shape (rows,)."""
    kind: TargetKind
    """It gives the link and the loss. A binary problem can be one label of `MULTI_LABEL`."""
    prior_mean: np.ndarray
    """Of each parameter. The search starts here."""
    prior_precision: np.ndarray
    """One over the prior variance of each parameter."""
    equal_weights_precision: float = 0.0
    """The precision of a further prior, which draws each weight towards the mean of the weights."""

    def solve(self, tol: float = 0.05) -> np.ndarray:
        """The parameters, once a Newton step promises to lower the weighted sum of losses by under `tol` nats."""
        count, _, labels = self.scores.shape
        point = self.prior_mean
        loss, probabilities = self._loss(point)
        for _ in range(_MAX_ITERATIONS):
            gradient, hessian = self._derivatives(point, probabilities)
            free = np.append((point[:count] > 0) | (gradient[:count] < 0), np.ones(labels, bool))
            step = _newton_step(gradient, hessian, free)
            while (blocked := free[:count] & (point[:count] <= 0) & (step[:count] < 0)).any():
                free[:count] &= ~blocked
                step = _newton_step(gradient, hessian, free)
            if -gradient @ step < 2 * tol:
                break
            for size in 0.5 ** np.arange(_MAX_HALVINGS):
                moved = point + size * step
                moved[:count] = np.maximum(moved[:count], 0)
                lower, probabilities = self._loss(moved)
                if lower < loss:
                    break
            else:
                break
            point, loss = moved, lower
        return point

    def _prior_gradient(self, point: np.ndarray) -> np.ndarray:
        gradient, count = self.prior_precision * (point - self.prior_mean), len(self.scores)
        gradient[:count] += self.equal_weights_precision * (point[:count] - point[:count].mean())
        return gradient

    def _loss(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised loss, and the probabilities behind it."""
        count = len(self.scores)
        weights, bias = np.split(point.astype(self.scores.dtype), [count])
        losses, probabilities = self.kind.cross_entropy(np.tensordot(weights, self.scores, 1) + bias, self.targets)
        penalty = self.prior_precision @ (point - self.prior_mean) ** 2
        penalty += self.equal_weights_precision * count * point[:count].var()
        return float((self.sample_weight[:, None] * losses).sum(dtype=float) + penalty / 2), probabilities

    def _derivatives(self, point: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        """The gradient, and the Hessian's blocks: weights by weights, weights by biases, and biases by biases."""
        count, rows, labels = self.scores.shape
        ones, errors = np.ones(rows, self.scores.dtype), (p - self.targets) * self.sample_weight[:, None]
        gradient = np.append(self.scores.reshape(count, -1) @ errors.ravel(), ones @ errors)
        mass = p * self.sample_weight[:, None]
        variance = mass * (1 - p)
        coupled = self.kind.exclusive  # Under a softmax, each label's probability depends on the others' logits too.
        centred = self.scores - np.einsum("mrk,rk->mr", self.scores, p)[..., None] if coupled else self.scores
        weighted = centred * (mass if coupled else variance)
        prior = np.diag(self.prior_precision[:count]) + self.equal_weights_precision * (np.eye(count) - 1 / count)
        weights = weighted.reshape(count, -1) @ centred.reshape(count, -1).T + prior
        biases = ones @ variance + self.prior_precision[count:]
        if coupled and labels <= _FULL_HESSIAN_LABELS:
            biases = np.diag(ones @ mass + self.prior_precision[count:]) - mass.T @ p
        return gradient + self._prior_gradient(point), (weights, ones @ weighted, biases)


def _newton_step(gradient: np.ndarray, hessian: tuple[np.ndarray, ...], free: np.ndarray) -> np.ndarray:
    """The step for the biases and the `free` weights. The biases are eliminated first, by the Schur complement."""
    weights, mixed, biases = hessian
    count = len(weights)
    moving = np.flatnonzero(free[:count])
    sides = np.column_stack([mixed[moving].T, gradient[count:]])
    solved = sides / biases[:, None] if biases.ndim == 1 else np.linalg.solve(biases, sides)
    reduced = weights[np.ix_(moving, moving)] - mixed[moving] @ solved[:, :-1]
    step = np.zeros(len(gradient))
    step[moving] = np.linalg.solve(reduced, mixed[moving] @ solved[:, -1] - gradient[moving])
    step[count:] = -solved[:, -1] - solved[:, :-1] @ step[moving]
    return step


def fit_sigmoid(
    scores: np.ndarray, targets: np.ndarray, sample_weight: np.ndarray, equal_weights_precision: float = 0.0
) -> tuple[np.ndarray, float]:
    """The weights and bias of sigmoid(scores @ weights + bias), to full precision. `scores` is rows by scores."""
    size = scores.shape[1] + 1
    prior = np.zeros(size), np.full(size, FLAT_PRIOR), equal_weights_precision
    point = LogisticProblem(scores.T[:, :, None], targets[:, None], sample_weight, MULTI_LABEL, *prior).solve(tol=1e-14)
    return point[:-1], float(point[-1])


def fit_inverse_temperature(scores: np.ndarray, targets: np.ndarray, sample_weight: np.ndarray) -> float:
    """The factor of softmax(factor * scores), to full precision. `scores` is rows by labels."""
    precision = np.append(FLAT_PRIOR, np.full(scores.shape[1], FIXED_PRIOR))
    problem = LogisticProblem(scores[None], targets, sample_weight, SINGLE_LABEL, np.zeros(len(precision)), precision)
    return float(problem.solve(tol=1e-14)[0])
