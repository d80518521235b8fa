"""Texts that can be cut at any word with no copy. A word is a run of letters, or one letter of an unspaced script."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.features.vocabulary import Ngrams
from wordprint.runtime import threads
from wordprint.text import buffers, cleaning

WORDS = Ngrams("letters", (1, 1))


@dataclass(frozen=True, eq=False)
class Passage:
    data: memoryview
    """The UTF-8 of the whole text that this is part of."""
    bounds: np.ndarray
    """Word i, with whatever follows it, is `data[bounds[i]:bounds[i + 1]]`."""

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def utf8(self) -> memoryview:
        return self.data[self.bounds[0] : self.bounds[-1]]

    def cut(self, start: int, stop: int) -> "Passage":
        return Passage(self.data, self.bounds[start : stop + 1])

    def parts(self, count: int) -> list["Passage"]:
        """So many parts of equal length."""
        return [self.cut(*ends) for ends in pairwise(len(self) * step // count for step in range(count + 1))]

    def pieces(self, words: int) -> list["Passage"]:
        """Equal parts of about so many words."""
        return self.parts(max(round(len(self) / words), 1))

    def samples(self, words: int, most: int | None = None) -> list["Passage"]:
        """Runs of exactly so many words, spread evenly with no overlap. A shorter text is its own one sample."""
        count = max(min(len(self) // words, most or len(self)), 1)
        return [part.cut(skip := max(len(part) - words, 0) // 2, skip + words) for part in self.parts(count)]

    def bag(self, words: int, random: np.random.Generator) -> "Passage":
        """So many words drawn from anywhere in the text, none twice."""
        drawn = np.sort(random.choice(len(self), words, replace=False))
        sizes = self.bounds[drawn + 1] - self.bounds[drawn] + 1
        bounds = np.append(0, np.cumsum(sizes))
        sources = np.repeat(self.bounds[drawn] - bounds[:-1], sizes) + np.arange(bounds[-1])
        data = np.frombuffer(self.data, np.uint8).take(sources, mode="clip")
        data[bounds[1:] - 1] = ord(" ")
        return Passage(data.data, bounds)


def evened(corpus: Corpus, typography: bool = False) -> pa.ChunkedArray:
    """The texts with one form of quotation mark, dash and ligature, unless their `typography` is to be kept."""
    return cleaning.clean_all(corpus.table["text"], () if typography else ("typography",))


def passages(texts: pa.ChunkedArray) -> list[Passage]:
    return [passage for chunk in threads.stream(_open, buffers.chunks(texts)) for passage in chunk]


def _open(texts: pa.Array) -> list[Passage]:
    found = WORDS.find(texts, spans=True)
    offsets, data = buffers.buffers(texts)
    opened = []
    for row, (first, last) in enumerate(pairwise(found.starts)):
        text = data[offsets[row] : offsets[row + 1]]
        bounds = np.append(found.spans[first:last, 0], np.int32(len(text)))
        bounds[0] = 0
        opened.append(Passage(text.data, bounds))
    return opened


def joined(parts: Sequence[Passage]) -> Passage:
    """One after another, each on a new line."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.utf8) + 1 for part in parts)])
    bounds = [part.bounds[:-1] - part.bounds[0] + start for part, start in zip(parts, starts, strict=False)]
    return Passage(memoryview(b"\n".join(part.utf8 for part in parts)), np.concatenate([*bounds, starts[-1:] - 1]))


def as_texts(parts: Iterable[Passage]) -> pa.ChunkedArray:
    views = [part.utf8 for part in parts]
    offsets = np.cumsum([0, *map(len, views)])
    return pa.chunked_array([buffers.from_buffers(offsets, np.frombuffer(b"".join(views), np.uint8))])
