"""Tables of the most frequent words or character n-grams, counted as stylo counts them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.features.vocabulary import MAX_ORDER, Counter, Ngrams, Vocabulary
from wordprint.runtime import threads
from wordprint.style.passages import WORDS
from wordprint.text import buffers

MOST_WORDS = 20_000


@dataclass(frozen=True)
class WordList:
    """How the list of features is chosen. Character n-grams are called words too."""

    words: int = 500
    """How many of the most frequent."""
    chars: int | None = None
    """Count runs of so many characters in place of words."""
    culling: float = 0
    """Keep only what occurs in at least this percentage of the texts."""

    def __post_init__(self) -> None:
        if not 2 <= self.words <= MOST_WORDS:
            raise SettingError(f"--words must be from 2 to {MOST_WORDS:,}, not {self.words}.")
        if self.chars is not None and not 1 <= self.chars <= MAX_ORDER:
            raise SettingError(f"--chars must be from 1 to {MAX_ORDER}, not {self.chars}.")
        if not 0 <= self.culling <= 100:
            raise SettingError(f"--culling is a percentage of the texts, from 0 to 100, not {self.culling}.")

    @property
    def ngrams(self) -> Ngrams:
        return Ngrams("char", (self.chars, self.chars)) if self.chars else WORDS


@dataclass(frozen=True, eq=False)
class Tally:
    """Texts by words, the most frequent word first. Words that are equally frequent are in code point order."""

    names: tuple[str, ...]
    vocabulary: Vocabulary
    counts: np.ndarray
    totals: np.ndarray
    """Each text's number of tokens, on the list or not."""

    @property
    def percent(self) -> np.ndarray:
        return 100 * self.counts / np.maximum(self.totals, 1)[:, None]

    def of(self, texts: pa.ChunkedArray) -> "Tally":
        """The same words in other texts."""
        return Tally(self.names, self.vocabulary, *count(self.vocabulary, texts))


def tally(texts: pa.ChunkedArray, chosen: WordList) -> Tally:
    counted = Counter(chosen.ngrams).fit(texts)
    assert isinstance(counted.extractor, Vocabulary) and not isinstance(counted.features.matrix, np.ndarray)
    matrix = counted.features.matrix
    overall = np.bincount(matrix.indices, matrix.values, matrix.width)
    kept = np.flatnonzero(100 * np.bincount(matrix.indices, minlength=matrix.width) >= chosen.culling * len(matrix))
    if len(kept) < 2:
        cure = "Lower --culling." if matrix.width > 1 else "Check that the right column or folder was read."
        raise DataError(f"Fewer than two words are left to compare the texts by. {cure}")
    kept = kept[overall[kept] >= np.sort(overall[kept])[-min(chosen.words, len(kept))]]
    ranked = sorted(zip((-overall[kept]).tolist(), counted.names(kept), kept.tolist(), strict=True))[: chosen.words]
    columns = np.array([column for _, _, column in ranked])
    place = np.full(matrix.width, len(columns))
    place[columns] = np.arange(len(columns))
    counts = np.stack(
        [
            np.bincount(place[matrix.indices[start:stop]], matrix.values[start:stop], len(columns) + 1)
            for start, stop in pairwise(matrix.indptr)
        ]
    )
    vocabulary = Vocabulary(chosen.ngrams, counted.extractor.keys[columns])
    return Tally(tuple(name for _, name, _ in ranked), vocabulary, counts[:, :-1], counts.sum(axis=1))


def count(vocabulary: Vocabulary, texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Texts by the vocabulary's columns, and each text's number of tokens."""
    width = len(vocabulary.keys) + 1

    def of_chunk(chunk: pa.Array) -> np.ndarray:
        found = vocabulary.ngrams.find(chunk)
        cells = vocabulary.columns(found.keys) + np.repeat(np.arange(len(chunk)) * width + 1, np.diff(found.starts))
        return np.bincount(cells, minlength=len(chunk) * width).reshape(-1, width)

    counts = np.vstack([np.zeros((0, width)), *threads.run(of_chunk, buffers.chunks(texts))])
    return counts[:, 1:], counts.sum(axis=1)
