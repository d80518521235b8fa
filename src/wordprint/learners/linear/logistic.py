"""Logistic regression: a softmax over the labels or, where a text can have several, a sigmoid for each.

    minimise  |W|^2 / 2 + cost * sum over rows of weight * log loss(x W + b)

by SciPy's trust-region Newton method, which copes with features of very unequal scales. The bias has no penalty.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, sparse
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.linear.scorer import Linear
from wordprint.runtime import threads

COSTS = (1.0, 6.0, 36.0)
"""What the data chooses among, for rows of mean squared length 1."""

MAX_WEIGHTS = 30_000_000  # The solver holds about ten copies of them, in double precision.

_TOLERANCE = 2e-5  # On the length of the gradient of the mean loss.
_MOST_STEPS = 100


class _Objective:
    """The objective, divided by cost and by the total weight. A point is W with b as its last row, flattened."""

    def __init__(self, x: Matrix, examples: Examples) -> None:
        rows, targets = examples.rows, examples.targets
        self.x = sparse(x).take(rows).to_scipy().astype(float)
        labels = np.arange(len(targets.labels))
        self.softmax = len(labels) > 2 and targets.kind.exclusive
        self.truth = targets.take(rows).has(labels[1:] if targets.kind.exclusive and not self.softmax else labels)
        self.total = float(examples.weights.sum(dtype=float))
        self.shares = examples.weights[rows, None].astype(float) / self.total
        self.shape = (x.shape[1] + 1, self.truth.shape[1])
        self.penalty = 0.0
        self._at = self._probabilities = np.zeros(0)

    def _forward(self, point: np.ndarray) -> np.ndarray:
        table = point.reshape(self.shape)
        return self.x @ table[:-1] + table[-1]

    def _backward(self, errors: np.ndarray, point: np.ndarray) -> np.ndarray:
        errors = errors * self.shares
        return np.append(self.x.T @ errors + self.penalty * point.reshape(self.shape)[:-1], errors.sum(axis=0))

    def value(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The objective at a point, and its gradient."""
        logits = self._forward(point)
        normaliser = np.logaddexp.reduce(logits, axis=1, keepdims=True) if self.softmax else np.logaddexp(0, logits)
        self._at, self._probabilities = point.copy(), np.exp(logits - normaliser)
        loss = (self.shares * normaliser).sum() - (self.shares * logits * self.truth).sum()
        weights = point[: -self.shape[1]]
        return loss + self.penalty * (weights @ weights) / 2, self._backward(self._probabilities - self.truth, point)

    def curvature(self, point: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The Hessian times a direction."""
        threads.stop_if_abandoned()
        if not np.array_equal(point, self._at):
            self.value(point)
        p = self._probabilities
        moved = p * self._forward(direction)
        return self._backward(moved - p * (moved.sum(axis=1, keepdims=True) if self.softmax else moved), direction)


@dataclass(frozen=True, kw_only=True)
class Logistic(FeatureLearner):
    cost: float | None = None
    """C: higher fits the training rows more closely. By default it is chosen from the data."""

    def __post_init__(self) -> None:
        if self.cost is not None and self.cost <= 0:
            raise SettingError("cost must be above 0.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.cost else tuple(f"cost {cost:g}" for cost in COSTS)

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        from scipy.optimize import minimize

        if x.shape[1] * len(examples.targets.labels) > MAX_WEIGHTS:
            raise SettingError(
                f"{x.shape[1]:,} features by {len(examples.targets.labels):,} labels is over logistic regression's "
                f'limit of {MAX_WEIGHTS:,} weights. Lower max_features in the recipe, or use kind = "svm".'
            )
        objective = _Objective(x, examples)
        mean_length = float(objective.x.data @ objective.x.data) / len(examples.rows) or 1.0
        point = np.zeros(objective.shape).ravel()
        options = {"gtol": _TOLERANCE, "maxiter": _MOST_STEPS, "initial_trust_radius": 10.0}
        for choice in choices:  # Each starts from the last one's solution.
            objective.penalty = 1 / ((self.cost or COSTS[choice] / mean_length) * objective.total)
            point = minimize(
                objective.value, point, (), "trust-ncg", True, hessp=objective.curvature, options=options
            ).x
            table = point.reshape(objective.shape).astype(np.float32)
            yield Linear(table[:-1], table[-1])
