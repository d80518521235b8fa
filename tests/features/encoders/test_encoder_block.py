import json
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import onnx
import pytest

import wordprint
from wordprint.errors import SettingError, UnavailableError
from wordprint.features.encoders.block import EncoderBlock


def test_auto_keeps_an_encoder_that_helps_and_the_model_carries_it(toy_encoder, tmp_path):
    folder = shutil.copytree(toy_encoder.folder, tmp_path / "encoder")
    known, new = toy_encoder.texts(150), toy_encoder.texts(60, 200)
    model = wordprint.train(known.texts, known.labels, encoder=folder)
    assert "took accuracy from" in model.summary.choices[0]
    assert "recipe='ngrams'" in " ".join(model.summary.costs)
    model.save(tmp_path / "model")
    shutil.rmtree(folder)
    assert wordprint.load(tmp_path / "model").evaluate(new.texts, new.labels).accuracy > 0.9


def test_auto_drops_an_encoder_that_does_not_help(toy_encoder, tickets):
    model = wordprint.train(tickets.path, encoder=toy_encoder.folder)
    assert model.recipe == wordprint.load_recipe("ngrams")
    assert "left out" in model.summary.choices[0]


def test_the_resolved_recipe_gives_the_same_answers(toy_encoder):
    known, new = toy_encoder.texts(90), toy_encoder.texts(9, 200)
    chosen = wordprint.train(known.texts, known.labels, encoder=toy_encoder.folder)
    again = wordprint.train(known.texts, known.labels, recipe=chosen.recipe)
    assert (again.predict(new.texts).probabilities == chosen.predict(new.texts).probabilities).all()


def test_the_model_holds_no_training_text(toy_encoder, saved_bytes):
    known = toy_encoder.texts(90)
    saved = saved_bytes(wordprint.train(known.texts, known.labels, encoder=toy_encoder.folder))
    assert not any(text.encode() in saved for text in known.texts)


@pytest.mark.parametrize(
    ("mode", "pool"), [("cls_token", lambda rows: rows[0]), ("max_tokens", lambda rows: rows.max(axis=0))]
)
def test_an_encoders_own_pooling_and_length_limit_are_used(toy_encoder, tmp_path, mode, pool):
    folder = shutil.copytree(toy_encoder.folder, tmp_path / "encoder")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(
        json.dumps({"pooling_mode_mean_tokens": False, f"pooling_mode_{mode}": True})
    )
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    (vector,) = EncoderBlock(model=str(folder)).source().load().vectors([" ".join(toy_encoder.words[:9])])
    expected = pool(toy_encoder.vectors[:4])
    np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-6)


@pytest.mark.parametrize("name", ["./encodr", "encodr", "models/encodr", "a/b/c"])
def test_a_mistyped_folder_is_not_a_hub_request(name, tickets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(SettingError, match="no such folder"):
        wordprint.train(tickets.path, encoder=name)


def test_a_named_encoder_that_cannot_be_had_is_an_error(tickets):
    with pytest.raises(UnavailableError, match="could not be downloaded"):
        wordprint.train(tickets.path, encoder="someone/something")


def test_with_no_network_auto_goes_on_and_says_so(tickets, tmp_path):
    with socket.socket() as closed:  # Bound but not listening, so it refuses every connection.
        closed.bind(("127.0.0.1", 0))
        hub = {
            "HF_HUB_OFFLINE": "0",
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "NO_PROXY": "*",
            "no_proxy": "*",
        }
        command = [sys.executable, "-m", "wordprint", "train", tickets.path, "--json"]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | hub, capture_output=True, text=True, check=True)
    assert "could not be downloaded" in json.loads(done.stdout)["choices"][0]


@pytest.mark.parametrize("here", ["the encoder's folder", "another folder"])
def test_an_encoder_with_external_data_is_refused_before_the_data_is_read(toy_encoder, tmp_path, monkeypatch, here):
    folder = shutil.copytree(toy_encoder.folder, tmp_path / "encoder")
    graph = folder / "model.onnx"
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="weights")
    monkeypatch.chdir(folder if here == "the encoder's folder" else tmp_path)
    with pytest.raises(SettingError, match="external data"):
        wordprint.train("no-such-data.csv", encoder=folder)
    onnx.save(onnx.load(graph), graph)  # The way out that the message gives.
    known = toy_encoder.texts(90)
    wordprint.train(known.texts, known.labels, recipe="fast", encoder=folder).save(tmp_path / "model")
    (folder / "weights").unlink()
    assert wordprint.load(tmp_path / "model").evaluate(known.texts, known.labels).accuracy > 0.9
