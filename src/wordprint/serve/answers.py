"""The model's results as JSON. This is the work that is kept off the event loop."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from wordprint.analysis.explain import explain
from wordprint.model.model import Model
from wordprint.model.prediction import Prediction
from wordprint.runtime.plain import plain
from wordprint.serve.questions import ToExplain, ToPredict
from wordprint.text import buffers

_TURN_TEXTS, _TURN_CHARACTERS = 256, 100_000  # A long request lets others take a turn after this much of it.


def encode(value: Any) -> bytes:
    """ASCII, so that half of a surrogate pair goes back as it came."""
    return json.dumps(value, separators=(",", ":")).encode()


def _rows(prediction: Prediction, top: int) -> bytes:
    """The rows as JSON objects with commas between them."""
    rows = [
        {"label": label, "confidence": round(confidence, 4)}
        for label, confidence in zip(prediction.labels, prediction.confidence.tolist(), strict=True)
    ]
    if top > 1:
        others = prediction.table(top).drop_columns(["id", "label", "confidence"]).to_pylist()
        rows = [row | rest for row, rest in zip(rows, others, strict=True)]
    return encode(rows)[1:-1]


def body(batches: Iterable[Prediction], top: int) -> bytes:
    parts, notes = [], dict[str, None]()
    for batch in batches:
        parts.append(_rows(batch, top))
        notes |= dict.fromkeys(batch.notes)
    return b'{"predictions":[%b]%b}' % (b",".join(parts), b',"notes":' + encode(list(notes)) if notes else b"")


def label(model: Model, texts: list[str]) -> Prediction:
    return model.answer([""] * len(texts), pa.chunked_array([buffers.from_strings(texts)]))


def predictions(model: Model, questions: Sequence[ToPredict]) -> list[bytes]:
    """The body for each question. One pass of the model serves them all."""
    whole, start, bodies = label(model, [text for question in questions for text in question.texts]), 0, []
    for question in questions:
        own = whole.take(slice(start, start := start + len(question.texts)))
        bodies.append(body([question.declining.apply(own) if question.declining else own], question.top))
    return bodies


def turns(texts: list[str]) -> Iterator[list[str]]:
    """Many texts in parts that each take a moment, so that other requests get a turn between them."""
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text)
        if end - start == _TURN_TEXTS or characters >= _TURN_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, characters = end, 0


def explanation(model: Model, question: ToExplain) -> bytes:
    result = explain(model, question.text, question.label)
    supporting, opposing = result.strongest()
    return encode(plain(result) | {"strongest": plain({"for": supporting, "against": opposing})})
