"""The forms in which cells hold labels: joined by a separator, as a printed list, or as columns of 0 and 1."""

import ast
import json
from collections.abc import Callable, Sequence

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Origin
from wordprint.errors import DataError
from wordprint.runtime.wording import option

TRUTH = {"1": True, "1.0": True, "1,0": True, "true": True, "0": False, "0.0": False, "0,0": False, "false": False}


def list_literal(cell: str) -> list[str] | None:
    """The items of `['joy', 'anger']`, which is how a list ends up in a CSV file. None for any other cell."""
    cell = cell.strip()
    if not (cell.startswith("[") and cell.endswith("]")) or "[" in cell[1:] or len(cell) > 100_000:
        return None
    try:
        items = json.loads(cell)
    except (ValueError, RecursionError):
        try:  # NumPy prints no commas, and Python would join the strings.
            items = ast.literal_eval(cell.replace("' '", "', '"))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
    return [str(item) for item in items] if all(isinstance(item, str | int) for item in items) else None


def label_lists(batch: pa.Table, origin: Origin, place: Callable[[int], str]) -> pa.Array:
    """A list of labels for each row. `place` says where the row at a position is, for a message."""
    if origin.indicators:
        return _from_indicators(batch, origin.indicators, place)
    return _from_cells(batch[origin.label], origin.separator)


def _from_cells(column: pa.ChunkedArray, separator: str | None) -> pa.Array:
    """A blank cell is null, since it cannot be told from a row that nobody labelled."""

    def split(cell: str | list[str] | None) -> list[str] | None:
        if isinstance(cell, str):
            if not cell.strip():
                return None
            items = list_literal(cell)
            cell = items if items is not None else cell.split(separator) if separator else [cell]
        return None if cell is None else list(dict.fromkeys(item.strip() for item in cell if item.strip()))

    return arrays.string_lists([split(cell) for cell in column.to_pylist()])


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
