import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import wordprint
from wordprint.errors import ModelFileError

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.wordprint")), ids=lambda path: path.stem)
def test_models_of_every_released_format_open_and_answer_as_they_did(path):
    expected, model = json.loads(path.with_suffix(".json").read_text("utf-8")), wordprint.load(path)
    np.testing.assert_allclose(model.predict(expected["texts"]).probabilities, expected["probabilities"], atol=1e-4)
    assert model.evaluate(expected["texts"][:1], expected["labels"][:1]).overlap.n == 1
    assert wordprint.load_recipe(path.with_suffix(".toml")) == model.recipe


def stored_format(path):
    return int(re.search(rb'format\\": (\d+)', path.read_bytes())[1])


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
    ticket_model.save(tmp_path / "model")
    (tmp_path / "model").write_bytes(change((tmp_path / "model").read_bytes()))
    with pytest.raises(ModelFileError, match=message):
        wordprint.load(tmp_path / "model")


def as_a_later_release_would_save(model, path, change):
    model.save(path)
    arrays = safetensors.numpy.load(path.read_bytes())
    structure = json.loads(arrays["model.json"].tobytes())
    change(structure)
    arrays |= {"model.json": np.frombuffer(json.dumps(structure).encode(), np.uint8), "new": np.ones(3, np.int8)}
    described = (
        f"{name}{each.dtype.name}{each.shape}".encode() + each.tobytes() for name, each in sorted(arrays.items())
    )
    header = {"format": 2, "crc32": zlib.crc32(b"".join(described))}
    path.write_bytes(safetensors.numpy.save(arrays, {"wordprint": json.dumps(header)}))
    return path


def test_unknown_optional_parts_are_ignored(ticket_model, tickets, tmp_path):
    def add(model):
        model["optional"]["topics"] = {"kind": "clusters", "centres": "new"}
        model["summary"]["optional"] = {"language": "en"}

    loaded = wordprint.load(as_a_later_release_would_save(ticket_model, tmp_path / "model", add))
    assert loaded.summary == ticket_model.summary
    assert len(loaded.held_out.truth) == len(ticket_model.held_out.truth)
    assert (loaded.predict(tickets.texts).probabilities == ticket_model.predict(tickets.texts).probabilities).all()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda model: model["ensemble"]["members"][0]["scorer"].update(kind="pruned"), "pruned"),
        (lambda model: model["ensemble"]["members"][0]["scorer"].update(scales="new"), "scales"),
        (lambda model: model["ensemble"]["blend"].update(bias={"int8": "new"}), "bias"),
        (lambda model: model["recipe"].update(combine="stack"), "stack"),
        (lambda model: model["recipe"].update(clean=["romanise"]), "romanise"),
        (lambda model: model["ensemble"]["members"][0]["scorer"].update(kind="os:system"), "os:system"),
    ],
)
def test_an_unknown_required_part_asks_for_an_upgrade(change, named, ticket_model, tmp_path):
    with pytest.raises(ModelFileError, match=f"{named}.*Upgrade wordprint"):
        wordprint.load(as_a_later_release_would_save(ticket_model, tmp_path / "model", change))


def test_an_older_model_can_be_saved_in_the_present_format(tmp_path):
    old, texts = wordprint.load(FIXTURES / "format1-pieces.wordprint"), ["my parcel never came " * 200, "refund"]
    old.save(tmp_path / "model")
    new = wordprint.load(tmp_path / "model")
    assert (stored_format(FIXTURES / "format1-pieces.wordprint"), stored_format(tmp_path / "model")) == (1, 2)
    assert (new.summary, new.recipe, new.origin) == (old.summary, old.recipe, old.origin)
    assert (new.predict(texts).probabilities == old.predict(texts).probabilities).all()


def test_loading_imports_only_the_kinds_in_the_file():
    program = "import sys, wordprint; wordprint.load(sys.argv[1]); print(*sys.modules)"
    imported = subprocess.check_output(
        [sys.executable, "-c", program, FIXTURES / "format1-ngrams.wordprint"], text=True
    )
    assert not {"wordprint.learners.network", "wordprint.training", "onnxruntime", "sklearn"} & set(imported.split())


def test_a_missing_model(tmp_path):
    with pytest.raises(ModelFileError, match="does not exist"):
        wordprint.load(tmp_path / "nothing")


def test_only_features_of_three_rows_or_more_are_readable(tickets, tmp_path):
    texts = [*tickets.texts, "zebulon zebulon", "ask zebulon", *(f"{word} quimby" for word in ("dear", "ask", "hi"))]
    wordprint.train(texts, [*tickets.labels, *["people"] * 5], recipe="ngrams").save(tmp_path / "model")
    saved = (tmp_path / "model").read_bytes()
    assert b"quimby" in saved
    assert b"zebulon" not in saved


def test_evaluate_opens_files_and_tells_apart_those_of_one_name(ticket_model, tmp_path):
    paths = [tmp_path / "model", tmp_path / "other", tmp_path / "old" / "model"]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        ticket_model.save(path)
    results = [
        wordprint.evaluate(paths[0], ["a new text"], ticket_model.labels[:1], against=path) for path in paths[1:]
    ]
    names = [(result.model_name, result.against.model_name) for result in results]
    assert names == [("model", "other"), (str(paths[0]), str(paths[2]))]


@pytest.mark.parametrize("shape", [lambda n: [n - 1], lambda n: [n + 1], lambda n: [10**12], lambda n: [-n, -1]])
def test_a_compressed_array_of_another_size_than_stated_is_refused(shape, ticket_model, tmp_path):
    def change(part):
        for each in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
            change(each)
        if isinstance(part, dict) and isinstance(part.get("credit"), dict):
            part["credit"]["shape"] = shape(*part["credit"]["shape"])

    with pytest.raises(ModelFileError, match="damaged"):
        wordprint.load(as_a_later_release_would_save(ticket_model, tmp_path / "model", change))
