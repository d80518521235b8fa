"""A feature matrix whose blocks of rows are on workers, and sums over those blocks.

Terms are rounded to whole multiples of 2^-20 and added as integers, so a sum is the same whichever worker has which
block. Each worker adds up its own blocks before anything is sent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from wordprint.cluster.connection import Cluster, Future
from wordprint.features.matrix import Sparse
from wordprint.runtime.kernels import kernel

GRID = 2.0**20
_BLOCKS_A_TASK, _FAN_IN = 8, 8  # The most blocks that one task reads, and the most partial sums that it adds.


@dataclass(frozen=True, eq=False)
class Rows:
    """One block, with the closeness of its texts if it holds counts."""

    x: Sparse
    closeness: np.ndarray | None = None

    def __sizeof__(self) -> int:
        return sum(array.nbytes for array in self.x.arrays)


class Run(NamedTuple):
    """The numbers of some blocks that one task reads, and the worker that has them."""

    home: str | None
    numbers: list[int]


@dataclass(frozen=True, eq=False)
class Spread:
    cluster: Cluster
    blocks: Sequence[Future]
    """Each is a `Rows`."""
    layout: Sequence[np.ndarray]
    """The rows of the task that each block has."""
    width: int
    cache: dict[str, Any] = field(default_factory=dict)
    """What the fits on this matrix share."""

    @property
    def shape(self) -> tuple[int, int]:
        return sum(map(len, self.layout)), self.width

    def runs(self) -> list[Run]:
        """The blocks of each worker, shared among its threads."""
        homes, slots, runs = self.cluster.homes(self.blocks), self.cluster.client.nthreads(), []
        for home, found in groupby(sorted(range(len(homes)), key=lambda at: homes[at] or ""), homes.__getitem__):
            own = list(found)
            size = min(-(-len(own) // slots.get(home, len(own))), _BLOCKS_A_TASK)
            runs += [Run(home, own[at : at + size]) for at in range(0, len(own), size)]
        return runs

    def partial_sums(self, runs: Sequence[Run], results: Sequence[Future]) -> list[Future]:
        """A few arrays that add up to the sum of the first item of each run's result. Other items are not sent."""
        submit, sums = self.cluster.submit, []
        for home, pairs in groupby(zip(runs, results, strict=True), lambda pair: pair[0].home):
            sums += self._reduced([submit(getitem, result, 0, near=home) for _, result in pairs], 1, home)
        return self._reduced(sums, _FAN_IN)

    def _reduced(self, parts: list[Future], most: int, near: str | None = None) -> list[Future]:
        while len(parts) > most:
            starts = range(0, len(parts), _FAN_IN)
            parts = [self.cluster.submit(add, parts[at : at + _FAN_IN], near=near) for at in starts]
        return parts

    def mean_squares(self) -> np.ndarray:
        """Each feature's mean squared value."""
        runs = self.runs()
        parts = [self.cluster.submit(_squares, [self.blocks[at] for at in own], near=home) for home, own in runs]
        total = self.cluster.submit(add, self.partial_sums(runs, parts)).result()
        return (total / (GRID * self.shape[0])).astype(np.float32)


@kernel
def _add_squares(indices: np.ndarray, values: np.ndarray, total: np.ndarray) -> None:
    for entry in range(len(values)):
        total[np.uint32(indices[entry])] += np.int64(np.float64(values[entry]) ** 2 * GRID + 0.5)


def _squares(blocks: list[Rows]) -> tuple[np.ndarray]:
    total = np.zeros(blocks[0].x.width, np.int64)
    for block in blocks:
        _add_squares(block.x.indices, block.x.values, total)
    return (total,)


def add(parts: list[np.ndarray]) -> np.ndarray:
    return sum(parts[1:], parts[0])
