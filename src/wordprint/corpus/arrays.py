"""Arrow arrays made from buffers.

`pa.array`, `pa.scalar`, `to_numpy` and compute calls on Python values all import pandas where it is installed,
which takes longer than predicting a line. These do not.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from wordprint.text import buffers

TEXT = pa.large_string()
TEXT_LIST = pa.list_(pa.string())


def strings(values: Sequence[str | None], kind: pa.DataType = TEXT) -> pa.Array:
    offsets, data = buffers.from_strings(values).buffers()[1:]
    if kind != TEXT:
        offsets = pa.py_buffer(np.frombuffer(offsets, np.int64).astype(np.int32))
    return pa.Array.from_buffers(kind, len(values), [_validity(values), offsets, data])


def string_lists(values: Sequence[Sequence[str] | None]) -> pa.Array:
    items = strings([item for row in values for item in row or ()], pa.string())
    offsets = pa.py_buffer(np.cumsum([0, *(len(row or ()) for row in values)], dtype=np.int32))
    return pa.Array.from_buffers(TEXT_LIST, len(values), [_validity(values), offsets], children=[items])


def numbers(values: np.ndarray) -> pa.Array:
    """Integers or floats, with NaN as null."""
    values = np.ascontiguousarray(values)
    validity = bits(~np.isnan(values)) if values.dtype.kind == "f" else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(values)])


def row_numbers(first: int, count: int) -> pa.Array:
    if count > 1000:  # A cast loads Arrow's compute functions, which a few rows do not repay.
        return numbers(np.arange(first, first + count)).cast(pa.string())
    return strings([str(number) for number in range(first, first + count)], pa.string())


def blank_as_null(column: pa.Array | pa.ChunkedArray, trim: bool = False) -> pa.Array | pa.ChunkedArray:
    import pyarrow.compute as pc

    trimmed = pc.utf8_trim_whitespace(column)
    kept = pc.if_else(pc.equal(trimmed, scalar("")), pa.nulls(1, TEXT)[0], trimmed if trim else column)
    return kept.cast(pa.string())


def scalar(value: str, kind: pa.DataType = TEXT) -> pa.Scalar:
    return strings([value], kind)[0]


def table(columns: dict[str, pa.Array | pa.ChunkedArray]) -> pa.Table:
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def string_table(columns: Mapping[str, Sequence[str | None]], kind: pa.DataType = TEXT) -> pa.Table:
    return table({name: strings(cells, kind) for name, cells in columns.items()})


def _validity(values: Sequence[object]) -> pa.Buffer | None:
    return bits(np.array([value is not None for value in values])) if None in values else None


def bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def in_batches(table: pa.Table, size: int = 4 << 20) -> Iterator[pa.Table]:
    """Slices of about `size` bytes each."""
    rows = max(1, table.num_rows * size // max(table.nbytes, 1))
    for start in range(0, table.num_rows, rows):
        yield table.slice(start, rows)
