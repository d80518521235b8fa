"""What a sample of a column's values says about its role."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.io.roles.label_cells import TRUTH, list_literal
from wordprint.io.roles.times import looks_like_date
from wordprint.io.tables.header import NUMBER
from wordprint.text.unicode import IDEOGRAPHS, UNSPACED_ALPHABETS

_SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 400


@dataclass(frozen=True)
class Profile:
    filled: int
    distinct: int
    words: float
    """The mean number in a cell, up to about 70."""
    numeric: bool
    whole: bool
    """Whether every value is an integer."""
    binary: bool
    dates: bool
    lists: bool
    structured: bool = False
    """Whether the lists hold objects or other lists, such as spans, and not labels."""

    @property
    def unique(self) -> bool:
        return self.distinct == self.filled

    @property
    def wordy(self) -> bool:
        """Whether the values are words of any kind."""
        return self.filled > 0 and not (self.numeric or self.dates or self.lists)

    @property
    def free_text(self) -> bool:
        return self.wordy and not self.categorical

    @property
    def prose(self) -> bool:
        return self.wordy and self.words >= 3 and (2 * self.distinct > self.filled or self.words >= 6)

    @property
    def categorical(self) -> bool:
        """Whether the values repeat as labels do."""
        if not self.filled or self.dates or (self.numeric and not self.whole):
            return False
        return self.lists or (self.words < 6 and 2 * self.distinct <= self.filled + 1 and not self.unique)


def profile(column: pa.ChunkedArray) -> Profile:
    if len(column) > _SAMPLE_ROWS:  # Spread out, since a file may be sorted.
        rows = np.sort(np.random.default_rng(0).choice(len(column), _SAMPLE_ROWS, replace=False))
        cells = [column[row].as_py() for row in rows.tolist()]
    else:
        cells = column.to_pylist()
    if pa.types.is_list(column.type):
        structured = any(items[0].startswith(("{", "[")) for items in cells if items)
        return Profile(
            sum(map(bool, cells)), len(set(map(str, cells))), 1, False, False, False, False, True, structured
        )
    values = [value for cell in cells if cell and (value := cell[:_SAMPLE_CHARACTERS].strip())]
    kinds = Counter(values)
    if not kinds:
        return Profile(0, 0, 0, False, False, False, False, False)
    numeric = all(map(NUMBER.fullmatch, kinds))
    return Profile(
        filled=len(values),
        distinct=len(kinds),
        words=sum(count * _words(value) for value, count in kinds.items()) / len(values),
        numeric=numeric,
        whole=numeric and all(re.fullmatch(r"[+-]?\d+([.,]0*)?", value) for value in kinds),
        binary=all(value.casefold() in TRUTH for value in kinds),
        dates=not numeric and all(map(looks_like_date, kinds)),
        lists=all(value.startswith("[") for value in kinds) and all(list_literal(x) is not None for x in cells if x),
    )


def _words(value: str) -> float:
    """Two characters of a script with no spaces count as one word."""
    unspaced = 0 if value.isascii() else len(re.findall(f"[{IDEOGRAPHS}{UNSPACED_ALPHABETS}]", value))
    return len(value.split()) + unspaced / 2
