"""From the evidence to the figures of a result: subgroups, their differences, and what the model was worth."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordprint.analysis.shares.estimator import Estimates, Estimator, Evidence, difference, spanning
from wordprint.analysis.shares.results import Difference, Share, Subgroup
from wordprint.analysis.shares.subgroups import Subgroups
from wordprint.corpus import arrays

_ALPHA = 0.05
_COLUMNS = ("label", "share", "low", "high")


def _rounded(rows: float) -> int:
    """To two digits, since it is a rough figure."""
    return round(float(f"{rows:.2g}"))


class Summariser:
    def __init__(self, readings: list[Evidence], labels: tuple[str, ...], size: int) -> None:
        """There is a reading of the evidence for each design that fits. `size` is the number of the input's rows."""
        self._estimators, self._labels, self._size = list(map(Estimator, readings)), labels, size
        self._random_rows, every = int(readings[0].sample.sum()), np.arange(len(readings[0].sample))
        self.overall = self._estimate(every, size)
        plain = (Estimator(replace(each, probabilities=np.zeros_like(each.probabilities))) for each in readings)
        self.alone = spanning([each.estimate(every, size) for each in plain])
        self._order = np.argsort(-self.overall.share, kind="stable").tolist()

    def _estimate(self, rows: np.ndarray, size: int, alpha: float = _ALPHA) -> Estimates:
        return spanning([each.estimate(rows, size, alpha) for each in self._estimators])

    def listed(self, found: Estimates) -> tuple[Share, ...]:
        columns = found.share.tolist(), found.low.tolist(), found.high.tolist()
        return tuple(Share(self._labels[at], *(each[at] for each in columns)) for at in self._order)

    def _rows_for(self, variance: float) -> float:
        """The random rows that multiply the variance by this, since it goes as 1 / rows - 1 / all rows."""
        drawn_from = self._size - int(self._estimators[0].evidence.counted.sum())
        return 1 / (variance * (1 / self._random_rows - 1 / drawn_from) + 1 / drawn_from)

    def effective_rows(self) -> int:
        own, plain = (float(((each.high - each.low) ** 2).sum()) for each in (self.overall, self.alone))
        if not self.overall.power or own >= plain:
            return self._random_rows
        return min(max(_rounded(self._rows_for(own / plain)), self._random_rows), self._size)

    def answers_to_halve(self) -> int:
        unlabelled = self._size - int(self._estimators[0].evidence.labelled.sum())
        return min(max(_rounded(self._rows_for(1 / 4) - self._random_rows), 1), unlabelled) if unlabelled else 0

    def compare(self, column: Subgroups, scored: np.ndarray) -> tuple[tuple[Subgroup, ...], tuple[Difference, ...]]:
        """`scored` has the position of each scored row among the column's."""
        numbers, sizes, values = column.numbers[scored], column.sizes.tolist(), column.values
        members = [np.flatnonzero(numbers == place) for place in range(len(values))]
        sample, pairs = self._estimators[0].evidence.sample, column.pairs()
        # Of two labels that exclude each other, one's difference is the other's.
        mirrored = self._estimators[0].evidence.exclusive and len(self._labels) == 2
        tests = max(len(pairs) * (len(self._labels) - mirrored), 1)
        found, strict = (
            [self._estimate(rows, size, alpha) for rows, size in zip(members, sizes, strict=True)]
            for alpha in (_ALPHA, _ALPHA / tests)
        )
        subgroups = tuple(
            Subgroup(value, size, int(sample[rows].sum()), self.listed(each))
            for value, size, rows, each in zip(values, sizes, members, found, strict=True)
        )
        differences = tuple(
            Difference(gap.label, values[a], values[b], gap.share, gap.low, gap.high, sure.low > 0 or sure.high < 0)
            for a, b in pairs
            for gap, sure in zip(*(self.listed(difference(it[a], it[b])) for it in (found, strict)), strict=True)
        )
        return subgroups, differences


def table_of(by: str | None, overall: tuple[Share, ...], subgroups: tuple[Subgroup, ...]) -> pa.Table:
    lines = [("", each) for each in overall] + [(it.value, each) for it in subgroups for each in it.shares]
    columns = {"label": arrays.strings([each.label for _, each in lines], pa.string())}
    for name in _COLUMNS[1:]:
        columns[name] = arrays.numbers(np.array([getattr(each, name) for _, each in lines]))
    if by is not None:
        name = f"input_{by}" if by in _COLUMNS else by
        columns = {name: arrays.strings([value for value, _ in lines], pa.string())} | columns
    return arrays.table(columns)
