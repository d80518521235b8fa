"""Hugging Face datasets, whose Parquet and Arrow schemas hold the names of each `ClassLabel` column's numbers."""

from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from wordprint.corpus.labels import fold_label
from wordprint.errors import DataError
from wordprint.io.exports.rows import parsed, with_column
from wordprint.io.options import ReadOptions
from wordprint.io.tables.raw import RawTable


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    features = parsed(table.metadata.get(b"huggingface", b"").decode(errors="replace"))
    for key in ("info", "features"):
        features = features.get(key) if isinstance(features, dict) else None
    if not isinstance(features, dict):
        return None
    classes = {x: names for x in table.schema.names if (names := _names(features.get(x)))}
    known = set(map(fold_label, options.known_labels))
    for column, names in classes.items():
        numbers = [str(number) for number in range(len(names))]
        if known.isdisjoint(map(fold_label, names)) and not known.isdisjoint(numbers):
            names = numbers  # The model was trained on the numbers.
        spelling: dict[str | None, str | None] = {"-1": None, None: None, **dict(zip(numbers, names, strict=True))}
        table = with_column(table, table.schema.field(column), partial(_named, table.name, column, spelling))
    return replace(table, label_columns=() if "label" in table.schema.names else tuple(classes)) if classes else None


def _names(feature: Any) -> list[str]:
    """The names of a `ClassLabel`, or of a list of them."""
    if isinstance(feature, list) and feature:
        return _names(feature[0])
    if not isinstance(feature, dict):
        return []
    if feature.get("_type") == "ClassLabel" and isinstance(feature.get("names"), list):
        return [str(name) for name in feature["names"]]
    return _names(feature.get("feature"))


def _named(source: str, column: str, spelling: dict[str | None, str | None], batch: pa.Table) -> list[Any]:
    def name(cell: Any) -> Any:
        if isinstance(cell, list):
            return None if cell == ["-1"] else [name(item) for item in cell]
        if cell not in spelling and cell.lstrip("-").isdigit():
            raise DataError(f"{source}: {column} holds {cell}, for which the file lists no name. Export it again.")
        return spelling.get(cell, cell)

    return [name(cell) for cell in batch[column].to_pylist()]
