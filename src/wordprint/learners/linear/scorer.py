"""The scorer that most learners fit: scores = x @ weights + bias."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordprint.features.matrix import Matrix, Sparse, by_blocks, sparse
from wordprint.learners.learner import Scorer
from wordprint.learners.linear.quantised import Quantised
from wordprint.learners.linear.sparse_weights import MOST_DENSE_LABELS, SparseWeights, dense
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


def multiply(x: Matrix, weights: np.ndarray | SparseWeights) -> np.ndarray:
    """x @ weights, summed in an order that, unlike BLAS's, is the same for a row alone and in a batch."""
    if x.shape[1] != weights.shape[0]:
        raise ValueError(f"{weights.shape[0]} weights for {x.shape[1]} columns")

    def product(block: Matrix) -> np.ndarray:
        out = np.zeros((len(block), weights.shape[1]), np.float32)
        if isinstance(weights, SparseWeights):
            weights.add_product(sparse(block), out)
        else:
            _multiply(*sparse(block).arrays, weights, out)
        return out

    if isinstance(x, np.ndarray):
        return np.concatenate([product(x[start : start + 256]) for start in range(0, max(len(x), 1), 256)])
    return np.concatenate(list(by_blocks(product, x)))


@dataclass(frozen=True, eq=False)
class Linear(Scorer):
    weights: np.ndarray | Sparse | Quantised
    """Features by labels. Two labels that exclude each other have one column, for the second against the first."""
    bias: np.ndarray
    duals: np.ndarray | None = field(default=None, metadata=DETAIL)
    """What a solver needs to go on from here, if it can: its dual variables, as rows by labels."""

    def __post_init__(self) -> None:
        if len(self.weights.shape) != 2 or self.bias.shape != self.weights.shape[1:]:
            raise ValueError("weights and bias do not match")

    @cached_property
    def table(self) -> Matrix:
        """The weights as numbers to compute with."""
        if not isinstance(self.weights, Quantised):
            return self.weights
        return self.weights.unpacked() if len(self.bias) > MOST_DENSE_LABELS else dense(self.weights.unpacked())

    @cached_property
    def _ready(self) -> np.ndarray | SparseWeights:
        table = self.table
        return SparseWeights.of(table) if isinstance(table, Sparse) else np.ascontiguousarray(table, np.float32)

    def weights_of(self, features: np.ndarray) -> np.ndarray:
        """These features by all labels, as a new array."""
        table = self.table
        return both_sides(
            dense(table.take(features)) if isinstance(table, Sparse) else table[features].astype(np.float32)
        )

    def columns(self, start: int, stop: int) -> "Linear":
        duals = None if self.duals is None else self.duals[:, start:stop]
        return Linear(dense(self.table)[:, start:stop], self.bias[start:stop], duals)

    def scores(self, x: Matrix) -> np.ndarray:
        return both_sides(multiply(x, self._ready) + self.bias.astype(np.float32))


def both_sides(columns: np.ndarray) -> np.ndarray:
    """One column for each label, from scores or weights that may have only one for two labels."""
    return np.hstack([-columns, columns]) if columns.shape[1] == 1 else columns
