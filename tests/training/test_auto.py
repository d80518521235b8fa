"""Which encoders `auto` chooses. A folder wins over a built-in encoder of its name, so toy encoders stand in."""

import json
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import wordprint
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.encoders.catalogue import E5_SMALL, MINILM_ONNX, MULTILINGUAL

# These are model-written, and say nothing about a text's label.
ENGLISH = "I would like to know what you think about the following things"
FRENCH = "Je voudrais savoir ce que vous pensez des choses suivantes"
GERMAN = "Ich möchte wissen, was Sie von den folgenden Dingen halten"
RUSSIAN = "Я хотел бы узнать, что вы думаете об этих вещах"
SWAHILI = "Ningependa kujua unafikiri nini kuhusu mambo yafuatayo katika nchi yetu"


@pytest.fixture
def install(toy_encoder, tmp_path, monkeypatch):
    """`install(row, change)` makes the toy encoder, with its table of vectors changed, stand in for a built-in one."""
    monkeypatch.chdir(tmp_path)

    def put(row, change=lambda vectors: vectors):
        folder = shutil.copytree(toy_encoder.folder, tmp_path / row.name)
        graph, vectors = onnx.load(folder / "model.onnx"), toy_encoder.vectors.copy()
        vectors[-1] *= 0.01  # The words of a sentence's frame mean next to nothing.
        graph.graph.initializer[0].CopyFrom(numpy_helper.from_array(change(vectors).astype(np.float32), "table"))
        onnx.save(graph, folder / "model.onnx")

    return put


def framed(data, *frames):
    return [f"{frames[row % len(frames)]}: {text}" for row, text in enumerate(data.texts)], data.labels


def encoders(model):
    return [block.model for block in model.recipe.features.values() if isinstance(block, EncoderBlock)]


def useless(vectors):
    return np.random.default_rng(0).permutation(vectors)


@pytest.mark.parametrize(
    ("frames", "said", "chosen"),
    [
        ([ENGLISH], "The texts are in English. The encoder all-MiniLM-L6-v2 took", [MINILM_ONNX.name]),
        ([FRENCH], "in French. The encoder paraphrase-multilingual", [MULTILINGUAL.name]),
        ([ENGLISH, ENGLISH, ENGLISH, GERMAN], "in English (75%) and German (25%).", [MULTILINGUAL.name]),
        ([SWAHILI], "in Swahili. The sentence encoder is left out: no built-in one knows", []),
    ],
)
def test_the_languages_decide_which_encoders_are_tried(frames, said, chosen, install, toy_encoder):
    """All three are equally good, so the second English one does not earn its cost."""
    for row in (MINILM_ONNX, E5_SMALL, MULTILINGUAL):
        install(row)
    model = wordprint.train(*framed(toy_encoder.texts(120), *frames))
    assert said in model.summary.choices[0]
    assert encoders(model) == chosen


def test_the_slower_encoder_replaces_one_that_does_not_help(install, toy_encoder):
    install(MINILM_ONNX, useless)
    install(E5_SMALL)
    assert encoders(wordprint.train(*framed(toy_encoder.texts(120), ENGLISH))) == [E5_SMALL.name]


def test_two_encoders_are_kept_if_each_knows_what_the_other_does_not(install, toy_encoder):
    def blind_to(label):
        def change(vectors):
            vectors[:, label], vectors[:, 2] = 0, vectors[:, 2] + vectors[:, label]
            return vectors

        return change

    install(MINILM_ONNX, blind_to(0))
    install(E5_SMALL, blind_to(1))
    model = wordprint.train(*framed(toy_encoder.texts(120), ENGLISH))
    assert sorted(encoders(model)) == [MINILM_ONNX.name, E5_SMALL.name]


@pytest.mark.parametrize(("seed", "chosen"), [(1, [MINILM_ONNX.name]), (0, [])])
def test_on_few_rows_an_encoder_must_help_but_need_not_rule_out_chance(seed, chosen, install, toy_encoder):
    """Through this much noise, one encoder saves 1% of the log loss, and the other next to nothing."""
    noise = np.random.default_rng(seed).normal(0, 4.5, toy_encoder.vectors.shape)
    install(MINILM_ONNX, lambda vectors: vectors + noise * vectors.std(axis=1, keepdims=True))
    assert encoders(wordprint.train(*framed(toy_encoder.texts(30), ENGLISH))) == chosen


