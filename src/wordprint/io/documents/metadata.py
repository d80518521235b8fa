"""A table of attributes, matched to documents by file name."""

import unicodedata
from collections import defaultdict
from pathlib import Path

from wordprint.errors import DataError
from wordprint.io.documents.formats.extract import stem
from wordprint.io.documents.listing import File
from wordprint.runtime.wording import counted, listed

_KEY_NAMES = ("file", "filename", "file_name", "file name", "path")


def matched(path: Path, files: list[File], notes: list[str]) -> dict[str, list[str | None]]:
    """The table's columns, with a value for each file. The key is the column that names the most files."""
    from wordprint.io.tables.detect import read_table

    table = read_table(path)
    columns = {
        name.strip(): [None if cell is None else str(cell).strip() or None for cell in table[name].to_pylist()]
        for name in table.column_names
    }
    spellings = [_spellings(file) for file in files]
    hits = {name: _rows(cells, spellings) for name, cells in columns.items()}
    key = max(hits, key=lambda name: (sum(map(bool, hits[name])), name.lower() in _KEY_NAMES), default=None)
    if key is None or not any(hits[key]):
        raise DataError(f"{path}: no column holds the names of the documents, such as {files[0].name}. Add one.")
    if key.lower() != "id":
        del columns[key]
    owners: dict[int, File] = {}
    for file, rows in zip(files, hits[key], strict=True):
        if len({tuple(cells[row] for cells in columns.values()) for row in rows}) > 1:
            raise DataError(f"{path}: {file.path} is on several rows that differ. Keep one.")
        if rows and (other := owners.setdefault(rows[0], file)).parts[:-1] != file.parts[:-1]:
            raise DataError(f"{path}: one row fits both {other.path} and {file.path}. Put their folders in {key}.")
    if missed := [file.path for file, rows in zip(files, hits[key], strict=True) if not rows]:
        notes.append(f"{path.name} has no row for {counted(len(missed), 'file')}: {listed(missed, 5)}.")
    return {name: [cells[rows[0]] if rows else None for rows in hits[key]] for name, cells in columns.items()}


def _spellings(file: File) -> list[str]:
    """The ways in which a table may name a file, the most exact first."""
    paths = ["/".join(file.parts[start:]) for start in range(len(file.parts))]
    return [spelling.casefold() for path in paths for spelling in (path, stem(path))]


def _rows(cells: list[str | None], spellings: list[list[str]]) -> list[list[int]]:
    """The rows that name each file. A cell may start with folders that lie above the one given."""
    exact, tails = defaultdict(list), defaultdict(list)
    for row, cell in enumerate(cells):
        if cell and len(cell) < 1000:
            parts = unicodedata.normalize("NFC", cell).casefold().replace("\\", "/").split("/")
            exact["/".join(parts)].append(row)
            for start in range(1, len(parts)):
                tails["/".join(parts[start:])].append(row)
    return [
        next((exact[name] for name in names if name in exact), tails.get(names[0]) or tails.get(names[1], []))
        for names in spellings
    ]
