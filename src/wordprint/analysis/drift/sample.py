"""A random sample of an input of any size, which is read once and never held whole.

Each row draws a random key, and a stratum keeps its rows with the lowest keys. One stratum is the whole input. The
latest few periods are strata too, so that a change that has only just begun is not lost in a large file.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from wordprint.analysis.drift.periods import Dates, starts
from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.errors import DataError
from wordprint.model.declining import FEWEST_TO_COMPARE
from wordprint.runtime import progress
from wordprint.text import buffers
from wordprint.training.task import blank

# No tuning of these constants is recorded, so take them as judgements.
_ROWS = 10_000  # A model keeps no more held-out rows than this, so a larger sample would add little.
_ROWS_A_PERIOD, _PERIODS_KEPT = 3000, 3  # Topics are sought among that many rows at most.
_ENOUGH_IN_PERIOD = 500  # The benchmark finds topics among this many texts.
_BYTES_A_ROW, _FEWEST_ROWS = 6000, 200  # Of longer texts fewer are kept, but never fewer than this.


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in random order."""

    rows: Corpus
    uniform: np.ndarray
    """A mask of the rows that are a sample of the whole input. The others were added for the latest period."""
    n: int
    blank: int
    unit: str | None
    """`week`, `month` or `number`. None if there are no dates."""
    column: str | None
    period: np.ndarray
    """The first day of each row's period, or NaN."""
    sizes: dict[float, int]
    """The rows of the whole input in each period, from the earliest."""
    latest: tuple[float, ...]
    """The last period, and those before it if it has too few rows to be judged alone."""


class _Reservoir:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self.table: pa.Table | None = None
        self.keys, self.days = np.zeros(0), np.zeros(0)
        self.limits: dict[tuple[str, float] | None, float] = {}
        """For each stratum that has dropped rows, the key from which it has."""

    def _within(self, stratum: tuple[str, float] | None, rows: np.ndarray, sizes: np.ndarray, most: int) -> np.ndarray:
        rows = rows[self.keys[rows] < self.limits.get(stratum, 1)]
        rows = rows[np.argsort(self.keys[rows])]
        room = min(most, max(int(np.searchsorted(np.cumsum(sizes[rows]), most * _BYTES_A_ROW)), _FEWEST_ROWS))
        if room < len(rows):
            self.limits[stratum] = self.keys[rows[room]]
        return rows[:room]

    def add(self, table: pa.Table, days: np.ndarray, units: tuple[str, ...]) -> None:
        table = table if self.table is None else pa.concat_tables([self.table, table])
        self.keys, self.days = np.append(self.keys, self._random.random(len(days))), np.append(self.days, days)
        sizes = buffers.lengths(table["text"])
        kept = [self._within(None, np.arange(len(table)), sizes, _ROWS)]
        for unit in units:
            periods = starts(self.days, unit)
            for start in np.unique(periods[~np.isnan(periods)])[-_PERIODS_KEPT:].tolist():
                kept.append(self._within((unit, start), np.flatnonzero(periods == start), sizes, _ROWS_A_PERIOD))
        rows = np.unique(np.concatenate(kept))
        self.table, self.keys, self.days = table.take(arrays.numbers(rows)), self.keys[rows], self.days[rows]


def _latest(sizes: dict[float, int]) -> tuple[float, ...]:
    """A period that has only just begun must not hide the one before it."""
    counts = [*sizes.values()][::-1]
    enough = np.clip(max(counts[:_PERIODS_KEPT], default=0) / 2, FEWEST_TO_COMPARE, _ENOUGH_IN_PERIOD)
    taken = np.searchsorted(np.cumsum(counts), enough) + 1
    return tuple(sizes)[-taken:] if taken < len(sizes) else ()


def draw(batches: Iterator[Corpus], trained: Origin, by_date: bool, seed: int) -> Sample:
    first = next(batches)
    dates, reservoir = Dates(first, trained.time, by_date), _Reservoir(seed)
    by_day, notes, n, empty = Counter[float](), dict[str, None](), 0, 0
    for batch in chain([first], batches):
        written = np.flatnonzero(~blank(batch.table["text"]))
        days, columns = dates.read(batch)[written], [it for it in ("text", "id", "group", "document") if first.has(it)]
        reservoir.add(batch.table.select(columns).take(arrays.numbers(written)), days, dates.units)
        by_day.update(days[~np.isnan(days)].tolist())
        notes |= dict.fromkeys(batch.origin.notes)
        n, empty = n + len(written), empty + len(batch) - len(written)
        progress.advance("Reading rows", n + empty)
    if not (n and reservoir.table):
        raise DataError(f"{first.origin.name}: no row has a text. Give the new texts to compare with the model's.")
    uniform = reservoir.keys < reservoir.limits.get(None, 1)
    unit, sizes = dates.unit(reservoir.days[uniform]), Counter[float]()
    period = starts(reservoir.days, unit) if unit else np.full(len(uniform), np.nan)
    for day in sorted(by_day) if unit else ():
        sizes[float(starts(np.array(day), unit or ""))] += by_day[day]
    latest = _latest(sizes)
    # The latest periods are judged together, so they are sampled at one rate.
    limit = min((reservoir.limits.get((unit or "", start), 1) for start in latest), default=0)
    rows = np.flatnonzero(uniform | (np.isin(period, latest) & (reservoir.keys < limit)))
    rows = rows[np.argsort(reservoir.keys[rows])]
    origin = Origin(first.origin.name, unit=first.origin.unit, notes=(*notes, *dates.notes))
    corpus = Corpus(reservoir.table.take(arrays.numbers(rows)), origin)
    return Sample(corpus, uniform[rows], n, empty, unit, dates.column, period[rows], dict(sizes), latest)
