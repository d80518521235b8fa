"""A table before its columns have roles: every cell is a string, a list of strings or missing."""

import datetime
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.errors import DataError
from wordprint.io import column_names, limits


class Batch(NamedTuple):
    table: pa.Table
    rows: np.ndarray | None = None
    """The number that a spreadsheet shows for each row, or its line in a file of a text a line."""


@dataclass(frozen=True)
class RawTable:
    name: str
    schema: pa.Schema
    batches: Callable[[], Iterator[Batch]]
    """Reads from the start at each call."""
    notes: list[str] = field(default_factory=list)
    """Grows while the batches are read."""
    label_columns: tuple[str, ...] = ()
    """The columns that the input itself marks as labels."""
    bookkeeping: frozenset[str] = frozenset()
    """Columns that the exporting program added. They become the text or the label only if the caller names them."""
    categories: frozenset[str] = frozenset()
    """Columns that have one value in each shard, so that the first shard does not show what they hold."""
    metadata: Mapping[bytes, bytes] = field(default_factory=dict)
    """What a Parquet file or an Arrow table says about itself."""

    def whole(self) -> pa.Table:
        return pa.Table.from_batches(
            [batch for table, _ in self.batches() for batch in table.to_batches()], self.schema
        )


def schema_of(name: str, columns: Sequence[str], lists: Iterable[str] = ()) -> pa.Schema:
    limits.check_columns(name, len(columns))
    lists = set(lists)
    kinds = [arrays.TEXT_LIST if column in lists else arrays.TEXT for column in columns]
    return pa.schema(list(zip(column_names.distinct(columns), kinds, strict=True)))


def from_columns(columns: Iterable[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    """One batch from columns of any Python values."""
    return pa.Table.from_arrays([_column(*pair) for pair in zip(columns, schema.types, strict=True)], schema=schema)


def in_memory(
    name: str, columns: Mapping[str, Sequence[Any]], notes: Iterable[str] = (), rows: np.ndarray | None = None
) -> RawTable:
    """Columns of Python values, all of one length, as a table."""
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f"{len(values):,} for {column}" for column, values in columns.items())
        raise DataError(f"{name}: the columns differ in length ({lengths}). Give each one value a text.")
    lists = [column for column, values in columns.items() if any(map(is_list, values))]
    schema = schema_of(name, list(columns), lists)
    return RawTable(name, schema, lambda: batches_of(from_columns(columns.values(), schema), rows), list(notes))


def batches_of(table: pa.Table, rows: np.ndarray | None = None) -> Iterator[Batch]:
    done = 0
    for part in arrays.in_batches(table, limits.BLOCK_BYTES):
        yield Batch(part, None if rows is None else rows[done : done + len(part)])
        done += len(part)


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | np.ndarray)


def cell(value: Any) -> str | None:
    """A value as a person would type it: 1 and not 1.0. NaN, NaT and NA are missing."""
    if value is None or type(value) is str:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float | np.floating):
        whole = value.is_integer() and abs(float(value)) < 1e18
        return None if value != value else str(int(value) if whole else value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        from wordprint.text.decode import decode

        return decode(value, "A value given as bytes")
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if kind == arrays.TEXT:
        return arrays.strings([value if type(value) is str else cell(value) for value in values])
    return arrays.string_lists([_items(value) for value in values])


def _items(value: Any) -> list[str] | None:
    if not is_list(value):
        return [single] if (single := cell(value)) else None
    items = [item for item in map(cell, value) if item is not None]
    return sorted(items) if isinstance(value, set | frozenset) else items
