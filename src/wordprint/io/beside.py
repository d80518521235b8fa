"""Labels and groups that a caller gives as sequences beside the texts."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.memory import as_list
from wordprint.io.options import ReadOptions
from wordprint.io.tables.arrow import is_frame, open_frame
from wordprint.io.tables.raw import RawTable, batches_of, in_memory


def open_beside(texts: RawTable, labels: Any, groups: Any, options: ReadOptions) -> tuple[RawTable, ReadOptions]:
    """The table with a column for each sequence, and options that name those columns."""
    if isinstance(labels, str) or (labels is not None and options.label):
        raise SettingError("Give either labels, with one for each text, or the name of a column as label='...'.")
    table = texts.whole()
    if labels is not None:
        given = open_frame("labels", labels).whole() if is_frame(labels) else _column("label", labels, "labels")
        if not is_frame(labels) and _is_matrix(labels):
            raise DataError("labels is a matrix. Give a list of labels for each text, or a frame of named 0/1 columns.")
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
