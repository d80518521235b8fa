"""Min-max scaling that keeps a matrix sparse."""

from dataclasses import dataclass

import numpy as np

from wordprint.features.block import Transform
from wordprint.features.matrix import Matrix, Sparse, by_blocks, stack


@dataclass(frozen=True, eq=False)
class MinMax(Transform):
    """(value - low) * factor, which is from 0 to 1 on the training rows. New rows may fall outside.

    Zero moves only in a column whose `low` is not 0. With counts, every training row has an entry there already.
    """

    low: np.ndarray
    factor: np.ndarray

    def __post_init__(self) -> None:
        if self.low.ndim != 1 or self.low.shape != self.factor.shape:
            raise ValueError("lows and factors do not match")

    def _scaled(self, block: Sparse) -> Sparse:
        indptr, indices, values = block.arrays
        shifted = np.flatnonzero(self.low)
        if len(shifted):
            moves = self.low[indices] != 0
            full = np.zeros((len(block), len(shifted)), np.float32)
            rows = np.repeat(np.arange(len(block)), np.diff(indptr))
            full[rows[moves], np.searchsorted(shifted, indices[moves])] = values[moves]
            indptr = np.searchsorted(np.flatnonzero(~moves), indptr)
            places = np.repeat(indptr[:-1], len(shifted))
            indices = np.insert(indices[~moves], places, np.tile(shifted, len(block)))
            values = np.insert(values[~moves], places, (full - self.low[shifted]).ravel())
            indptr = indptr + len(shifted) * np.arange(len(indptr))
        return Sparse(indptr, indices, (values * self.factor[indices]).astype(np.float32), block.width)

    def apply(self, matrix: Matrix) -> Matrix:
        if matrix.shape[1] != len(self.low):
            raise ValueError(f"{len(self.low)} factors for {matrix.shape[1]} columns")
        if isinstance(matrix, np.ndarray):
            return ((matrix - self.low) * self.factor).astype(np.float32)
        return stack(by_blocks(self._scaled, matrix), matrix.width)


def _extremes(matrix: Sparse, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.full(matrix.width, np.inf, np.float32), np.full(matrix.width, -np.inf, np.float32)
    entries = np.zeros(matrix.width, np.int64)
    for block in map(matrix.take, matrix.runs(rows)):
        np.minimum.at(low, block.indices, block.values)
        np.maximum.at(high, block.indices, block.values)
        entries += np.bincount(block.indices, minlength=matrix.width)
    has_zero = entries < len(rows)
    return np.where(has_zero, np.minimum(low, 0), low), np.where(has_zero, np.maximum(high, 0), high)


def fit_min_max(matrix: Matrix, rows: np.ndarray) -> MinMax:
    """On these ascending rows. A column that never varies is shifted, and not stretched."""
    if isinstance(matrix, np.ndarray):
        low, high = matrix[rows].min(axis=0), matrix[rows].max(axis=0)
    else:
        low, high = _extremes(matrix, rows)
    return MinMax(low, 1 / np.where(high - low > 1e-12, high - low, np.float32(1)))
