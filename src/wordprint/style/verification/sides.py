"""Texts as runs of tokens, and cutting them to the lengths that a comparison needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from wordprint.features.vocabulary import Ngrams
from wordprint.text import buffers, cleaning, unicode

SMALL, CAPITAL, NUMBER, SYMBOL = range(4)
"""The shapes of a token, by its first character."""

MOST_WORDS = 10_000
"""Of each side of a case. Beyond this, the differences between an author's works outweigh sampling error."""

RUN = 8
"""Two texts that have this many tokens in a row in common took them from each other, or from a third."""

_PIECE_WORDS = 1000
_PROBE_WORDS, _MOST_PROBES = 200, 6
_WINDOWS, _WINDOW_CHARACTERS = 10, 7000
_ODD = np.uint64(0x9E3779B97F4A7C15)
_BREAK = re.compile(r"\s")


@dataclass(frozen=True, eq=False)
class Passage:
    """Token i has the hash `keys[i]`, whatever its case, and is `raw[starts[i]:starts[i + 1]]` with the space after."""

    keys: np.ndarray
    shapes: np.ndarray
    starts: np.ndarray
    raw: bytes

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def words(self) -> int:
        return int((self.shapes != SYMBOL).sum())

    def text(self, first: int = 0, stop: int | None = None) -> str:
        stop = len(self) if stop is None else min(stop, len(self))
        return " ".join(self.raw[self.starts[max(first, 0)] : self.starts[stop]].decode().split())

    def tokens(self, first: int, stop: int) -> "Passage":
        starts = self.starts[first : stop + 1]
        return Passage(
            self.keys[first:stop], self.shapes[first:stop], starts - starts[0], self.raw[starts[0] : starts[-1]]
        )

    def stretch(self, first: int, stop: int) -> "Passage":
        """These words, with the punctuation that follows each."""
        places = np.append(np.flatnonzero(self.shapes != SYMBOL), len(self))
        return self.tokens(places[first] if first else 0, places[min(stop, self.words)])


def tokenize(text: str) -> Passage:
    """A long text gives evenly spaced windows, which together hold more words than a comparison uses."""
    cleaned = cleaning.clean(buffers.from_strings([_windows(text)]), ("typography",))
    found, data = Ngrams("word", (1, 1)).find(cleaned, spans=True), buffers.buffers(cleaned)[1]
    starts, raw = found.spans[:, 0].astype(np.int64), data.tobytes()
    characters_before = np.cumsum(data & 0xC0 != 0x80) - 1
    points = np.frombuffer(raw.decode().encode("utf-32-le"), np.uint32)[characters_before[starts]]
    entries = unicode.table()[points].astype(np.int64)
    kinds, small = entries & (1 << unicode.KIND_BITS) - 1, entries >> unicode.KIND_BITS
    tests = [kinds == unicode.SYMBOL, kinds == unicode.DIGIT, small != points]
    shapes = np.select(tests, [SYMBOL, NUMBER, CAPITAL], SMALL).astype(np.uint8)
    return Passage(found.keys.copy(), shapes, np.append(starts, len(raw)), raw)


def _windows(text: str) -> str:
    if len(text) <= _WINDOWS * _WINDOW_CHARACTERS:
        return text

    def at_break(place: int) -> int:
        found = _BREAK.search(text, place, place + 50)
        return found.start() if found else place

    step = len(text) // _WINDOWS
    firsts = [step * number + (step - _WINDOW_CHARACTERS) // 2 for number in range(_WINDOWS)]
    return "\n".join(text[at_break(first) : at_break(first + _WINDOW_CHARACTERS)] for first in firsts)


def count_words(passages: Sequence[Passage]) -> int:
    return sum(passage.words for passage in passages)


def join(passages: Sequence[Passage]) -> Passage:
    if len(passages) == 1:
        return passages[0]
    offsets = np.cumsum([0, *(len(passage.raw) + 1 for passage in passages)])
    starts = [passage.starts[:-1] + offset for passage, offset in zip(passages, offsets, strict=False)]
    return Passage(
        np.concatenate([np.zeros(0, np.uint64), *(passage.keys for passage in passages)]),
        np.concatenate([np.zeros(0, np.uint8), *(passage.shapes for passage in passages)]),
        np.concatenate([*starts, offsets[-1:]]),
        b"".join(passage.raw + b"\n" for passage in passages),
    )


def shorten(passages: Sequence[Passage], words: int) -> list[Passage]:
    """At most this many words in all. Every passage gives the same share of itself, from its middle."""
    total = count_words(passages)
    if total <= words:
        return list(passages)
    ends = np.cumsum([0, *(passage.words for passage in passages)]) * words // total
    return [
        passage.stretch((passage.words - size) // 2, (passage.words + size) // 2)
        for passage, size in zip(passages, np.diff(ends).tolist(), strict=True)
        if size
    ]


def pieces(passages: Sequence[Passage]) -> list[Passage]:
    """The same words in pieces of like size: long passages are cut, and short ones joined to their neighbours."""
    runs: list[list[Passage]] = []
    held = _PIECE_WORDS
    for passage in passages:
        if held >= _PIECE_WORDS // 3:
            runs.append([])
            held = 0
        runs[-1].append(passage)
        held += passage.words
    if held < _PIECE_WORDS // 3 and len(runs) > 1:
        runs[-2:] = [runs[-2] + runs[-1]]
    cut = []
    for whole in map(join, runs):
        ends = np.linspace(0, whole.words, max(round(whole.words / _PIECE_WORDS), 1) + 1).astype(int)
        cut += [whole.stretch(first, stop) for first, stop in pairwise(ends) if stop > first]
    return cut


def probes(passage: Passage) -> list[Passage]:
    """Two to six evenly spaced stretches, of a size that does not grow with the text."""
    size = min(_PROBE_WORDS, passage.words // 2)
    firsts = np.linspace(0, passage.words - size, min(passage.words // size, _MOST_PROBES)).astype(int)
    return [passage.stretch(first, first + size) for first in firsts]


def run_keys(keys: np.ndarray, length: int) -> np.ndarray:
    """A hash of every run of this many tokens."""
    count = max(len(keys) - length + 1, 0)
    runs = keys[:count]
    for offset in range(1, length):
        runs = (runs ^ runs >> np.uint64(29)) * _ODD + keys[offset : offset + count]
    return runs


def without_shared(passages: Sequence[Passage], others: Sequence[Passage]) -> list[Passage]:
    """Take out quotations, signatures and whatever else stands word for word in `others`: that is no sign of style."""
    theirs = run_keys(join(others).keys, RUN)
    whole = join(passages)
    hits = np.isin(run_keys(whole.keys, RUN), theirs)
    if not hits.any():
        return list(passages)
    own = np.convolve(hits, np.ones(RUN)) == 0
    kept = []
    for passage, flags in zip(passages, np.split(own, np.cumsum([*map(len, passages)])), strict=False):
        edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
        kept.append(join([passage.tokens(first, stop) for first, stop in edges]))
    return kept