def test_an_encoder_that_cannot_be_downloaded_leaves_the_other(install, toy_encoder):
    install(MINILM_ONNX)
    model = wordprint.train(*framed(toy_encoder.texts(90), ENGLISH))
    assert encoders(model) == [MINILM_ONNX.name]
    assert "e5-small-v2 could not be downloaded" in model.summary.choices[0]


def test_a_multilingual_encoder_that_was_asked_for_stays_though_it_gains_nothing(install, tickets):
    install(MULTILINGUAL)
    model = wordprint.train(tickets.texts[:100], tickets.labels[:100], encoder=MULTILINGUAL.name)
    assert any("encoder" in member.learners for member in model.ensemble.members)


def test_a_multilingual_model_answers_in_its_encoder_s_other_languages_and_in_no_others(install, toy_encoder, tmp_path):
    install(MULTILINGUAL)
    recipe = replace(wordprint.load_recipe("fast"), combine="average")  # The n-grams keep half of the say.
    known = framed(toy_encoder.texts(150), FRENCH)
    wordprint.train(*known, recipe=recipe, encoder=MULTILINGUAL.name).save(tmp_path / "model")
    model, new = wordprint.load(tmp_path / "model"), toy_encoder.texts(30, 200)
    texts, labels = framed(new, GERMAN, RUSSIAN)
    answers = model.predict(texts)
    assert np.mean(np.array(answers.labels) == labels) > 0.9 and 0.7 < np.median(answers.confidence) < 0.9
    assert model.predict(texts[:1]).confidence[0] == answers.confidence[0]
    assert wordprint.explain(model, texts[1]).probability == pytest.approx(answers.confidence[1])
    assert model.predict(framed(new, SWAHILI)[0]).confidence.max() < 0.4


def test_another_language_on_another_subject_does_not_all_get_one_label(install, toy_encoder):
    """In training, only the label c is used for general subjects. All the new texts are on those."""

    def general(vectors):
        words = np.arange(len(vectors) - 1)
        vectors[:-1, 7] = 1.0 * (words % 3 == 2) * (words < 1200) + 2.0 * (words >= 1200)
        return vectors

    install(MULTILINGUAL, general)
    model = wordprint.train(*framed(toy_encoder.texts(150), FRENCH), recipe="fast", encoder=MULTILINGUAL.name)
    texts, labels = framed(toy_encoder.texts(90, 200), GERMAN)
    assert np.mean(np.array(model.predict(texts).labels) == labels) > 0.85


def test_strange_text_is_doubted_as_much_when_all_of_an_encoder_s_cosines_are_high(toy_encoder, tmp_path):
    """Adding one long vector to every word, as E5 in effect does, must not hide that a text is on another subject."""
    folder = shutil.copytree(toy_encoder.folder, tmp_path / "encoder")
    tokenizer, random = json.loads((folder / "tokenizer.json").read_text()), np.random.default_rng(0)
    letters = {letter: number for number, letter in enumerate("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")}
    tokenizer["model"] |= {"vocab": letters | {"[UNK]": len(letters)}}
    tokenizer["pre_tokenizer"] = {"type": "Split", "pattern": {"Regex": "."}, "behavior": "Isolated", "invert": False}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(
        '{"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true}'
    )
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    graph, vectors = onnx.load(folder / "model.onnx"), random.normal(0, 1, (len(letters) + 1, 64)).astype(np.float32)
    vectors[:, 0] = 12
    graph.graph.initializer[0].CopyFrom(numpy_helper.from_array(vectors, "table"))
    graph.graph.output[0].type.tensor_type.shape.dim[2].dim_value = 64
    onnx.save(graph, folder / "model.onnx")
    texts = ["".join(random.choice(list(each), 4)) for each in ["abcdefg", "hijklmn"] * 100]
    recipe = wordprint.train(texts, ["x", "y"] * 100, recipe="fast", encoder=folder).recipe
    alone = replace(recipe, learners={"encoder": recipe.learners["encoder"]})
    answers = wordprint.train(texts, ["x", "y"] * 100, recipe=alone).predict(["gfab", "aZQX", "hRSP"])
    assert answers.familiarity[0] > 0.7 and answers.familiarity[1:].max() < 0.45
