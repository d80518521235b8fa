"""Tables of the most frequent words or character n-grams, counted as stylo counts them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.features.matrix import Sparse
from wordprint.features.ngrams.counting import MAX_KEYS
from wordprint.features.ngrams.vocabulary import MAX_ORDER, Census, Counter, Counts, Ngrams, Vocabulary
from wordprint.runtime import threads
from wordprint.runtime.wording import option
from wordprint.style.passages import WORDS
from wordprint.text import buffers

MOST_WORDS = 20_000
HIDDEN = "〼"
"""Stands for a word that the controls hide. It counts towards a text's length, but is on no list. As a letter of a
script with no spaces, it is a word of its own whatever it touches."""
_SNIPPET_BYTES, _LEAST_STEP, _MOST_SNIPPETS = 1000, 32_000, 2000
"""Words are spelled from a kilobyte in every 32 or more, which spares reading 29 of 75 novels a second time."""


@dataclass(frozen=True)
class WordList:
    """How the list of features is chosen. As in stylo, character n-grams are called words too."""

    words: int = 500
    """How many of the most frequent words to keep."""
    chars: int | None = None
    """Count runs of so many characters in place of words."""
    culling: float = 0
    """Keep only what occurs in at least this percentage of the texts."""

    def __post_init__(self) -> None:
        if not 2 <= self.words <= MOST_WORDS:
            raise SettingError(f"{option('words')} must be from 2 to {MOST_WORDS:,}, not {self.words}.")
        if self.chars is not None and not 1 <= self.chars <= MAX_ORDER:
            raise SettingError(f"{option('chars')} must be from 1 to {MAX_ORDER}, not {self.chars}.")
        if not 0 <= self.culling <= 100:
            raise SettingError(f"{option('culling')} is a percentage of the texts, from 0 to 100, not {self.culling}.")

    @property
    def ngrams(self) -> Ngrams:
        return Ngrams("char", (self.chars, self.chars)) if self.chars else WORDS


@dataclass(frozen=True, eq=False)
class FrequencyTable:
    """Texts by words, the most frequent word first. Words that are equally frequent are in code point order."""

    names: tuple[str, ...]
    vocabulary: Vocabulary
    counts: np.ndarray
    totals: np.ndarray
    """Each text's number of tokens, on the list or not."""

    @property
    def percent(self) -> np.ndarray:
        return 100 * self.counts / np.maximum(self.totals, 1)[:, None]

    def transform(self, texts: pa.ChunkedArray) -> "FrequencyTable":
        """The table of the same words in other texts."""
        return FrequencyTable(self.names, self.vocabulary, *count(self.vocabulary, texts))


def fit_counts(counter: Counter, texts: pa.ChunkedArray) -> tuple[Vocabulary, Sparse, Counts]:
    """`counter.fit(texts)`, with its vocabulary and its matrix taken out."""
    counted = counter.fit(texts)
    assert isinstance(counted.extractor, Vocabulary) and isinstance(counted.features.matrix, Sparse)
    return counted.extractor, counted.features.matrix, counted


def row_numbers(matrix: Sparse) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(len(matrix)), np.diff(matrix.indptr))


def most_frequent(texts: pa.ChunkedArray, word_list: WordList) -> FrequencyTable:
    every, matrix, counted = fit_counts(Counter(word_list.ngrams), texts)
    overall = np.bincount(matrix.indices, matrix.values, matrix.width)
    kept = np.flatnonzero(100 * np.bincount(matrix.indices, None, matrix.width) >= word_list.culling * len(texts))
    kept = kept[~_hidden(word_list.ngrams, every, texts)[kept]]
    if len(kept) < 2:
        cure = f"Lower {option('culling')}." if word_list.culling else "Check the input, and any list of words."
        raise DataError(f"Fewer than two words are left to compare the texts by. {cure}")
    # Spelling a word means reading a text again, so only those that may make the list are spelled.
    kept = kept[overall[kept] >= np.sort(overall[kept])[-min(word_list.words, len(kept))]]
    ranked = sorted(zip((-overall[kept]).tolist(), _spell(counted, every, kept, texts), kept.tolist(), strict=True))
    _, names, listed = zip(*ranked[: word_list.words], strict=True)
    vocabulary = Vocabulary(word_list.ngrams, every.keys[list(listed)])
    if counted.surveyed < len(texts) or matrix.width == MAX_KEYS:  # The matrix lacks rare n-grams that the totals need.
        return FrequencyTable(names, vocabulary, *count(vocabulary, texts))
    rows, places = row_numbers(matrix), vocabulary.columns(every.keys)[matrix.indices]
    table = np.zeros((len(texts), len(listed) + 1))  # The last column takes the words that are not listed.
    table[rows, places] = matrix.values
    return FrequencyTable(names, vocabulary, table[:, :-1], np.bincount(rows, matrix.values, len(texts)))


def _hidden(ngrams: Ngrams, vocabulary: Vocabulary, texts: pa.ChunkedArray) -> np.ndarray:
    """Which of the vocabulary's columns have `HIDDEN` in them."""
    hidden, mark = np.zeros(len(vocabulary.keys) + 1, bool), HIDDEN.encode()
    if ngrams == WORDS:
        hidden[vocabulary.columns(WORDS.find(buffers.from_strings([HIDDEN])).keys)] = True
        return hidden[:-1]
    for chunk in buffers.chunks(texts):
        offsets, data = buffers.buffers(chunk)
        if mark in data.tobytes():
            places = np.flatnonzero((data[:-2] == mark[0]) & (data[1:-1] == mark[1]) & (data[2:] == mark[2]))
            for rows, keys, spans in ngrams.occurrences(chunk):
                before = np.searchsorted(places, np.clip(spans, 0, np.diff(offsets)[rows, None]) + offsets[rows, None])
                hidden[vocabulary.columns(keys[before[:, 0] < before[:, 1]])] = True
    return hidden[:-1]


def _spell(counted: Counts, every: Vocabulary, columns: np.ndarray, texts: pa.ChunkedArray) -> list[str]:
    """In a large corpus, snippets from all through it have nearly every frequent word. The rest are looked up."""
    step = max(_LEAST_STEP, int(buffers.lengths(texts).sum()) // _MOST_SNIPPETS)
    chunks = [buffers.buffers(chunk)[1].data for chunk in texts.chunks]
    cuts = (data[end - _SNIPPET_BYTES : end] for data in chunks for end in range(step, len(data), step))
    snippets, zeros = buffers.from_strings([str(b"\n".join(cuts), "utf-8", "ignore")]), np.zeros(len(every.keys), int)
    seen = np.isin(columns, every.columns(every.ngrams.find(snippets).keys))
    names = np.empty(len(columns), object)
    names[seen] = Census(every, zeros, 1, zeros).names(pa.chunked_array([snippets]), columns[seen])
    names[~seen] = counted.names(columns[~seen])
    return names.tolist()


def count(vocabulary: Vocabulary, texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """A dense table of texts by the vocabulary's columns, and each text's number of tokens."""

    def of_chunk(chunk: pa.Array) -> np.ndarray:
        found = vocabulary.ngrams.find(chunk)
        matrix, _ = vocabulary.tally(vocabulary.columns(found.keys), found.starts, None)
        table = np.zeros(matrix.shape)
        table[row_numbers(matrix), matrix.indices] = matrix.values
        return np.column_stack([table, np.diff(found.starts)])

    table = np.vstack([np.zeros((0, len(vocabulary.keys) + 1)), *threads.run(of_chunk, buffers.chunks(texts))])
    return table[:, :-1], table[:, -1]
