"""Kernel ridge regression on dense rows of length 1, such as sentence embeddings.

    minimise  sum over rows of weight * |K a + b - y|^2  +  penalty * a' Z a

K[i, j] = exp(-gamma |x_i - z_j|^2) for centres z, and Z is the same between the centres (the Nystrom method).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.centres import centres, unit_length
from wordprint.features.matrix import Matrix
from wordprint.learners.learner import Learner, Scorer
from wordprint.runtime import spill

_PENALTIES = (0.03, 0.2, 1.0, 4.0)
_ROWS_AT_ONCE = 2048
_MOST_CENTRES = 8000


def _kernel(x: np.ndarray, points: np.ndarray, gamma: float) -> np.ndarray:
    """In the precision of `points`, which have length 1."""
    closeness = unit_length(x.astype(points.dtype)) @ points.T
    closeness -= 1
    closeness *= 2 * gamma
    return np.exp(closeness, out=closeness)


@dataclass(frozen=True, eq=False)
class Kernel(Scorer):
    centres: np.ndarray
    gamma: float
    weights: np.ndarray
    bias: np.ndarray

    @cached_property
    def _exact(self) -> tuple[np.ndarray, np.ndarray]:
        return unit_length(self.centres.astype(np.float64)), self.weights.astype(np.float64)

    def scores(self, x: Matrix) -> np.ndarray:
        """In double precision, which hides the differences between BLAS's batch sizes."""
        assert isinstance(x, np.ndarray)
        blocks = (x[start : start + _ROWS_AT_ONCE] for start in range(0, max(len(x), 1), _ROWS_AT_ONCE))
        products = [_kernel(block, self._exact[0], self.gamma) @ self._exact[1] for block in blocks]
        return (np.concatenate(products) + self.bias).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Ridge(Learner):
    penalty: float | None = None
    """By default it is chosen from the data."""
    gamma: float = 1.0
    centres: int = 2000

    def __post_init__(self) -> None:
        if (
            self.gamma <= 0
            or (self.penalty is not None and self.penalty <= 0)
            or not 1 <= self.centres <= _MOST_CENTRES
        ):
            raise SettingError(f"penalty and gamma must be above 0, and centres from 1 to {_MOST_CENTRES:,}.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.penalty else tuple(f"penalty {penalty:g}" for penalty in _PENALTIES)

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Kernel]:
        if not isinstance(x, np.ndarray):
            raise SettingError("ridge learns from dense features, such as an encoder's. Name those in its features.")
        rows, labels = examples.rows, np.arange(len(examples.targets.labels))
        sample = np.sort(np.random.default_rng(examples.seed).permutation(rows)[: 6 * self.centres])
        points, _ = centres(unit_length(x[sample]), self.centres, examples.seed)
        exact = unit_length(points.astype(np.float64))
        # The last column stands for the bias, which has no penalty.
        size = len(points) + 1
        gram, moments = np.zeros((size, size)), np.zeros((size, len(labels)))
        for block in np.array_split(rows, -(-len(rows) // _ROWS_AT_ONCE)):
            roots = np.sqrt(examples.weights[block])[:, None]
            design = np.ones((len(block), size))
            design[:, :-1] = _kernel(x[block], exact.astype(np.float32), self.gamma)
            design *= roots
            gram += design.T @ design
            moments += design.T @ (roots * examples.targets.take(block).has(labels))
            spill.release()
        smoothness = np.zeros((size, size))
        smoothness[:-1, :-1] = _kernel(exact, exact, self.gamma) + 1e-4 * np.eye(len(points))
        for choice in choices:
            solved = np.linalg.solve(gram + (self.penalty or _PENALTIES[choice]) * smoothness, moments)
            yield Kernel(points, self.gamma, solved[:-1].astype(np.float32), solved[-1].astype(np.float32))
