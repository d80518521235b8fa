"""CSV and TSV.

Arrow parses a block whose quotes and rows are all regular. It takes a stray quote in silence and knows no line
numbers, so any other block goes through Python's strict reader, row by row.
"""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wordprint.corpus import arrays
from wordprint.errors import DataError
from wordprint.io import limits
from wordprint.io.formulas import unguard
from wordprint.io.tables.dialect import ONE_COLUMN, Dialect, ends_twice, find_dialect
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import Batch, RawTable, from_columns, schema_of
from wordprint.io.tables.swallowed import find_swallowed
from wordprint.runtime import threads
from wordprint.text.buffers import to_numpy

_QUOTE = ord('"')
_CACHED_BYTES = 1 << 17  # Searching this much at a time keeps the work in the processor's cache.
_BLOCKS_AHEAD = 2  # Two threads parse as fast as one can read and check, and each block takes memory.
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n|\r\r")


def open_delimited(source: TableFile, wanted: frozenset[str]) -> RawTable:
    dialect = find_dialect(source, wanted)
    reader = _Reader(source, dialect)
    return RawTable(source.name, reader.schema, reader.batches, reader.notes)


class _Cut(NamedTuple):
    data: bytes
    """What was carried over from the last block, and then a block."""
    carried: int
    rows: bytes
    """The part of the data that may be read now."""
    end: int | None
    """Where its last whole row ends, if its quotes are regular."""


class _Parsed(NamedTuple):
    batch: Batch
    used: int
    """How many bytes its rows took."""
    next_row: int


