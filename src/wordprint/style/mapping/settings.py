"""The settings of a map."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from wordprint.errors import DataError, SettingError
from wordprint.runtime.wording import option
from wordprint.style import distances
from wordprint.style.frequencies import MOST_WORDS, WordList
from wordprint.style.mapping import trees

MOST_TREES = 200
_RANGE = re.compile(r"(\d{1,9})[:-](\d{1,9})(?::([1-9]\d{0,8}))?")
_TREES, _TOP_WORDS, _STEP = 10, 1000, 100
"""By default the consensus is of ten trees on up to 1,000 words, and a range goes in stylo's steps of 100."""


@dataclass(frozen=True)
class MapSettings:
    """The keywords of `map_texts`, and the flags of the command."""

    distance: str = "delta"
    words: int | None = None
    """This, `chars` and `culling` are as in `WordList`. Of a word list or a table, the default is all of it."""
    chars: int | None = None
    culling: float = 0
    linkage: str = "ward.D"
    sample: int | None = None
    """Cut each text into consecutive samples of so many words. Much shorter texts are first joined by label."""
    random: int | None = None
    """Draw this many bags of `sample` words from each text, in place of consecutive samples."""
    strength: float = 0.5
    """The share of the trees that must have a branch for the consensus to keep it."""
    typography: bool = False
    """Keep quotation marks and dashes as typed. By default they are normalised, since a publisher may choose them."""
    consensus_words: Sequence[int] | str | None = None
    """The word count of each tree behind the consensus, such as `range(100, 1001, 100)` or `"100:1000:100"`."""

    def __post_init__(self) -> None:
        distances.check_distance(self.distance)
        trees.check_linkage(self.linkage)
        WordList(WordList.words if self.words is None else self.words, self.chars, self.culling)
        if any(value is not None and value < 1 for value in (self.sample, self.random)):
            raise SettingError(f"{option('sample')} and {option('random')} must be 1 or more.")
        if self.random and not self.sample:
            raise SettingError(
                f"{option('random')} needs the length of a sample. Add one, such as {option('sample', 5000)}."
            )
        if not 0.5 <= self.strength <= 1:
            raise SettingError(f"{option('strength')} must be from 0.5 to 1, not {self.strength}.")
        if self.consensus_words is not None:
            object.__setattr__(self, "consensus_words", self.consensus_range)

    @property
    def consensus_range(self) -> tuple[int, ...]:
        """The word counts that were asked for, in order."""
        if (given := self.consensus_words) is None:
            return ()
        counts: Sequence[int] = () if isinstance(given, str | Integral) else given
        if isinstance(given, str) and (match := _RANGE.fullmatch(given)):
            counts = range(int(match[1]), int(match[2]) + 1, int(match[3] or _STEP))
        if not (len(counts) <= MOST_TREES and len(set(counts)) > 1 and all(2 <= x <= MOST_WORDS for x in counts)):
            raise SettingError(
                f"{option('consensus_words')} must give 2 to {MOST_TREES} word counts, each from 2 to {MOST_WORDS:,}. "
                f"Write the first, the last and the step, as in {option('consensus_words', '100:1000:100')}."
            )
        return tuple(sorted(set(map(int, counts))))

    @property
    def most_words(self) -> int:
        """How many words the map and its consensus need."""
        return max([self.words or WordList.words, *(self.consensus_range or [_TOP_WORDS])])

    def consensus_counts(self, available: int, listed: bool) -> list[int]:
        """The word count of each tree. If the words are `listed`, the default steps through the list."""
        top = min(self.most_words, available) if listed else self.most_words
        wanted = self.consensus_range or [max(top * step // _TREES, 2) for step in range(1, _TREES + 1)]
        counts = sorted({min(words, available) for words in wanted})
        if self.consensus_range and len(counts) < 2:
            raise DataError(f"There are only {available:,} words to count. Start {option('consensus_words')} lower.")
        return counts
