"""What each code point is to the tokeniser, and its lower-case form."""

import unicodedata
from functools import cache

import numpy as np

SPACE, IGNORED, SYMBOL, UNSPACED, MARK, DIGIT, LETTER = range(7)
KIND_BITS = 3

_KIND_OF_CATEGORY = {"Cc": SPACE, "Cf": IGNORED, "Z": SPACE, "L": LETTER, "M": MARK, "N": DIGIT}

# The scripts that are written with no space between words. Saved models depend on which letters these ranges hold.
_ALPHABET_RANGES = (
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x1950, 0x19DF),  # Tai Le, New Tai Lue
    (0x1A20, 0x1AAF),  # Tai Tham
    (0x1B00, 0x1B7F),  # Balinese
    (0xA980, 0xA9FF),  # Javanese
)
_IDEOGRAPH_RANGES = (
    *((0x3005, 0x3006), (0x3031, 0x3035), (0x303B, 0x303C)),  # Iteration marks
    *((0x3040, 0x3098), (0x309D, 0x309F), (0x30A1, 0x30FA), (0x30FC, 0x312F)),  # Kana and Bopomofo, less punctuation
    *((0x31A0, 0x31BF), (0x31F0, 0x31FF), (0xFF66, 0xFF9F)),  # Their extensions, and half-width katakana
    *((0x3400, 0x4DBF), (0x4E00, 0xA48F), (0xF900, 0xFAFF), (0x20000, 0x3FFFF)),  # Han, Yi
)
UNSPACED_ALPHABETS, IDEOGRAPHS = (
    "".join(f"{chr(first)}-{chr(last)}" for first, last in ranges) for ranges in (_ALPHABET_RANGES, _IDEOGRAPH_RANGES)
)
"""For use in a character class. A word has several letters of an alphabet, and one or two ideographs or kana."""

_VARIATION_SELECTORS_AND_TAGS = ((0xFE00, 0xFE0F), (0xE0000, 0xE0FFF))
_ZERO_WIDTH_SPACE = 0x200B
_LOOKED_UP = 0x20000  # Above this, Unicode assigns whole blocks to one kind.


def _lower(character: str) -> str:
    """One character for one: where folding gives two (ß), lower-casing is the nearest."""
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[0]


@cache
def table() -> np.ndarray:
    """For each code point, `lower-case code point << KIND_BITS | kind`."""
    kinds = np.full(0x110000, SYMBOL, np.uint32)
    lower = np.arange(0x110000, dtype=np.uint32)
    categories = list(map(unicodedata.category, map(chr, range(_LOOKED_UP))))
    kind_of = {name: _KIND_OF_CATEGORY.get(name, _KIND_OF_CATEGORY.get(name[0], SYMBOL)) for name in set(categories)}
    kinds[:_LOOKED_UP] = np.frombuffer(bytes(map(kind_of.__getitem__, categories)), np.uint8)
    kinds[_LOOKED_UP:0x40000] = LETTER
    for point in [point for point, name in enumerate(categories) if name in ("Lu", "Ll", "Lt", "Nl")]:
        lower[point] = ord(_lower(chr(point)))
    for first, last in _ALPHABET_RANGES + _IDEOGRAPH_RANGES:
        block = kinds[first : last + 1]
        block[block == LETTER] = UNSPACED
    for first, last in _VARIATION_SELECTORS_AND_TAGS:
        kinds[first : last + 1] = IGNORED
    kinds[_ZERO_WIDTH_SPACE] = SPACE
    return lower << KIND_BITS | kinds
