"""The scorer that most learners fit: scores = x @ weights + bias."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordprint.features.matrix import Matrix, by_blocks, sparse
from wordprint.learners.learner import Scorer
from wordprint.runtime.kernels import kernel
from wordprint.runtime.plain import DETAIL


@kernel
def _multiply(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(out)):
        entries = range(np.uint64(indptr[row]), np.uint64(indptr[row + 1]))
        if weights.shape[1] < 8:
            for label in range(weights.shape[1]):
                total = np.float32(0)
                for entry in entries:
                    total += values[entry] * weights[np.uint32(indices[entry]), label]
                out[row, label] = total
        else:
            for entry in entries:
                value, feature = values[entry], np.uint32(indices[entry])
                for label in range(weights.shape[1]):
                    out[row, label] += value * weights[feature, label]


def multiply(x: Matrix, weights: np.ndarray) -> np.ndarray:
    """x @ weights, summed in an order that, unlike BLAS's, is the same for a row alone and in a batch."""
    if x.shape[1] != len(weights):
        raise ValueError(f"{len(weights)} weights for {x.shape[1]} columns")

    def product(block: Matrix) -> np.ndarray:
        out = np.zeros((len(block), weights.shape[1]), np.float32)
        _multiply(*sparse(block).arrays, weights, out)
        return out

    if isinstance(x, np.ndarray):
        return np.concatenate([product(x[start : start + 256]) for start in range(0, max(len(x), 1), 256)])
    return np.concatenate(list(by_blocks(product, x)))


@dataclass(frozen=True, eq=False)
class Linear(Scorer):
    weights: np.ndarray
    """Features by labels. Two labels that exclude each other have one column, for the second against the first."""
    bias: np.ndarray
    duals: np.ndarray | None = field(default=None, metadata=DETAIL)
    """What a solver needs to go on from here, if it can: its dual variables, as rows by labels."""

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or self.bias.shape != self.weights.shape[1:]:
            raise ValueError("weights and bias do not match")

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.ascontiguousarray(self.weights, np.float32)

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes + (0 if self.duals is None else self.duals.nbytes)

    def columns(self, start: int, stop: int) -> "Linear":
        duals = None if self.duals is None else self.duals[:, start:stop]
        return Linear(self.weights[:, start:stop], self.bias[start:stop], duals)

    def scores(self, x: Matrix) -> np.ndarray:
        return both_sides(multiply(x, self._weights) + self.bias.astype(np.float32))


def both_sides(columns: np.ndarray) -> np.ndarray:
    """One column for each label, from scores or weights that may have only one for two labels."""
    return np.hstack([-columns, columns]) if columns.shape[1] == 1 else columns
