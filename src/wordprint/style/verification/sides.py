"""The two sides of a case: their texts, rid of what they share, shortened and cut into pieces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.style.passages import Passage, joined, normalised, total_words
from wordprint.style.tokens import ngram_keys
from wordprint.text import buffers

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
LEAST_WORDS = 50
"""A side with fewer words is not judged."""
MOST_WORDS = 10_000
"""The most words of a side that are compared. Beyond this, an author's works differ by more than sampling error."""

_SHARED_TOKENS = 8
"""Two texts that have this many tokens in a row in common took them from each other, or from a third."""
_PIECE_WORDS = 1000
"""Similarity grows with length, so sides and impostors alike are compared in pieces of about this many words."""
_WINDOWS, _WINDOW_CHARACTERS = 10, 7000
"""A long text is read through these windows, which together hold about MOST_WORDS or more."""
_SPACE = re.compile(r"\s")


@dataclass(frozen=True, eq=False)
class Sides:
    """What is compared: each side as pieces."""

    known: list[Passage]
    questioned: list[Passage]

    @property
    def words(self) -> tuple[int, int]:
        return total_words(self.known), total_words(self.questioned)


def prepare(
    known: Sequence[Passage], questioned: Sequence[Passage], most: tuple[int, int] = (MOST_WORDS, MOST_WORDS)
) -> Sides:
    """Real cases and calibration cases all pass through here, so that they are treated alike."""
    questioned = _without_shared(questioned, known)
    return Sides(as_pieces(shorten(known, most[0])), as_pieces(shorten(questioned, most[1])))


def excerpt(text: str) -> Passage:
    """As much of a text as a comparison can use, with its typography normalised."""
    return Passage.of(normalised(buffers.from_strings([_windows(text)])))


def _windows(text: str) -> str:
    if len(text) <= _WINDOWS * _WINDOW_CHARACTERS:
        return text

    def next_space(place: int) -> int:
        found = _SPACE.search(text, place, place + 50)
        return found.start() if found else place

    step = len(text) // _WINDOWS
    starts = [step * number + (step - _WINDOW_CHARACTERS) // 2 for number in range(_WINDOWS)]
    return "\n".join(text[next_space(start) : next_space(start + _WINDOW_CHARACTERS)] for start in starts)


def as_pieces(passages: Sequence[Passage]) -> list[Passage]:
    """The same words in pieces of like size: long passages are cut, and short ones joined to their neighbours."""
    groups: list[list[Passage]] = []
    words = _PIECE_WORDS
    for passage in passages:
        if words >= _PIECE_WORDS // 3:
            groups.append([])
            words = 0
        groups[-1].append(passage)
        words += len(passage)
    if words < _PIECE_WORDS // 3 and len(groups) > 1:
        groups[-2:] = [groups[-2] + groups[-1]]
    return [piece for group in groups for piece in joined(group).pieces(_PIECE_WORDS) if len(piece)]


def shorten(passages: Sequence[Passage], words: int) -> list[Passage]:
    """At most this many words in all. Every passage gives the same share of itself, from its middle."""
    total = total_words(passages)
    if total <= words:
        return list(passages)
    sizes = np.diff(np.cumsum([0, *map(len, passages)]) * words // total).tolist()
    return [passage.samples(size, 1)[0] for passage, size in zip(passages, sizes, strict=True) if size]


def _without_shared(passages: Sequence[Passage], others: Sequence[Passage]) -> list[Passage]:
    """Take out quotations, signatures and whatever else stands word for word in `others`: that is no sign of style."""
    if not others:
        return list(passages)
    ours, theirs = (np.concatenate([each.tokens.keys for each in side]) for side in (passages, others))
    shared = np.isin(ngram_keys(ours, _SHARED_TOKENS), ngram_keys(theirs, _SHARED_TOKENS))
    if not shared.any():
        return list(passages)
    is_own, kept = np.convolve(shared, np.ones(_SHARED_TOKENS)) == 0, []
    for passage in passages:
        tokens = passage.tokens
        flags, is_own = np.split(is_own, [len(tokens.keys)])
        spans = tokens.starts[np.flatnonzero(np.diff(flags, prepend=False, append=False))].reshape(-1, 2)
        kept.append(Passage.of(buffers.from_strings(["\n".join(tokens.utf8[a:b].decode() for a, b in spans)])))
    return kept
