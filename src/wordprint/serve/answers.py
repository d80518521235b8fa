"""The model's results as JSON. This is the work that is kept off the event loop."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from wordprint.analysis.explain import explain
from wordprint.model.model import Model
from wordprint.model.prediction import Prediction
from wordprint.runtime.plain import plain
from wordprint.serve.questions import ToExplain, ToPredict
from wordprint.text import buffers

_TURN_TEXTS, _TURN_CHARACTERS = 256, 100_000


def encode(value: Any) -> bytes:
    """ASCII, so that half of a surrogate pair goes back as it came."""
    return json.dumps(value, separators=(",", ":")).encode()


def _rows(prediction: Prediction, top: int) -> list[dict[str, Any]]:
    rows = [
        {"label": label, "confidence": round(confidence, 4)}
        for label, confidence in zip(prediction.labels, prediction.confidence.tolist(), strict=True)
    ]
    if top == 1:
        return rows
    others = prediction.table(top).drop_columns(["id", "label", "confidence"]).to_pylist()
    return [row | rest for row, rest in zip(rows, others, strict=True)]


def predictions(model: Model, questions: Sequence[ToPredict]) -> list[bytes]:
    """For each question, its rows with commas between them. One pass of the model serves them all."""
    texts = buffers.from_strings([text for question in questions for text in question.texts])
    probabilities, start, answers = model.probabilities(pa.chunked_array([texts])), 0, []
    for question in questions:
        size = len(question.texts)
        prediction = model.answer([""] * size, probabilities[start : start + size], question.threshold)
        answers.append(encode(_rows(prediction, question.top))[1:-1])
        start += size
    return answers


def joined(parts: Sequence[bytes]) -> bytes:
    return b'{"predictions":[%b]}' % b",".join(parts)


def turns(question: ToPredict) -> Iterator[ToPredict]:
    """A long question in parts that each take a moment, so that other requests get a turn between them."""
    start = characters = 0
    for end, text in enumerate(question.texts, 1):
        characters += len(text)
        if end - start == _TURN_TEXTS or characters >= _TURN_CHARACTERS or end == len(question.texts):
            yield replace(question, texts=question.texts[start:end])
            start, characters = end, 0


def explanation(model: Model, question: ToExplain) -> bytes:
    result = explain(model, question.text, question.label)
    supporting, opposing = result.strongest()
    return encode(plain(result) | {"strongest": plain({"for": supporting, "against": opposing})})
