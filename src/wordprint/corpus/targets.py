"""Labels as numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.target_kinds import MULTI_LABEL, TargetKind, target_kind
from wordprint.text.buffers import to_numpy


def codes(column: pa.ChunkedArray | pa.Array, further: Iterable[str] = ()) -> tuple[np.ndarray, list[str]]:
    """Each value's place among the sorted distinct values and `further` ones, or -1 for a null, and those values."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    encoded = whole.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary.to_pylist()
    names = sorted({*values, *further} - {None})
    place = {name: number for number, name in enumerate(names)}
    return np.array([place.get(value, -1) for value in values], np.int32)[to_numpy(encoded.indices, np.int32)], names


@dataclass(frozen=True, eq=False)
class Targets:
    labels: tuple[str, ...]
    values: np.ndarray
    """Each row's label number or, with several labels a text, booleans of rows by labels."""

    @staticmethod
    def of(column: pa.ChunkedArray, further: Iterable[str] = ()) -> "Targets":
        """From a corpus's label column, which has no nulls. The `further` labels need not occur in it."""
        cells, several = column.combine_chunks(), pa.types.is_list(column.type)
        numbers, names = codes(cells.flatten() if several else cells, further)
        if not several:
            return Targets(tuple(names), numbers)
        starts = np.append(0, np.cumsum(to_numpy(cells.value_lengths(), np.int64)))
        return Targets(tuple(names), MULTI_LABEL.from_lists(starts, numbers, len(names)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def kind(self) -> TargetKind:
        return target_kind(self.values.ndim == 2)

    @property
    def multi_label(self) -> bool:
        return not self.kind.exclusive

    @cached_property
    def never_empty(self) -> bool:
        """Whether every row has a label."""
        return bool(self.sizes().all())

    def take(self, rows: np.ndarray) -> "Targets":
        return replace(self, values=self.values[rows])

    def has(self, labels: np.ndarray) -> np.ndarray:
        """Booleans of rows by these label numbers."""
        return self.kind.indicators(self.values, labels)

    def lists(self) -> tuple[np.ndarray, np.ndarray]:
        """Row i has the labels `numbers[starts[i]:starts[i + 1]]`."""
        return self.kind.lists(self.values)

    def names(self) -> list[Any]:
        """Each row's label, or its list of labels."""
        return self.kind.names(self.values, self.labels)

    def sizes(self) -> np.ndarray:
        """How many labels each row has."""
        return np.diff(self.lists()[0])

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        """How many rows have each label, or their total weight."""
        starts, numbers = self.lists()
        return np.bincount(numbers, None if weights is None else np.repeat(weights, np.diff(starts)), len(self.labels))

    def row_sums(self, per_label: np.ndarray) -> np.ndarray:
        """For each row, the sum of a quantity over its labels."""
        starts, numbers = self.lists()
        return np.bincount(np.repeat(np.arange(len(self)), np.diff(starts)), per_label[numbers], len(self))

    def losses(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's log loss."""
        return self.kind.losses(self.values, probabilities)

    def strata(self) -> np.ndarray:
        """One label number a row, to balance folds by: the rarest that it has, or the rarest of all if it has none."""
        by_rarity = np.argsort(self.counts(), kind="stable")
        rarest = self.kind.first(self.values, (len(self.labels) - np.argsort(by_rarity)).astype(np.uint16))
        return np.where(rarest == len(self.labels), by_rarity[0], rarest).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that one fit may learn from."""

    targets: Targets
    """Of every row, but only rows with a weight may be looked at."""
    weights: np.ndarray
    """float32: 0 for a row that is held out, 1 for an ordinary one, more for one that counts as several."""
    seed: int = 0
    split_groups: np.ndarray | None = None
    """Rows with the same number must stay together, if a learner holds rows out for itself."""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    """What some of the labels mean, in the user's words."""

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.weights)
