"""Cutting UTF-8 into the items that n-grams are made of, and hashing them, with no Python object a token.

Saved models hold these hashes, so any change to them needs a new format number.
"""

from functools import cache

import numpy as np

from wordprint.runtime.kernels import inline
from wordprint.text import unicode
from wordprint.text.unicode import DIGIT, IGNORED, KIND_BITS, LETTER, MARK, SPACE, SYMBOL, UNSPACED

ITEM_KINDS = ("word", "letters", "token", "char", "masked")
"""The values of the recipe key `unit`.

word: a run of letters, marks and digits; or one symbol; or one letter of a script with no spaces, with its marks.
letters: the same, but digits and symbols only separate.
token: whatever stands between spaces.
char: a code point. A run of spaces is one, and the text begins and ends with one.
masked: as char, with every letter the same.
"""
WORD, LETTERS, TOKEN, CHAR, MASKED = range(len(ITEM_KINDS))

UNSPACED_BIT = np.uint64(1)
"""Set in the hash of a word that is one letter of a script with no spaces."""

_KIND = (1 << KIND_BITS) - 1
_SEED = np.uint64(0xCBF29CE484222325)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_Place = tuple[np.uint64, np.uint64, np.uint64]
"""Where the word in hand is written, its hash so far, and 128 if the last character was a letter or else 0."""


def _roles(changes: dict[int, int]) -> int:
    """What each kind of character is to an item, four bits a kind."""
    return sum(changes.get(kind, kind) << 4 * kind for kind in range(LETTER + 1))


_ROLES = (
    _roles({DIGIT: LETTER}),
    _roles({DIGIT: SPACE, SYMBOL: SPACE}),
    _roles(dict.fromkeys((DIGIT, SYMBOL, UNSPACED, MARK), LETTER)),
)


@inline
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    """Extend a 64-bit hash by one value. The rotation makes it depend on order."""
    state = ((state << np.uint64(23) | state >> np.uint64(41)) ^ value) * _ODD
    return state ^ (state >> np.uint64(32))


@inline
def _decode(data: np.ndarray, at: int) -> tuple[int, int]:
    """The code point that starts at a byte of valid UTF-8, and where the next one starts."""
    lead = np.int64(data[np.uint64(at)])
    if lead < 0x80:
        return lead, at + 1  # type: ignore[return-value]
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> length)
    for following in range(at + 1, min(at + length, len(data))):
        point = point << 6 | data[following] & 0x3F
    return min(point, 0x10FFFF), at + length  # type: ignore[return-value]


@cache
def ascii_steps(item: int, lower: bool) -> np.ndarray:
    """The table of `_step`. Its rows are named there, and its column is the byte, plus 128 after a letter."""
    entries = np.tile(unicode.table()[:128], 2).astype(np.uint64)
    roles = np.uint64(_ROLES[item]) >> 4 * (entries & _KIND) & _KIND
    points = entries >> KIND_BITS if lower else np.arange(256, dtype=np.uint64) % 128
    goes_on, space = (roles == LETTER) & (np.arange(256) >= 128), roles == SPACE
    rows = goes_on * _ODD + space, ~space * points * _ODD, ~space & ~goes_on, 128 * (roles == LETTER)
    return np.stack([row.astype(np.uint64) for row in rows])


@inline
def is_ascii(text: np.ndarray) -> bool:
    bits = np.uint8(0)
    for at in range(len(text)):
        bits = np.uint8(bits | text[at])
    return bits < 0x80  # type: ignore[return-value]


@inline
def _step(place: _Place, byte: np.uint8, steps: np.ndarray, states: np.ndarray) -> _Place:
    """state = state * factor + term. A space has factor 1 and term 0, and a word's first character has factor 0."""
    word, state, after_letter = place
    column = after_letter + np.uint64(byte)
    factor, term, starts_word = steps[0, column], steps[1, column], steps[2, column]
    states[word + starts_word] = state = state * factor + term
    return word + starts_word, state, steps[3, byte]


@inline
def _finished(state: np.uint64) -> np.uint64:
    return mix(_SEED, state << np.uint64(1)) & ~UNSPACED_BIT


