"""Turning the columns of raw tables into batches of a Corpus, all of one schema."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions
from wordprint.io.roles.find import RoleFinder
from wordprint.io.roles.kept import carried, chosen
from wordprint.io.roles.label_cells import label_lists
from wordprint.io.roles.times import TimeColumn
from wordprint.io.tables.joined import JoinedTable
from wordprint.io.tables.raw import RawTable

BETWEEN_TEXTS = "\n\n"


def assign_roles(name: str, shards: Sequence[RawTable], options: ReadOptions) -> Iterator[Corpus]:
    """Find the roles in the first batch, and apply them to every batch. An input with no rows gives one empty batch."""
    joined = JoinedTable(name, shards)
    parts = joined.parts()
    ahead = deque(islice(parts, 2))
    roles = RoleFinder(name, ahead[0].table, len(ahead) == 1, options, shards).roles()
    origin, used = roles.origin, roles.columns()
    joined.require(used)
    kept = chosen(options.keep, ahead[0].table.column_names, name)

    def time_cells() -> Iterator[str | None]:
        return chain.from_iterable(flat(part.table[origin.time]).to_pylist() for part in joined.parts())

    times, done = TimeColumn(origin.time or "", time_cells), 0
    for part in chain((ahead.popleft() for _ in range(len(ahead))), parts):
        batch, place = part.table, partial(part.place, origin.id)
        ids = (
            _filled(flat(batch[origin.id])).cast(pa.string()) if origin.id else arrays.row_numbers(done + 1, len(batch))
        )
        columns = {"text": _text(batch, origin.text), "id": ids}
        if origin.label:
            columns["label"] = (
                label_lists(batch, origin, place) if roles.several else arrays.blank_as_null(batch[origin.label])
            )
        if origin.group:
            columns["group"] = arrays.blank_as_null(flat(batch[origin.group]), trim=True)
        if roles.document:
            columns["document"] = _positions(batch[roles.document], part.shard.name)
        if origin.time:
            columns["time"] = arrays.numbers(times.read(flat(batch[origin.time]).to_pylist(), place))
        columns |= _attributes(batch, {*used, roles.document})
        for column in kept:
            cut = options.unit and column in origin.text
            columns[carried(column)] = pa.nulls(len(batch)) if cut else flat(batch[column])
        sheet_rows = part.sheet_rows if len(shards) == 1 else None
        yield Corpus(arrays.table(columns), replace(origin, notes=(*part.shard.notes, *origin.notes)), sheet_rows)
        done += len(batch)


def _positions(cells: pa.ChunkedArray, name: str) -> pa.Array:
    try:
        return arrays.numbers(np.array([int(cell) for cell in cells.to_pylist()], np.int64))
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{name}: the column document must hold a whole number in every row. Rename it.") from None


def _attributes(batch: pa.Table, used: set[str | None]) -> dict[str, pa.ChunkedArray]:
    every = batch.column_names
    return {column_names.attribute(x, every): flat(batch[x]).cast(pa.string()) for x in every if x not in used}


def _text(batch: pa.Table, columns: Sequence[str]) -> pa.Array | pa.ChunkedArray:
    parts = [flat(batch[column], " ") for column in columns]
    if len(parts) == 1:
        return _filled(parts[0])
    rows = zip(*(part.to_pylist() for part in parts), strict=True)
    return arrays.strings([BETWEEN_TEXTS.join(filter(None, row)) for row in rows])


def flat(column: pa.ChunkedArray, separator: str = "|") -> pa.Array | pa.ChunkedArray:
    """The column with each list joined into one string."""
    if not pa.types.is_list(column.type):
        return column
    return arrays.strings([None if items is None else separator.join(items) for items in column.to_pylist()])


def _filled(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return arrays.strings([cell or "" for cell in column.to_pylist()]) if column.null_count else column
