"""How a delimited file is laid out, judged from its first rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from wordprint.errors import DataError
from wordprint.io import column_names, limits
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.header import SAMPLE_ROWS, Header, filled, find_header, names_roles

ONE_COLUMN = "\x1f"
"""Stands for the delimiter of a file that has none, so that its commas stay in the text."""
_SAMPLE_BYTES = 1 << 18


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    padded: bool
    """Whether a space follows each delimiter, as in a file typed by hand."""
    header: Header
    width: int
    offset: int
    """Where the data begins among the source's blocks."""
    first_row: int
    """The number that a spreadsheet shows for the first row of data. It does not show Excel's `sep=` line."""
    agreement: float
    """The share of the first rows that have as many cells as the header; 0 if there are no rows."""
    notes: tuple[str, ...]


def find_dialect(source: TableFile, wanted: frozenset[str]) -> Dialect:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_BYTES))
    lines = _first_lines(source)
    declared = re.fullmatch(r'"?sep=([,;|\t])"?[,;\t]*\s*', lines[0]) if lines else None  # Excel's hint
    skipped = int(bool(declared))
    body = lines[skipped:]
    delimiters = declared[1] if declared else "\t;,|" if source.extension != ".csv" else ",\t;|"
    # A first line that names two roles settles it, and saves reading the sample four times.
    settled = [each for each in delimiters if body and names_roles(body[0].split(each), wanted) > 1]
    samples = {delimiter: _parse(body, delimiter) for delimiter in settled or delimiters}
    delimiter = max(samples, key=lambda each: _fit(samples[each][0], wanted))
    rows, ends = samples[delimiter]
    if not any(map(filled, rows)):
        blank = "is empty" if len(rows) < SAMPLE_ROWS else f"has no values in its first {SAMPLE_ROWS} rows. Delete them"
        raise DataError(f"{source.name} {blank}.")
    if _is_one_column(rows, wanted):
        delimiter = ONE_COLUMN
        rows, ends = _parse(body, delimiter)
    limits.check_columns(source.name, max(map(len, rows)))
    header = find_header(rows, wanted)
    lengths = Counter(len(row) for row in rows[header.first_data_row :] if filled(row))
    width = len(header.cells) if header.cells else lengths.most_common(1)[0][0]
    agreement = lengths[width] / max(lengths.total(), 1)
    if lengths and min(lengths) > width and not any(filled(row[width:]) for row in rows):
        width = max(lengths)  # Every row but the header ends with a delimiter.
    first = rows[header.row]
    padded = len(first) > 1 and header.cells is not None and all(cell.startswith(" ") for cell in first[1:])
    padded = padded and all(row[1][:1] in " " for row in rows[header.first_data_row :] if len(row) > 1)
    data_line = skipped + (ends[header.first_data_row - 1] if header.first_data_row else 0)
    if header.cells and any("\n" in cell and delimiter in cell for cell in header.cells):
        line = skipped + (ends[header.row - 1] if header.row else 0) + 1
        raise DataError(f"{source.name}, line {line}: a quote in the header is never closed. Close it or remove it.")
    offset = sum(len(line.encode()) for line in lines[:data_line])
    first_row = header.first_data_row + 1 + sum(map(ends_twice, lines[skipped:data_line]))
    return Dialect(
        delimiter, padded, header, width, offset, first_row, agreement, tuple(header.notes(source.name, rows))
    )


def ends_twice(line: str) -> bool:
    """Whether a spreadsheet shows a blank row after this line, as Python's csv module can leave it on Windows."""
    return line.endswith("\r\r\n")


def _first_lines(source: TableFile) -> list[str]:
    block = next(source.blocks(min(2 * _SAMPLE_BYTES, limits.BLOCK_BYTES)), b"")
    end = block.find(b"\n", _SAMPLE_BYTES) + 1 or len(block)
    return list(io.StringIO(source.text(block[:end], 0), newline="\n"))


def _parse(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, read leniently, and the line on which each ends."""
    reader = csv.reader((line.replace("\r", "") for line in lines), delimiter=delimiter)
    parsed = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
    if delimiter == "\t" and parsed and parsed[-1][1] > len(parsed):
        plain = [line.replace("\r", "").rstrip("\n") for line in lines[:SAMPLE_ROWS]]
        if len(tabs := {line.count("\t") for line in plain if line.strip()}) == 1 and tabs != {0}:
            parsed = [(line.split("\t"), end) for end, line in enumerate(plain, 1)]
    return [row for row, _ in parsed], [end for _, end in parsed]


def _fit(rows: list[list[str]], wanted: frozenset[str]) -> tuple[int, float]:
    """A delimiter is right if it lays bare the names of columns or, failing that, cuts rows into equal numbers."""
    rows = [row for row in rows if "".join(row).strip()]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 0.0
    width, count = widths.most_common(1)[0]
    named = names_roles(rows[0], wanted) * (len(rows[0]) > 1)
    named = max(named, *(names_roles(row, wanted) * (len(row) == width and 2 * count > len(rows)) for row in rows[:30]))
    return named, count / len(rows)


def _is_one_column(rows: list[list[str]], wanted: frozenset[str]) -> bool:
    rows = [row for row in rows if "".join(row).strip()]
    if any(len(row) > 1 and names_roles(row, wanted) > (position > 0) for position, row in enumerate(rows[:30])):
        return False
    if len(rows[0]) == 1 and column_names.key(rows[0][0]) in column_names.TEXT | wanted:
        return True
    if len(rows[0]) > 1 and all(len(cell.split()) == 1 and cell[0] != " " for cell in rows[0]):
        return False
    return _fit(rows, wanted)[1] < 0.6 and 5 * sum(len(row) == 1 for row in rows) >= len(rows)
