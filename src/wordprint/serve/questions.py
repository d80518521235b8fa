"""From a request's body to what it asks, or to the reason why it is refused. No reason repeats a text."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException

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


def _fields(body: bytes, example: str, required: str, *optional: str) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise HTTPException(400, f"The body is not JSON ({error.msg}: {place}). Send {example}.") from None
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8 at byte {error.start:,}. Encode it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise HTTPException(400, f"The JSON is nested too deeply, or has too long a number. Send {example}.") from None
    if not isinstance(fields, dict) or required not in fields:
        raise HTTPException(422, f"The body must be an object with the field {required}. Send {example}.")
    # A misspelt min_precision must not pass for none.
    if unknown := [name for name in fields if name != required and name not in optional]:
        known = ", ".join([required, *optional])
        raise HTTPException(422, f"There is no field {unknown[0][:40]!r}. The fields are {known}.")
    return {name: value for name, value in fields.items() if value is not None or name == required}


def _check(name: str, value: object, kind: type, wanted: str) -> None:
    if type(value) is not kind:
        raise HTTPException(422, f"{name} must be {wanted}, not {_KINDS[type(value)]}.")


def to_predict(body: bytes, model: Model, limits: Limits) -> ToPredict:
    fields = _fields(body, '{"texts": ["a text"]}', "texts", "top", "min_precision")
    texts, top, precision = fields["texts"], fields.get("top", 1), fields.get("min_precision")
    _check("texts", texts, list, "a list of strings")
    if len(texts) > limits.texts:
        raise HTTPException(413, f"{len(texts):,} texts, and the limit is {limits.texts:,}. Send several requests.")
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
    fields = _fields(body, '{"text": "a text"}', "text", "label")
    text, label = fields["text"], fields.get("label")
    _check("text", text, str, "a string")
    if len(text) > limits.explained_characters:
        limit = f"{limits.explained_characters:,}"
        raise HTTPException(413, f"The text has {len(text):,} characters, and the limit is {limit}. Explain a part.")
    if label is not None:
        _check("label", label, str, "a string")
    return ToExplain(text, label)
