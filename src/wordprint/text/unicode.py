"""What each code point is to the tokeniser, and its lower-case form."""

import unicodedata
from functools import cache

import numpy as np

SPACE, IGNORED, SYMBOL, UNSPACED, MARK, DIGIT, LETTER = range(7)
KIND_BITS = 3

_KIND_OF_CATEGORY = {"Cc": SPACE, "Cf": IGNORED, "Z": SPACE, "L": LETTER, "M": MARK, "N": DIGIT}

# Blocks of the scripts that are written with no space between words.
_UNSPACED_BLOCKS = (
    (0x0E00, 0x0FFF),  # Thai, Lao, Tibetan
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x1950, 0x19DF),  # Tai Le, New Tai Lue
    (0x1A20, 0x1AAF),  # Tai Tham
    (0x1B00, 0x1B7F),  # Balinese
    (0x3000, 0x312F),  # Iteration marks, kana, Bopomofo
    (0x31A0, 0xA4CF),  # Han, Yi
    (0xA980, 0xA9FF),  # Javanese
    (0xF900, 0xFAFF),  # Han compatibility forms
    (0xFF66, 0xFF9F),  # Half-width katakana
    (0x20000, 0x3FFFF),  # Rare Han
)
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
    for first, last in _UNSPACED_BLOCKS:
        block = kinds[first : last + 1]
        block[block == LETTER] = UNSPACED
    for first, last in _VARIATION_SELECTORS_AND_TAGS:
        kinds[first : last + 1] = IGNORED
    kinds[_ZERO_WIDTH_SPACE] = SPACE
    return lower << KIND_BITS | kinds
