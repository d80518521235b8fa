"""The OpenAPI description of one model's server."""

from importlib.metadata import version
from typing import Any

from wordprint.model.model import Model
from wordprint.serve.limits import Limits

Schema = dict[str, Any]

_STRING: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "number"}
_INTEGER: Schema = {"type": "integer"}
_SHARE: Schema = {"type": "number", "minimum": 0, "maximum": 1}
_LABEL: Schema = {"$ref": "#/components/schemas/Label"}
_REFUSALS = {
    "400": "The body is not JSON.",
    "401": "The token is missing or wrong.",
    "403": "The Host header is foreign.",
    "408": "The body arrived too slowly.",
    "413": "The request is past a limit.",
    "415": "The content type is not application/json.",
    "422": "A field is missing, unknown or wrong.",
    "503": "Too much work is waiting. Try again.",
}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _content(description: str, name: str) -> Schema:
    schema = {"$ref": f"#/components/schemas/{name}"}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _schemas(model: Model, limits: Limits) -> Schema:
    label = _or_null(_list(_LABEL) if model.multi_label else _LABEL) | {"description": "Null where the model declines."}
    others = {r"^label_\d+$": _or_null(_LABEL), r"^confidence_\d+$": _SHARE}
    top = {"minimum": 1, "default": 1, "description": "Adds label_2, confidence_2 and so on."}
    precision = {"exclusiveMinimum": 0, "exclusiveMaximum": 1, "description": "Decline where less would be right."}
    record = {"type": "object", "properties": dict.fromkeys(model.origin.text or ("text",), _or_null(_STRING))}
    terms = _list(_object({"text": _STRING, "weight": _NUMBER, "count": _INTEGER}))
    place = _INTEGER | {"description": "In code points."}
    word = _object({"text": _STRING, "start": place, "end": place, "weight": _NUMBER, "measured": _NUMBER})
    return {
        "Label": _STRING | {"enum": list(model.labels)},
        "Texts": {
            "oneOf": [
                _object(
                    {name: _list(item) | {"maxItems": limits.texts}},
                    {"top": _INTEGER | top, "min_precision": _NUMBER | precision},
                )
                for name, item in (("texts", _STRING), ("records", record))
            ]
        },
        "Prediction": _object({"label": label, "confidence": _SHARE}) | {"patternProperties": others},
        "Predictions": _object(
            {"predictions": _list({"$ref": "#/components/schemas/Prediction"})},
            {
                "notes": _list(_STRING)
                | {"description": "Why more texts were declined than the precision usually asks."}
            },
        ),
        "Text": _object({"text": _STRING | {"maxLength": limits.explained_characters}}, {"label": _LABEL}),
        "Explanation": _object(
            {
                "label": _LABEL,
                "probability": _SHARE,
                "predicted": _list(_LABEL),
                "rivals": {"type": "object", "additionalProperties": _SHARE},
                "score": _NUMBER | {"description": "Log-odds: baseline + the words' weights + remainder."},
                "baseline": _NUMBER,
                "remainder": _NUMBER,
                "exact": {"type": "boolean"},
                "measured": _list(_STRING),
                "trust": _SHARE,
                "pieces": _INTEGER,
                "notes": _list(_STRING),
                "words": _list(word),
                "strongest": _object({"for": terms, "against": terms}),
            }
        ),
        "Health": _object({"status": {"const": "ok"}}),
        "Error": _object({"error": _STRING}),
    }


def describe(model: Model, limits: Limits, token: bool) -> Schema:
    refusals = {status: _content(reason, "Error") for status, reason in _REFUSALS.items() if token or status != "401"}

    def post(name: str, summary: str, asked: str, answer: Schema) -> Schema:
        body = _content(f"At most {limits.body_bytes:,} bytes.", asked) | {"required": True}
        responses = {"200": answer} | refusals
        return {"post": {"operationId": name, "summary": summary, "requestBody": body, "responses": responses}}

    health = {"operationId": "health", "security": [], "responses": {"200": _content("The server is up.", "Health")}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "wordprint", "version": version("wordprint")},
        "security": [{"token": []}] if token else [],
        "paths": {
            "/predict": post("predict", "Label texts", "Texts", _content("One a text, in order.", "Predictions")),
            "/explain": post("explain", "Weigh a text's words", "Text", _content("Each word's share.", "Explanation")),
            "/health": {"get": health},
        },
        "components": {
            "schemas": _schemas(model, limits),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
