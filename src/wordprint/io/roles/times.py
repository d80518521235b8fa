"""Dates, times and numbers as one scale: seconds since 1970, or the number itself."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

import numpy as np

from wordprint.errors import DataError

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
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


class _BadTime(ValueError):
    """A message that still lacks its place."""


class TimeColumn:
    """Reads one column batch by batch. `everything` gives all of its cells, to settle the order of day and month."""

    def __init__(self, column: str, everything: Callable[[], Iterable[str | None]]) -> None:
        self.column = column
        self.everything = everything
        self.day_first: bool | None = None
        self.numeric: bool | None = None

    def parse(self, cells: Sequence[str | None], name: str, first_row: int) -> np.ndarray:
        """For cells that are known only by their order."""
        return self.read(cells, lambda at: f"{name}, row {first_row + at}")

    def read(self, cells: Sequence[str | None], place: Callable[[int], str]) -> np.ndarray:
        """NaN stands for an empty cell. `place` says where the cell at a position is, for a message."""
        times = np.full(len(cells), np.nan)
        for at, cell in enumerate(cells):
            if value := (cell or "").strip():
                try:
                    times[at] = self._time(value)
                except _BadTime as error:
                    raise DataError(f"{place(at)}: {error}") from None
        return times

    def _time(self, value: str) -> float:
        number = _number(value)
        if self.numeric is None:
            self.numeric = number is not None
        if self.day_first is None and number is None and _YEAR_LAST.match(value):
            self.day_first = self._order()
        time = number if self.numeric else _seconds(value, bool(self.day_first))
        if time is None:
            kind = "a number like those above it" if self.numeric else "a date in the column's form"
            raise _BadTime(f"{value[:60]!r} in {self.column} is not {kind}. Write dates as 2024-03-31.")
        return time

    def _order(self) -> bool:
        in_doubt = None
        for cell in self.everything():
            if found := _YEAR_LAST.match((cell or "").strip()):
                first, second = int(found[1]), int(found[3])
                if max(first, second) > 12:
                    return first > 12
                if first != second and found[2] != ".":  # Wherever dates have dots, the day comes first.
                    in_doubt = in_doubt or found[0]
        if in_doubt:
            raise _BadTime(
                f"dates in {self.column}, such as {in_doubt}, could have the day or the month first. "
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
    if (date := _date(_WEEKDAY.sub("", value).strip(" ,"), day_first)) is None:
        return None
    year, month, day = date
    try:
        year += 0 if year > 99 else 2000 if year < 69 else 1900  # POSIX's rule for two digits
        return datetime(year, month, day, tzinfo=UTC).timestamp() + seconds
    except ValueError:
        return None


def _date(value: str, day_first: bool) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.fullmatch(value):
        return int(found[1]), int(found[2]), int(found[3] or 1)
    if found := _YEAR_LAST.fullmatch(value):
        return (
            (int(found[4]), int(found[3]), int(found[1]))
            if day_first
            else (int(found[4]), int(found[1]), int(found[3]))
        )
    parts = re.findall(r"[^\W\d]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", value.lower()))
    figures = [part for part in parts if part.isdecimal() and len(part) <= 4]
    months = [at for part in parts for at, name in enumerate(_MONTHS, 1) if len(part) > 2 and name.startswith(part)]
    if len(months) != 1 or len(parts) != len(figures) + 1:
        return None
    if len(figures) == 1 and len(figures[0]) == 4:
        return int(figures[0]), months[0], 1
    if len(figures) == 2:
        year, day = figures if len(figures[0]) == 4 else figures[::-1]
        return int(year), months[0], int(day)
    return None
