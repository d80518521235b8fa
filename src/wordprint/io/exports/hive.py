"""Hive partitions, as Spark, Arrow and pandas write them: a folder's name, `queue=cards`, gives a column's value."""

import re
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.io.exports.rows import with_column
from wordprint.io.tables.detect import FORMATS, is_incidental
from wordprint.io.tables.file import extension
from wordprint.io.tables.raw import RawTable

_PARTITION = re.compile(r"([^=]+)=(.*)")
_TIMES = ("year", "month", "day", "hour")
_NULL = "__HIVE_DEFAULT_PARTITION__"


def data_files(folder: Path) -> list[Path]:
    """The tables below a folder that holds only partitions."""
    entries = [path for path in folder.iterdir() if not is_incidental(path.name)]
    if not all(_PARTITION.fullmatch(path.name) and path.is_dir() for path in entries):
        return []
    below = (path for entry in entries for path in entry.rglob("*"))
    files = [path for path in below if path.is_file() and not is_incidental(path.name)]
    return files if all(extension(path.name) in FORMATS for path in files) else []


def with_partitions(table: RawTable, path: Path) -> RawTable:
    """The table with a column for each of the partitions that the file lies in, unless it has that column itself."""
    for found in takewhile(bool, (_PARTITION.fullmatch(folder.name) for folder in path.parents)):
        assert found
        if (column := unquote(found[1])) not in table.schema.names:
            value = None if found[2] == _NULL else unquote(found[2])
            table = with_column(table, pa.field(column, arrays.TEXT), partial(_repeated, value))
            timing = {column} if column.casefold() in _TIMES else set()
            table = replace(table, categories=table.categories | {column}, bookkeeping=table.bookkeeping | timing)
    return table


def _repeated(value: str | None, batch: pa.Table) -> list[str | None]:
    return [value] * len(batch)
