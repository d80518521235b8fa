"""What DATA names: a file, standard input, or many shards."""

import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from wordprint.errors import DataError
from wordprint.io.exports.adapters import data_files
from wordprint.io.tables.detect import FORMATS, is_incidental, source_of
from wordprint.io.tables.file import TableFile, extension
from wordprint.io.tables.lines import is_fasttext

STANDARD_INPUT = "standard input"


def names_files(data: Any) -> bool:
    """A list of strings is texts, so a list of files must hold Path objects."""
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(item, os.PathLike) for item in data)
    return isinstance(data, str | os.PathLike)


def name_of(data: Any) -> str:
    if not isinstance(data, list | tuple):
        return STANDARD_INPUT if os.fspath(data) == "-" else os.fspath(data)
    return name_of(data[0]) + (f" and {len(data) - 1:,} more" if len(data) > 1 else "")


def shards(data: Any) -> list[Path]:
    """The files that `data` names, in reading order: none for standard input or data in memory.

    A folder of tables or an export gives its files. Any other folder holds documents, and stands for itself.
    """
    if not names_files(data):
        return []
    return [path for path in _paths(data) if str(path) != "-"]


def _paths(data: Any) -> list[Path]:
    """The named paths, without the empty files that Spark and Hadoop write for a shard with no rows."""
    paths = _named(data)
    return [path for path in paths if not _is_empty_table(path)] or paths


def _is_empty_table(path: Path) -> bool:
    return extension(path.name) in FORMATS and path.is_file() and not TableFile(path, str(path)).start(1)


def _named(data: Any) -> list[Path]:
    if isinstance(data, list | tuple):
        return [path for item in data for path in _named(item)]
    text = os.fspath(data)
    if text == "-":
        return [Path(text)]
    expanded = os.path.expanduser(text) if "\0" not in text else ""  # noqa: PTH111 (Path would make "" the current folder)
    if os.path.exists(expanded):  # noqa: PTH110 (Path raises on a name that is too long)
        return _tables_in(Path(expanded)) or [Path(expanded)]
    if re.search(r"[*?\[]", expanded) and len(expanded) < 1000:
        found = map(Path, glob.glob(expanded, recursive=True))  # noqa: PTH207 (the pattern may be absolute)
        if files := _in_order(path for path in found if path.is_file() and not is_incidental(path.name)):
            return files
    if " " in text and not re.search(r"[/\\]|\.\w{1,8}$", text):
        raise DataError(
            f"{text[:60]!r}: no such file. To give a text itself, put it in a list, or pipe it in and name -."
        )
    raise DataError(f"{text[:200] or repr(text)}: no such file or folder.")


def _tables_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    try:
        if exported := data_files(folder):
            return _in_order(exported)
        files = _in_order(path for path in folder.iterdir() if not is_incidental(path.name))
    except OSError as error:
        raise DataError(f"{folder} cannot be read: {error.strerror}.") from None
    return files if all(path.is_file() and _is_table(path) for path in files) else []


def _is_table(path: Path) -> bool:
    return extension(path.name) in FORMATS or is_fasttext(TableFile(path, str(path), "utf-8"))


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """`part-2` before `part-10`, and the same on every system."""

    def key(path: Path) -> tuple[list[Any], str]:
        parts = re.split("([0-9]+)", path.as_posix())
        return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.as_posix()

    return sorted(paths, key=key)


@contextmanager
def opening(data: Any, encoding: str | None) -> Iterator[list[TableFile]]:
    """Open each file. Readers go back to the start, so a pipe is first copied to a private temporary file."""
    with ExitStack() as stack:
        sources = []
        for path in _paths(data):
            if str(path) != "-" and (path.is_file() or path.is_dir()):
                sources.append(source_of(path, encoding))
                continue
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="wordprint-"))
            copy = Path(folder, path.name)
            with copy.open("wb") as file:
                if str(path) != "-":
                    shutil.copyfileobj(stack.enter_context(path.open("rb")), file)
                elif hasattr(sys.stdin, "buffer"):
                    shutil.copyfileobj(sys.stdin.buffer, file)
                elif sys.stdin:
                    file.write(sys.stdin.read().encode())
            sources.append(TableFile(copy, name_of(path), encoding))
        yield sources
