"""Reading back a table of word frequencies that wordprint or stylo wrote.

wordprint writes a row for each text. stylo's table_with_frequencies.txt has a row for each word, spaces between its
cells, and no cell in its corner. Either way round is read.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordprint.errors import DataError, SettingError
from wordprint.io.formulas import unguard
from wordprint.io.paths import names_files
from wordprint.io.tables.detect import FORMATS, find_format, open_table
from wordprint.io.tables.file import TableFile
from wordprint.runtime.wording import option

_CORNERS = ("", "id", "(id)", "column 1")
_NUMBER = re.compile(r"-?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
_AUTHOR = re.compile(r"([^/]+)/.+|([^_]+)_.+")
_BYTE_ORDER_MARKS = "\xef\xbb\xbf\xff\xfe"
_MOST_HEADER_BYTES = 1 << 20


@dataclass(frozen=True, eq=False)
class SavedFrequencies:
    name: str
    ids: list[str]
    words: list[str]
    percent: np.ndarray
    """Texts by words."""

    @property
    def labels(self) -> list[str | None]:
        """The author in each id of the form `Author_Title` or `Author/Title`."""
        return [(match := _AUTHOR.fullmatch(id_)) and (match[1] or match[2]) for id_ in self.ids]


def read_frequencies(data: Any, encoding: str | None) -> SavedFrequencies | None:
    """The table in `data`, or None if that is anything but a file with names down its side and numbers in its cells."""
    if not names_files(data) or isinstance(data, list | tuple) or not Path(data).is_file():
        return None
    if not (rows := _rows(TableFile(Path(data), str(data), encoding))):
        return None
    header, *body = rows
    across, down = header[1 - len(body[0]) :], [row[0] for row in body]
    values = np.array([_numbers(str(data), line, row[1:], len(across)) for line, row in enumerate(body, 2)])
    if across == down:
        raise DataError(f"{data} holds distances, not frequencies. Give the table that {option('frequencies')} wrote.")
    if header[0] not in ("id", "(id)") and _like_words(down, values) > _like_words(across, values.T):
        return SavedFrequencies(str(data), across, down, values.T)
    return SavedFrequencies(str(data), down, across, values)


def refuse_frequencies(encoding: str | None, *inputs: Any) -> None:
    """For the jobs that cut texts into samples or segments, which a table cannot give."""
    for data in inputs:
        if read_frequencies(data, encoding):
            raise SettingError(
                f"{data} is a table of word frequencies, but this job needs the texts, to cut them into samples. "
                f"A map takes such tables, and with {option('questioned')} gives each text's nearest known one."
            )


def _rows(file: TableFile) -> list[list[str]] | None:
    """The cells, if the first two rows are those of a table of frequencies."""
    if FORMATS.get(file.extension) in ("excel", "parquet", "json"):
        return _typed_rows(file)
    if file.extension not in (".csv", ".tsv", ".tab", ".txt"):
        return None
    # The delimiters and the digits are ASCII, so the encoding need not be known yet.
    opening = file.start(_MOST_HEADER_BYTES).decode("latin-1").replace("\0", "").lstrip(_BYTE_ORDER_MARKS)
    start = re.split(r"[\r\n]+", opening, maxsplit=2)[:2]
    # R puts names in quotes, which tells a table with spaces between its cells from prose.
    for delimiter in ",;\t " if start[0].endswith('"') else ",;\t":
        try:
            if _is_table(list(csv.reader(start, delimiter=delimiter))):
                lines = (line for block in file.lines() for line in block if line.strip())
                return [[*map(unguard, row)] for row in csv.reader(lines, delimiter=delimiter)]
        except csv.Error:
            continue
    return None


def _typed_rows(file: TableFile) -> list[list[str]] | None:
    """Such a file cannot be looked into cheaply, so only one that opens with the column `id` is read whole."""
    wanted = frozenset({"id"})
    try:
        opened = open_table(file, find_format(file, wanted), wanted)
        names = opened.schema.names
        first = next(opened.batches()).table.slice(0, 1).to_pylist() if names[0] in _CORNERS else []
    except (DataError, StopIteration):  # The reader of texts will say what is wrong.
        return None
    if not _is_table([names, *([str(cell) for cell in row.values()] for row in first)]):
        return None
    columns = [column.to_pylist() for column in opened.whole().columns]
    return [names, *([cell or "" for cell in row] for row in zip(*columns, strict=True))]


def _is_table(start: list[list[str]]) -> bool:
    """A table of texts may open with numbers too, but its corner names a column. R leaves out the corner."""
    if len(start) < 2 or len(start[1]) < 3 or not all(map(_NUMBER.fullmatch, start[1][1:])):
        return False
    header, row = start
    corner = header[0].lower() if header else ""
    named = len(header) == len(row) and corner in (*_CORNERS, "word", "words")
    return (named and "text" not in header[1:3]) or len(header) == len(row) - 1


def _numbers(name: str, line: int, cells: Sequence[str], width: int) -> list[float]:
    if len(cells) != width:
        raise DataError(f"{name}, row {line}: {len(cells):,} frequencies under {width:,} names. Complete the row.")
    for cell in cells:
        if not _NUMBER.fullmatch(cell) or not 0 <= float(cell.replace(",", ".")) < np.inf:
            raise DataError(f"{name}, row {line}: {cell[:40]!r} is not a frequency. Give numbers of 0 or more.")
    return [float(cell.replace(",", ".")) for cell in cells]


def _like_words(names: list[str], values: np.ndarray) -> tuple[bool, float]:
    """Words are in small letters with no underscore, and by Zipf's law their totals vary far more than texts' do."""
    totals = values.sum(axis=1)
    return all(name == name.lower() and "_" not in name for name in names), totals.std() / max(totals.mean(), 1e-300)
