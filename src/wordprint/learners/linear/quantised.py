"""Weights rounded to whole multiples of one step. Most become zero, and those are not stored."""

from dataclasses import dataclass

import numpy as np

from wordprint.features.matrix import Matrix, Sparse, sparse

_WEIGHTS_AT_ONCE = 1 << 20
_MOST_MULTIPLE = 1 << 24  # Single precision holds whole numbers up to this.


def _narrowest(numbers: np.ndarray) -> np.ndarray:
    """Whole numbers, in the smallest signed type that holds them."""
    return numbers.astype(np.min_scalar_type(-int(np.abs(numbers).max(initial=0)) - 1))


@dataclass(frozen=True, eq=False)
class Quantised:
    """Features by labels, in arrays of small numbers that the model file compresses well."""

    step: float
    labels: int
    sizes: np.ndarray
    """How many weights each feature has."""
    gaps: np.ndarray
    """Each weight's label, less the label of the feature's previous weight if there is one."""
    multiples: np.ndarray

    def __post_init__(self) -> None:
        arrays = self.sizes, self.gaps, self.multiples
        if any(each.ndim != 1 or each.dtype.kind != "i" for each in arrays) or self.sizes.min(initial=0) < 0:
            raise ValueError("not lists of whole numbers")
        if not self.sizes.sum() == len(self.gaps) == len(self.multiples):
            raise ValueError("sizes, gaps and multiples do not match")

    @staticmethod
    def of(weights: Matrix, step: float) -> "Quantised":
        """The step is raised if need be, so that the largest weight is a multiple that can be held."""
        values = weights.values if isinstance(weights, Sparse) else weights
        step = float(np.float32(max(step, max(values.max(initial=0), -values.min(initial=0)) / _MOST_MULTIPLE)))
        rows, parts = max(len(weights) * _WEIGHTS_AT_ONCE // max(values.size, 1), 1), []
        for start in range(0, max(len(weights), 1), rows):
            if isinstance(weights, Sparse):
                block = weights.block(start, min(start + rows, len(weights)))
            else:
                some = weights[start : start + rows]
                block = sparse(np.where(np.abs(some) > step / 2, some, 0))
            multiples = np.rint(block.values / np.float32(step))
            kept = np.flatnonzero(multiples)
            labels, indptr = block.indices[kept], np.searchsorted(kept, block.indptr)
            gaps, firsts = np.diff(labels, prepend=0), indptr[:-1][indptr[:-1] < indptr[1:]]
            gaps[firsts] = labels[firsts]
            parts.append([_narrowest(each) for each in (np.diff(indptr), gaps, multiples[kept])])
        return Quantised(step, weights.shape[1], *map(np.concatenate, zip(*parts, strict=True)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.sizes), self.labels

    def unpacked(self) -> Sparse:
        indptr = np.append(0, np.cumsum(self.sizes, dtype=np.int64))
        # The running total may wrap round, but its differences are still right.
        totals = np.append(np.int32(0), np.cumsum(self.gaps, dtype=np.int32))
        labels = totals[1:] - np.repeat(totals[indptr[:-1]], self.sizes)
        return Sparse(indptr, labels, self.multiples.astype(np.float32) * np.float32(self.step), self.labels)
