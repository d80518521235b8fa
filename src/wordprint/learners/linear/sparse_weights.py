"""Tables of features by labels in which most entries are zero, kept as sparse rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Matrix, Sparse, sparse, stack
from wordprint.runtime.kernels import kernel

MOST_DENSE_LABELS = 100
"""With more labels, the learners that can do so keep sparse weights. This is a judgement, not tuned."""

_DENSE_SHARE = 0.4  # A row with this share of its labels is multiplied faster in full, by vector instructions.
_LABELS_AT_ONCE = 128


def entry_rows(table: Sparse) -> np.ndarray:
    """The row of each entry."""
    return np.repeat(np.arange(len(table), dtype=np.int32), np.diff(table.indptr))


def dense(table: Matrix) -> np.ndarray:
    if isinstance(table, np.ndarray):
        return table
    full = np.zeros(table.shape, np.float32)
    full[entry_rows(table), table.indices] = table.values
    return full


def scaled(table: Matrix, factors: np.ndarray) -> Matrix:
    """Each row times its factor."""
    if isinstance(table, np.ndarray):
        return table * factors[:, None]
    return replace(table, values=table.values * np.repeat(factors, np.diff(table.indptr)))


def added(first: Matrix, second: Matrix) -> Matrix:
    if isinstance(first, Sparse) and isinstance(second, Sparse):
        return sparse(first.to_scipy() + second.to_scipy())
    return dense(first) + dense(second)


def sparse_totals(x: Sparse, examples: Examples, presence: bool = False) -> Sparse:
    """`features.totals.label_totals` as sparse rows."""
    from scipy.sparse import csr_array

    rows, count = examples.rows, len(examples.targets.labels)
    starts, labels = examples.targets.take(rows).lists()
    owners = np.repeat(rows, np.diff(starts))

    def some(first: int) -> Sparse:
        pairs = np.flatnonzero((labels >= first) & (labels < first + _LABELS_AT_ONCE))
        own, shape = x.take(owners[pairs]), (min(count - first, _LABELS_AT_ONCE), len(pairs))
        own = replace(own, values=np.ones_like(own.values)) if presence else own
        weights = csr_array((examples.weights[owners[pairs]], (labels[pairs] - first, np.arange(len(pairs)))), shape)
        return sparse(weights @ own.to_scipy())

    return stack(map(some, range(0, count, _LABELS_AT_ONCE)), x.width)


@kernel
def _deal(part: tuple[np.ndarray, ...], first: int, cursors: np.ndarray, out: tuple[np.ndarray, ...]) -> None:
    """Write each entry's row and value at the cursor of its column, and move the cursor on."""
    (indptr, columns, values), (out_rows, out_values) = part, out
    for row in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(columns[entry])
            out_rows[np.uint64(cursors[column])], out_values[np.uint64(cursors[column])] = first + row, values[entry]
            cursors[column] += 1


def transposed(parts: Sequence[Sparse]) -> Sparse:
    """Features by labels, from consecutive runs of labels by features. Each feature's labels are in order."""
    sizes = np.zeros(parts[0].width, np.int64)
    for part in parts:
        np.add.at(sizes, part.indices, 1)
    indptr, first = np.append(0, np.cumsum(sizes)), 0
    cursors, indices, values = indptr[:-1].copy(), np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
    for part in parts:
        _deal(part.arrays, first, cursors, (indices, values))
        first += len(part)
    return Sparse(indptr, indices, values, first)


@kernel
def _multiply(
    x: tuple[np.ndarray, ...], weights: tuple[np.ndarray, ...], places: np.ndarray, full: np.ndarray, out: np.ndarray
) -> None:
    (indptr, features, values), (starts, labels, numbers) = x, weights
    for row in range(len(out)):
        scores = out[row]
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, feature = values[entry], np.uint32(features[entry])
            if places[feature] >= 0:
                each = full[places[feature]]
                for label in range(len(scores)):
                    scores[label] += value * each[label]
            else:
                for at in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                    scores[np.uint32(labels[at])] += value * numbers[at]


def _check(table: Sparse) -> None:
    """It may come from a file, and kernels check no bounds."""
    indptr, labels, values = table.arrays
    if [(each.ndim, each.dtype.name) for each in table.arrays] != [(1, "int64"), (1, "int32"), (1, "float32")]:
        raise ValueError("not sparse rows")
    in_order = indptr[0] == 0 and (np.diff(indptr) >= 0).all() and indptr[-1] == len(labels) == len(values)
    if not in_order or labels.min(initial=0) < 0 or labels.max(initial=0) >= table.width:
        raise ValueError("sparse rows out of bounds")


@dataclass(frozen=True, eq=False)
class SparseWeights:
    """Sparse weights that are ready to multiply by. The sums are the same as with a dense table."""

    rows: Sparse
    places: np.ndarray
    """Each feature's row in `full`, or -1."""
    full: np.ndarray
    """The rows with many entries again, as a dense table."""

    @staticmethod
    def of(rows: Sparse) -> "SparseWeights":
        _check(rows)
        crowded, places = (
            np.flatnonzero(np.diff(rows.indptr) > _DENSE_SHARE * rows.width),
            np.full(len(rows), -1, np.int32),
        )
        places[crowded] = np.arange(len(crowded))
        return SparseWeights(rows, places, dense(rows.take(crowded)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape

    def add_product(self, x: Sparse, out: np.ndarray) -> None:
        _multiply(x.arrays, self.rows.arrays, self.places, self.full, out)
