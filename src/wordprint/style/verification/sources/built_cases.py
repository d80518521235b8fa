"""Choosing works from a background, so that the cases built from them are as hard as the real one.

A side pooled from several works shows more of its author's range than one work of the same length does. A calibration
on pooled sides takes an ordinary change of subject for a change of author. So a built side never has more works than
the real one. Where the works are too short for that, the side is short too, which errs towards caution.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np

from wordprint.style.verification.shapes import NEARLY, Shape, Size
from wordprint.style.verification.sides import Passage
from wordprint.style.verification.sources.source import Exercise

_ROUNDS = 100
_FEW_AUTHORS, _AMPLE_AUTHORS = 10, 20


@dataclass(frozen=True, eq=False)
class Sample:
    """A work, or as much of it as a comparison can use."""

    name: str
    passage: Passage


_Side = list[Sample]


def build(samples: dict[int, list[Sample]], shape: Shape, seed: int) -> list[Exercise]:
    """Each round sets one known side against other works of its author, and against someone else's.

    Both cases bar both authors, so that the size of the reference cannot give the answer away.
    """
    random = np.random.default_rng(seed)
    several = {author: own for author, own in samples.items() if len(own) > 1}
    least = _least(list(several.values()), shape)
    others = [author for author, own in samples.items() if _words(_take(own, least[1])) >= least[1].words]
    hands = [_rounds(author, own, shape, least) for author, own in several.items()]
    turns = filter(None, chain.from_iterable(zip_longest(*hands)))
    built = []
    for author, known, questioned in islice(turns, max(_ROUNDS, len(hands))):
        other = int(random.choice([each for each in others if each != author]))
        theirs = [samples[other][at] for at in random.permutation(len(samples[other]))]
        for writer, side in ((author, questioned), (other, _take(theirs, Size(least[1].words, len(questioned))))):
            sides = [each.passage for each in known], [each.passage for each in side]
            id_ = f"{known[0].name} / {side[0].name}"
            built.append(Exercise(id_, writer == author, *sides, (author, writer), frozenset((author, other))))
    return built


def _least(hands: Sequence[list[Sample]], shape: Shape) -> Shape:
    """The smallest sides that will serve: nearly the real ones, or nearly what enough of the authors can give."""
    words = np.array([[*map(_words, _divide(own, shape))] for own in hands]).clip(max=[size.words for size in shape])
    enough = np.clip(len(hands) // 2, _FEW_AUTHORS, _AMPLE_AUTHORS)
    known, questioned = NEARLY * words[np.argsort(-words.prod(axis=1), kind="stable")[:enough]].min(axis=0)
    return Size(int(known), shape[0].works), Size(int(questioned), shape[1].works)


def _rounds(author: int, own: list[Sample], shape: Shape, least: Shape) -> Iterator[tuple[int, _Side, _Side]]:
    """Every work that is long enough goes first once. Failing that, the works are divided as `_least` had them."""

    def serve(known: _Side, questioned: _Side) -> bool:
        return _words(known) >= least[0].words and _words(questioned) >= least[1].words

    needed = {*chain.from_iterable(_divide(own, least))}
    shortest = min(size.each for size in least)
    usable = [each for each in own if each.passage.words >= shortest or each in needed]
    seen = set()
    for first in range(len(usable)):
        known, questioned = _divide(usable[first:] + usable[:first], least)
        pairing = frozenset(known), frozenset(questioned)
        if pairing not in seen and serve(known, questioned):
            seen.add(pairing)
            yield author, known, questioned
    if not seen and serve(*(sides := _divide(own, shape))):
        yield author, *sides


def _divide(own: list[Sample], shape: Shape) -> tuple[_Side, _Side]:
    """Two sides with no work in common. The side that needs the longer works chooses first."""
    spare = max(len(own) // 2, len(own) - shape[0].works)
    questioned = Size(shape[1].words, min(shape[1].works, spare))
    known = Size(shape[0].words, min(shape[0].works, len(own) - questioned.works))
    if known.each > questioned.each:
        first = _take(own, known)
        return first, _take([each for each in own if each not in first], questioned)
    first = _take(own, questioned)
    return _take([each for each in own if each not in first], known), first


def _take(own: list[Sample], size: Size) -> _Side:
    """The first works that are long enough, and after them the longest."""
    enough = size.each
    return sorted(own, key=lambda each: -min(each.passage.words, enough))[: size.works]


def _words(side: _Side) -> int:
    return sum(each.passage.words for each in side)
