"""Cutting UTF-8 into the units that n-grams are made of, and hashing them, with no Python object a token.

Saved models hold these hashes, so any change to them needs a new format number.
"""

import numpy as np

from wordprint.runtime.kernels import inline
from wordprint.text.unicode import DIGIT, IGNORED, KIND_BITS, LETTER, MARK, SPACE, SYMBOL, UNSPACED

UNITS = ("word", "letters", "token", "char", "masked")
"""
word: a run of letters, marks and digits; or one symbol; or one letter of a script with no spaces, with its marks.
letters: the same, but digits and symbols only separate.
token: whatever stands between spaces.
char: a code point. A run of spaces is one, and the text begins and ends with one.
masked: as char, with every letter the same.
"""
WORD, LETTERS, TOKEN, CHAR, MASKED = range(len(UNITS))

UNSPACED_BIT = np.uint64(1)
"""Set in the hash of a word that is one letter of a script with no spaces."""

_SEED = np.uint64(0xCBF29CE484222325)
_ODD = np.uint64(0x9E3779B97F4A7C15)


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


@inline
def words(text: np.ndarray, table: np.ndarray, unit: int, lower: bool, hashes: np.ndarray, spans: np.ndarray) -> int:
    count, at, state, inside = 0, 0, _SEED, SPACE
    while at < len(text):
        point, after = _decode(text, at)
        entry = np.int64(table[np.uint64(point)])
        kind = entry & (1 << KIND_BITS) - 1
        if kind != LETTER:
            if kind == IGNORED:
                at = after
                continue
            if unit == TOKEN and kind != SPACE:
                kind = LETTER
            elif kind in (DIGIT, SYMBOL) and unit == LETTERS:
                kind = SPACE
            elif kind == DIGIT or (kind == MARK and inside == SPACE):
                kind = LETTER
        if kind != MARK and not (kind == LETTER and inside == LETTER):
            if inside != SPACE:
                hashes[count] = mix(state, _SEED) & ~UNSPACED_BIT | np.uint64(inside == UNSPACED)
                spans[count, 1] = at
                count += 1
            spans[count, 0] = at
            state, inside = _SEED, kind
        state = (state ^ np.uint64(entry >> KIND_BITS if lower else point)) * _ODD
        at = after
    if inside != SPACE:
        hashes[count] = mix(state, _SEED) & ~UNSPACED_BIT | np.uint64(inside == UNSPACED)
        spans[count, 1] = len(text)
        count += 1
    return count


@inline
def _chars(text: np.ndarray, table: np.ndarray, unit: int, lower: bool, hashes: np.ndarray, spans: np.ndarray) -> int:
    space = mix(_SEED, np.uint64(32)) & ~UNSPACED_BIT
    hashes[0], spans[0, 0], spans[0, 1] = space, -1, 0
    count, at = 1, 0
    while at < len(text):
        point, after = _decode(text, at)
        entry = np.int64(table[np.uint64(point)])
        kind = entry & (1 << KIND_BITS) - 1
        if kind == SPACE:
            point = 32
        elif unit == MASKED and kind in (LETTER, UNSPACED, MARK):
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
def split(text: np.ndarray, table: np.ndarray, unit: int, lower: bool, hashes: np.ndarray, spans: np.ndarray) -> int:
    """Fill in each unit's hash and its first and last-plus-one byte, and return how many there are.

    `hashes` and `spans` need `len(text) + 2` rows. The spaces added around characters lie at -1 and `len(text)`.
    """
    if unit < CHAR:
        return words(text, table, unit, lower, hashes, spans)
    return _chars(text, table, unit, lower, hashes, spans)
