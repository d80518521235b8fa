"""Measuring a workbook's sheets before they are loaded.

The library holds a sheet as a full rectangle and writes out repeated cells, so a file of a few hundred bytes could
ask for any amount of memory.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from wordprint.io import limits

_XLSX_TAG = re.compile(
    rb"<(?:\w+:)?(c|row)(?=[\s/>])(?:[^<>]*?\sr=.([A-Z]{0,3})(\d{1,10}))?[^<>]*+(?<=(.))>", re.DOTALL
)
ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^<>]*+)>")
_ODS_CELL_END = re.compile(rb"</table:(?:covered-)?table-cell|\Z")
ODS_REPEATS = re.compile(rb"number-(?:rows|columns)-repeated\s*=\s*.\+?(\d{1,20})")
_ODS_VALUE = re.compile(rb"office:[a-z-]*value|table:formula")


@dataclass
class _Extent:
    """How far a sheet's values reach."""

    height: int = 0
    width: int = 0
    values: int = 0
    """How many the file writes out. A repeated one counts once."""
    repeated_bytes: int = 0

    def add(self, row: int, column: int) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)
        self.values += 1


def check_size(name: str, data: bytes) -> None:
    """Refuse an xlsx or OpenDocument file that would take memory out of all proportion to its content."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check_unpacked(name, unpacked, len(data))
        limits.check_whole(name, unpacked)
        sheets = []
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                sheets.append(_xlsx_extent(archive.read(part)))
            elif part == "content.xml":
                sheets += _ods_extents(archive.read(part))
    if sum(sheet.repeated_bytes for sheet in sheets) > limits.REPEATED_BYTES:
        limit = f"{limits.REPEATED_BYTES // limits.MB} MB"
        raise limits.past(name, "the size of the repeated cells", limit, "Delete the copies, or save it as CSV.")
    if not sheets:
        return
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    what = f"a sheet whose values reach row {largest.height:,} and column {largest.width:,}"
    remedy = "Delete stray cells far from the table, or save it as CSV."
    if largest.height * largest.width > limits.SHEET_CELLS:
        raise limits.past(name, what, f"{limits.SHEET_CELLS:,} cells", remedy)
    allowed = max(limits.SPARSE_CELLS, limits.SPARSE_RATIO * sum(sheet.values for sheet in sheets))
    if sum(sheet.height * sheet.width for sheet in sheets) > allowed:
        limit = f"{limits.SPARSE_CELLS:,} cells for a workbook with under one in {limits.SPARSE_RATIO} filled"
        raise limits.past(name, what, limit, remedy)


@cache
def column_number(letters: bytes) -> int:
    return 26 * column_number(letters[:-1]) + letters[-1] - 64 if letters else 0


def _xlsx_extent(xml: bytes) -> _Extent:
    """A row or cell that gives no place follows the one before it."""
    extent, row, column = _Extent(), 0, 0
    for found in _XLSX_TAG.finditer(xml):
        tag, letters, number, last = found.groups()
        if tag == b"row":
            row, column = int(number) if number else row + 1, 0
            continue
        column = column_number(letters) if letters else column + 1
        if last != b"/":
            extent.add(int(number) if number else row, column)
    return extent


def _ods_extents(xml: bytes) -> Iterator[_Extent]:
    """Empty cells after the last value cost nothing, and spreadsheets write a million rows of them."""
    extent, row, rows, column, end = _Extent(), 0, 1, 0, 0
    for found in ODS_TAG.finditer(xml):
        tag, attributes = found.groups()
        repeats = int(count[1]) if (count := ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            yield extent
            extent, row = _Extent(), 0
        elif tag == b"table-row":
            row, rows, column = row + repeats, repeats, 0
        else:
            column += repeats
            if not _ODS_VALUE.search(attributes):
                continue
            extent.add(row, column)
            if rows * repeats > 1:
                if end < found.end():
                    closed = attributes.endswith(b"/")
                    end = found.end() if closed else _ODS_CELL_END.search(xml, found.end()).start()  # type: ignore[union-attr]
                extent.repeated_bytes += (rows * repeats - 1) * (end - found.start())
    yield extent
