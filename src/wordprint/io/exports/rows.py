"""What the adapters share: reading a raw table's rows, and making a table of new ones."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.io import limits
from wordprint.io.tables.raw import Batch, RawTable, from_columns, in_memory
from wordprint.io.tables.records import Record

Labels = Sequence[str] | None
"""A text's labels, or None if nobody gave it any."""


def holds_lists(table: RawTable, column: str) -> bool:
    return column in table.schema.names and table.schema.field(column).type == arrays.TEXT_LIST


def first_cells(table: RawTable, column: str) -> list[Any]:
    """A column's cells in the first batch that has rows."""
    return next((batch[column].to_pylist() for batch, _ in table.batches() if len(batch)), [])


def parsed(cell: Any) -> Any:
    """A cell with its JSON objects and arrays, which a raw table holds as text, as values again."""
    if isinstance(cell, list):
        return [parsed(item) for item in cell]
    if not (isinstance(cell, str) and cell.startswith(("{", "["))):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell


def objects(value: Any) -> list[Record]:
    """The objects in a list. Any other value has none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def numbered_records(table: RawTable) -> Iterator[tuple[Record, int | None]]:
    """Each row with its number in the file, for an adapter that holds them all."""
    size = 0
    for batch, numbers in table.batches():
        limits.check_whole(table.name, size := size + batch.nbytes, "Split the export into several files.")
        yield from zip(batch.to_pylist(), [None] * len(batch) if numbers is None else numbers.tolist(), strict=True)


def from_rows(
    table: RawTable,
    rows: Sequence[Record],
    numbers: Sequence[int | None],
    notes: Iterable[str] = (),
    columns: Sequence[str] = ("text",),
) -> RawTable:
    """A table of these rows in place of `table`. If there are none, it has `columns`."""
    columns = list(dict.fromkeys(column for row in rows for column in row)) or columns
    limits.check_columns(table.name, len(columns))
    cells = {column: [row.get(column) for row in rows] for column in columns}
    made = in_memory(table.name, cells, [*table.notes, *notes], None if None in numbers else np.array(numbers))
    return replace(made, bookkeeping=table.bookkeeping)


def commonest(answers: Iterable[Sequence[str]]) -> Labels:
    """The answer that most annotators gave, or None if there is no answer or a tie."""
    ranked = Counter(tuple(sorted(answer)) for answer in answers).most_common(2)
    return list(ranked[0][0]) if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None


def is_single(answers: Iterable[Labels]) -> bool:
    """Whether these lists only ever hold one label, so that the task is to choose one."""
    return all(answer is None or len(answer) == 1 for answer in answers)


def as_cells(answers: Sequence[Labels]) -> list[Any]:
    return [answer and answer[0] for answer in answers] if is_single(answers) else list(answers)


def with_column(
    table: RawTable, field: pa.Field, cells: Callable[[pa.Table], Sequence[Any]], without: Collection[str] = ()
) -> RawTable:
    """The table with a column added or replaced, and some dropped. It is still read a batch at a time."""
    kept = [field if old.name == field.name else old for old in table.schema if old.name not in without]
    schema = pa.schema(kept if field in kept else [*kept, field])

    def batches() -> Iterator[Batch]:
        for batch, numbers in table.batches():
            new = from_columns([cells(batch)], pa.schema([field])).column(0)
            columns = [new if name == field.name else batch[name] for name in schema.names]
            yield Batch(pa.Table.from_arrays(columns, schema=schema), numbers)

    return replace(table, schema=schema, batches=batches)


def with_labels(
    table: RawTable, column: str, labels: Callable[[pa.Table], Sequence[Labels]], without: Collection[str] = ()
) -> RawTable:
    """The table with `column` as its label. A first pass finds whether the texts have one label each."""
    single = is_single(answer for batch, _ in table.batches() for answer in labels(batch))
    field = pa.field(column, arrays.TEXT if single else arrays.TEXT_LIST)
    cells = (lambda batch: as_cells(labels(batch))) if single else labels
    return replace(with_column(table, field, cells, without), label_columns=(column,))
