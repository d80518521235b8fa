"""From the evidence to the figures of a result: subgroups, their differences, and what the model was worth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy.optimize import brentq

from wordprint.analysis.shares.estimator import Estimates, Estimator, ScoredRows, difference, spanning, stratified
from wordprint.analysis.shares.results import Difference, Share, Subgroup
from wordprint.analysis.shares.subgroups import Subgroups
from wordprint.corpus import arrays

_ALPHA = 0.05
_COLUMNS = ("label", "share", "low", "high")

SubgroupRows = tuple[np.ndarray, int]
"""A subgroup's scored rows, and the number of all its rows."""


def parts_of(column: Subgroups, scored: np.ndarray) -> list[SubgroupRows]:
    """`scored` has the position of each scored row among the column's."""
    numbers = column.numbers[scored]
    return [(np.flatnonzero(numbers == place), size) for place, size in enumerate(column.sizes.tolist())]


def _estimate(estimators: list[Estimator], part: SubgroupRows, alpha: float = _ALPHA) -> Estimates:
    return spanning([each.estimate(*part, alpha) for each in estimators])


def _rounded(rows: float) -> int:
    """To two digits, since it is a rough figure."""
    return round(float(f"{rows:.2g}"))


class Summariser:
    def __init__(
        self, readings: list[ScoredRows], labels: tuple[str, ...], size: int, strata: Sequence[SubgroupRows] = ()
    ) -> None:
        """There is a reading of the evidence for each design that fits. `size` is the number of the input's rows."""
        self._estimators, self._labels, self._size = list(map(Estimator, readings)), labels, size
        self._random_rows = int(readings[0].sample.sum())
        plain = [Estimator(replace(each, probabilities=np.zeros_like(each.probabilities))) for each in readings]
        self._strata = strata or [(np.arange(len(readings[0].sample)), size)]

        def whole(estimators: list[Estimator]) -> Estimates:
            found = [_estimate(estimators, each) for each in self._strata]
            sizes, independent = np.array([size for _, size in self._strata]), readings[0].clusters is None
            return stratified(found, sizes, independent) if strata else found[0]

        self.overall, self.alone = whole(self._estimators), whole(plain)
        self._order = np.argsort(-self.overall.share, kind="stable").tolist()

    def listed(self, found: Estimates) -> tuple[Share, ...]:
        columns = found.share.tolist(), found.low.tolist(), found.high.tolist()
        return tuple(Share(self._labels[at], *(each[at] for each in columns)) for at in self._order)

    def effective_rows(self) -> int:
        """A sample's variance goes as 1 / its rows - 1 / the rows that it was drawn from."""
        own, plain = (float(((each.high - each.low) ** 2).sum()) for each in (self.overall, self.alone))
        if not self.overall.power or own >= plain:
            return self._random_rows
        drawn_from = self._size - int(self._estimators[0].evidence.counted.sum())
        rows = 1 / (own / plain * (1 / self._random_rows - 1 / drawn_from) + 1 / drawn_from)
        return min(max(_rounded(rows), self._random_rows), self._size)

    def answers_to_halve(self) -> int:
        """A further batch takes the same part of the rows that are left in each stratum."""
        evidence = self._estimators[0].evidence
        if not (unlabelled := self._size - int(evidence.labelled.sum())):
            return 0
        sampled = np.array([max(evidence.sample[rows].sum(), 1) for rows, _ in self._strata])
        sizes = np.array([size - evidence.counted[rows].sum() for rows, size in self._strata])
        left = np.maximum(sizes - sampled, 0)

        def variance(part: float) -> float:
            return float((sizes * (1 - part) * left / (sampled + part * left)).sum())

        part = brentq(lambda part: variance(part) - variance(0) / 4, 0, 1)
        return min(max(_rounded(part * left.sum()), 1), unlabelled)

    def compare(
        self, column: Subgroups, parts: list[SubgroupRows]
    ) -> tuple[tuple[Subgroup, ...], tuple[Difference, ...]]:
        sample, values, pairs = self._estimators[0].evidence.sample, column.values, column.pairs()
        # Of two labels that exclude each other, one's difference is the other's.
        mirrored = self._estimators[0].evidence.exclusive and len(self._labels) == 2
        tests = max(len(pairs) * (len(self._labels) - mirrored), 1)
        found, strict = (
            [_estimate(self._estimators, part, alpha) for part in parts] for alpha in (_ALPHA, _ALPHA / tests)
        )
        subgroups = tuple(
            Subgroup(value, size, int(sample[rows].sum()), self.listed(each))
            for value, (rows, size), each in zip(values, parts, found, strict=True)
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
