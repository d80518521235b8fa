"""Parquet files, and frames in memory: columns that have types of their own."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.errors import DataError
from wordprint.io import column_names, limits
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import Batch, RawTable, batches_of, from_columns, in_memory, schema_of
from wordprint.io.tables.records import flat


def open_parquet(source: TableFile) -> RawTable:
    import pyarrow.parquet as pq

    with source.path.open("rb") as file:
        packed = file.read(4) != b"PAR1"
    content = pa.py_buffer(source.whole()) if packed else None

    def opened() -> pq.ParquetFile:
        # Without a buffer size, a whole row group is read at once, and one group may be the whole file.
        return pq.ParquetFile(content or source.path, buffer_size=limits.MB, pre_buffer=False)

    try:
        with opened() as file:
            schema = _raw_schema(source.name, _flat(pa.Table.from_batches([], file.schema_arrow)))
            metadata = file.schema_arrow.metadata or {}
            size = sum(file.metadata.row_group(each).total_byte_size for each in range(file.num_row_groups))
            rows = min(max(1, file.metadata.num_rows * limits.BLOCK_BYTES // max(size, 1)), 4096)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(source, error) from None
    limits.check_unpacked(source.name, size, source.path.stat().st_size)

    def batches() -> Iterator[Batch]:
        # A dictionary-encoded column is far larger than the metadata says, so few rows are read at a time.
        pending: list[pa.Table] = []
        try:
            with opened() as file:
                for batch in file.iter_batches(rows, use_threads=False):
                    source.check_unchanged()
                    pending.append(_as_strings(_flat(pa.Table.from_batches([batch])), schema))
                    if 2 * sum(table.nbytes for table in pending) > limits.BLOCK_BYTES:
                        yield Batch(pa.concat_tables(pending).combine_chunks())
                        pending = []
        except (pa.ArrowException, OSError) as error:
            source.check_unchanged()
            raise _damaged(source, error) from None
        source.check_unchanged()
        if pending:
            yield Batch(pa.concat_tables(pending).combine_chunks())

    return RawTable(source.name, schema, batches, metadata=metadata)


def is_frame(data: Any) -> bool:
    return isinstance(data, pa.RecordBatchReader) or hasattr(type(data), "columns")


def open_frame(name: str, frame: Any) -> RawTable:
    """A pandas or Polars frame, or an Arrow table, read without importing its library."""
    if hasattr(frame, "iloc"):  # A pandas column may mix types, which Arrow refuses.
        if any(level is not None for level in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        columns = column_names.distinct(map(str, frame.columns))
        cells: dict[str, list[Any]] = {}
        for at, column in enumerate(columns):
            cells |= _fields(name, column, _series_values(frame.iloc[:, at]))
        return in_memory(name, cells)
    if type(frame).__name__ == "LazyFrame":
        frame = frame.collect()
    table = _flat(frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame))
    schema = _raw_schema(name, table)
    return RawTable(name, schema, lambda: batches_of(_as_strings(table, schema)), metadata=table.schema.metadata or {})


def _fields(name: str, column: str, values: list[Any]) -> dict[str, list[Any]]:
    """A column of dicts as a column for each field, like the JSON that it was loaded from. Any other stays whole."""
    if not (values and all(isinstance(value, dict) for value in values)):
        return {column: values}
    records = [flat({column: value}, name) for value in values]
    fields = dict.fromkeys(field for record in records for field in record)
    limits.check_columns(name, len(fields))
    return {field: [record.get(field) for record in records] for field in fields}


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _raw_schema(name: str, table: pa.Table) -> pa.Schema:
    lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
    return schema_of(name, table.column_names, [field.name for field in table.schema if type(field.type) in lists])


def _as_strings(table: pa.Table, schema: pa.Schema) -> pa.Table:
    columns = []
    for column, field in zip(table.columns, schema, strict=True):
        if column.type in (pa.string(), pa.large_string(), pa.string_view()) or pa.types.is_integer(column.type):
            columns.append(column.cast(arrays.TEXT))
        elif column.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
            columns.append(arrays.strings([x and x.decode(errors="backslashreplace") for x in column.to_pylist()]))
        else:
            columns.append(_spelled(column, field))
    return pa.Table.from_arrays(columns, schema=schema)


def _spelled(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    """Values as a person would type them. Those that Python cannot hold are missing, so that they stop nothing else."""
    try:
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
        elif column.type == pa.float32():  # By way of its shortest spelling, so that 0.1 stays 0.1.
            column = column.cast(pa.string()).cast(pa.float64())
        elif getattr(column.type, "value_type", None) == pa.float32() and field.type == arrays.TEXT_LIST:
            column = column.cast(pa.list_(pa.string())).cast(pa.list_(pa.float64()))
        return from_columns([column.to_pylist()], pa.schema([field])).column(0)
    except (ValueError, OverflowError, LookupError, pa.ArrowException):
        return pa.chunked_array([pa.nulls(len(column), field.type)])


def _series_values(series: Any) -> list[Any]:
    """NumPy spells a float32 in its own precision, which a Python float has lost."""
    return list(series.array) if str(series.dtype).lower() == "float32" else series.tolist()


def _damaged(source: TableFile, error: Exception) -> DataError:
    return DataError(f"{source.name} cannot be read as Parquet ({str(error).splitlines()[0]}). Get a fresh copy.")
