"""A text as tokens, which are its words, numbers and punctuation marks, and hashes of runs of them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.features.ngrams.vocabulary import Ngrams
from wordprint.text import buffers, unicode

TOKENS = Ngrams("word", (1, 1))
LOWER, CAPITALISED, NUMBER = range(3)
"""The shapes of a token that is not punctuation, by its first character."""

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""The multiplier of Fibonacci hashing."""


@dataclass(frozen=True, eq=False)
class Tokens:
    keys: np.ndarray
    """The hash of each token in lower case."""
    shapes: np.ndarray
    """LOWER, CAPITALISED or NUMBER. A punctuation mark is its own shape, and has its key here."""
    starts: np.ndarray
    """Token i, with the space after it, is `utf8[starts[i]:starts[i + 1]]`."""
    utf8: bytes

    @staticmethod
    def of(text: pa.Array) -> "Tokens":
        """From an array of one text."""
        found, data = TOKENS.find(text, spans=True), buffers.buffers(text)[1]
        starts, utf8 = found.spans[:, 0], data.tobytes()
        characters_before = np.cumsum(data & 0xC0 != 0x80) - 1
        initials = np.frombuffer(utf8.decode().encode("utf-32-le"), np.uint32)[characters_before[starts]]
        entries = unicode.table()[initials]
        kinds, lowered = entries & (1 << unicode.KIND_BITS) - 1, entries >> unicode.KIND_BITS
        shapes = np.where(kinds == unicode.DIGIT, NUMBER, lowered != initials).astype(np.uint64)
        shapes = np.where(kinds == unicode.SYMBOL, found.keys, shapes)
        return Tokens(found.keys.copy(), shapes, np.append(starts, len(utf8)), utf8)

    def text(self, start: int, stop: int) -> str:
        """These tokens as they were written, on one line. The range may run past either end."""
        first, last = self.starts[max(start, 0)], self.starts[min(stop, len(self.keys))]
        return " ".join(self.utf8[first:last].decode().split())


def ngram_keys(keys: np.ndarray, length: int) -> np.ndarray:
    """A hash of every run of `length` keys."""
    runs = np.zeros(max(len(keys) - length + 1, 0), np.uint64)
    for offset in range(length):
        runs = (runs + keys[offset : offset + len(runs)]) * _GOLDEN_RATIO
        runs ^= runs >> np.uint64(29)
    return runs
