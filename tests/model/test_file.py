import json
from pathlib import Path

import numpy as np
import pytest

import wordprint
from wordprint.errors import ModelFileError
from wordprint.model.storage.file import to_bytes

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.wordprint")), ids=lambda path: path.stem)
def test_models_of_every_released_format_open_and_answer_as_they_did(path):
    expected, model = json.loads(path.with_suffix(".json").read_text("utf-8")), wordprint.load(path)
    np.testing.assert_allclose(model.predict(expected["texts"]).probabilities, expected["probabilities"], atol=1e-4)
    assert model.evaluate(expected["texts"][:1], expected["labels"][:1]).overlap.n == 1
    assert wordprint.load_recipe(path.with_suffix(".toml")) == model.recipe


def flipped(saved):
    return saved[:-3000] + bytes([saved[-3000] ^ 1]) + saved[-2999:]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved[: len(saved) // 2], "damaged"),
        (flipped, "damaged"),
        (lambda saved: saved.replace(b'format\\": 2', b'format\\": 9'), "Upgrade wordprint"),
        (lambda saved: b"text,label\nhello,a\n" * 9, "not a wordprint model"),
        (lambda saved: b"", "not a wordprint model"),
    ],
)
def test_each_fault_has_its_own_message(change, message, ticket_model, tmp_path):
    (tmp_path / "model").write_bytes(change(to_bytes(ticket_model)))
    with pytest.raises(ModelFileError, match=message):
        wordprint.load(tmp_path / "model")


def test_a_missing_model(tmp_path):
    with pytest.raises(ModelFileError, match="does not exist"):
        wordprint.load(tmp_path / "nothing")


def test_only_features_of_three_rows_or_more_are_readable(tickets):
    texts = [*tickets.texts, "zebulon zebulon", "ask zebulon", *(f"{word} quimby" for word in ("dear", "ask", "hi"))]
    saved = to_bytes(wordprint.train(texts, [*tickets.labels, *["people"] * 5], recipe="ngrams"))
    assert b"quimby" in saved
    assert b"zebulon" not in saved
