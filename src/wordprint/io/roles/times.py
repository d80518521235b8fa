"""Dates, times and numbers as one scale: seconds since 1970, or the number itself.

dateutil reads dates whose month is a word. It is not given dates in figures, because it swaps a day and a month that do
not fit the column's order, nor times of day, which differ in every row and would make reading five times slower.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from wordprint.errors import DataError

_CLOCK = re.compile(
    r"(?:(?<=\d)T|\s(?:at\s)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?:z\b|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\b")
_YEAR_FIRST = re.compile(r"(\d{4})[./年-] ?(\d{1,2})(?:[./月-] ?(\d{1,2}))?[日月.]?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b", re.IGNORECASE)


def looks_like_date(value: str) -> bool:
    return len(value) < 60 and any(_seconds(value, day_first) is not None for day_first in (True, False))


class TimeColumn:
    """Reads one column batch by batch. `all_cells` gives the whole column, to settle the order of day and month."""

    def __init__(self, column: str, all_cells: Callable[[], Iterable[str | None]]) -> None:
        self.column = column
        self.all_cells = all_cells
        self.day_first: bool | None = None
        self.numeric: bool | None = None

    def parse(self, cells: Sequence[str | None], name: str, first_row: int) -> np.ndarray:
        """`read` for cells that lie in consecutive rows of the file `name`."""
        return self.read(cells, lambda at: f"{name}, row {first_row + at}")

    def read(self, cells: Sequence[str | None], place: Callable[[int], str]) -> np.ndarray:
        """NaN stands for an empty cell. `place` says where the cell at a position is, for a message."""
        times = np.full(len(cells), np.nan)
        for at, cell in enumerate(cells):
            if value := (cell or "").strip():
                times[at] = self._time(value, partial(place, at))
        return times

    def _time(self, value: str, place: Callable[[], str]) -> float:
        number = _number(value)
        if self.numeric is None:
            self.numeric = number is not None
        if self.day_first is None and number is None and _YEAR_LAST.match(value):
            self.day_first = self._is_day_first(place)
        time = number if self.numeric else _seconds(value, bool(self.day_first))
        if time is None:
            kind = "a number like those above it" if self.numeric else "a date in the column's form"
            raise DataError(f"{place()}: {value[:60]!r} in {self.column} is not {kind}. Write dates as 2024-03-31.")
        return time

    def _is_day_first(self, place: Callable[[], str]) -> bool:
        in_doubt = None
        for cell in self.all_cells():
            if found := _YEAR_LAST.match((cell or "").strip()):
                first, second = int(found[1]), int(found[3])
                if max(first, second) > 12:
                    return first > 12
                if first != second and found[2] != ".":  # Wherever dates have dots, the day comes first.
                    in_doubt = in_doubt or found[0]
        if in_doubt:
            raise DataError(
                f"{place()}: dates in {self.column}, such as {in_doubt}, could have the day or the month first. "
                "Write them as 2024-03-31."
            )
        return True


def _number(value: str) -> float | None:
    try:
        return number if math.isfinite(number := float(value)) else None
    except ValueError:
        return None


def _seconds(value: str, day_first: bool) -> float | None:
    """A time with no zone is taken as UTC, so that the result is the same on every machine."""
    seconds = 0.0
    if clock := _CLOCK.search(value):
        hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = clock.groups("0")
        if int(hour) > 24 or int(minute) > 59:
            return None
        hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half.lower() == "p")
        zone = (3600 * int(zone_hours) + 60 * int(zone_minutes)) * (-1 if sign == "-" else 1)
        seconds = 3600 * hours + 60 * int(minute) + float(f"{second}.{fraction}") - zone
        value = f"{value[: clock.start()]} {value[clock.end() :]}"
    midnight = _midnight(value, day_first)
    return None if midnight is None else midnight + seconds


@lru_cache(maxsize=1 << 14)  # A column has far fewer days than rows.
def _midnight(date: str, day_first: bool) -> float | None:
    date = _WEEKDAY.sub("", date).strip(" ,")
    try:
        if found := _YEAR_FIRST.fullmatch(date):
            year, month, day = int(found[1]), int(found[2]), int(found[3] or 1)
        elif found := _YEAR_LAST.fullmatch(date):
            day, month, year = map(int, found.group(1, 3, 4) if day_first else found.group(3, 1, 4))
        else:
            return _written_out(date)
        return datetime(_full_year(year), month, day, tzinfo=UTC).timestamp()
    except ValueError:
        return None


def _full_year(year: int, century_specified: bool = False) -> int:
    """POSIX's rule for two digits. dateutil's own rule depends on today's date."""
    return year if year > 99 else year + (2000 if year < 69 else 1900)


def _written_out(date: str) -> float | None:
    """`March 21st, 2024`, `21-Mar-24` or `March 2024`. A date with no year is refused."""
    parts = re.findall(r"[^\W\d]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", date.lower()))
    month_first = " ".join(sorted(parts, key=str.isdecimal))
    if not re.fullmatch(r"[a-z]{3,9} (\d{4}( \d\d?)?|(0?[1-9]|[12]\d|3[01]) \d{1,4})", month_first):
        return None
    return _parser().parse(month_first, default=datetime(2000, 1, 1, tzinfo=UTC)).timestamp()


@cache
def _parser() -> Any:
    from dateutil.parser import parser, parserinfo

    class MonthsOnly(parserinfo):
        MONTHS = tuple(tuple(name[:end] for end in range(3, 10)) for *_, name in parserinfo.MONTHS)
        JUMP, WEEKDAYS, HMS = (" ",), (), ()
        convertyear = staticmethod(_full_year)

    return parser(MonthsOnly())
