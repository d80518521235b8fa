"""A writer for each format. Columns hold strings, numbers, nulls or lists of strings."""

import json
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.io.formulas import guard
from wordprint.io.tables.lines import format_line

Writer = Callable[[Iterable[pa.Table], pa.Schema, IO[bytes]], None]

BETWEEN_LABELS = "|"
_ROWS_AT_ONCE = 4096
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL = 1_048_576, 16_384, 32_767
# Spreadsheets in much of Europe cut a CSV file at semicolons, which would lay bare a formula after one.
_NEEDS_QUOTES = {",": re.compile(r'[,"\r\n]|[;\t]\s*[=+\-@]'), "\t": re.compile(r'[\t"\r\n]')}


def write_csv(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes], delimiter: str = ",") -> None:
    needs_quotes = _NEEDS_QUOTES[delimiter].search

    def cell(value: Any) -> str:
        if isinstance(value, list):
            value = BETWEEN_LABELS.join(value)
        if not isinstance(value, str):
            return "" if value is None else str(value)
        value = guard(value)
        return '"' + value.replace('"', '""') + '"' if needs_quotes(value) else value

    def lines(rows: Iterable[Iterable[Any]]) -> bytes:
        return "".join((delimiter.join(map(cell, row)) or '""') + "\n" for row in rows).encode()

    if schema.names:
        file.write(lines([schema.names]))
    for rows in _rows(tables):
        file.write(lines(rows))


def write_json_lines(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    for records in _records(tables, schema):
        file.write("".join(record + "\n" for record in records).encode())


def write_json(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    file.write(b"[")
    for number, records in enumerate(_records(tables, schema)):
        file.write(((",\n" if number else "\n") + ",\n".join(records)).encode())
    file.write(b"\n]\n")


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table if table.schema == schema else table.cast(schema))


def write_fasttext(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    """Only the text and the labels: the format has no place for other columns."""
    if "text" not in schema.names:
        raise SettingError("fastText's lines need a text, and this table has none. Write it as .csv or .jsonl.")
    columns = [column for column in ("text", "label") if column in schema.names]
    for rows in _rows(table.select(columns) for table in tables):
        lines = (format_line(text or "", _as_labels(*label)) for text, *label in rows)
        file.write("".join(lines).encode())


def write_xlsx(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    import xlsxwriter

    if len(schema) > _SHEET_COLUMNS:
        raise _past_excel(f"{len(schema):,} columns", f"{_SHEET_COLUMNS:,}")
    with tempfile.TemporaryDirectory(prefix="wordprint-") as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        try:
            for column, name in enumerate(schema.names):
                _write_cell(sheet, 0, column, name)
            for number, row in enumerate((row for rows in _rows(tables) for row in rows), 1):
                if number >= _SHEET_ROWS:
                    raise _past_excel("more rows", f"{_SHEET_ROWS - 1:,}")
                for column, value in enumerate(row):
                    _write_cell(sheet, number, column, value)
        except BaseException:
            with suppress(xlsxwriter.exceptions.FileCreateError):
                book.close()  # Only this releases the scratch file, which Windows cannot delete while it is open.
            raise
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError behind it, such as a full disk.


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, list):
        value = BETWEEN_LABELS.join(value)
    if isinstance(value, str):
        if len(value) > _SHEET_CELL:
            raise _past_excel(f"a cell of {len(value):,} characters in row {row:,}", f"{_SHEET_CELL:,}")
        if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take this for its own markup.
            sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
        else:
            sheet.write_string(row, column, value)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif value is not None:
        sheet.write_number(row, column, value)


def _past_excel(what: str, limit: str) -> DataError:
    return DataError(f"The table has {what}, past Excel's limit of {limit}. Write it as .csv or .parquet.")


def _as_labels(label: Any = None) -> list[str]:
    return label if isinstance(label, list) else [] if label in (None, "") else [str(label)]


def _rows(tables: Iterable[pa.Table]) -> Iterator[list[tuple[Any, ...]]]:
    for table in tables:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            if batch.num_rows:
                yield list(zip(*map(_values, batch.columns), strict=True))


def _values(column: pa.Array) -> list[Any]:
    if not pa.types.is_floating(column.type):
        return column.to_pylist()
    values = [value if value is not None and math.isfinite(value) else None for value in column.to_pylist()]
    # Widened to a double, the float32 0.9 would be printed as 0.8999999761581421.
    return values if column.type == pa.float64() else [value and float(f"{value:.7g}") for value in values]


def _records(tables: Iterable[pa.Table], schema: pa.Schema) -> Iterator[list[str]]:
    encode, columns = json.JSONEncoder(ensure_ascii=False).encode, schema.names
    for rows in _rows(tables):
        yield [encode(dict(zip(columns, row, strict=True))) for row in rows]


WRITERS: dict[str, Writer] = {
    ".csv": write_csv,
    ".tsv": partial(write_csv, delimiter="\t"),
    ".xlsx": write_xlsx,
    ".json": write_json,
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
    ".parquet": write_parquet,
    ".txt": write_fasttext,
    ".ft": write_fasttext,
}
