"""Several raw tables, such as the shards of one export, read as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.tables.raw import RawTable, from_columns
from wordprint.runtime.wording import listed


@dataclass(frozen=True)
class TablePart:
    """A batch of one shard, with the columns of all the shards."""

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


class JoinedTable:
    """It has every column that any shard has. Names that differ only by case or punctuation are one column."""

    def __init__(self, name: str, shards: Sequence[RawTable]) -> None:
        self._name = name
        self._shards: list[tuple[RawTable, dict[str, str]]] = []
        types: dict[str, pa.DataType] = {}
        for shard in shards:
            own, spelling = set(shard.schema.names), {}
            earlier = column_names.Index(x for x in types if x not in own)
            for field in shard.schema:
                joint = field.name if field.name in types else earlier.match(field.name) or field.name
                if types.get(joint) != arrays.TEXT_LIST:
                    types[joint] = field.type
                spelling[joint] = field.name
            self._shards.append((shard, spelling))
        self._schema = pa.schema(types.items())

    def parts(self) -> Iterator[TablePart]:
        """The batches, from the start at each call. An input with no rows gives one empty batch."""
        empty = True
        for shard, spelling in self._shards:
            row = 1
            for batch, sheet_rows in shard.batches():
                if batch.num_rows:
                    columns = [_conformed(batch, spelling.get(field.name), field) for field in self._schema]
                    yield TablePart(shard, pa.Table.from_arrays(columns, schema=self._schema), row, sheet_rows)
                    row, empty = row + batch.num_rows, False
        if empty:
            yield TablePart(self._shards[0][0], from_columns([[]] * len(self._schema), self._schema))

    def require(self, columns: Sequence[str]) -> None:
        """Refuse a shard that lacks one of these columns. A repeated column may occur fewer times in some."""
        for shard, spelling in self._shards:
            if missing := [column for column in columns if column not in spelling and not column_names.is_copy(column)]:
                raise DataError(
                    f"{shard.name} lacks the column {missing[0]}, which other files of {self._name} have. "
                    "Name only files that have the same columns."
                )


def _conformed(batch: pa.Table, column: str | None, field: pa.Field) -> pa.Array | pa.ChunkedArray:
    if column is None:
        return pa.nulls(batch.num_rows, field.type)
    if batch[column].type == field.type:
        return batch[column]
    return from_columns([batch[column].to_pylist()], pa.schema([field])).column(0)
