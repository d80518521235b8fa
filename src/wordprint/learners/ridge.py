"""Kernel ridge regression on dense rows, such as sentence embeddings.

    minimise  sum over rows of weight * |K a + b - y|^2  +  penalty * a' Z a

K[i, j] = exp(-gamma |x_i - z_j|^2) for centres z, and Z is the same between the centres (the Nystrom method).

Embeddings are compared by direction, at length 1. In other rows the length is information too, so they keep it, and
gamma is divided by their total variance, as with scikit-learn's gamma="scale".
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.encoders.centres import centres, unit_length
from wordprint.features.matrix import Matrix
from wordprint.learners.learner import FeatureLearner, Scorer
from wordprint.runtime import spill

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
_PENALTIES = (0.03, 0.2, 1.0, 4.0)  # The data chooses among these.
# Embeddings that vary less than this in all, as E5's do, get a kernel that is narrower in proportion. Of 0.35 to 1,
# this gave the least log loss on parts of the training files of four sets. The floor is for rows that hardly differ.
_USUAL_VARIANCE, _LEAST_VARIANCE = 0.5, 0.05
_ROWS_AT_ONCE = 2048
_MOST_CENTRES = 8000  # The limit on the setting `centres`.
_ROUNDING = 0.005  # The tolerance on a squared length. Half precision moves that of a unit vector by at most 0.001.


def rbf_kernel(x: np.ndarray, points: np.ndarray, gamma: float) -> np.ndarray:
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
        products = [rbf_kernel(block, self._exact[0], self.gamma) @ self._exact[1] for block in blocks]
        return (np.concatenate(products) + self.bias).astype(np.float32)


def _euclidean_kernel(x: np.ndarray, points: np.ndarray, gamma: float) -> np.ndarray:
    x, points = x.astype(np.float64), points.astype(np.float64)
    squared_distances = np.square(x).sum(axis=1)[:, None] - 2 * x @ points.T + np.square(points).sum(axis=1)
    return np.exp(-gamma * squared_distances)


@dataclass(frozen=True, eq=False)
class EuclideanKernel(Scorer):
    mean: np.ndarray
    centres: np.ndarray
    """As offsets from the mean, so that a large constant in a column costs no precision."""
    gamma: float
    weights: np.ndarray
    bias: np.ndarray

    def scores(self, x: Matrix) -> np.ndarray:
        assert isinstance(x, np.ndarray)
        blocks = (x[start : start + _ROWS_AT_ONCE] for start in range(0, max(len(x), 1), _ROWS_AT_ONCE))
        products = [_euclidean_kernel(block - self.mean, self.centres, self.gamma) @ self.weights for block in blocks]
        return (np.concatenate(products) + self.bias).astype(np.float32)


def _normal_centres(offsets: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Draws from a normal distribution with the rows' covariance, so that no centre is a training row.

    Clusters of distinct rows, as embeddings get, would leave none for a column that has only two values.
    """
    root = np.linalg.qr(offsets, mode="r") / np.sqrt(len(offsets))  # root.T @ root is the covariance.
    return (np.random.default_rng(seed).standard_normal((count, len(root))) @ root).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Ridge(FeatureLearner):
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

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Scorer]:
        if not isinstance(x, np.ndarray):
            raise SettingError("ridge learns from dense features, such as an encoder's. Name those in its features.")
        sample = x[np.sort(np.random.default_rng(examples.seed).permutation(examples.rows)[: 6 * self.centres])]
        penalties = [self.penalty or _PENALTIES[choice] for choice in choices]
        if _are_embeddings(sample):
            points, _ = centres(unit_length(sample), self.centres, examples.seed)
            exact = unit_length(points.astype(np.float64))
            variance = float(unit_length(sample).var(axis=0).sum())
            gamma = self.gamma * max(_USUAL_VARIANCE / max(variance, _LEAST_VARIANCE), 1.0)
            similarities = partial(rbf_kernel, points=exact.astype(np.float32), gamma=gamma)
            for weights, bias in _solve(x, similarities, rbf_kernel(exact, exact, gamma), examples, penalties):
                yield Kernel(points, gamma, weights, bias)
        else:
            mean = sample.mean(axis=0, dtype=np.float64)
            gamma = self.gamma / (float((sample - mean).var(axis=0).sum()) or 1.0)
            points = _normal_centres(sample - mean, min(self.centres, len(sample)), examples.seed)
            between = _euclidean_kernel(points, points, gamma)
            fits = _solve(x, lambda rows: _euclidean_kernel(rows - mean, points, gamma), between, examples, penalties)
            for weights, bias in fits:
                yield EuclideanKernel(mean, points, gamma, weights, bias)


def _are_embeddings(rows: np.ndarray) -> bool:
    """Whether each row, unless it is all zeros, could be the same number of unit vectors side by side."""
    squares, sizes = np.einsum("ij,ij->i", rows, rows, dtype=np.float64), np.abs(rows)
    one_length = np.allclose(squares[squares > 0], round(squares.max()), rtol=0, atol=_ROUNDING)
    only_indicators = np.isin(sizes, (0, sizes.max(initial=0))).all()  # Rows of 0 and 1 can have one length too.
    return bool(one_length and not only_indicators)


def _solve(
    x: np.ndarray,
    expand: Callable[[np.ndarray], np.ndarray],
    between_centres: np.ndarray,
    examples: Examples,
    penalties: Sequence[float],
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The weights a and the bias b for each penalty, where K is `expand(x)` and Z is `between_centres`."""
    smoothness = between_centres + 1e-4 * np.eye(len(between_centres))  # Centres that coincide make Z singular.
    rows, labels = examples.rows, np.arange(len(examples.targets.labels))
    # The last column stands for the bias, which has no penalty.
    size = len(smoothness) + 1
    gram, moments = np.zeros((size, size)), np.zeros((size, len(labels)))
    for block in np.array_split(rows, -(-len(rows) // _ROWS_AT_ONCE)):
        roots = np.sqrt(examples.weights[block])[:, None]
        design = np.ones((len(block), size))
        design[:, :-1] = expand(x[block])
        design *= roots
        gram += design.T @ design
        moments += design.T @ (roots * examples.targets.take(block).has(labels))
        spill.release()
    for penalty in penalties:
        system = gram.copy()
        system[:-1, :-1] += penalty * smoothness
        solved = np.linalg.solve(system, moments).astype(np.float32)
        yield solved[:-1], solved[-1]
