"""A codebook: the labels' names, and what they mean."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from wordprint.corpus.labels import fold_label
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.memory import open_memory
from wordprint.io.tables.detect import find_format, open_table, source_of
from wordprint.io.tables.raw import RawTable
from wordprint.runtime.wording import listed

_NAME = ("label", "labels", "name", "category", "class", "intent", "topic", "code")
_DESCRIPTION = ("description", "descriptions", "desc", "definition", "meaning", "explanation", "details")
_HEADINGS = {*_NAME, "categories", "classes", "intents", "topics", "names", "codes"} - {"code"}  # That can be a label.
_COLUMNS = frozenset({*_NAME, *_DESCRIPTION})


def read_codebook(source: Any) -> dict[str, str]:
    """Each label's description, which may be empty, in the order given.

    Args:
        source: A file or frame with the column `label` and an optional `description`, a file of one name a line, a
            list of names, or a mapping from names to descriptions.
    """
    place = "codebook"
    if isinstance(source, str | os.PathLike):
        place, entries = os.fspath(source), _from_file(Path(source))
    elif isinstance(source, Mapping) and not isinstance(source.get("label"), list):
        entries = source.items()
    elif isinstance(source, list | tuple | set) and all(isinstance(each, str | int) for each in source):
        entries = ((name, None) for name in (sorted(source) if isinstance(source, set) else source))
    else:
        entries = _from_table(open_memory(source, _COLUMNS))
    codebook: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for entry in entries:
        name, description = ("" if cell is None else str(cell).strip() for cell in entry)
        if description and not name:
            raise DataError(f"{place}: the description {listed([description])} has no label. Give it one.")
        if name:
            name = spellings.setdefault(fold_label(name), name)
            if description and codebook.get(name, "") not in ("", description):
                raise DataError(f"{place}: the label {name!r} has two descriptions. Join them in one row.")
            codebook[name] = description or codebook.get(name, "")
    if not codebook:
        raise DataError(f"{place} names no label. Give one name a line, or a table of label and description.")
    return codebook


def _from_file(path: Path) -> Iterable[tuple[Any, Any]]:
    """Names may hold commas, so lines are a table only under a header."""
    if not path.is_file():
        raise DataError(f"{path}: no such file. A codebook is a table of label and description, or one name a line.")
    if path.suffix.lower() == ".json":
        with suppress(ValueError):  # The reader of tables says what is wrong.
            found = json.loads(path.read_bytes())
            if isinstance(found, dict) and all(isinstance(each, str | None) for each in found.values()):
                return found.items()
    source = source_of(path)
    kind = find_format(source, _COLUMNS, True) if path.stat().st_size else "lines"
    if kind not in ("delimited", "lines"):
        return _from_table(open_table(source, kind, _COLUMNS))
    lines = [line.strip() for some in source.lines() for line in some if line.strip()]
    header = [column_names.key(cell) for cell in re.split("[,;|\t]", lines[0])] if lines else []
    if len(header) > 1 and _COLUMNS & {*header}:
        return _from_table(open_table(source, "delimited", _COLUMNS))
    quoted = [line[0] == line[-1] == '"' for line in lines]  # A spreadsheet quotes a name that holds a comma.
    marks = "\t" if path.suffix.lower() != ".csv" else "\t,;"
    if len(lines) > 1 and not any(quoted) and any(all(mark in line for line in lines) for mark in marks):
        raise DataError(f"{path} has columns but no header. Add a first line that names them label and description.")
    names = [next(csv.reader([line]))[0] if whole else line for line, whole in zip(lines, quoted, strict=True)]
    return _listed(names)


def _listed(names: list[Any]) -> Iterable[tuple[Any, Any]]:
    """A list of names may have a heading, and bullets."""
    names = names[bool(names) and column_names.key(str(names[0])) in _HEADINGS :]
    bullets = all(re.match(r"[-*•]\s", str(name)) for name in names)
    return ((name[2:] if bullets else name, None) for name in names)


def _from_table(table: RawTable) -> Iterable[tuple[Any, Any]]:
    whole = table.whole()
    name, description = (column_names.first_match(each, table.schema.names) for each in (_NAME, _DESCRIPTION))
    if not name and whole.num_columns == 1 and not description:
        # A sheet's first name was taken for a header. The readers call a column with no header `text`.
        return _listed([*(each for each in table.schema.names if each != "text"), *whole[0].to_pylist()])
    if not name:
        raise DataError(f"{table.name}: no column named label among {listed(table.schema.names)}. Rename one.")
    return zip(
        whole[name].to_pylist(), whole[description].to_pylist() if description else [""] * len(whole), strict=True
    )
