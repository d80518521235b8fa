"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.header import SAMPLE_ROWS, filled, find_header, names_roles
from wordprint.io.tables.raw import RawTable, cell, in_memory
from wordprint.io.tables.sheets.size import check_size
from wordprint.io.tables.sheets.xml import Range, formulas_without_value, ods_merges
from wordprint.runtime.wording import counted, listed


class _Sheet(NamedTuple):
    first_row: int
    """The number that a spreadsheet shows beside the first of `rows`, which is the first to hold a value."""
    first_column: int
    """From 0."""
    rows: list[list[str]]


def open_excel(source: TableFile, wanted: frozenset[str]) -> RawTable:
    content = source.whole()
    found = _sheets(source, content)
    sheets = {title: sheet.rows for title, sheet in found.items()}
    if not sheets:
        raise DataError(f"{source.name} is empty.")
    # A cover or a sheet of notes may come first: the table names its columns, and is seldom tiny beside another sheet.
    longest = max(map(len, sheets.values()))
    title = max(sheets, key=lambda each: (_roles_named(sheets[each], wanted), 5 * len(sheets[each]) > longest))
    rows = sheets[title]
    header = find_header(rows[:SAMPLE_ROWS], wanted)
    notes = header.notes(source.name, rows)
    if others := [other for other in sheets if other != title]:
        notes.append(f"{source.name}: read the sheet {title!r}, and passed over {listed(others)}.")
    below = [at for at in range(header.first_data_row, len(rows)) if tuple(rows[at]) != header.cells]
    data = [at for at in below if filled(rows[at])]
    heads = header.cells or [""] * len(rows[0])
    if content.startswith(b"PK"):
        notes += _check_formulas(source.name, formulas_without_value(content, title), found[title], heads, wanted)
    used = [at for at, head in enumerate(heads) if head.strip() or any(rows[row][at] for row in data)]
    if len(used) == 1:  # In a single column an empty cell is an empty text, if a row follows it.
        data = list(dropwhile(lambda row: not filled(rows[row]), reversed(below)))[::-1]
    columns = column_names.distinct([heads[at] for at in used] if header.cells else header.columns(len(used)))
    cells = {x: [rows[row][at] for row in data] for x, at in zip(columns, used, strict=True)}
    return in_memory(source.name, cells, notes, found[title].first_row + np.array(data, np.int64))


def _check_formulas(
    name: str, cells: list[tuple[int, int]], sheet: _Sheet, heads: Sequence[str], wanted: frozenset[str]
) -> list[str]:
    """A formula that was never computed is an error in a column that the model may need, and a note elsewhere."""
    if not cells:
        return []
    named = dict(enumerate(heads, sheet.first_column))
    needed = {column for column, head in named.items() if names_roles([head], wanted)}
    row, column = next((place for place in cells if place[1] in needed), cells[0])
    message = (
        f"{name}, row {row + 1}, column {named.get(column) or column + 1}: the formula has no stored value "
        f"({counted(len(cells), 'such cell')} in all). Open the file in a spreadsheet program and save it again."
    )
    if column in needed:
        raise DataError(message)
    return [message]


def _roles_named(rows: Sequence[Sequence[str]], wanted: frozenset[str]) -> int:
    return min(2, max(names_roles(row, wanted) for row in rows[:30]))


def _sheets(source: TableFile, data: bytes) -> dict[str, _Sheet]:
    """The visible sheets that hold anything."""
    if not data:
        return {}
    try:
        if data.startswith(b"PK"):
            check_size(source.name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = ods_merges(data) if source.extension == ".ods" and data.startswith(b"PK") else None
        sheets = {
            sheet.name: _rows(
                book.get_sheet_by_name(sheet.name, load_merged_cells=merges is None),
                None if merges is None else merges.get(sheet.name, []),
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{source.name} cannot be read as a workbook ({error}). Save it again as xlsx.") from None
    return {title: sheet for title, sheet in sheets.items() if sheet.rows}


def _rows(sheet: CalamineSheet, merges: list[Range] | None) -> _Sheet:
    """A cell merged down gives its value to each row. `merges` are those that the library does not know."""
    rows: list[list[Any]] = sheet.to_python()
    empty = [""] * sheet.width
    for at, row in enumerate(rows):
        rows[at] = empty if row == empty else [(cell(value) or "").replace("\r\n", "\n") for value in row]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges is None else merges:
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in filter(filled, rows[first - top + 1 : last - top + 1]):
                row[column - left] = rows[first - top][column - left]
    kept = list(dropwhile(lambda row: not filled(row), rows))
    return _Sheet(top + 1 + len(rows) - len(kept), left, kept)
