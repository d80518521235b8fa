"""Telling a file's format, and opening it with that format's reader."""

import os
import re
import zipfile
from pathlib import Path
from typing import Literal

import pyarrow as pa

from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.tables.dialect import ONE_COLUMN, find_dialect
from wordprint.io.tables.file import TableFile, extension
from wordprint.io.tables.json import is_json, open_json
from wordprint.io.tables.lines import PREFIX, is_fasttext, open_fasttext, open_lines
from wordprint.io.tables.raw import RawTable

Format = Literal["delimited", "excel", "json", "parquet", "fasttext", "lines"]

FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    ".ft": "fasttext",
}
_OTHER_PACKERS = re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a")


def read_table(path: str | os.PathLike[str], encoding: str | None = None) -> pa.Table:
    """A whole file as columns of strings (or lists of strings), under the names that the file gives them."""
    if not Path(path).is_file():
        raise DataError(f"{path}: no such file.")
    source = source_of(Path(path), encoding)
    wanted = frozenset({"file", "filename", "name", "path"})
    return open_table(source, find_format(source, wanted), wanted).whole()


def source_of(path: Path, encoding: str | None = None) -> TableFile:
    return TableFile(path, str(path), encoding, table_in_zip(path))


def table_in_zip(path: Path) -> str | None:
    """The name of the table in a zip archive that holds nothing else."""
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            members = [x for x in archive.namelist() if not x.endswith("/") and not is_incidental(Path(x).name)]
    except zipfile.BadZipFile as error:
        raise DataError(f"{path} is damaged or cut short ({error}). Get a fresh copy.") from None
    return members[0] if len(members) == 1 and extension(members[0]) in FORMATS else None


def is_incidental(name: str) -> bool:
    """Whether a file is one that systems, jobs and people leave beside data."""
    return bool(
        re.match(
            r"\.|~\$|_(success|metadata|common_metadata|started|committed)|readme|licen[cs]e|thumbs\.db$|desktop\.ini$",
            name,
            re.I,
        )
    )


def find_format(source: TableFile, wanted: frozenset[str], labelled: bool | None = None) -> Format:
    """Judge by the first bytes, then the extension, then the first lines. `wanted` has the expected columns' keys."""
    start, named = source.start(8), FORMATS.get(source.extension)
    if start.startswith(b"PAR1\x15") or named == "parquet":
        return "parquet"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or (named == "excel" and source.extension != ".xls"):
        return "excel"
    if _OTHER_PACKERS.match(start):
        raise DataError(f"{source.name} is compressed, but not with gzip or zip. Unpack it first.")
    if named in ("json", "fasttext"):
        return named
    if named:
        return "fasttext" if source.opening and re.match(rf"{PREFIX}[^\s,;]+\s", source.opening[0]) else "delimited"
    if is_json(source):
        return "json"
    if is_fasttext(source):
        return "fasttext"
    return "delimited" if _is_table(source, wanted, labelled) else "lines"


def _is_table(source: TableFile, wanted: frozenset[str], labelled: bool | None) -> bool:
    """Whether plain text is a table. Prose has commas too, so it takes a header or a need for labels to say so."""
    if len(source.opening) < 2:
        return any(
            {"text"} < {*map(column_names.key, re.split("[,;|\t]", x))} <= column_names.ROLES for x in source.opening
        )
    cells = {column_names.key(cell) for line in source.opening[:30] for cell in re.split('[,;|\t"]', line)}
    tabbed = all("\t" in line.strip() for line in source.opening[:5])
    if not (labelled or tabbed or cells & (column_names.ROLES | wanted)):
        return False
    try:
        dialect = find_dialect(source, wanted)
    except DataError:
        if labelled:
            raise
        return False
    header = dialect.header.cells or ()
    keys = set(map(column_names.key, header))
    if dialect.delimiter == ONE_COLUMN:
        return dialect.header.row == 0 and bool(keys & ({"text"} | wanted))
    if keys & ({"text"} | wanted) or len(keys & column_names.ROLES) > 1:
        return dialect.header.row == 0 or dialect.agreement > 0.5
    if dialect.agreement < 0.9:
        return False
    if labelled or (keys & column_names.ROLES and dialect.header.row == 0 and not dialect.padded):
        return True
    return dialect.delimiter == "\t" and (labelled is None or any(key.isdigit() for key in wanted))


def open_table(source: TableFile, kind: Format, wanted: frozenset[str]) -> RawTable:
    # The imports wait until here because Arrow's compute functions and the workbook reader are slow to load.
    if kind == "delimited":
        from wordprint.io.tables.delimited import open_delimited

        return open_delimited(source, wanted)
    if kind == "excel":
        from wordprint.io.tables.sheets.excel import open_excel

        return open_excel(source, wanted)
    if kind == "parquet":
        from wordprint.io.tables.arrow import open_parquet

        return open_parquet(source)
    if kind == "json":
        return open_json(source, wanted)
    return open_fasttext(source) if kind == "fasttext" else open_lines(source)
