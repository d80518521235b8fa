"""A feature matrix whose blocks of rows are on workers, and sums over those blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from wordprint.cluster.connection import Cluster, Future
from wordprint.features.matrix import Sparse
from wordprint.runtime.kernels import kernel

_GRID = 2.0**20  # Terms are rounded to multiples of one over this, so that their sum is exact.
_BLOCKS_A_TASK, _FAN_IN = 8, 8  # The most blocks that one task reads, and the most partial sums that it adds.


@dataclass(frozen=True, eq=False)
class Rows:
    """One block, with the closeness of its texts if it holds counts."""

    x: Sparse
    closeness: np.ndarray | None = None

    def __sizeof__(self) -> int:
        return sum(array.nbytes for array in self.x.arrays)


@dataclass(frozen=True, eq=False)
class Spread:
    cluster: Cluster
    blocks: Sequence[Future]
    """Each is a `Rows`."""
    starts: np.ndarray
    """Block i has the rows `starts[i]:starts[i + 1]`."""
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.starts[-1]), self.width

    def ranges(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    def total(self, function: Callable[..., np.ndarray], beside: Sequence[Future], *shared: Any) -> np.ndarray:
        """The sum over blocks of `function(block, its item of beside, *shared)`, as float32.

        Each worker adds up its own blocks before anything is sent. Terms are rounded to multiples of 2^-20, which
        float64 adds exactly up to 2^33, so the sum is the same whichever worker has which block.
        """
        cluster, homes = self.cluster, self.cluster.homes(self.blocks)
        slots, common, sums = cluster.client.nthreads(), cluster.share(shared, near=homes[0]), []
        for home, found in groupby(sorted(range(len(homes)), key=lambda at: homes[at] or ""), homes.__getitem__):
            own = list(found)
            size = min(-(-len(own) // slots.get(home, len(own))), _BLOCKS_A_TASK)
            runs = [[[self.blocks[at], beside[at]] for at in own[at : at + size]] for at in range(0, len(own), size)]
            parts = [cluster.submit(_add_blocks, function, run, common, near=home) for run in runs]
            sums += _reduced(cluster, parts, 1, home)
        return cluster.submit(_add_last, _reduced(cluster, sums, _FAN_IN), near=homes[0]).result()


def _reduced(cluster: Cluster, parts: list[Future], most: int, near: str | None = None) -> list[Future]:
    while len(parts) > most:
        parts = [cluster.submit(_add, parts[at : at + _FAN_IN], near=near) for at in range(0, len(parts), _FAN_IN)]
    return parts


@kernel
def _add_rounded(total: np.ndarray, term: np.ndarray) -> None:
    for at in range(len(total)):
        total[at] += np.rint(term[at] * _GRID) / _GRID


def _add_blocks(function: Callable[..., np.ndarray], run: list[list[Any]], shared: tuple[Any, ...]) -> np.ndarray:
    total: np.ndarray = np.zeros(0)
    for rows, beside in run:
        term = function(rows.x, beside, *shared)
        total = total if total.size else np.zeros(term.shape)
        _add_rounded(total.reshape(-1), term.reshape(-1))
    return total


def _add(parts: list[np.ndarray]) -> np.ndarray:
    return sum(parts[1:], parts[0])


def _add_last(parts: list[np.ndarray]) -> np.ndarray:
    return _add(parts).astype(np.float32)
