"""The subgroups that a column makes, and which of them are compared."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.targets import codes
from wordprint.errors import DataError
from wordprint.io.roles.assign import flat
from wordprint.io.roles.times import TimeColumn, looks_like_date
from wordprint.runtime.wording import option

BLANK = "(blank)"
MOST_SUBGROUPS = 1000
ALL_PAIRS_UP_TO = 12
"""With more subgroups than this, a month is compared only with the one before, and any other with the largest."""
_DATES_LOOKED_AT = 100


@dataclass(frozen=True, eq=False)
class Subgroups:
    column: str
    values: list[str]
    """In order, with `BLANK` last."""
    numbers: np.ndarray
    """Each row's place in `values`."""
    times: np.ndarray | None = None
    """Each row's time, if the values are months."""

    @property
    def by_month(self) -> bool:
        return self.times is not None

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.numbers, minlength=len(self.values))

    def pairs(self) -> list[tuple[int, int]]:
        """Which subgroup is compared with which. A later month comes first, so that a rise is positive."""
        places = range(len(self.values))
        if len(places) <= ALL_PAIRS_UP_TO:
            return [(b, a) if self.by_month else (a, b) for a, b in combinations(places, 2)]
        if self.by_month:
            return [(b, a) for a, b in pairwise(places) if self.values[b] != BLANK]
        largest = int(self.sizes.argmax())
        return [(place, largest) for place in places if place != largest]


def _months(seconds: np.ndarray) -> np.ndarray:
    """Such as `2024-03`, or empty for a missing time."""
    months = np.nan_to_num(seconds).astype(np.int64).astype("datetime64[s]").astype("datetime64[M]").astype(str)
    return np.where(np.isnan(seconds), "", months)


def _in_order(values: set[str]) -> list[str]:
    """Numbers go by size, and anything else by the alphabet."""
    try:
        return sorted(values, key=lambda value: (float(value), value))
    except ValueError:
        return sorted(values, key=lambda value: (value.casefold(), value))


def subgroups_of(corpus: Corpus, column: str, cells: pa.ChunkedArray) -> Subgroups:
    """Dates become months, in UTC. Space around a value is ignored."""
    name = corpus.origin.name
    if pa.types.is_floating(cells.type):  # A corpus holds its column of times as numbers.
        times, numbers = np.unique(np.array(cells.to_pylist(), float), return_inverse=True)
        by_month = bool(np.nanmedian(np.abs(times)) > 1e6)  # Smaller ones are years or waves, and not seconds.
        values = _months(times).tolist() if by_month else ["" if np.isnan(time) else f"{time:g}" for time in times]
    else:
        numbers, values = codes(flat(cells).cast(arrays.TEXT), [""])
        numbers, values = np.maximum(numbers, 0), [value.strip() for value in values]
        some = list(filter(None, values))[:: max(len(values) // _DATES_LOOKED_AT, 1)]
        if by_month := 2 * sum(map(looks_like_date, some)) > len(some):
            typed = values
            times = TimeColumn(column, lambda: typed).read(typed, lambda _: name)
            values = _months(times).tolist()
    present = {values[number] or BLANK for number in np.unique(numbers).tolist()}
    if len(present) > MOST_SUBGROUPS:
        raise DataError(
            f"{name}: {column} has {len(present):,} different values, and the limit is {MOST_SUBGROUPS:,}. "
            f"Merge them into fewer, or choose another column with {option('by')}."
        )
    ordered = _in_order(present - {BLANK}) + [BLANK] * (BLANK in present)
    place = {value: number for number, value in enumerate(ordered)}
    places = np.array([place.get(value or BLANK, 0) for value in values], int)
    return Subgroups(column, ordered, places[numbers], times[numbers] if by_month else None)
