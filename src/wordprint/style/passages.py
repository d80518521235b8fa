"""Texts that can be cut at any word with no copy.

Every length in this package is in words. As in stylo, a word is a run of letters. In a script with no spaces, it is one
letter.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.features.ngrams.vocabulary import Ngrams
from wordprint.runtime import threads
from wordprint.style.tokens import Tokens
from wordprint.text import buffers, cleaning
from wordprint.text.typography import even_dialogue

WORDS = Ngrams("letters", (1, 1))
CASED_WORDS = Ngrams("letters", (1, 1), lower=False)


@dataclass(frozen=True, eq=False)
class Passage:
    data: memoryview
    """The UTF-8 of the whole text that this is part of."""
    bounds: np.ndarray
    """Word i, with whatever follows it, is `data[bounds[i]:bounds[i + 1]]`."""

    @staticmethod
    def of(text: pa.Array) -> "Passage":
        """From an array of one text."""
        return _index_words(text)[0]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def utf8(self) -> memoryview:
        return self.data[self.bounds[0] : self.bounds[-1]]

    def as_array(self) -> pa.Array:
        data = np.frombuffer(self.utf8, np.uint8)
        return buffers.from_buffers(np.array([0, len(data)]), data)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens.of(self.as_array())

    def cut(self, start: int, stop: int) -> "Passage":
        return Passage(self.data, self.bounds[start : stop + 1])

    def parts(self, count: int) -> list["Passage"]:
        """The passage in `count` parts of equal length."""
        if count == 1:
            return [self]
        return [self.cut(*ends) for ends in pairwise(len(self) * step // count for step in range(count + 1))]

    def pieces(self, words: int) -> list["Passage"]:
        """The passage in equal parts of about `words` words."""
        return self.parts(max(round(len(self) / words), 1))

    def samples(self, words: int, most: int | None = None) -> list["Passage"]:
        """Up to `most` runs of exactly `words` words, evenly spread. A shorter passage is its own one sample."""
        count = max(min(len(self) // words, most or len(self)), 1)
        return [part.cut(skip := max(len(part) - words, 0) // 2, skip + words) for part in self.parts(count)]

    def bag(self, words: int, random: np.random.Generator) -> "Passage":
        """A bag of `words` words, drawn from the whole passage without replacement."""
        drawn = np.sort(random.choice(len(self), words, replace=False))
        sizes = self.bounds[drawn + 1] - self.bounds[drawn] + 1
        bounds = np.append(0, np.cumsum(sizes))
        sources = np.repeat(self.bounds[drawn] - bounds[:-1], sizes) + np.arange(bounds[-1])
        data = np.frombuffer(self.data, np.uint8).take(sources, mode="clip")
        data[bounds[1:] - 1] = ord(" ")
        return Passage(data.data, bounds)


def normalised(texts: pa.Array) -> pa.Array:
    """The texts with one form of dialogue mark, dash and ligature, whatever their edition."""
    return even_dialogue(cleaning.normalize(texts))


def normalised_texts(corpus: Corpus, typography: bool = False) -> pa.ChunkedArray:
    """The corpus's texts, normalised unless their `typography` is to be kept."""
    step = cleaning.normalize if typography else normalised
    return buffers.stored(threads.stream(step, buffers.chunks(corpus.table["text"])))


def passages(texts: pa.ChunkedArray) -> list[Passage]:
    return [passage for chunk in threads.stream(_index_words, buffers.chunks(texts)) for passage in chunk]


def _index_words(texts: pa.Array) -> list[Passage]:
    found = WORDS.find(texts, spans=True)
    offsets, data = buffers.buffers(texts)
    indexed = []
    for row, (first, last) in enumerate(pairwise(found.starts)):
        text = data[offsets[row] : offsets[row + 1]]
        bounds = np.append(found.spans[first:last, 0], np.int32(len(text)))
        bounds[0] = 0
        indexed.append(Passage(text.data, bounds))
    return indexed


def joined(parts: Sequence[Passage]) -> Passage:
    """The parts one after another, each on a new line."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.utf8) + 1 for part in parts)])
    bounds = [part.bounds[:-1] - part.bounds[0] + start for part, start in zip(parts, starts, strict=False)]
    return Passage(memoryview(b"\n".join(part.utf8 for part in parts)), np.concatenate([*bounds, starts[-1:] - 1]))


def total_words(parts: Iterable[Passage]) -> int:
    return sum(map(len, parts))


def as_texts(parts: Iterable[Passage]) -> pa.ChunkedArray:
    views = [part.utf8 for part in parts]
    offsets = np.cumsum([0, *map(len, views)])
    return pa.chunked_array([buffers.from_buffers(offsets, np.frombuffer(b"".join(views), np.uint8))])