class _Reader:
    def __init__(self, source: TableFile, dialect: Dialect) -> None:
        self.source = source
        self.dialect = dialect
        self.schema = schema_of(source.name, dialect.header.columns(dialect.width))
        self.notes = list(dialect.notes)
        self.seen_short_row = False

    def batches(self) -> Iterator[Batch]:
        rest, offset, row = b"", self.dialect.offset, self.dialect.first_row
        for guess, table in threads.stream(self._with_table, self._guesses(), ahead=_BLOCKS_AHEAD):
            if len(rest) != guess.carried:  # An earlier block was out of the ordinary.
                guess, table = self._with_table(self._cut(rest, guess.data[guess.carried :]))
            data, rows = guess.data, guess.rows
            if not rows:
                if len(rest := data) > limits.ROW_BYTES:
                    raise limits.long_row(self.source.place(offset))
                continue
            if table is None:
                batch, used, next_row = self._irregular(rows, offset, row, last=False)
            else:
                batch, used, next_row = Batch(table, np.arange(row, row + len(table))), guess.end or 0, row + len(table)
            tidy, row = self._tidy(batch, offset, row) if batch.table.num_rows else None, next_row
            rest, offset = data[used:], offset + used
            if len(rest) > limits.ROW_BYTES:
                raise limits.long_row(self.source.place(offset))
            if tidy:
                yield tidy
        if rest.strip():
            yield self._tidy(self._irregular(rest, offset, row, last=True).batch, offset, row)

    def _cut(self, rest: bytes, block: bytes) -> _Cut:
        data = rest + block
        # In a single column a blank line is an empty cell, but only if a row follows it.
        rows = _to_last_value(data) if self.dialect.width == 1 else data
        return _Cut(data, len(rest), rows, None if self.dialect.padded else _end_of_rows(rows, self.dialect.delimiter))

    def _guesses(self) -> Iterator[_Cut]:
        """The blocks, cut as if those before them were regular, so that threads can parse them ahead."""
        rest, skip = b"", self.dialect.offset
        for block in self.source.blocks():
            yield (cut := self._cut(rest, block[skip:]))
            rest, skip = b"" if cut.end is None else cut.data[cut.end :], 0

    def _with_table(self, cut: _Cut) -> tuple[_Cut, pa.Table | None]:
        return cut, self._regular(cut.rows, cut.end)

    def _regular(self, data: bytes, end: int | None) -> pa.Table | None:
        """The whole rows in `data`, blank ones too, or None if anything in them is out of the ordinary."""
        delimiter = self.dialect.delimiter
        if end is None:
            return None
        if end == 0:
            return from_columns([[]] * len(self.schema), self.schema)
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(data).slice(0, end)),
                pyarrow.csv.ReadOptions(column_names=self.schema.names, use_threads=False, block_size=end + 1),
                pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=self.schema),
            )
        except pa.ArrowInvalid:
            return None
        if self.dialect.width == 1 and _BLANK_LINE.search(b"\n" + data):
            return None
        if delimiter == "\t" and b'"' in data and table.num_rows < data.count(b"\n") and self._is_unquoted(data):
            return None
        return table

    def _is_unquoted(self, data: bytes) -> bool:
        """Whether every line is a whole row of tabs. Many TSV files quote nothing, and their quotes are just text."""
        tabs = self.dialect.width - 1
        return self.dialect.delimiter == "\t" and all(x.count(b"\t") == tabs for x in io.BytesIO(data) if x.strip())

    def _irregular(self, data: bytes, offset: int, number: int, last: bool) -> _Parsed:
        lines = list(io.StringIO(self.source.text(data, offset), newline="\n"))
        delimiter, width, unquoted = self.dialect.delimiter, self.dialect.width, self._is_unquoted(data)
        rows, numbers, at = [], [], 0
        while at < len(lines):
            row, taken = lines[at].rstrip("\r\n").split(delimiter), 1
            if '"' in lines[at] or self.dialect.padded:
                following = (lines[each] for each in range(at, at + 1 if unquoted else len(lines)))
                reader = csv.reader(following, delimiter=delimiter, skipinitialspace=self.dialect.padded, strict=True)
                try:
                    parsed = next(reader)
                    if len(parsed) == width or not unquoted:
                        row, taken = parsed, reader.line_num
                except csv.Error as error:
                    # `"Fine" she said` starts with a quote, but is no quoted cell.
                    as_typed = len(row) == width and all(cell.count('"') % 2 == 0 for cell in row)
                    if not (unquoted or as_typed):
                        if "end of data" in str(error) and not last:
                            break
                        raise _bad_quote(self._place(offset, at, number)) from None
            if width == 1 or any(cell.strip() for cell in row):
                rows.append(row if len(row) == width else self._fitted(row, offset, at, number))
                numbers.append(number)
            at += taken
            number += 1 + ends_twice(lines[at - 1])
        columns = list(zip(*rows, strict=True)) or [()] * width
        used = len(data) - sum(len(line.encode()) for line in lines[at:])
        return _Parsed(Batch(from_columns(columns, self.schema), np.array(numbers, np.int64)), used, number)

    def _place(self, offset: int, lines_on: int, row: int) -> str:
        """The line for an editor and, where cells of several lines make it differ, the row for a spreadsheet."""
        line = self.source.line(offset) + lines_on
        return f"{self.source.name}, line {line}" + (f" (row {row} in a spreadsheet)" if row != line else "")

    def _fitted(self, row: list[str], offset: int, line: int, number: int) -> list[str]:
        width = self.dialect.width
        if self.dialect.delimiter == ONE_COLUMN:
            return [ONE_COLUMN.join(row)]
        if len(row) > width:
            mark = "tab" if self.dialect.delimiter == "\t" else repr(self.dialect.delimiter)
            raise DataError(
                f"{self._place(offset, line, number)}: {len(row)} cells, but the table has {width} columns. "
                f"Put double quotes around a cell that holds a {mark}."
            )
        if not self.seen_short_row:
            self.seen_short_row = True
            self.notes.append(
                f"{self._place(offset, line, number)} is the first row with fewer than {width} cells. "
                "The missing cells were read as empty."
            )
        return row + [""] * (width - len(row))

    def _refuse_swallowed(self, batch: Batch, position: int, offset: int, first_row: int) -> None:
        if batch.rows is not None and (found := find_swallowed(batch.table, position, self.dialect.delimiter)):
            at, lines = found
            breaks = sum(cell.count("\n") for column in batch.table.columns for cell in column[:at].to_pylist())
            row = int(batch.rows[at])
            raise DataError(
                f"{self._place(offset, row - first_row + breaks, row)}: a quote opens a cell that runs over "
                f"{lines:,} lines, which look like whole rows. Remove the stray quotes on its first and last lines. "
                "If it really is one cell, save the table as xlsx or JSON Lines."
            )

    def _tidy(self, batch: Batch, offset: int, first_row: int) -> Batch:
        """Check the rows that start at this offset and row number, and drop those that hold no data."""
        marks = [_marks_in(column) for column in batch.table.columns]
        if self.dialect.width > 1:
            for position in (position for position, found in enumerate(marks) if "\n" in found):
                self._refuse_swallowed(batch, position, offset, first_row)
            batch = _without(batch, [""] * self.dialect.width)
            if self.dialect.header.cells:  # Files joined end to end repeat their header.
                batch = _without(batch, [cell.strip() for cell in self.dialect.header.columns(self.dialect.width)])
        columns = [_as_written(x, found) for x, found in zip(batch.table.columns, marks, strict=True)]
        return Batch(pa.Table.from_arrays(columns, schema=self.schema), batch.rows)


