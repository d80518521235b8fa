"""The names and types in model files and recipes change only on purpose.

After adding a kind or a field, run this file as a program to write schema.txt again. A line that changes in any other
way needs a migration.
"""

from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from wordprint.model.storage.migrations import FORMAT
from wordprint.model.storage.schema import KINDS, RECORDS, layout

PINNED = Path(__file__).with_name("schema.txt")


def described_schema():
    families = dict(zip(KINDS, ("block", "learner", "extractor", "transform", "scorer"), strict=True))
    records = RECORDS | {f"{families[base]}/{kind}": each for base in KINDS for kind, each in KINDS[base].items()}
    names = {record.cls: name for name, record in records.items()} | families
    names |= {int: "int", float: "float", bool: "bool", str: "str", np.ndarray: "array", NoneType: "null", ...: "..."}

    def describe(hint):
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Literal:
            return " | ".join(sorted(map(repr, arguments)))
        if origin in (Union, UnionType):
            return " | ".join(sorted(map(describe, arguments)))
        if origin is dict:
            return f"{{{describe(arguments[1])}}}"
        return f"[{', '.join(map(describe, arguments))}]" if origin is tuple else names[hint]

    lines = [f"format {FORMAT}"]
    for name, record in sorted(records.items()):
        _, required, optional = layout(record.cls)
        attributes = required | {f"optional.{key}": attribute for key, attribute in optional.items()}
        hints = get_type_hints(record.cls)
        lines.append(
            f"{name}: {'; '.join(f'{key} {describe(hints[each])}' for key, each in attributes.items())}".strip()
        )
    return lines


def test_the_schema_is_as_pinned():
    assert described_schema() == PINNED.read_text("utf-8").splitlines()


if __name__ == "__main__":
    PINNED.write_text("\n".join(described_schema()) + "\n", "utf-8")
