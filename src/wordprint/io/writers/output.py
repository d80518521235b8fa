"""Writing a table, batch by batch, in the format that the file's extension names."""

import gzip
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.io.tables.file import extension
from wordprint.io.writers.formats import WRITERS, write_csv
from wordprint.runtime.files import PathLike, replacing
from wordprint.text.controls import without_controls


def check_format(path: PathLike | None) -> None:
    """Refuse, before any work is done, a name whose extension is of no format."""
    if str(path).lower().endswith(".xlsx.gz"):
        raise SettingError(f"{path}: a workbook is compressed already. Leave out .gz.")
    if path is None or str(path) == "-" or _is_device(path) or extension(Path(path).name) in WRITERS:
        return
    raise SettingError(f"{path}: the extension names no table format. Use one of {', '.join(WRITERS)}.")


def write(batches: Iterable[pa.Table], path: PathLike | None) -> int:
    """Write batches of one schema and return the number of rows. With no path, CSV goes to standard output.

    The file appears whole or not at all. To get a header with no rows, give one empty batch.
    A terminal always gets CSV, with a space for each control character. Pipes and files get the text as it is.
    """
    check_format(path)
    rows = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for batch in batches:
            rows += batch.num_rows
            yield batch

    rest = counted()
    first = next(rest, pa.Table.from_batches([], pa.schema([])))
    tables = chain([first], rest)
    if path is None or str(path) == "-":
        _to_standard_output(tables, first.schema)
        return rows
    with replacing(path) as draft, ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(draft.open("wb"))
        if file.isatty():
            write_csv(tables, first.schema, cast(IO[bytes], _Terminal(file)))
            return rows
        if Path(path).suffix.lower() == ".gz":  # With no name or time inside, the same rows give the same bytes.
            file = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        WRITERS.get(extension(Path(path).name), write_csv)(tables, first.schema, file)
    return rows


class _Terminal:
    """Stands between a writer and a terminal. Each write must be whole characters of UTF-8."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: bytes) -> None:
        self._file.write(without_controls(data.decode()).encode())


def _is_device(path: PathLike) -> bool:
    return Path(path).is_char_device() or Path(path).is_fifo()


def _to_standard_output(tables: Iterable[pa.Table], schema: pa.Schema) -> None:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):  # UTF-8 whatever the locale
        file = sys.stdout.buffer
        write_csv(tables, schema, cast(IO[bytes], _Terminal(file)) if sys.stdout.isatty() else file)
    else:  # A notebook's output takes only text.
        write_csv(tables, schema, held := io.BytesIO())
        text = held.getvalue().decode()
        sys.stdout.write(without_controls(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()