def _to_last_value(data: bytes) -> bytes:
    """The data without the blank lines at its end."""
    filled = len(data.rstrip())
    return data[: data.find(b"\n", filled) + 1] if filled else b""


def _end_of_rows(data: bytes, delimiter: str) -> int | None:
    """Where the last whole row ends, if every quote opens a cell, closes one or is doubled (RFC 4180)."""
    if b'"' not in data:
        return len(data)
    codes = np.frombuffer(data, np.uint8)
    starts = range(0, len(codes), _CACHED_BYTES)
    quotes = np.concatenate([at + np.flatnonzero(codes[at : at + _CACHED_BYTES] == _QUOTE) for at in starts])
    borders = np.zeros(256, bool)
    borders[list(f'"\r\n{delimiter}'.encode())] = True
    # The data ends with a line feed, which index -1 also finds for a quote at the very start.
    if not (borders[codes[quotes[::2] - 1]].all() and borders[codes[quotes[1::2] + 1]].all()):
        return None
    end = len(data)
    while (before := int(np.searchsorted(quotes, end))) % 2:
        end = data.rfind(b"\n", 0, quotes[before - 1]) + 1
    return end


def _without(batch: Batch, row: list[str]) -> Batch:
    """The batch less the rows that equal `row`, but for the space around their cells."""
    table, same = batch.table, None
    for position in sorted(range(len(row)), key=lambda each: table.column(each).nbytes):
        equal = pc.equal(pc.utf8_trim(table.column(position), " \t\xa0\ufeff"), arrays.scalar(row[position]))
        same = equal if same is None else pc.and_(same, equal)
        if not pc.any(same).as_py():
            return batch
    other = pc.invert(same)
    kept = to_numpy(other.cast(pa.int8()), np.int8).astype(bool)
    return Batch(table.filter(other), None if batch.rows is None else batch.rows[kept])


def _marks_in(column: pa.ChunkedArray) -> set[str]:
    """Which of the line feed, the carriage return and the apostrophe occur in the column. This search is fast."""
    contents = [chunk.buffers()[2].to_pybytes() for chunk in column.chunks if chunk.buffers()[2]]
    return {mark for mark in "\r\n'" for content in contents if mark.encode() in content}


def _as_written(column: pa.ChunkedArray, marks: set[str]) -> pa.ChunkedArray | pa.Array:
    """Cells without the formula guard, and with the same line ends whichever system saved the file."""
    if "\r" in marks:
        column = pc.replace_substring(column, "\r\n", "\n")
    quoted = column.filter(pc.starts_with(column, "'")).to_pylist() if "'" in marks else []
    if any(unguard(cell) != cell for cell in quoted):
        return arrays.strings([unguard(cell) for cell in column.to_pylist()])
    return column


def _bad_quote(place: str) -> DataError:
    return DataError(
        f"{place}: a quote is never closed, or is closed in the middle of a cell. "
        'Close it, and double any quote inside a quoted cell ("").'
    )
