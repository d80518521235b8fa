"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from itertools import dropwhile
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.header import SAMPLE_ROWS, filled, find_header, names_roles
from wordprint.io.tables.raw import RawTable, cell, in_memory
from wordprint.io.tables.sheet_size import check_size
from wordprint.runtime.wording import listed


def open_excel(source: TableFile, wanted: frozenset[str]) -> RawTable:
    found = _sheets(source)
    sheets = {title: rows for title, (_, rows) in found.items()}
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
    used = [at for at, head in enumerate(heads) if head.strip() or any(rows[row][at] for row in data)]
    if len(used) == 1:  # In a single column an empty cell is an empty text, if a row follows it.
        data = list(dropwhile(lambda row: not filled(rows[row]), reversed(below)))[::-1]
    columns = column_names.distinct([heads[at] for at in used] if header.cells else header.columns(len(used)))
    cells = {x: [rows[row][at] for row in data] for x, at in zip(columns, used, strict=True)}
    return in_memory(source.name, cells, notes, found[title][0] + np.array(data, np.int64))


def _roles_named(rows: Sequence[Sequence[str]], wanted: frozenset[str]) -> int:
    return min(2, max(names_roles(row, wanted) for row in rows[:30]))


def _sheets(source: TableFile) -> dict[str, tuple[int, list[list[str]]]]:
    """The visible sheets that hold anything."""
    if not (data := source.whole()):
        return {}
    try:
        if data.startswith(b"PK"):
            check_size(source.name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = source.extension != ".ods"  # The library cannot give those of an OpenDocument file.
        sheets = {
            sheet.name: _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=merges), merges)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{source.name} cannot be read as a workbook ({error}). Save it again as xlsx.") from None
    return {title: sheet for title, sheet in sheets.items() if sheet[1]}


def _rows(sheet: CalamineSheet, merges: bool) -> tuple[int, list[list[str]]]:
    """The first row with a value, and the rows from there on. A cell merged down gives its value to each row."""
    rows: list[list[Any]] = sheet.to_python()
    empty = [""] * sheet.width
    for at, row in enumerate(rows):
        rows[at] = empty if row == empty else [(cell(value) or "").replace("\r\n", "\n") for value in row]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else ():
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in filter(filled, rows[first - top + 1 : last - top + 1]):
                row[column - left] = rows[first - top][column - left]
    kept = list(dropwhile(lambda row: not filled(row), rows))
    return top + 1 + len(rows) - len(kept), kept
