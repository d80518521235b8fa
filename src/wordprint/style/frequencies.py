"""Tables of the most frequent words or character n-grams, counted as stylo counts them."""

from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.features.vocabulary import MAX_ORDER, Census, Ngrams, Vocabulary
from wordprint.runtime import threads
from wordprint.style.passages import WORDS
from wordprint.text import buffers

MOST_WORDS = 20_000
_SNIPPET_BYTES, _LEAST_STEP, _MOST_SNIPPETS = 1000, 32_000, 2000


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
    """The texts are read once, which for whole books takes half the time of choosing a vocabulary and then counting."""

    def of_chunk(chunk: pa.Array) -> list[Any]:
        found = chosen.ngrams.find(chunk)
        return [np.unique(found.keys[start:stop], return_counts=True) for start, stop in pairwise(found.starts)]

    distinct, times = zip(*chain.from_iterable(threads.run(of_chunk, buffers.chunks(texts), "Counting")), strict=True)
    sizes, counts = np.array([len(each) for each in distinct]), np.concatenate(times)
    rows = np.repeat(np.arange(len(texts)), sizes)
    keys, columns, having = np.unique(np.concatenate(distinct), return_inverse=True, return_counts=True)
    overall = np.bincount(columns, counts)
    kept = np.flatnonzero(100 * having >= chosen.culling * len(texts))
    if len(kept) < 2:
        cure = "Lower --culling." if len(keys) > 1 else "Check that the right column or folder was read."
        raise DataError(f"Fewer than two words are left to compare the texts by. {cure}")
    kept = kept[overall[kept] >= np.sort(overall[kept])[-min(chosen.words, len(kept))]]
    # Spelling a word means reading a text again. Take it from the snippets, or else from the richest text that has it.
    richest = np.zeros(len(keys), int)
    np.maximum.at(richest, columns, sizes[rows] * len(texts) + rows)
    snippets = _snippets(texts)
    vocabulary, examples = Vocabulary(chosen.ngrams, keys[kept]), richest[kept] % len(texts)
    seen = vocabulary.columns(chosen.ngrams.find(snippets).keys)
    examples[seen[seen >= 0]] = len(texts)
    census = Census(vocabulary, having[kept], len(texts), examples)
    by_text = [np.flatnonzero(census.examples == row) for row in np.unique(census.examples)]
    sources = pa.chunked_array([*texts.chunks, snippets])
    spellings = chain.from_iterable(threads.run(partial(census.names, sources), by_text))
    kept = kept[np.concatenate(by_text)]
    ranked = sorted(zip((-overall[kept]).tolist(), spellings, kept.tolist(), strict=True))[: chosen.words]
    listed = np.array([column for _, _, column in ranked])
    place = np.full(len(keys), len(listed))
    place[listed] = np.arange(len(listed))
    table = np.zeros((len(texts), len(listed) + 1))
    table[rows, place[columns]] = counts
    names, totals = tuple(name for _, name, _ in ranked), np.bincount(rows, counts, len(texts))
    return Tally(names, Vocabulary(chosen.ngrams, keys[listed]), table[:, :-1], totals)


def _snippets(texts: pa.ChunkedArray) -> pa.Array:
    """One text of short stretches from all through these. In a large corpus it has nearly every frequent word."""
    stretches = []
    step = max(_LEAST_STEP, int(buffers.lengths(texts).sum()) // _MOST_SNIPPETS)
    for chunk in texts.chunks:
        data = buffers.buffers(chunk)[1].data
        stretches += [str(data[end - _SNIPPET_BYTES : end], "utf-8", "ignore") for end in range(step, len(data), step)]
    return buffers.from_strings(["\n".join(stretches)])


def count(vocabulary: Vocabulary, texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Texts by the vocabulary's columns, and each text's number of tokens."""
    width = len(vocabulary.keys) + 1

    def of_chunk(chunk: pa.Array) -> np.ndarray:
        found = vocabulary.ngrams.find(chunk)
        cells = vocabulary.columns(found.keys) + np.repeat(np.arange(len(chunk)) * width + 1, np.diff(found.starts))
        return np.bincount(cells, minlength=len(chunk) * width).reshape(-1, width)

    counts = np.vstack([np.zeros((0, width)), *threads.run(of_chunk, buffers.chunks(texts))])
    return counts[:, 1:], counts.sum(axis=1)
