"""Data that a caller holds in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from wordprint.errors import DataError
from wordprint.io.tables.arrow import is_frame, open_frame
from wordprint.io.tables.raw import RawTable, in_memory, is_list
from wordprint.io.tables.records import from_mapping, from_values

NAME = "data"


def open_memory(data: Any, wanted: frozenset[str]) -> RawTable:
    """A frame, a mapping of columns, or a sequence of texts, records or rows."""
    if is_frame(data):
        return open_frame(NAME, data)
    if isinstance(data, Mapping):
        return from_mapping(NAME, data, wanted)
    values = as_list(data, "data")
    if all(type(value) is str for value in values):
        return in_memory(NAME, {"text": values})
    if all(is_list(value) and len(value) == 1 for value in values):
        return in_memory(NAME, {"text": [next(iter(value)) for value in values]})
    return from_values(NAME, values, wanted)


def as_list(values: Any, what: str) -> list[Any]:
    """A list, array, Series or iterator as a list of Python values."""
    if isinstance(values, str | bytes | set | frozenset | Mapping) or not isinstance(values, Iterable):
        raise DataError(f"{what} must be a list with one value a text, not {type(values).__name__}.")
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.to_pylist()
    for method in ("to_list", "tolist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)
