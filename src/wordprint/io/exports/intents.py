"""JSON that nests examples under each intent, as Watson Assistant, Alexa, Lex, Snips and many chatbots write it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from wordprint.corpus import arrays
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.exports.rows import first_cells, from_rows, holds_lists, numbered_records, objects, parsed
from wordprint.io.options import ReadOptions
from wordprint.io.roles.profile import profile
from wordprint.io.tables.raw import RawTable, cell

_NAMES = ("intent", "intentname", "tag", "label", "category", "name")
_EXAMPLES = ("examples", "patterns", "utterances", "samples", "sampleutterances", "trainingphrases", "phrases", "texts")
_UNDER_A_LABEL = ("text", "sentences", "questions", "queries", "inputs")  # Beside a mere `name`, these are a document.
_DEPTH = 3  # Alexa's list lies deepest, at interactionModel.languageModel.intents.


def _field(keys: Iterable[str], choices: tuple[str, ...]) -> str | None:
    found = {column_names.key(key): key for key in keys}
    return next((found[choice] for choice in choices if choice in found), None)


def _fields(keys: Iterable[str]) -> tuple[str, str] | None:
    """The fields of an intent's name and its examples. A record with a text of its own is an ordinary row."""
    name = _field(keys, _NAMES)
    examples = _field(keys, _EXAMPLES + _UNDER_A_LABEL * (column_names.key(name or "") != "name"))
    ordinary = (column_names.TEXT - {"description", "title"}) & {column_names.key(x) for x in keys if x != examples}
    return (name, examples) if name and examples and not ordinary else None


def unwrap(document: Any, wanted: frozenset[str], depth: int = 0) -> list[Any] | None:
    """The intents in a JSON document as a list of records, or None if it has none."""
    if not isinstance(document, dict) or not document:
        return None
    intents = document.get("intents")
    if any(_fields(record) for record in objects(intents)):
        return intents
    if isinstance(intents, dict) or (depth == 0 and _is_keyed_by_label(document, wanted)):
        records = [
            {"intent": name, "examples": value.get(_field(value, _EXAMPLES)) if isinstance(value, dict) else value}
            for name, value in (intents if isinstance(intents, dict) else document).items()
        ]
        return records if any(isinstance(record["examples"], list) for record in records) else None
    inner = (unwrap(value, wanted, depth + 1) for value in document.values() if depth < _DEPTH and len(document) < 50)
    return next(filter(None, inner), None)


def _is_keyed_by_label(document: dict[str, Any], wanted: frozenset[str]) -> bool:
    """Whether this is `{"billing": [...], "login": [...]}`, which has the same shape as a table of columns."""
    keys, values = set(map(column_names.key, document)), list(document.values())
    if len(keys) < 2 or keys & {"text", "label", *wanted}:
        return False
    if all(isinstance(value, dict) for value in values):
        return all(_fields(["name", *x]) and isinstance(x.get(_field(x, _EXAMPLES)), list) for x in values)
    if not all(isinstance(value, list) and all(isinstance(item, str) for item in value) for value in values):
        return False
    prose = all(profile(arrays.strings(value)).prose for value in values)
    if len(set(map(len, values))) > 1:
        return prose or 2 * len(keys & column_names.ROLES) < len(keys)
    return prose and not keys & column_names.ROLES


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    fields = _fields(table.schema.names)
    if not fields or not holds_lists(table, fields[1]) or set(options.text) - {"text"}:
        return None
    name, examples = fields
    # An intent is listed about once. Records whose labels repeat are ordinary rows that happen to hold a list.
    names = first_cells(table, name)
    if 2 * len(set(map(str, names))) <= len(names):
        return None
    rows = [
        {"text": _text(example, table.name), name: record[name]}
        for record, _ in numbered_records(table)
        for example in record[examples] or ()
    ]
    note = f"{table.name} was read as examples nested under each {name}."
    return replace(from_rows(table, rows, [None], [note]), label_columns=(name,))


def _text(example: str, source: str) -> str | None:
    """An example is a string, an object with a text, or an object with a list of such parts."""
    value = parsed(example)
    if not isinstance(value, dict):
        return example
    if key := _field(value, ("text", "utterance", "example")):
        return cell(value[key])
    if key := _field(value, ("data", "parts")):
        return joined_parts(value[key])
    raise DataError(f"{source}: the example {example[:60]} has no field named text. Rename the field that holds it.")


def joined_parts(parts: Any) -> str:
    """A phrase that is cut into parts at its entities."""
    return "".join(str(part.get("text", "")) for part in objects(parts))
