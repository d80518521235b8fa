"""From raw tables to batches of a corpus, all of one schema."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions
from wordprint.io.roles import label_cells
from wordprint.io.roles.find import Roles, find_roles
from wordprint.io.roles.times import TimeColumn
from wordprint.io.tables.raw import RawTable, from_columns
from wordprint.runtime.wording import listed

_BETWEEN_TEXTS = "\n\n"


@dataclass(frozen=True)
class _Part:
    """A batch in the joint schema."""

    shard: RawTable
    table: pa.Table
    first: int = 1
    """The position of its first row in the shard, from 1."""
    sheet_rows: np.ndarray | None = None

    def place(self, id_column: str | None, at: int) -> str:
        """Where a row is, for a message."""
        row = self.first + at if self.sheet_rows is None else self.sheet_rows[at]
        id_ = id_column and self.table[id_column][at].as_py()
        return f"{self.shard.name}, row {row}" + (f" (id {listed([str(id_)])})" if id_ else "")


def assemble(name: str, shards: Sequence[RawTable], options: ReadOptions) -> Iterator[Corpus]:
    """At least one batch, so that an input with no rows still has a schema. Roles come from the first."""
    schema, spellings = _joint_schema(shards)
    batches = _batches(shards, schema, spellings)
    ahead = deque(islice(batches, 2)) or deque([_Part(shards[0], from_columns([[]] * len(schema), schema))])
    roles = find_roles(name, ahead[0].table, len(ahead) == 1, options)
    origin = roles.origin
    _check_shards(shards, spellings, roles)

    def times() -> Iterator[str | None]:
        return chain.from_iterable(flat(x.table[origin.time]).to_pylist() for x in _batches(shards, schema, spellings))

    clock = TimeColumn(origin.time or "", times)
    done = 0
    for part in chain((ahead.popleft() for _ in range(len(ahead))), batches):
        shard, batch, place = part.shard, part.table, partial(part.place, origin.id)
        columns = _columns(batch, roles, shard.name, place, done)
        if origin.time:
            columns["time"] = arrays.numbers(clock.read(flat(batch[origin.time]).to_pylist(), place))
        columns |= _attributes(batch, roles)
        sheet_rows = part.sheet_rows if len(shards) == 1 else None
        yield Corpus(arrays.table(columns), replace(origin, notes=(*shard.notes, *origin.notes)), sheet_rows)
        done += batch.num_rows


def _joint_schema(shards: Sequence[RawTable]) -> tuple[pa.Schema, list[dict[str, str]]]:
    """Every shard's columns and, for each shard, its own spelling of those that it has."""
    kinds: dict[str, pa.DataType] = {}
    spellings = []
    for shard in shards:
        own, spelling = set(shard.schema.names), {}
        earlier = column_names.Index(x for x in kinds if x not in own)
        for field in shard.schema:
            joint = field.name if field.name in kinds else earlier.match(field.name) or field.name
            if kinds.get(joint) != arrays.TEXT_LIST:
                kinds[joint] = field.type
            spelling[joint] = field.name
        spellings.append(spelling)
    return pa.schema(kinds.items()), spellings


def _batches(shards: Sequence[RawTable], schema: pa.Schema, spellings: Sequence[dict[str, str]]) -> Iterator[_Part]:
    for shard, spelling in zip(shards, spellings, strict=True):
        row = 1
        for batch, sheet_rows in shard.batches():
            if batch.num_rows:
                columns = [_conformed(batch, spelling.get(field.name), field) for field in schema]
                yield _Part(shard, pa.Table.from_arrays(columns, schema=schema), row, sheet_rows)
                row += batch.num_rows


def _conformed(batch: pa.Table, column: str | None, field: pa.Field) -> pa.Array | pa.ChunkedArray:
    if column is None:
        return pa.nulls(batch.num_rows, field.type)
    if batch[column].type == field.type:
        return batch[column]
    return from_columns([batch[column].to_pylist()], pa.schema([field])).column(0)


def _check_shards(shards: Sequence[RawTable], spellings: Sequence[dict[str, str]], roles: Roles) -> None:
    origin = roles.origin
    needed = (*origin.text, *(origin.indicators or [origin.label]), origin.id, origin.group, origin.time)
    for shard, spelling in zip(shards, spellings, strict=True):
        if missing := [column for column in needed if column and column not in spelling]:
            raise DataError(
                f"{shard.name} lacks the column {missing[0]}, which other files of {origin.name} have. "
                "Name only files that have the same columns."
            )


def _columns(
    batch: pa.Table, roles: Roles, name: str, place: Callable[[int], str], done: int
) -> dict[str, pa.Array | pa.ChunkedArray]:
    origin = roles.origin
    columns = {"text": _text(batch, origin.text)}
    columns["id"] = (
        _filled(flat(batch[origin.id])).cast(pa.string()) if origin.id else arrays.row_numbers(done + 1, len(batch))
    )
    if origin.indicators:
        columns["label"] = label_cells.from_indicators(batch, origin.indicators, place)
    elif origin.label:
        cells = batch[origin.label]
        columns["label"] = (
            label_cells.several(cells, origin.separator) if roles.several else arrays.blank_as_null(cells)
        )
    if origin.group:
        columns["group"] = arrays.blank_as_null(flat(batch[origin.group]), trim=True)
    if roles.document:
        try:
            columns["document"] = arrays.numbers(
                np.array([int(x) for x in batch[roles.document].to_pylist()], np.int64)
            )
        except (TypeError, ValueError, OverflowError):
            raise DataError(f"{name}: the column document must hold a whole number in every row. Rename it.") from None
    return columns


def _attributes(batch: pa.Table, roles: Roles) -> dict[str, pa.ChunkedArray]:
    origin = roles.origin
    used = {*origin.text, *origin.indicators, origin.label, origin.id, origin.group, origin.time, roles.document}
    every = batch.column_names
    return {column_names.attribute(x, every): flat(batch[x]).cast(pa.string()) for x in every if x not in used}


def _text(batch: pa.Table, columns: Sequence[str]) -> pa.Array | pa.ChunkedArray:
    parts = [flat(batch[column], " ") for column in columns]
    if len(parts) == 1:
        return _filled(parts[0])
    rows = zip(*(part.to_pylist() for part in parts), strict=True)
    return arrays.strings([_BETWEEN_TEXTS.join(filter(None, row)) for row in rows])


def flat(column: pa.ChunkedArray, separator: str = "|") -> pa.Array | pa.ChunkedArray:
    """The column with each list joined into one string."""
    if not pa.types.is_list(column.type):
        return column
    return arrays.strings([None if items is None else separator.join(items) for items in column.to_pylist()])


def _filled(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return arrays.strings([cell or "" for cell in column.to_pylist()]) if column.null_count else column
