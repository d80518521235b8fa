"""How many words and works the sides of a case have. Cases of like size share a calibration, so both are rounded."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from wordprint.style.verification.sides import LEAST_WORDS, MOST_WORDS

# No tuning of this is recorded, so take it as a judgement.
LENGTH_TOLERANCE = 0.8
"""A calibration case counts as long enough if each side has this share of the real side's words."""

Lengths = tuple[int, int]
"""The words on the known side, and on the questioned."""


@dataclass(frozen=True)
class SideSize:
    words: int
    works: int = 1

    @property
    def words_per_work(self) -> float:
        return self.words / self.works


CaseSize = tuple[SideSize, SideSize]
"""The known side, and the questioned."""


def count_works(texts: Iterable[tuple[Hashable, int]]) -> int:
    """The effective number of works, from each text's work and number of words: a novel and a postcard count as one.

    It is (sum n)^2 / sum n^2 over the works' lengths n. That is rounded to a power of two, and downwards three times
    in four, because calibrating on too many works would flatter the case.
    """
    words: Counter[Hashable] = Counter()
    for work, count in texts:
        words[work] += count
    effective = words.total() ** 2 / sum(count**2 for count in words.values())
    return 1 << int(np.log2(effective) + 0.25)


def round_length(words: int) -> int:
    """The nearest of MOST_WORDS, its half, its quarter and so on."""
    return _halved(round(np.log2(MOST_WORDS / words)))


def round_lengths(words: Lengths) -> Lengths:
    """Round the product of the lengths and their ratio, each to a power of two.

    How hard a case is follows the product. Rounding each length apart could double it, and flatter the error rates.
    """
    known, questioned = np.log2(MOST_WORDS / np.array(words))
    product, ratio = round(known + questioned), round(known - questioned)
    return _halved((product + ratio) / 2), _halved((product - ratio) / 2)


def _halved(times: float) -> int:
    return max(int(MOST_WORDS / 2 ** max(times, 0)), LEAST_WORDS)
