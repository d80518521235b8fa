"""A cue for each label: how many of a text's words are among that label's most frequent."""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.block import Block, Chain, Extraction, Transform
from wordprint.features.matrix import Matrix, Sparse, by_blocks, sparse
from wordprint.features.ngrams.selection import Columns, counts_by_label, top
from wordprint.features.ngrams.vocabulary import Counter, Ngrams
from wordprint.runtime.kernels import kernel


@kernel
def _gather(
    indptr: np.ndarray, indices: np.ndarray, counts: np.ndarray, table: np.ndarray, highest: bool, out: np.ndarray
) -> None:
    for row in range(len(out)):
        for entry in range(indptr[row], indptr[row + 1]):
            for label in range(table.shape[1]):
                value = np.float32(table[indices[entry], label])
                out[row, label] = max(out[row, label], value) if highest else out[row, label] + counts[entry] * value


@dataclass(frozen=True, eq=False)
class PerLabel(Transform):
    """One column a label: the sum, or the highest, over a text's words of `table[word, label] / unit`."""

    table: np.ndarray
    """Words by labels, as uint8."""
    highest: bool = False
    unit: int = 1

    def __post_init__(self) -> None:
        if self.table.ndim != 2 or self.table.dtype != np.uint8 or self.unit < 1:
            raise ValueError("not a table of words by labels")

    def _rows(self, block: Sparse) -> np.ndarray:
        out = np.zeros((len(block), self.table.shape[1]), np.float32)
        _gather(*block.arrays, self.table, self.highest, out)
        return out / np.float32(self.unit)

    def apply(self, matrix: Matrix) -> np.ndarray:
        if matrix.shape[1] != len(self.table):
            raise ValueError(f"{len(self.table)} words for {matrix.shape[1]} columns")
        return np.concatenate(list(by_blocks(self._rows, sparse(matrix))))

    def sources(self, columns: np.ndarray) -> np.ndarray:
        return np.full(len(columns), -1)


@dataclass(frozen=True, kw_only=True)
class LabelWordsBlock(Block):
    min_max: bool = True
    top: int = 500

    def __post_init__(self) -> None:
        if self.top < 1:
            raise SettingError("top must be 1 or more.")

    @property
    def needs_labels(self) -> bool:
        return True

    def source(self) -> Counter:
        return Counter(Ngrams("letters", (1, 1)))

    def fit(self, extraction: Extraction, examples: Examples) -> Transform:
        counts = sparse(extraction.features.matrix)
        lists = [top(own, self.top) for own in counts_by_label(counts, examples)]
        columns = np.unique(np.concatenate(lists)).astype(np.int32)
        table = np.zeros((len(columns), len(lists)), np.uint8)
        for label, words in enumerate(lists):
            table[np.searchsorted(columns, words), label] = 1
        return Chain((Columns(columns, counts.width), PerLabel(table)))
