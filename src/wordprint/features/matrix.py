"""Sparse rows, in the one layout that every kernel takes, and possibly on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from wordprint.runtime import spill, threads
from wordprint.runtime.kernels import kernel

_BLOCK_ENTRIES = 1 << 19
_RUNS_AT_ONCE = 24
_SHUFFLED_WHOLE = 1 << 25


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed sparse rows: int64 `indptr`, int32 `indices` in no set order, float32 `values`."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray
    width: int

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.indptr, self.indices, self.values

    def block(self, start: int, stop: int) -> "Sparse":
        """A view of consecutive rows."""
        entries = slice(self.indptr[start], self.indptr[stop])
        return Sparse(
            self.indptr[start : stop + 1] - entries.start, self.indices[entries], self.values[entries], self.width
        )

    def take(self, rows: np.ndarray) -> "Sparse":
        sizes = self.indptr[rows + 1] - self.indptr[rows]
        indptr = np.append(0, np.cumsum(sizes))
        taken = Sparse(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32), self.width)
        _copy_rows(*self.arrays, rows.astype(np.int64), 0, indptr[:-1].copy(), taken.indices, taken.values)
        return taken

    def runs(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """These ascending rows, a stretch of the matrix at a time, so that a spilled one is never all resident."""
        for run in np.split(rows, np.searchsorted(rows, _cuts(self.indptr)[1:-1])):
            if len(run):
                yield run
                spill.release()

    def shuffled(self, rows: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
        """These ascending rows in random order, block by block.

        A large matrix is visited a few stretches at a time, drawn from all over it, so that it is read in order from
        disk and yet a file sorted by label gives mixed blocks.
        """
        if len(self.indices) <= _SHUFFLED_WHOLE:
            yield random.permutation(rows)
            spill.release()
            return
        runs = list(self.runs(rows))
        blocks = -(-len(runs) // _RUNS_AT_ONCE)
        strides = [random.permutation(blocks) for _ in range(_RUNS_AT_ONCE)]
        for block in range(blocks):
            chosen = [stride * blocks + order[block] for stride, order in enumerate(strides)]
            yield random.permutation(np.concatenate([runs[run] for run in chosen if run < len(runs)]))
            spill.release()

    def to_scipy(self) -> Any:
        """A `csr_array` that shares no memory with this, since SciPy sorts indices in place."""
        from scipy.sparse import csr_array

        small = self.indptr[-1] < 2**31
        indptr = self.indptr.astype(np.int32 if small else np.int64)
        return csr_array((self.values.copy(), self.indices.copy(), indptr), shape=self.shape)


Matrix = Sparse | np.ndarray
"""Rows by features. A dense one is float32."""


def sparse(matrix: Any) -> Sparse:
    """From a dense array, or any SciPy matrix."""
    if isinstance(matrix, Sparse):
        return matrix
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix)
        indptr = np.searchsorted(rows, np.arange(len(matrix) + 1))
        return Sparse(indptr, columns.astype(np.int32), matrix[rows, columns].astype(np.float32), matrix.shape[1])
    csr = matrix.tocsr()
    return Sparse(csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data.astype(np.float32), csr.shape[1])


def _cuts(indptr: np.ndarray) -> list[int]:
    inner = np.searchsorted(indptr, np.arange(_BLOCK_ENTRIES, indptr[-1], _BLOCK_ENTRIES)).tolist()
    return [0, *sorted(set(inner) - {len(indptr) - 1}), len(indptr) - 1]


def in_column_order(matrix: Matrix) -> Sparse:
    """With each row's entries sorted, as other tools expect."""

    def ordered(block: Sparse) -> Sparse:
        return sparse(block.to_scipy().sorted_indices())

    if isinstance(matrix, Sparse):
        return stack(by_blocks(ordered, matrix), matrix.width, len(matrix.indices))
    blocks = np.array_split(matrix, matrix.size // _BLOCK_ENTRIES + 1)
    return stack(map(sparse, blocks), matrix.shape[1])


def stack(blocks: Iterable[Sparse], width: int, expected_entries: int = 0) -> Sparse:
    """Blocks of rows, one under another."""
    indices, values = spill.Column(np.int32, expected_entries), spill.Column(np.float32, expected_entries)
    sizes = [np.zeros(1, np.int64)]
    for block in blocks:
        indices.append(block.indices)
        values.append(block.values)
        sizes.append(np.diff(block.indptr))
    return Sparse(np.cumsum(np.concatenate(sizes)), indices.finish(), values.finish(), width)


def by_blocks(function: Callable[..., Any], *matrices: Sparse) -> Iterator[Any]:
    """`function` of the same rows of each matrix, block by block, on threads."""
    ranges = list(pairwise(_cuts(sum(matrix.indptr for matrix in matrices))))  # type: ignore[arg-type]
    for result in threads.stream(lambda rows: function(*(matrix.block(*rows) for matrix in matrices)), ranges):
        yield result
        spill.release()


@kernel
def _copy_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    shift: int,
    cursors: np.ndarray,
    out_indices: np.ndarray,
    out_values: np.ndarray,
) -> None:
    """Write each row at its cursor, with its columns shifted, and move the cursor on."""
    for place in range(len(rows)):
        start, to = np.uint64(indptr[rows[place]]), np.uint64(cursors[place])
        size = indptr[rows[place] + 1] - indptr[rows[place]]
        for entry in range(size):
            out_indices[to + np.uint64(entry)] = indices[start + np.uint64(entry)] + shift
            out_values[to + np.uint64(entry)] = values[start + np.uint64(entry)]
        cursors[place] += size


def _join(*parts: Sparse) -> Sparse:
    indptr = np.sum([part.indptr for part in parts], axis=0)
    indices, values = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
    cursors, shift = indptr[:-1].copy(), 0
    for part in parts:
        _copy_rows(*part.arrays, np.arange(len(part)), shift, cursors, indices, values)
        shift += part.width
    return Sparse(indptr, indices, values, shift)


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    """The same rows with the columns of every matrix. Dense only if they all are."""
    if len(matrices) == 1:
        return matrices[0]
    if all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.hstack(matrices)  # type: ignore[arg-type]
    parts = [sparse(matrix) for matrix in matrices]
    width, entries = sum(part.width for part in parts), sum(len(part.indices) for part in parts)
    return stack(by_blocks(_join, *parts), width, entries)


def take_rows(matrix: Matrix, rows: np.ndarray) -> Matrix:
    """These ascending rows."""
    if isinstance(matrix, np.ndarray):
        return matrix[rows]
    entries = int((matrix.indptr[rows + 1] - matrix.indptr[rows]).sum())
    return stack(map(matrix.take, matrix.runs(rows)), matrix.width, entries)
