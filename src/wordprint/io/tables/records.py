"""Tables made of Python values, as JSON and callers give them: records, rows or columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wordprint.errors import DataError
from wordprint.io import column_names, limits
from wordprint.io.tables.header import SAMPLE_ROWS, filled, find_header
from wordprint.io.tables.raw import Batch, RawTable, batches_of, cell, from_columns, in_memory, is_list, schema_of
from wordprint.runtime.wording import listed

Record = dict[str, Any]
RecordBlock = tuple[list[Record], np.ndarray | None]
"""Some records and, if each had a line of its own, the numbers of those lines."""


def flat(value: Any, name: str) -> Record:
    """A record with the fields of nested objects as `user.name`. A bare value is a text."""
    if not isinstance(value, Mapping):
        if is_list(value):
            _check_depth(value, name)
            return flat({str(position): item for position, item in enumerate(value, 1)}, name)
        return {"text": value}
    if all(type(key) is str and type(item) is str for key, item in value.items()):
        return dict(value)
    _check_depth(value, name)
    record: Record = {}
    for key, item in value.items():
        if isinstance(item, Mapping):
            record |= {f"{key}.{inner}": leaf for inner, leaf in flat(item, name).items()}
        else:
            record[str(key)] = item
    return record


def too_deep(place: str) -> DataError:
    return limits.past(place, "the nesting", f"{limits.DEPTH} levels", "Give each text a flat record.")


def _check_depth(value: Any, name: str) -> None:
    level = [value]
    for _ in range(limits.DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, Mapping) else item))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return
    raise too_deep(name)


def from_records(name: str, blocks: Callable[[], Iterable[RecordBlock]]) -> RawTable:
    """Any record may bring a new field, so the blocks are read once for the columns and again for the values."""
    fields: dict[str, None] = {}
    lists: set[str] = set()
    for block, _ in blocks():
        for record in block:
            if not record.keys() <= fields.keys():
                fields |= dict.fromkeys(record)
                limits.check_columns(name, len(fields))
            lists.update(key for key, value in record.items() if type(value) is not str and is_list(value))
    schema = schema_of(name, list(fields) or ["text"], lists)

    def batches() -> Iterator[Batch]:
        for block, lines in blocks():
            yield from batches_of(
                from_columns([[x.get(key) for x in block] for key in fields or ["text"]], schema), lines
            )

    return RawTable(name, schema, batches)


def from_values(name: str, values: Sequence[Any], wanted: frozenset[str]) -> RawTable:
    """A list of texts, of records, or of rows with or without a header."""
    if values and all(map(is_list, values)):
        _check_depth(list(values), name)
        rows = [["" if is_list(item) else cell(item) or "" for item in row] for row in values[:SAMPLE_ROWS]]
        header = find_header(rows, wanted) if any(map(filled, rows)) else None
        if header and header.row == 0 and header.cells and _keys(header.cells) & (column_names.TEXT | wanted):
            return _from_rows(name, header.cells, values[1:])
    records = [flat(value, name) for value in values]
    return from_records(name, lambda: [(records, None)])


def from_mapping(name: str, data: Mapping[Any, Any], wanted: frozenset[str]) -> RawTable:
    """One record, a wrapper around a list of records, or a table in any of pandas' orientations."""
    _check_depth(data, name)
    if isinstance(data.get("columns"), list) and isinstance(data.get("data"), list) and all(map(is_list, data["data"])):
        return _from_rows(name, [str(column) for column in data["columns"]], data["data"])
    known = column_names.TEXT | wanted
    tables = _record_lists(data)
    own = _keys(key for key, value in data.items() if isinstance(value, str))
    with_text = {key: rows for key, rows in tables.items() if known & _keys(rows[0])}
    if not own & ({"text"} | wanted) and (tables := with_text or ({} if own & known else tables)):
        if len(tables) > 1:
            raise DataError(f"{name} holds several lists of records: {listed(tables)}. Save one to a file.")
        return from_values(name, next(iter(tables.values())), wanted)
    values = list(data.values())
    if values and all(isinstance(value, Mapping) for value in values):
        if not all(str(key).isdigit() for key in values[0]) and not known & _keys(data):
            return from_values(name, [{"id": key, **value} for key, value in data.items()], wanted)
        index = list(dict.fromkeys(key for column in values for key in column))
        return in_memory(name, {str(key): [column.get(row) for row in index] for key, column in data.items()})
    if values and all(hasattr(value, "__len__") and not isinstance(value, str | Mapping) for value in values):
        return in_memory(name, {str(key): list(column) for key, column in data.items()})
    return from_values(name, [data] if data else [], wanted)


def _keys(names: Iterable[Any]) -> set[str]:
    return {column_names.key(str(name)) for name in names}


def _record_lists(data: Mapping[Any, Any], prefix: str = "") -> dict[str, list[Any]]:
    found = {}
    for key, value in data.items():
        if isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
            found[f"{prefix}{key}"] = value
        elif isinstance(value, Mapping) and key != "schema":
            found |= _record_lists(value, f"{prefix}{key}.")
    return found


def _from_rows(name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> RawTable:
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise DataError(f"{name}, row {number}: {len(row)} values, but the table has {len(header)} columns.")
    columns = column_names.distinct(header)
    return in_memory(name, {column: [row[at] for row in rows] for at, column in enumerate(columns)})
