"""Choosing works from a background, so that the cases built from them are as hard as the real one.

A side pooled from several works shows more of its author's range than one work of the same length does. A calibration
on pooled sides takes an ordinary change of subject for a change of author. So a built side never has more works than
the real one. Where the works are too short for that, the side is short too, which errs towards caution.
This rule was chosen on cases from blogs, news and science fiction (docs/benchmarks/verification.md).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np

from wordprint.style.passages import Passage
from wordprint.style.verification.sizes import LENGTH_TOLERANCE, CaseSize, SideSize
from wordprint.style.verification.sources.source import CalibrationCase

_PAIRS = 100
"""How many cases of each kind are built. With more authors than this, each of them gives one."""
_FEW_AUTHORS, _AMPLE_AUTHORS = 10, 20
"""The sides are short enough for half of the authors to fill them, with that number kept within these limits."""


@dataclass(frozen=True, eq=False)
class Work:
    """A work, or as much of it as a comparison can use."""

    name: str
    passage: Passage


_Side = list[Work]


def build_cases(works: dict[int, list[Work]], sizes: CaseSize, seed: int) -> list[CalibrationCase]:
    """Each known side gives two cases: against other works of its author, and against someone else's.

    Both cases exclude both authors, so that the size of the reference cannot give the answer away.
    """
    random = np.random.default_rng(seed)
    several = {author: own for author, own in works.items() if len(own) > 1}
    least = _smallest_sizes(list(several.values()), sizes)
    others = [author for author, own in works.items() if _words(_choose(own, least[1])) >= least[1].words]
    by_author = [_same_author_pairs(author, own, sizes, least) for author, own in several.items()]
    turns = filter(None, chain.from_iterable(zip_longest(*by_author)))
    built = []
    for author, known, questioned in islice(turns, max(_PAIRS, len(by_author))):
        other = int(random.choice([each for each in others if each != author]))
        theirs = [works[other][at] for at in random.permutation(len(works[other]))]
        for writer, side in ((author, questioned), (other, _choose(theirs, SideSize(least[1].words, len(questioned))))):
            sides = [each.passage for each in known], [each.passage for each in side]
            id_ = f"{known[0].name} / {side[0].name}"
            built.append(CalibrationCase(id_, writer == author, *sides, (author, writer), frozenset((author, other))))
    return built


def _smallest_sizes(by_author: Sequence[list[Work]], sizes: CaseSize) -> CaseSize:
    """The least size of each side: nearly that of the real one, or nearly what enough of the authors can fill."""
    words = np.minimum([[*map(_words, _divide(own, sizes))] for own in by_author], [size.words for size in sizes])
    enough = np.clip(len(by_author) // 2, _FEW_AUTHORS, _AMPLE_AUTHORS)
    known, questioned = LENGTH_TOLERANCE * words[np.argsort(-words.prod(axis=1), kind="stable")[:enough]].min(axis=0)
    return SideSize(int(known), sizes[0].works), SideSize(int(questioned), sizes[1].works)


def _same_author_pairs(
    author: int, own: list[Work], sizes: CaseSize, least: CaseSize
) -> Iterator[tuple[int, _Side, _Side]]:
    """Known and questioned sides by one author, from each rotation of their works that gives a new pair.

    If no rotation is long enough, the one pair is the division that `_smallest_sizes` measured.
    """

    def long_enough(known: _Side, questioned: _Side) -> bool:
        return _words(known) >= least[0].words and _words(questioned) >= least[1].words

    needed = {*chain.from_iterable(_divide(own, least))}
    shortest = min(size.words_per_work for size in least)
    usable = [each for each in own if len(each.passage) >= shortest or each in needed]
    seen = set()
    for first in range(len(usable)):
        known, questioned = _divide(usable[first:] + usable[:first], least)
        pairing = frozenset(known), frozenset(questioned)
        if pairing not in seen and long_enough(known, questioned):
            seen.add(pairing)
            yield author, known, questioned
    if not seen and long_enough(*(sides := _divide(own, sizes))):
        yield author, *sides


def _divide(own: list[Work], sizes: CaseSize) -> tuple[_Side, _Side]:
    """Two sides with no work in common. The side that needs the longer works chooses first."""
    spare = max(len(own) // 2, len(own) - sizes[0].works)
    questioned = SideSize(sizes[1].words, min(sizes[1].works, spare))
    known = SideSize(sizes[0].words, min(sizes[0].works, len(own) - questioned.works))
    if known.words_per_work > questioned.words_per_work:
        first = _choose(own, known)
        return first, _choose([each for each in own if each not in first], questioned)
    first = _choose(own, questioned)
    return _choose([each for each in own if each not in first], known), first


def _choose(own: list[Work], size: SideSize) -> _Side:
    """The works for one side: the first that are long enough and, if those are too few, the longest of the rest."""
    enough = size.words_per_work
    return sorted(own, key=lambda each: -min(len(each.passage), enough))[: size.works]


def _words(side: _Side) -> int:
    return sum(len(each.passage) for each in side)
