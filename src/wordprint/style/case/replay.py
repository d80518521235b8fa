"""Reading a saved case record, and telling whether a second run agrees with it."""

import json
import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from wordprint.errors import DataError
from wordprint.runtime.wording import listed

_TOLERANCE = 1e-5
"""Numbers agree if they are this close. Another processor may round single-precision sums differently."""
_MOST_DIFFERENCES = 5


@dataclass(frozen=True)
class SavedCase:
    arguments: list[str]
    """The command line, after the program's name."""
    hashes: dict[str, str]
    version: str
    result: dict[str, Any]
    folder: Path
    """The folder from which the command's paths lead to its inputs."""


def read_record(path: str | Path) -> SavedCase:
    try:
        result = json.loads(Path(path).read_bytes())
        record = result.pop("record")
        hashes, version = _hashes(record), str(record["version"])
        arguments = shlex.split(record.get("command") or "")[1:]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DataError(f"{path} is not a case record. Give a file that --record wrote.") from None
    if not arguments:
        raise DataError(f"{path} holds no command line. Run the case again with --record.")
    folders = Path(), Path(path).parent
    folder = max(folders, key=lambda each: sum((each / name).exists() for name in hashes))
    return SavedCase(arguments, hashes, version, result, folder)


def differences(old: SavedCase, path: Path) -> list[str]:
    """Sentences on how the record at `path` differs from the old one. There are none if the case was repeated."""
    result = json.loads(path.read_bytes())
    record = result.pop("record")
    new = _hashes(record)
    inputs = {
        "Changed since the record": [name for name in new if old.hashes.get(name, new[name]) != new[name]],
        "In the record, but now missing": [name for name in old.hashes if name not in new],
        "Not in the record": [name for name in new if name not in old.hashes],
    }
    found = [f"{what}: {listed(names, _MOST_DIFFERENCES)}." for what, names in inputs.items() if names]
    if changed := list(islice(_changes(old.result, result, ""), _MOST_DIFFERENCES)):
        found += ["The result differs from the record:", *changed]
        if old.version != record["version"]:
            found.append(f"The record is of wordprint {old.version}, and this is {record['version']}.")
    return found


def _hashes(record: dict[str, Any]) -> dict[str, str]:
    return {str(each["name"]): each["sha256"] for each in record["inputs"]}


def _changes(old: Any, new: Any, place: str) -> Iterator[str]:
    """Where the new value differs. A field that only the new one has, as from a later version, is no difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from _changes(value, new.get(key), f"{place}.{key}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(pair[0], pair[1], f"{place}[{number}]")
    elif old != new:
        numbers = isinstance(old, float) and isinstance(new, float)
        if not (numbers and math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)):
            yield f"  {place} was {old!r:.60}, and is {new!r:.60}."
