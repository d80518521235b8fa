"""spaCy's `cats`: an object that gives each label a score from 0 to 1."""

import pyarrow as pa

from wordprint.errors import DataError
from wordprint.io.exports.rows import Labels, with_labels
from wordprint.io.options import ReadOptions
from wordprint.io.roles.label_cells import TRUTH
from wordprint.io.tables.header import NUMBER
from wordprint.io.tables.raw import RawTable

_PREFIXES = ("cats.", "2.cats.")  # The second is that of pairs, as in ["a text", {"cats": {...}}].


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    prefix = next((x for x in _PREFIXES if any(name.startswith(x) for name in table.schema.names)), _PREFIXES[0])
    columns = {name: name.removeprefix(prefix) for name in table.schema.names if name.startswith(prefix)}
    named = (options.label or "", *options.text, *options.known_labels)
    if not columns or options.labelled is False or any(name.startswith(prefix) for name in named):
        return None
    if "label" in table.schema.names and options.label != "cats":  # Beside a label, the scores are a model's guesses.
        return None
    first = next((batch for batch, _ in table.batches() if len(batch)), None)
    if first is None or any(_applies(cell) is None for x in columns for cell in first[x][:1].to_pylist() if cell):
        return None

    def labels_of(row: dict[str, str | None]) -> Labels:
        given = {columns[column]: _applies(cell) for column, cell in row.items() if cell}
        if wrong := [label for label in given if given[label] is None]:
            raise DataError(f"{table.name}: cats gives {wrong[0]} the value {row[prefix + wrong[0]]!r}. Give 0 or 1.")
        if len(columns) == 1:  # One score stands for two classes.
            return [label if applies else f"not {label}" for label, applies in given.items()] or None
        return [label for label in given if given[label]] if given else None

    def labels(batch: pa.Table) -> list[Labels]:
        return [labels_of(row) for row in batch.select(list(columns)).to_pylist()]

    return with_labels(table, "cats", labels, without=columns)


def _applies(cell: object) -> bool | None:
    """Whether a score says that its label applies, or None if the cell is no score."""
    text = str(cell).replace(",", ".")
    return float(text) >= 0.5 if NUMBER.fullmatch(text) and 0 <= float(text) <= 1 else TRUTH.get(text.casefold())
