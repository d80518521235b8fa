"""What holds for every recipe."""

import re
from dataclasses import replace

import numpy as np
import pytest

import wordprint
from wordprint.model.recipe import built_in

NEW = ["my parcel never came", "", "🙂", "I was charged twice. " * 300, "退款", " \n"]


@pytest.fixture(scope="module", params=[*built_in(), "auto", "encoder", "multi-label", "vote"])
def train(request, tickets, toy_encoder):
    texts, labels, settings = tickets.texts, tickets.labels, {"recipe": request.param}
    if request.param == "encoder":
        toy = toy_encoder.texts(150)
        texts, labels, settings = toy.texts, toy.labels, {"recipe": "fast", "encoder": toy_encoder.folder}
    elif request.param == "multi-label":
        labels = [[label, "question"] if "?" in text else [label] for text, label in zip(texts, labels, strict=True)]
        settings = {"recipe": "ngrams"}
    elif request.param == "vote":
        settings = {"recipe": replace(wordprint.load_recipe("words"), combine="vote")}
    elif request.param == "rank-band-mlp":  # It needs over a thousand different words.
        filler = toy_encoder.texts(len(texts)).texts
        texts = [f"{text} {words}" for text, words in zip(texts, filler, strict=True)]
    return lambda **more: wordprint.train(texts, labels, **settings, **more)


@pytest.fixture(scope="module")
def model(train):
    return train(threads=1)


@pytest.fixture(scope="module")
def texts(tickets, toy_encoder):
    return [*NEW, *tickets.texts[:20], *toy_encoder.texts(10, 200).texts]


def test_the_report_describes_the_method(model, tmp_path):
    wordprint.write_report(model, tmp_path / "model.html")
    assert re.search(r"It is [^.]+ on ", (tmp_path / "model.html").read_text("utf-8").replace("et al.", ""))


def test_probabilities_are_probabilities(model, texts):
    probabilities = model.predict(texts).probabilities
    assert probabilities.shape == (len(texts), len(model.labels))
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert model.multi_label or np.allclose(probabilities.sum(axis=1), 1)


def test_a_text_scores_the_same_alone_and_in_a_batch(model, texts):
    alone = np.concatenate([model.predict([text]).probabilities for text in texts])
    np.testing.assert_allclose(alone, model.predict(texts).probabilities, atol=1e-6)


def test_the_same_seed_gives_the_same_file_at_any_thread_count(model, train, saved_bytes):
    assert saved_bytes(train(threads=3)) == saved_bytes(model)


def test_save_then_load_changes_nothing(model, texts, tmp_path):
    model.save(tmp_path / "model")
    loaded = wordprint.load(tmp_path / "model")
    assert (loaded.predict(texts).probabilities == model.predict(texts).probabilities).all()
    assert (loaded.summary, loaded.recipe) == (model.summary, model.recipe)


def test_the_resolved_recipe_survives_toml(model, tmp_path):
    (tmp_path / "recipe.toml").write_text(model.recipe.to_toml())
    assert wordprint.load_recipe(tmp_path / "recipe.toml") == model.recipe


def test_no_texts_give_no_answers(model):
    assert model.predict([]).labels == []
