"""From counts to the values that a learner sees."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from wordprint.features.block import Transform
from wordprint.features.matrix import Matrix, Sparse, by_blocks, sparse
from wordprint.runtime import spill
from wordprint.runtime.kernels import kernel, prefetch

Frequency = Literal["counts", "log", "presence"]
_COUNTS, _LOG, _PRESENCE = range(3)
_AHEAD = np.uint64(128)  # As in counting.py.
_ONE_PLUS_LOG = 1 + np.log(np.maximum(np.arange(256), 1)).astype(np.float32)


def inverse_frequency(rows_with: np.ndarray, rows: int) -> np.ndarray:
    """idf = 1 + ln((1 + rows) / (1 + rows with the feature))."""
    return (1 + np.log((1 + rows) / (1 + rows_with))).astype(np.float32)


@kernel
def _weigh(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    frequency: int,
    idf: np.ndarray,
    normalize: bool,
    out: np.ndarray,
) -> None:
    for row in range(len(indptr) - 1):
        start, stop, squares = np.uint64(indptr[row]), np.uint64(indptr[row + 1]), np.float32(0)
        for entry in range(start, stop):
            value = counts[entry]
            if frequency == _LOG:
                value = _ONE_PLUS_LOG[np.uint32(value)] if value < 256 else np.float32(1) + np.log(value)
            elif frequency == _PRESENCE:
                value = np.float32(1)
            if len(idf):
                prefetch(idf, np.int64(indices[min(entry + _AHEAD, np.uint64(len(indices) - 1))]))
                value *= idf[np.uint32(indices[entry])]
            out[entry] = value
            squares += value * value
        if normalize and squares > 0:
            factor = np.float32(1) / np.sqrt(squares)
            for entry in range(start, stop):
                out[entry] *= factor


@dataclass(frozen=True, eq=False)
class Weighting(Transform):
    """value = f(count) * idf, where f is the count, 1 + ln(count) or 1; then, if asked, rows get length 1."""

    frequency: Frequency
    normalize: bool
    idf: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    """It is empty if there is no idf."""

    def _values(self, counts: Sparse) -> np.ndarray:
        values = np.empty_like(counts.values)
        _weigh(*counts.arrays, ("counts", "log", "presence").index(self.frequency), self.idf, self.normalize, values)
        return values

    def apply(self, matrix: Matrix) -> Sparse:
        counts = sparse(matrix)
        if len(self.idf) not in (0, counts.width):
            raise ValueError(f"{len(self.idf)} weights for {counts.width} columns")
        values = spill.Column(np.float32, len(counts.values), side_by_side=1)
        for block in by_blocks(self._values, counts):
            values.append(block)
        return Sparse(counts.indptr, counts.indices, values.finish(), counts.width)
