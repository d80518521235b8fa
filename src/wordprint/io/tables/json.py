"""JSON and JSON Lines, told apart by their content, since either is found under both extensions."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from wordprint.errors import DataError
from wordprint.io import limits
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import RawTable
from wordprint.io.tables.records import Record, RecordBlock, flat, from_mapping, from_records, from_values, too_deep

_SPACE = re.compile(r"[\s\ufeff]*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs) and (lost := [key for key, value in pairs if record[key] != value]):
        raise ValueError(f"the key {lost[0]!r} has two values in one object")
    return record


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)


def is_json(source: TableFile) -> bool:
    """Whether the file opens as JSON does, and not as a text such as `[urgent] my card broke` or `{name} wrote`."""
    start = " ".join(source.opening[:3])
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*"(?:[^"\\]|\\.)*"\s*(,\s*"|\]\s*$)', start))


def open_json(source: TableFile, wanted: frozenset[str], unwrap: Callable[[Any], Any] | None = None) -> RawTable:
    """`unwrap` may find a document's list of records, where it knows the layout."""
    if not source.opening:
        raise DataError(f"{source.name} is empty.")
    first = source.opening[0].strip()
    named_lines = source.extension in (".jsonl", ".ndjson") and first[0] != "[" and len(first) > 1
    # A first line too long to be seen whole leaves only the extension to go by.
    if _is_value(first) if len(source.opening) > 1 else named_lines and not _is_value(first):
        return from_records(source.name, lambda: _lines(source))
    values = _values(source)
    if len(values) == 1 and unwrap and (records := unwrap(values[0])):
        return from_values(source.name, records, wanted)
    if len(values) == 1 and isinstance(values[0], dict):
        return from_mapping(source.name, values[0], wanted)
    return from_values(source.name, values[0] if len(values) == 1 and isinstance(values[0], list) else values, wanted)


def _is_value(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _lines(source: TableFile) -> Iterator[RecordBlock]:
    number = 0
    for lines in source.lines():
        records, numbers = [], []
        for line in lines:
            number += 1
            if line := line.lstrip("\ufeff").strip():
                try:
                    value = _DECODER.decode(line)
                except (ValueError, RecursionError) as error:
                    raise _invalid(f"{source.name}, line {number}", error) from None
                records.append(flat(value, f"{source.name}, line {number}"))
                numbers.append(number)
        yield records, np.array(numbers, np.int64)


def _values(source: TableFile) -> list[Any]:
    """Every top-level value: one in a JSON document, several in what `jq` prints."""
    limits.check_whole(source.name, source.path.stat().st_size)
    data = bytearray()
    for chunk in source.utf8():
        data += chunk
        limits.check_whole(source.name, len(data))
    text = source.text(bytes(data), 0)
    del data
    values, at = [], 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise _invalid(source.name + line, error) from None
        values.append(value)
    return values


def _invalid(place: str, error: Exception) -> DataError:
    if isinstance(error, RecursionError):
        return too_deep(place)
    cause = (
        f"{error.msg.removesuffix(' at')} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    )
    return DataError(f"{place}: not valid JSON ({cause}). Mend it, or export the file again.")
