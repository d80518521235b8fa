"""Data that a caller holds in memory, and the labels and groups that may be given as sequences beside it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions
from wordprint.io.tables.arrow import is_frame, open_frame
from wordprint.io.tables.raw import RawTable, batches_of, in_memory, is_list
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


def with_sequences(texts: RawTable, labels: Any, groups: Any, options: ReadOptions) -> tuple[RawTable, ReadOptions]:
    """The table with a column for each sequence, and options that name those columns."""
    if isinstance(labels, str) or (labels is not None and options.label):
        raise SettingError("Give either labels, with one for each text, or the name of a column as label='...'.")
    table = texts.whole()
    if labels is not None:
        if not is_frame(labels) and _is_matrix(labels):
            labels = labels.toarray() if hasattr(labels, "toarray") else np.asarray(labels)
            if not np.isin(labels, (0, 1)).all():
                raise DataError(
                    "labels is a matrix with values other than 0 and 1. Give a list of labels for each text."
                )
        given = open_frame("labels", labels).whole() if is_frame(labels) else _column("label", labels, "labels")
        table = _joined(table, given, "labels")
        options = replace(options, label=",".join(given.column_names))
    if groups is not None:
        table = _joined(table, _column("group", groups, "group"), "groups")
        options = replace(options, group="group")
    return RawTable(texts.name, table.schema, lambda: batches_of(table), texts.notes), options


def _is_matrix(labels: Any) -> bool:
    return getattr(labels, "ndim", 1) == 2 and labels.shape[1] > 1 and labels.dtype.kind in "biuf"


def _column(name: str, values: Any, what: str) -> pa.Table:
    if getattr(values, "shape", ())[1:] == (1,):
        values = values[:, 0]
    return in_memory(what, {name: as_list(values, what)}).whole()


def _joined(table: pa.Table, given: pa.Table, what: str) -> pa.Table:
    if given.num_rows != table.num_rows:
        raise DataError(f"There are {table.num_rows:,} texts but {given.num_rows:,} {what}. Give one for each text.")
    own = table.column_names
    table = table.rename_columns([column_names.attribute(x, own) if x in given.column_names else x for x in own])
    for name in given.column_names:
        table = table.drop_columns([name] if name in table.column_names else []).append_column(name, given[name])
    return table