@inline
def ascii_words(text: np.ndarray, steps: np.ndarray, hashes: np.ndarray, states: np.ndarray) -> int:
    """The hashes that `words` gives, for a text that is all ASCII, in a quarter of the time.

    Each step waits for the one before, so the text is cut at a space and its halves are taken side by side.
    `states` is room to work in, as long as `hashes`.
    """
    half, zero = (len(text) + 1) // 2, np.uint64(0)
    while half < len(text) and text[half] > 32:
        half += 1
    first, second = (zero, zero, zero), (np.uint64(half + 1), zero, zero)
    for at in range(len(text) - half):
        first = _step(first, text[at], steps, states)
        second = _step(second, text[np.uint64(half + at)], steps, states)
    for at in range(np.uint64(len(text) - half), np.uint64(half)):
        first = _step(first, text[at], steps, states)
    early, late = int(np.int64(first[0])), int(np.int64(second[0])) - half - 1
    for word in range(early):
        hashes[word] = _finished(states[word + 1])
    for word in range(late):
        hashes[np.uint64(early + word)] = _finished(states[np.uint64(half + 2 + word)])
    return early + late


@inline
def words(text: np.ndarray, table: np.ndarray, item: int, lower: bool, hashes: np.ndarray, spans: np.ndarray) -> int:
    """`split` for the items that are words.

    Where a word ends cannot be predicted, so nothing branches on it: the word in hand is written out at every
    character, and the count moves past it only when it is over.
    """
    roles = _ROLES[item]
    count, at, start, state, inside = np.uint64(0), 0, 0, _SEED, SPACE
    while at < len(text):
        point, after = _decode(text, at)
        entry: int = np.int64(table[np.uint64(point)])  # type: ignore[assignment]
        role = roles >> 4 * (entry & _KIND) & _KIND
        if role != IGNORED:
            goes_on = (role == LETTER) & (inside == LETTER)
            if role == MARK:
                goes_on = inside != SPACE
                role = inside if goes_on else LETTER
            hashes[count], spans[count, 0], spans[count, 1] = (
                state << np.uint64(1) | np.uint64(inside == UNSPACED),
                start,
                at,
            )
            count += np.uint64((inside != SPACE) & (not goes_on))
            keep = 0 - goes_on
            start = start & keep | at & ~keep
            state = ((state & np.uint64(keep)) + np.uint64(entry >> KIND_BITS if lower else point)) * _ODD
            inside = role
        at = after
    hashes[count], spans[count, 0], spans[count, 1] = state << np.uint64(1) | np.uint64(inside == UNSPACED), start, at
    count += np.uint64(inside != SPACE)
    for word in range(count):
        hashes[word] = mix(_SEED, hashes[word]) & ~UNSPACED_BIT | hashes[word] & UNSPACED_BIT
    return np.int64(count)  # type: ignore[return-value]


@inline
def _chars(text: np.ndarray, table: np.ndarray, item: int, lower: bool, hashes: np.ndarray, spans: np.ndarray) -> int:
    space = mix(_SEED, np.uint64(32)) & ~UNSPACED_BIT
    hashes[0], spans[0, 0], spans[0, 1] = space, -1, 0
    count, at = 1, 0
    while at < len(text):
        point, after = _decode(text, at)
        entry: int = np.int64(table[np.uint64(point)])  # type: ignore[assignment]
        kind = entry & _KIND
        if kind == SPACE:
            point = 32
        elif item == MASKED and kind in (LETTER, UNSPACED, MARK):
            point = 0
        elif lower:
            point = entry >> KIND_BITS
        if kind != IGNORED and not (kind == SPACE and hashes[count - 1] == space):
            hashes[count], spans[count, 0] = mix(_SEED, np.uint64(point)) & ~UNSPACED_BIT, at
            count += 1
        spans[count - 1, 1] = at = after
    if hashes[count - 1] != space:
        hashes[count], spans[count, 0], spans[count, 1] = space, len(text), len(text) + 1
        count += 1
    return count if count > 1 else 0


@inline
def split(text: np.ndarray, table: np.ndarray, item: int, lower: bool, hashes: np.ndarray, spans: np.ndarray) -> int:
    """Fill in each item's hash and its first and last-plus-one byte, and return how many there are.

    `hashes` and `spans` need `len(text) + 2` rows. The spaces added around characters lie at -1 and `len(text)`.
    """
    if item < CHAR:
        return words(text, table, item, lower, hashes, spans)
    return _chars(text, table, item, lower, hashes, spans)
