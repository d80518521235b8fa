"""A column of texts whose pieces are on workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.cluster.connection import Cluster, Future
from wordprint.corpus import arrays, duplicates
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError
from wordprint.text import cleaning

_HANDS = 8  # So many pieces are dealt among each other at a time, which takes that many tasks for each.
# A label is uneven if this share of its rows, beyond chance, would have to move to spread it as the rows are spread.
# A judgement: the shards of a corpus in order of writers come to a tenth of it, and those sorted by label to twice it.
_UNEVEN = 0.2


@dataclass(frozen=True, eq=False)
class Texts:
    column: pa.ChunkedArray

    def __sizeof__(self) -> int:
        return self.column.nbytes


def _clean(texts: Texts, rows: int, steps: tuple[str, ...]) -> Texts:
    if len(texts.column) != rows:  # Read again after a worker was lost. Kernels check no bounds.
        raise DataError("A file changed while the job was running. Leave the data as it is, and start again.")
    return Texts(cleaning.clean_all(texts.column, steps))


def _take(texts: Texts, places: np.ndarray) -> Texts:
    return texts if len(places) == len(texts.column) else Texts(texts.column.take(arrays.numbers(places)))


def _hand(texts: Texts, first: int, step: int) -> Texts:
    return _take(texts, np.arange(first, len(texts.column), step))


def _join(parts: list[Texts]) -> Texts:
    return Texts(pa.chunked_array([chunk for part in parts for chunk in part.column.chunks], pa.large_string()))


def _on_chunks(texts: Texts, function: Callable[[pa.Array], Any], places: np.ndarray) -> list[Any]:
    return list(duplicates.on_chunks(texts.column, function, places))


def places_of(rows: np.ndarray, layout: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Where these rows are in each piece. `layout` has the rows of each piece."""
    wanted = np.zeros(sum(map(len, layout)), bool)
    wanted[rows] = True
    return (np.flatnonzero(wanted[own]) for own in layout)


def order_of(rows: np.ndarray, layout: Sequence[np.ndarray]) -> np.ndarray:
    """What puts these rows in ascending order, once they have been taken piece by piece."""
    taken = [own[places] for own, places in zip(layout, places_of(rows, layout), strict=True)]
    return np.argsort(np.concatenate(taken), kind="stable")


def _uneven(layout: Sequence[np.ndarray], targets: Targets) -> bool:
    counts = np.array([targets.take(rows).counts() for rows in layout])
    totals, shares = np.maximum(counts.sum(axis=0), 1), np.array([*map(len, layout)]) / len(targets)
    misplaced = np.abs(counts / totals - shares[:, None]).sum(axis=0) / 2
    return bool((misplaced > _UNEVEN + np.sqrt(len(layout) / totals) / 2).any())


@dataclass(frozen=True, eq=False)
class Pieces:
    cluster: Cluster
    futures: Sequence[Future]
    """Each is a `Texts`."""
    layout: Sequence[np.ndarray]
    """The rows of the task that each piece has. They ascend from piece to piece, unless the pieces are `mixed`."""

    def __len__(self) -> int:
        return sum(map(len, self.layout))

    def cleaned(self, steps: tuple[str, ...]) -> "Pieces":
        pairs = zip(self.futures, self.layout, strict=True)
        return replace(self, futures=[self.cluster.submit(_clean, texts, len(rows), steps) for texts, rows in pairs])

    def take(self, rows: np.ndarray) -> Future:
        """The `Texts` of these rows on one worker, in the order of the pieces."""
        pairs = zip(self.futures, places_of(rows, self.layout), strict=True)
        return self.cluster.submit(_join, [self.cluster.submit(_take, *pair) for pair in pairs if len(pair[1])])

    def fetch(self, rows: np.ndarray) -> pa.ChunkedArray:
        """The texts of these rows, here and in the order of the task."""
        return self.take(rows).result().column.take(arrays.numbers(order_of(rows, self.layout)))

    def visit(self, function: Callable[[pa.Array], Any], rows: np.ndarray) -> list[Any]:
        """A `duplicates.Visit`."""
        shared, pairs = self.cluster.share(function), zip(self.futures, places_of(rows, self.layout), strict=True)
        parts = [self.cluster.submit(_on_chunks, texts, shared, places) for texts, places in pairs if len(places)]
        return [result for part in self.cluster.results(parts, "Finding duplicates") for result in part]

    def mixed(self, targets: Targets) -> "Pieces":
        """The same texts, dealt anew until each piece has about its share of every label, as the solver needs."""
        pieces, random, submit = self, np.random.default_rng(0), self.cluster.submit
        for _ in range(int(np.log(len(self.layout)) / np.log(_HANDS)) + 2):
            if not _uneven(pieces.layout, targets):
                break
            futures, layout, homes = [], [], self.cluster.homes(pieces.futures)
            for table in np.array_split(random.permutation(len(homes)), -(-len(homes) // _HANDS)):
                for first, seat in enumerate(table):
                    if len(rows := np.concatenate([pieces.layout[at][first :: len(table)] for at in table])):
                        hands = [submit(_hand, pieces.futures[at], first, len(table)) for at in table]
                        futures.append(submit(_join, hands, near=homes[seat]))
                        layout.append(rows)
            pieces = replace(self, futures=futures, layout=layout)
        return pieces
