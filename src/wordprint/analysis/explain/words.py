"""Words as a reader sees them, and the way back to them from a text that was cut or cleaned."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from wordprint.text import buffers, cleaning
from wordprint.text.unicode import IDEOGRAPHS, UNSPACED_ALPHABETS

_UNSPACED = f"[{IDEOGRAPHS}{UNSPACED_ALPHABETS}]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\xad\u200c\u200d\u2060]--{_UNSPACED}]"
_SURE_RUN = 3  # Two lists of words are taken to be in step again once this many in a row agree.


@cache
def _word() -> regex.Pattern[str]:
    """A run of letters with its apostrophes, one letter of a script with no spaces, or a mark and its repeats."""
    return regex.compile(rf"(?V1){_LETTER}+(?:['’]{_LETTER}+)*|(?={_UNSPACED})\X|(?![\s\p{{Cc}}\p{{Cf}}])(\X)\1*")


def unspaced(word: str) -> bool:
    return word[0].isalpha() and regex.match(_UNSPACED, word) is not None


@dataclass(frozen=True, eq=False)
class Words:
    """The words of some pieces of text. Places count the characters of `text`."""

    text: str
    """The pieces, with a line break between them."""
    firsts: np.ndarray
    """Where each piece starts, and where one more would."""
    starts: np.ndarray
    ends: np.ndarray
    spellings: list[str]

    @staticmethod
    def of(pieces: Sequence[str]) -> "Words":
        text = "\n".join(pieces)
        places, spellings = array("q"), []
        shared: dict[str, str] = {}  # One string for all of a word's occurrences, which saves memory on a long text.
        for match in _word().finditer(text):
            places.extend(match.span())
            spellings.append(shared.setdefault(word := match[0], word))
        starts, ends = np.array(places, np.int64).reshape(-1, 2).T
        firsts = np.cumsum([0, *(len(piece) + 1 for piece in pieces)])
        return Words(text, firsts, starts, ends, spellings)

    def __len__(self) -> int:
        return len(self.spellings)

    def carry(self, weights: np.ndarray, other: "Words", steps: tuple[str, ...] = ()) -> np.ndarray:
        """Move the weights of `other`'s words, which these cleaning steps made from this text, onto their sources.

        Steps say nothing of what they did. So each word is cleaned alone, and the results are lined up with `other`.
        """
        if other.spellings == self.spellings:
            return weights
        distinct = list(dict.fromkeys(self.spellings))
        alone = cleaning.clean(buffers.from_strings(distinct), steps).to_pylist()
        becomes = {
            word: [_key(match[0]) for match in _word().finditer(cleaned)]
            for word, cleaned in zip(distinct, alone, strict=True)
        }
        expected = [key for word in self.spellings for key in becomes[word]]
        owners = np.repeat(np.arange(len(self)), [len(becomes[word]) for word in self.spellings])
        if not expected:
            expected, owners = list(map(_key, self.spellings)), np.arange(len(self))
        return np.bincount(owners[line_up(expected, list(map(cache(_key), other.spellings)))], weights, len(self))


def _key(word: str) -> str:
    """Marks all match each other, since their form depends on their neighbours."""
    return word.lower() if word[0].isalnum() else ""


def line_up(expected: list[str], found: list[str], run: int = _SURE_RUN) -> np.ndarray:
    """For each item found, the place of the expected item that it stands for. Places never go down."""
    places = np.empty(len(found), np.int64)
    here = there = 0
    for next_here, next_there, size in _matches(expected, found, run):
        skipped, added = next_here - here, next_there - there
        if skipped and added and run > 1:
            places[there:next_there] = here + line_up(expected[here:next_here], found[there:next_there], 1)
        elif added:
            places[there:next_there] = here + np.arange(added) * skipped // added if skipped else max(here - 1, 0)
        places[next_there : next_there + size] = np.arange(next_here, next_here + size)
        here, there = next_here + size, next_there + size
    return places


def _matches(left: list[str], right: list[str], run: int) -> Iterator[tuple[int, int, int]]:
    """Stretches that agree, as a place in each list and a length, then the ends. Time is linear, unlike difflib's."""
    here = there = 0
    while True:
        size, most = 0, min(len(left) - here, len(right) - there)
        while size < most and left[here + size] == right[there + size]:
            size += 1
        yield here, there, size
        nearest = _next_agreement(left, right, here + size, there + size, run) if size < most else None
        if nearest is None:
            yield len(left), len(right), 0
            return
        here, there = nearest


def _next_agreement(left: list[str], right: list[str], here: int, there: int, run: int) -> tuple[int, int] | None:
    """The nearest places from which `run` items agree."""
    seen_left: dict[tuple[str, ...], int] = {}
    seen_right: dict[tuple[str, ...], int] = {}
    for step in range(max(len(left) - here, len(right) - there)):
        ours, theirs = tuple(left[here + step : here + step + run]), tuple(right[there + step : there + step + run])
        seen_left.setdefault(ours, here + step)
        seen_right.setdefault(theirs, there + step)
        for items in (theirs, ours):
            if items and items in seen_left and items in seen_right:
                return seen_left[items], seen_right[items]
    return None
