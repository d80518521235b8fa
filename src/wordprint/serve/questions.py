"""From a request's body to what it asks, or to the reason why it is refused. No reason repeats a text."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException

from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.roles.assign import BETWEEN_TEXTS
from wordprint.io.tables.raw import cell
from wordprint.io.tables.records import flat
from wordprint.model.declining import Declining
from wordprint.model.model import Model
from wordprint.serve.limits import Limits

_KINDS = {
    str: "a string",
    list: "a list",
    dict: "an object",
    bool: "true or false",
    int: "a number",
    float: "a number",
    type(None): "null",
}


@dataclass(frozen=True)
class ToPredict:
    texts: list[str]
    top: int
    declining: Declining | None


@dataclass(frozen=True)
class ToExplain:
    text: str
    label: str | None


def _fields(body: bytes, example: str, one_of: tuple[str, ...], *optional: str) -> dict[str, Any]:
    """The one required field first, and then the optional ones that are not null."""
    try:
        fields = json.loads(body)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise HTTPException(400, f"The body is not JSON ({error.msg}: {place}). Send {example}.") from None
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8 at byte {error.start:,}. Encode it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise HTTPException(400, f"The JSON is nested too deeply, or has too long a number. Send {example}.") from None
    given = [name for name in one_of if isinstance(fields, dict) and name in fields]
    if len(given) != 1:
        wanted = " or ".join(one_of) + ", not both" * bool(given)
        raise HTTPException(422, f"The body must be an object with the field {wanted}. Send {example}.")
    required = given[0]
    # A misspelt min_precision must not pass for none.
    if unknown := [name for name in fields if name != required and name not in optional]:
        known = ", ".join([required, *optional])
        raise HTTPException(422, f"There is no field {unknown[0][:40]!r}. The fields are {known}.")
    return {required: fields[required]} | {name: value for name, value in fields.items() if value is not None}


def _check(name: str, value: object, kind: type, wanted: str) -> None:
    if type(value) is not kind:
        raise HTTPException(422, f"{name} must be {wanted}, not {_KINDS[type(value)]}.")


def _joined(record: Any, place: str, model: Model) -> str:
    """The record's text columns as one text, as in training. Those that it lacks are empty, and others are ignored."""
    _check(place, record, dict, "an object")
    try:
        record = record | flat(record, place)  # Training names a nested field as `ticket.body`.
    except DataError as error:
        raise HTTPException(422, str(error)) from None
    columns, index = model.origin.text or ("text",), column_names.Index(record)
    names = list(filter(None, map(index.match, columns))) or list(filter(None, [index.match("text")]))
    if not names:
        raise HTTPException(422, f"{place} has none of the fields that the model reads: {', '.join(columns)}.")
    if any(isinstance(record[name], dict | list) for name in names):
        raise HTTPException(422, f"{place}: a field of text must be a string, a number or null.")
    return BETWEEN_TEXTS.join(filter(None, (cell(record[name]) for name in names)))


def to_predict(body: bytes, model: Model, limits: Limits) -> ToPredict:
    fields = _fields(body, '{"texts": ["a text"]}', ("texts", "records"), "top", "min_precision")
    name, top, precision = next(iter(fields)), fields.get("top", 1), fields.get("min_precision")
    texts = fields[name]
    _check(name, texts, list, "a list of strings" if name == "texts" else "a list of objects")
    if len(texts) > limits.texts:
        raise HTTPException(413, f"{len(texts):,} texts, and the limit is {limits.texts:,}. Send several requests.")
    if name == "records":
        texts = [_joined(record, f"records[{place}]", model) for place, record in enumerate(texts)]
    for place, text in enumerate(texts):
        _check(f"texts[{place}]", text, str, "a string")
    if type(top) is not int or top < 1:
        raise HTTPException(422, "top must be a whole number from 1 up.")
    top = min(top, len(model.labels))
    if top * len(texts) > limits.labels:
        raise HTTPException(413, f"Texts times top is over the limit of {limits.labels:,}. Send fewer, or lower top.")
    if precision is not None and type(precision) is not float:
        raise HTTPException(422, "min_precision must be a number above 0 and below 1, such as 0.95.")
    return ToPredict(texts, top, None if precision is None else model.declining(precision))


def to_explain(body: bytes, limits: Limits) -> ToExplain:
    fields = _fields(body, '{"text": "a text"}', ("text",), "label")
    text, label = fields["text"], fields.get("label")
    _check("text", text, str, "a string")
    if len(text) > limits.explained_characters:
        limit = f"{limits.explained_characters:,}"
        raise HTTPException(413, f"The text has {len(text):,} characters, and the limit is {limit}. Explain a part.")
    if label is not None:
        _check("label", label, str, "a string")
    return ToExplain(text, label)
