"""Finding the dates of the new texts, and the weeks or months that they fall in."""

import re
from itertools import islice

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.roles.times import TimeColumn, looks_like_date
from wordprint.runtime.wording import listed, option
from wordprint.text import buffers

_DAY = 86_400
# Seconds since 1970 have lain between these since 1973. Smaller numbers are no dates, and larger are milliseconds.
_LEAST_SECONDS, _MOST_SECONDS = 1e8, 1e11
_CELLS_TRIED = 50
_MONTHS_FROM_DAYS = 120  # Dates that span this long are shown by month.


def _cells(batch: Corpus, column: str) -> list[str | None]:
    name = column_names.attribute(column, ())
    return batch.table[name].to_pylist() if batch.has(name) else [None] * len(batch)


def _is_date(cell: str | None, numbers: bool) -> bool:
    """Of numbers, only years and seconds or milliseconds since 1970 can be dates."""
    cell = (cell or "").strip()
    return bool(re.fullmatch(r"(19|20)\d\d|(\d{9,10}|\d{12,13})(\.\d*)?", cell)) if numbers else looks_like_date(cell)


def _date_columns(first: Corpus) -> dict[str, bool]:
    """The columns whose first cells are mostly dates, and whether as numbers, which also takes a name like `year`."""
    found = {}
    unused = [name for name in first.table.column_names if name not in column_names.RESERVED]
    for name in dict.fromkeys([*first.origin.date_columns, *unused]):
        cells = [*islice(filter(None, _cells(first, name)), _CELLS_TRIED)]
        for numbers in (False, True) if name in first.origin.date_columns else (False,):
            if 2 * sum(isinstance(cell, str) and _is_date(cell, numbers) for cell in cells) > len(cells):
                found[name] = numbers
    return found


class Dates:
    """Reads each batch's dates as days since 1970, or as whole numbers if the column holds years, say."""

    def __init__(self, first: Corpus, as_in_training: str | None, wanted: bool) -> None:
        """Without `time`, the column is the one that training had, or else the first that looks like dates."""
        self.column, self.notes = first.origin.time, list[str]()
        self._guessed: TimeColumn | None = None
        self._cells: list[str | None] = []
        self._units_a_day: float | None = None
        self._found = _date_columns(first) if wanted and not first.has("time") else {}
        if found := list(self._found):
            self.column = (as_in_training and column_names.match(as_in_training, found)) or found[0]
            self._guessed = TimeColumn(self.column, lambda: self._cells)
            if others := [each for each in found if each != self.column]:
                self.notes.append(f"The dates are from {self.column}. For {listed(others, 3)}, use {option('time')}.")
        self._wanted = wanted

    def _times(self, batch: Corpus) -> np.ndarray | None:
        if self._wanted and batch.has("time"):
            return buffers.to_numpy(batch.table["time"].fill_null(np.nan), np.float64)
        if not self._guessed:
            return None
        # Nobody asked for this column, so a cell such as "unknown" is no error. Its row has no date.
        cells, numbers = _cells(batch, self._guessed.column), self._found[self._guessed.column]
        self._cells = [cell if _is_date(cell, numbers) else None for cell in cells]
        try:
            return self._guessed.read(self._cells, lambda _: batch.origin.name)
        except DataError as error:
            self.notes.append(f"No periods are shown. {error}")
            self._guessed = self._units_a_day = None
            return None

    def read(self, batch: Corpus) -> np.ndarray:
        """NaN stands for a row with no date."""
        if (times := self._times(batch)) is None or np.isnan(times).all():
            return np.full(len(batch), np.nan)
        if self._units_a_day is None:
            size = np.nanmedian(np.abs(times))
            self._units_a_day = 1 if size < _LEAST_SECONDS else _DAY if size < _MOST_SECONDS else 1000 * _DAY
        return np.floor(times / self._units_a_day)

    @property
    def units(self) -> tuple[str, ...]:
        """What the periods could turn out to be."""
        return () if self._units_a_day is None else ("number",) if self._units_a_day == 1 else ("week", "month")

    def unit(self, days: np.ndarray) -> str | None:
        """What the periods are, given a random sample of the days. A few stray dates do not decide it."""
        if not self.units or np.isnan(days).all():
            return None
        dated = days[~np.isnan(days)]
        months_only = (starts(dated, "month") == dated).all()
        return self.units[-1 if months_only or np.ptp(np.quantile(dated, [0.01, 0.99])) >= _MONTHS_FROM_DAYS else 0]


def starts(days: np.ndarray, unit: str) -> np.ndarray:
    """The first day of each day's period."""
    if unit == "month":
        months = np.nan_to_num(days).astype("datetime64[D]").astype("datetime64[M]")
        return np.where(np.isnan(days), np.nan, months.astype("datetime64[D]").astype(float))
    return days - (days + 3) % 7 if unit == "week" else days  # 1970 began on a Thursday.


def period_name(start: float, unit: str) -> str:
    day = np.datetime64(int(start), "D")
    return str(int(start) if unit == "number" else day if unit == "week" else day.astype("datetime64[M]"))
