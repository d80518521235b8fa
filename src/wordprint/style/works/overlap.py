"""Finding texts that copy one another in whole or in part, such as two editions, or a book and one of its chapters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.corpus import duplicates
from wordprint.features.ngrams.vocabulary import Ngrams
from wordprint.runtime import threads
from wordprint.text import buffers, cleaning

_SHINGLES = Ngrams("letters", (8, 8))
# No tuning of these constants is recorded, so take them as judgements.
_SHARED = 0.25
"""The share of its shingles that the shorter text must have in common. Quotations stay far below it."""
_BYTES_READ_IN_FULL, _MOST_THINNING = 4_000_000, 16
"""To save memory, a corpus k times this size keeps one shingle in k, but at least one in sixteen."""
_MOST_HOLDERS = 8
"""A shingle is matched to this many texts only, which still links all copies and keeps the work linear."""


@dataclass(frozen=True, eq=False)
class Shingles:
    """The hashes of each text's distinct runs of eight words. Only those that `step` divides are kept."""

    keys: np.ndarray
    rows: np.ndarray
    sizes: np.ndarray
    step: int

    @staticmethod
    def of(texts: pa.ChunkedArray, step: int | None = None) -> "Shingles":
        every = step or min(int(buffers.lengths(texts).sum()) // _BYTES_READ_IN_FULL + 1, _MOST_THINNING)

        def of_chunk(chunk: pa.Array) -> list[np.ndarray]:
            found = _SHINGLES.find(chunk)
            wholes = duplicates.fingerprints(chunk)  # These stand in for a text with no shingle.
            kept = [keys[keys % np.uint64(every) == 0] for keys in np.split(found.keys, found.starts[1:-1])]
            return [np.unique(keys) if len(keys) else wholes[row : row + 1] for row, keys in enumerate(kept)]

        each = [keys for chunk in threads.stream(of_chunk, buffers.chunks(texts)) for keys in chunk]
        keys, sizes = np.concatenate(each), np.array([len(keys) for keys in each])
        order = np.argsort(keys, kind="stable")
        return Shingles(keys[order], np.repeat(np.arange(len(each)), sizes)[order], sizes, every)

    def copies(self, other: "Shingles") -> np.ndarray:
        """Pairs of a row of `other` and a row of this that overlap, with shape (2, pairs)."""
        first = np.searchsorted(self.keys, other.keys)
        holders = np.searchsorted(self.keys, other.keys, "right") - first
        pairs = [
            other.rows[holders > nth] * len(self.sizes) + self.rows[first[holders > nth] + nth]
            for nth in range(_MOST_HOLDERS)
        ]
        codes, shared = np.unique(np.concatenate(pairs), return_counts=True)
        theirs, ours = np.divmod(codes, len(self.sizes))
        return np.stack([theirs, ours])[:, shared >= _SHARED * np.minimum(other.sizes[theirs], self.sizes[ours])]


class OverlapIndex:
    """An index of texts as they were typed, whose typography is normalised first."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._runs = Shingles.of(_normalised(texts))

    def find(self, texts: Sequence[str]) -> np.ndarray:
        """The indexed texts that overlap any of these."""
        return np.unique(self._runs.copies(Shingles.of(_normalised(texts), self._runs.step))[1])

    def pairs(self) -> np.ndarray:
        """Texts with the earlier ones that they overlap, as rows of (later, earlier)."""
        found = self._runs.copies(self._runs).T
        return found[found[:, 0] > found[:, 1]]


def _normalised(texts: Sequence[str]) -> pa.ChunkedArray:
    return cleaning.clean_all(pa.chunked_array([buffers.from_strings(texts)]), ("typography",))
