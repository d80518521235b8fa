"""Putting X in place of names. The people and places of a work tell its subject, and anyone can borrow them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa

from wordprint.features.ngrams.vocabulary import Found, Vocabulary
from wordprint.runtime import threads
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.passages import CASED_WORDS, WORDS, Passage, as_texts
from wordprint.text import buffers

PLACEHOLDER = "X"


@dataclass(frozen=True, eq=False)
class NameMask:
    """A name is a word with a capital that is not among the ordinary words."""

    ordinary: Vocabulary
    """The words that the known texts have in small letters, or in over half of their works."""

    @staticmethod
    def fit(known: KnownTexts) -> "NameMask":
        """`known` must have one text for each work."""

        def of_chunk(texts: pa.Array) -> list[tuple[np.ndarray, np.ndarray]]:
            found, capital = _words(texts)
            rows = [(found.keys[start:stop], capital[start:stop]) for start, stop in pairwise(found.starts)]
            return [(_distinct(keys[~flags]), _distinct(keys[flags])) for keys, flags in rows]

        each = chain.from_iterable(threads.stream(of_chunk, buffers.chunks(as_texts(known.texts))))
        small, capitals = map(np.concatenate, zip(*each, strict=True))
        keys, works = np.unique(capitals, return_counts=True)
        return NameMask(Vocabulary(WORDS, _distinct(np.append(small, keys[2 * works > len(known.texts)]))))

    def apply(self, texts: Sequence[Passage]) -> list[Passage]:
        return list(chain.from_iterable(threads.stream(self._apply, buffers.chunks(as_texts(texts)))))

    def _apply(self, texts: pa.Array) -> list[Passage]:
        found, capital = _words(texts, spans=True)
        is_name = capital & (self.ordinary.columns(found.keys) < 0)
        offsets, data = buffers.buffers(texts)
        masked = []
        for row, (first, last) in enumerate(pairwise(found.starts)):
            text, (starts, stops) = data[offsets[row] : offsets[row + 1]].copy(), found.spans[first:last].T
            lost = np.where(is_name[first:last], stops - starts - 1, 0)
            before = np.append(0, np.cumsum(lost))
            text[starts[is_name[first:last]]] = ord(PLACEHOLDER)
            text = np.delete(text, np.repeat(starts + 1 - before[:-1], lost) + np.arange(before[-1]))
            bounds = np.append(starts - before[:-1], len(text)).astype(np.int32)
            bounds[0] = 0
            masked.append(Passage(text.data, bounds))
        return masked


def _words(texts: pa.Array, spans: bool = False) -> tuple[Found, np.ndarray]:
    """The words, and which of them have a capital."""
    found = WORDS.find(texts, spans)
    return found, found.keys != CASED_WORDS.find(texts).keys


def _distinct(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_counts=True)[0]  # With counts NumPy sorts, which is faster than its hash table.
