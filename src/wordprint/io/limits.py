"""Limits on a table. They lie far above real use, and keep a damaged or hostile file from filling the memory."""

from wordprint.errors import DataError

MB = 1 << 20

BLOCK_BYTES = 4 * MB
"""How much is read at a time."""
ROW_BYTES = 64 * MB
COLUMNS = 20_000
DEPTH = 100
"""How deeply arrays and objects may nest in one JSON value."""
WHOLE_BYTES = 1024 * MB
"""For formats that cannot be streamed: a JSON document, or the unpacked parts of a workbook."""
SHEET_CELLS = 50_000_000
SPARSE_CELLS = 5_000_000
SPARSE_RATIO = 200
"""A workbook may span SPARSE_CELLS, or this many cells for each value if that is more. A cell takes 40 bytes."""
REPEATED_BYTES = 64 * MB
"""The total size of the cells that an OpenDocument file gives once with a count of repeats."""
UNPACKED_BYTES = 512 * MB
UNPACKED_RATIO = 200
"""A compressed file may unpack to UNPACKED_BYTES, or to this many times its size if that is more."""


class ChangedError(DataError):
    """A file changed while it was being read. Unlike a document that cannot be read, this is never passed over."""


def changed(name: str) -> ChangedError:
    return ChangedError(f"{name} changed while it was being read. Run again when nothing is writing to it.")


def past(place: str, what: str, limit: str, remedy: str) -> DataError:
    return DataError(f"{place}: {what} is past the limit of {limit}. {remedy}")


def long_row(place: str) -> DataError:
    return past(place, "a row", f"{ROW_BYTES // MB} MB", "Look for a quote that is never closed, or split the text.")


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise past(name, "the number of columns", f"{COLUMNS:,}", "Give each text a row of its own.")


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(UNPACKED_BYTES, UNPACKED_RATIO * packed):
        limit = f"{UNPACKED_BYTES // MB} MB and {UNPACKED_RATIO} times the file's size"
        raise past(name, "the unpacked size", limit, "If the file is sound, unpack it first.")


def check_whole(
    name: str, size: int, remedy: str = "Save it as CSV, JSON Lines or Parquet, which are streamed."
) -> None:
    if size > WHOLE_BYTES:
        raise past(name, "the size", f"{WHOLE_BYTES // MB:,} MB for this format", remedy)
