"""The forms in which cells hold labels: joined by a separator, as a printed list, or as columns or lists of 0 and 1."""

import ast
import json
import re
from collections.abc import Callable, Sequence

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Origin
from wordprint.errors import DataError
from wordprint.runtime.wording import option

TRUTH = {"1": True, "1.0": True, "1,0": True, "true": True, "0": False, "0.0": False, "0,0": False, "false": False}
_SAMPLE_ROWS = 300


def list_literal(cell: str) -> list[str] | None:
    """The items of `['joy', 'anger']`, which is how a list ends up in a CSV file. None for any other cell."""
    cell = cell.strip()
    if not (cell.startswith("[") and cell.endswith("]")) or "[" in cell[1:] or len(cell) > 100_000:
        return None
    if re.fullmatch(r"\[\s*(?:(?:[01]\.?|True|False)\s+)+(?:[01]\.?|True|False)\s*\]", cell):  # As NumPy prints it.
        return [item.rstrip(".") for item in cell[1:-1].split()]
    try:
        items = json.loads(cell)
    except (ValueError, RecursionError):
        try:  # NumPy prints no commas, and Python would join the strings.
            items = ast.literal_eval(cell.replace("' '", "', '"))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
    return [str(item) for item in items] if all(isinstance(item, str | int | float) for item in items) else None


def _items(cell: str | list[str] | None) -> list[str]:
    return (list_literal(cell) if isinstance(cell, str) else cell) or []


def holds_vectors(column: pa.ChunkedArray) -> bool:
    """Whether lists such as `[0, 1, 0]` have a place for each label, and are not lists of the labels 0 and 1."""
    rows = [items for cell in column.slice(0, _SAMPLE_ROWS).to_pylist() if (items := _items(cell))]
    binary = [all(item.casefold() in TRUTH or re.fullmatch(r"0\.\d+", item) for item in row) for row in rows]
    # A list of labels never names one twice. A few odd rows may pass here, so that they are reported with their place.
    repeats = [len(set(row)) < len(row) and all(x.isdigit() or x.casefold() in TRUTH for x in row) for row in rows]
    one_length = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    mostly_binary = sum(binary) >= 0.9 * len(rows)
    return 2 * sum(repeats) > len(rows) or (one_length and mostly_binary) or (all(binary) and any(repeats))


def label_lists(batch: pa.Table, origin: Origin, place: Callable[[int], str]) -> pa.Array:
    """A list of labels for each row. `place` says where the row at a position is, for a message."""
    if not origin.indicators:
        return arrays.string_lists(_from_cells(batch[origin.label], origin.separator))
    if origin.separator:
        rows = zip(*(_from_cells(batch[column], origin.separator) for column in origin.indicators), strict=True)
        return arrays.string_lists([list(dict.fromkeys(x for cell in row for x in cell or ())) or None for row in rows])
    if len(origin.indicators) == 1:
        return _from_vectors(batch[origin.indicators[0]], place)
    return _from_indicators(batch, origin.indicators, place)


def _from_cells(column: pa.ChunkedArray, separator: str | None) -> list[list[str] | None]:
    """A blank cell is null, since it cannot be told from a row that nobody labelled."""

    def split(cell: str | list[str] | None) -> list[str] | None:
        if isinstance(cell, str):
            if not cell.strip():
                return None
            items = list_literal(cell)
            cell = items if items is not None else cell.split(separator) if separator else [cell]
        return None if cell is None else list(dict.fromkeys(item.strip() for item in cell if item.strip()))

    return [split(cell) for cell in column.to_pylist()]


def _from_vectors(column: pa.ChunkedArray, place: Callable[[int], str]) -> pa.Array:
    """The positions that hold 1. An empty list is unlabelled."""
    rows: list[list[str] | None] = []
    width = 0
    for at, cell in enumerate(column.to_pylist()):
        values = [TRUTH.get(item.casefold()) for item in _items(cell)]
        width = width or len(values)
        if (values or str(cell or "").strip("[] ")) and (None in values or not values or len(values) != width):
            raise DataError(
                f"{place(at)}: the label is {str(cell)[:60]}, but the column was read as lists of {width} values, "
                "each 0 or 1. Mend the cell, or list the labels by name. Tags for each word are not read."
            )
        rows.append([str(position) for position, value in enumerate(values) if value] if values else None)
    return arrays.string_lists(rows)


def _from_indicators(batch: pa.Table, columns: Sequence[str], place: Callable[[int], str]) -> pa.Array:
    """The names of the columns that hold 1. A row is unlabelled only if all of them are blank."""
    rows: list[list[str] | None] = [None] * batch.num_rows
    for column in columns:
        for at, cell in enumerate(batch[column].to_pylist()):
            if value := str(cell or "").strip().casefold():
                if value not in TRUTH:
                    raise DataError(
                        f"{place(at)}: {column} holds {cell[:40]!r}, but was read as a label's column "
                        f"of 0 and 1. Mend the cell, or name the label's columns with {option('label')}."
                    )
                rows[at] = found = rows[at] or []
                if TRUTH[value]:
                    found.append(column)
    return arrays.string_lists(rows)
