"""The file that the page writes: a CSV table that grows by a line for each answer."""

import io
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordprint.corpus import arrays
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.answered_rows import excerpt
from wordprint.io.answers import REVIEW, Label
from wordprint.io.paths import names_files
from wordprint.io.tables.detect import read_table
from wordprint.io.writers.formats import write_csv
from wordprint.io.writers.output import write
from wordprint.runtime.files import replacing

COLUMNS = ("id", "text", "suggested", "label", "chosen")


def beside(data: Any) -> Path | None:
    """`tickets.answers.csv` for `tickets.csv`. None unless `data` is one file or folder."""
    paths = (list(data) if isinstance(data, list | tuple) else [data]) if names_files(data) else []
    if len(paths) != 1 or not ((path := Path(paths[0]).expanduser()).is_file() or path.is_dir()):
        return None
    if path.is_dir():
        path = path.resolve() if path.name in ("", "..") else path
        return path.with_name(f"{path.name}.answers.csv")
    return path.with_name(f"{Path(path.name.removesuffix('.gz')).stem}.answers.csv")


def in_order(given: Sequence[Any], own: Path | None) -> list[Any]:
    """The answers that were given, with the page's own file in its place among them unless they name it.

    The page asks only about rows that have no label, so another file's answer to one of them is a later correction.
    But once the page has reviewed labels, its answers are the corrections, and its file comes last.
    """
    if not (own and own.is_file() and own.stat().st_size):
        return list(given)
    if any(isinstance(each, str | os.PathLike) and Path(each).resolve() == own.resolve() for each in given):
        return list(given)
    table = read_table(own) if given else None
    chosen = table and column_names.match("chosen", table.column_names)
    return [*given, own] if table and chosen and REVIEW in table[chosen].to_pylist() else [own, *given]


def _cell(label: Label | None) -> str:
    """Several labels are a JSON list, which reads back as such with no flag. The reader takes no `[` inside one."""
    if not isinstance(label, list):
        return label or ""
    return "[" + json.dumps(label, ensure_ascii=False)[1:].replace("[", "\\u005b")


def _csv(rows: dict[str, list[str]]) -> bytes:
    table = arrays.string_table(rows)
    write_csv([table], table.schema, held := io.BytesIO())
    return held.getvalue()


class AnswersFile:
    """It is opened anew for each answer, so another process or a spreadsheet may change it in between."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._columns = list(COLUMNS)
        self._stamp: tuple[int, int] | None = None

    def append(self, id_: str, text: str, suggested: Label | None, label: Label | None, chosen: str) -> bytes:
        """Return the line once it is on disk. If the disk is full, the file is left as it was."""
        if self._stamp is None or self._stamp != self._current_stamp():
            self._make_appendable()
        cells = dict(zip(COLUMNS, (id_, excerpt(text), _cell(suggested), _cell(label), chosen), strict=True))
        line = _csv({name: [cells.get(name, "")] for name in self._columns}).removeprefix(self._header())
        with self.path.open("ab", buffering=0) as file:
            size, written = file.tell(), 0
            try:
                while written < len(line):
                    written += file.write(line[written:])
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
        self._stamp = self._current_stamp()
        return line

    def remove(self, line: bytes) -> None:
        """Take back a line that `append` returned."""
        before, found, after = self.path.read_bytes().rpartition(b"\n" + line)
        if not found:
            raise DataError(f"Another program has rewritten {self.path}, so change that answer in the file.")
        with replacing(self.path) as draft:
            draft.write_bytes(before + b"\n" + after)

    def _current_stamp(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_size, status.st_mtime_ns)

    def _header(self) -> bytes:
        return _csv({name: [] for name in self._columns})

    def _make_appendable(self) -> None:
        """A spreadsheet may have saved the file with other columns, delimiters or encoding. Every cell is kept."""
        content = self.path.read_bytes() if self.path.exists() else b""
        is_utf8 = content.decode(errors="replace").encode() == content
        if content.startswith(self._header()) and content.endswith(b"\n") and is_utf8:
            return
        columns = dict.fromkeys(COLUMNS, arrays.strings([]))
        if content.strip():
            table = read_table(self.path)
            own = {column_names.match(name, table.column_names): name for name in COLUMNS}
            columns = dict.fromkeys(COLUMNS, arrays.strings([""] * len(table)))
            columns |= {own.get(name, name): table[name] for name in table.column_names}
        write([arrays.table(columns)], self.path)
        self._columns = list(columns)
