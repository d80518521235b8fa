"""Fine-tuning, on a tiny encoder of random weights. `make check-all` runs this, with the finetune extra."""

import csv
import json
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

import wordprint
from wordprint.errors import SettingError
from wordprint.learners.finetune.learner import FineTune
from wordprint.runtime import progress

FILLERS = list("abcdefghijklmnopqrst")
WORDS = ["<s>", "<pad>", "</s>", "<unk>", *FILLERS, "x", "y", "z"]


def make_encoder(folder, family="bert"):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = AutoConfig.for_model(family, vocab_size=len(WORDS), max_position_embeddings=34, pad_token_id=1, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    ends = {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": ends | {"trim_offsets": False, "add_prefix_space": False},
        "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "<unk>"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "wordprint" / "checkpoints"


def placed(count, seed=0):
    """Every text has an x and a y. The label is the one that is the third word, which no n-gram of words tells."""
    random, labels = np.random.default_rng(seed), ["xy"[row % 2] for row in range(count)]
    words = [random.choice(FILLERS, 12 + row % 3).tolist() for row in range(count)]
    for each, label in zip(words, labels, strict=True):
        each[2], each[8] = label, "xy".replace(label, "")
    return list(map(" ".join, words)), labels


def marked(labels, seed=0, length=8):
    """A text ends with its labels."""
    random = np.random.default_rng(seed)
    return [" ".join([*random.choice(FILLERS, length), *each]) for each in labels]


def recipe_of(encoder, alone=True, **settings):
    base, learner = wordprint.load_recipe("fast"), FineTune(**{"model": encoder, "rate": 3e-3, "batch": 16} | settings)
    return replace(base, learners=({} if alone else base.learners) | {"tuned": learner})


def accuracy(model, texts, labels):
    return np.mean([given == label for given, label in zip(model.predict(texts).labels, labels, strict=True)])


def test_it_learns_what_no_frozen_feature_tells_and_the_model_needs_no_pytorch(encoder, tmp_path, checkpoints, capfd):
    model = wordprint.train(*placed(600), recipe=recipe_of(encoder, alone=False, epochs=6), threads=1)
    others, tuned = (member.accuracy for member in model.summary.members)
    texts, labels = placed(100, seed=1)
    assert others < 0.65 and tuned > 0.9 and accuracy(model, texts, labels) > 0.9
    assert capfd.readouterr() == ("", "") and not list(checkpoints.iterdir())
    assert model.predict(texts[:1]).confidence[0] == model.predict(texts).confidence[0]
    assert model.predict(["Wo bleibt eigentlich meine Lieferung"], min_precision=0.6).labels == [None]

    model.save(tmp_path / "model")
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None); import wordprint\n"
        "model = wordprint.load(sys.argv[1]); wordprint.explain(model, sys.argv[2])\n"
        "print(*model.predict(sys.argv[2:]).labels)"
    )
    given = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model", *texts], text=True)
    assert given.split() == model.predict(texts).labels


def test_best_resolves_to_a_recipe_that_gives_the_same_model_again(encoder, cli):
    labels = ["xyz"[row % 3] for row in range(90)]
    with Path("data.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(marked(labels), labels, strict=True)])
    ran = cli("train", "data.csv", "--recipe", "best", "--encoder", encoder, "--threads", 1, "--report", "r.html")
    assert ran.status == 0 and "was fine-tuned for 3 epochs" in ran.words and "will take about 1 minute" in ran.err
    first, texts = wordprint.load("data.wordprint"), marked(labels, seed=1)
    Path("mine.toml").write_text(first.recipe.to_toml())
    again = wordprint.train("data.csv", recipe="mine.toml", threads=1)
    assert "finetuned" in again.recipe.learners
    np.testing.assert_array_equal(again.predict(texts).probabilities, first.predict(texts).probabilities)


class Interrupter:
    """Presses Ctrl-C at one step of one stage."""

    def __init__(self, stage="", step=-1):
        self.stage, self.step, self.said = stage, step, []

    def advance(self, stage, done, total):
        if stage.startswith(self.stage) and done == self.step:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.3)

    def announce(self, message):
        self.said.append(message)


def test_a_run_that_is_interrupted_twice_ends_as_an_unbroken_one(encoder, checkpoints):
    (texts, labels), recipe = placed(200), recipe_of(encoder)
    unbroken = wordprint.train(texts, labels, recipe=recipe, threads=1)
    listeners = [Interrupter("Fine-tuning", 12), Interrupter("Learning the held-out rows", 3), Interrupter()]
    for listener in listeners[:2]:
        with progress.listening(listener), pytest.raises(KeyboardInterrupt):
            wordprint.train(texts, labels, recipe=recipe, threads=1)
    with progress.listening(listeners[2]):
        resumed = wordprint.train(texts, labels, recipe=recipe, threads=1)
    assert "Fine-tuning resumes at step 13 of 30." in listeners[1].said
    assert listeners[2].said == ["Learning the held-out rows resumes at step 4 of 8."]
    np.testing.assert_array_equal(resumed.predict(texts).probabilities, unbroken.predict(texts).probabilities)
    assert not list(checkpoints.iterdir())


def test_a_checkpoint_that_is_damaged_or_of_other_labels_is_not_resumed(encoder, checkpoints):
    (texts, labels), recipe = placed(60), recipe_of(encoder)
    with progress.listening(Interrupter("Fine-tuning", 3)), pytest.raises(KeyboardInterrupt):
        wordprint.train(texts, labels, recipe=recipe, threads=1)
    with progress.listening(listener := Interrupter()):
        wordprint.train(texts, labels[::-1], recipe=recipe, threads=1)
        (path,) = checkpoints.iterdir()
        path.write_bytes(path.read_bytes()[:1000])
        wordprint.train(texts, labels, recipe=recipe, threads=1)
    assert not any("resumes at" in message for message in listener.said)


def test_training_goes_on_where_no_checkpoint_can_be_written(encoder, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way.")
    with progress.listening(listener := Interrupter()):
        assert wordprint.train(*placed(40), recipe=recipe_of(encoder), threads=1).summary.estimate
    assert any("cannot be resumed" in message for message in listener.said)


@pytest.mark.parametrize("length", [70, 3000])
def test_the_end_of_a_long_text_is_read(encoder, length):
    labels = ["xy"[row % 2] for row in range(120)]
    ends = [[label] * 4 for label in labels]
    model = wordprint.train(marked(ends, 0, length), labels, recipe=recipe_of(encoder, windows=3), threads=1)
    assert accuracy(model, marked(ends[:40], 1, length), labels[:40]) > 0.9


@pytest.mark.parametrize("family", ["roberta", "mpnet"])
def test_several_labels_a_text_and_whole_groups(tmp_path, family):
    labels, groups = [[["x"], ["y"], ["x", "z"], ["y", "z"]][row % 4] for row in range(300)], np.arange(300) // 5
    recipe = recipe_of(make_encoder(tmp_path, family))
    training = wordprint.fit(marked(labels), labels, group=groups.tolist(), recipe=recipe, threads=1)
    held = training.held_out_probabilities(every_row=False).positions
    assert not set(groups[held]) & set(np.delete(groups, held))
    assert accuracy(training.model, marked(labels[:40], seed=1), labels[:40]) > 0.9


def test_a_label_that_only_the_held_out_rows_have_is_learnt(encoder):
    labels = ["xy"[row % 2] for row in range(240)] + ["xyz"[row % 3] for row in range(60)]
    texts = marked([[label] * 3 for label in labels])
    model = wordprint.train(
        wordprint.read({"text": texts, "label": labels, "day": list(range(300))}, time="day"),
        recipe=recipe_of(encoder),
        threads=1,
    )
    assert accuracy(model, marked([["z"] * 3] * 20, seed=1), ["z"] * 20) > 0.8


def test_learning_the_held_out_rows_leaves_the_model_as_sure_as_it_was_judged(encoder):
    """After one short epoch, the further steps move the logits far. A seventh of the labels are wrong."""
    labels, noisy = (["xy"[(row + (row % 7 < wrong)) % 2] for row in range(800)] for wrong in (0, 1))
    training = wordprint.fit(marked(labels), noisy, recipe=recipe_of(encoder, epochs=1, batch=64), threads=1)
    judged = training.held_out_probabilities(every_row=False)
    again = training.model.predict([marked(labels)[row] for row in judged.positions])
    assert np.abs(again.probabilities - judged.probabilities).mean() < 0.04


def test_a_share_of_an_epoch_and_too_few_rows_to_hold_out(encoder):
    labels = ["xy"[row % 2] for row in range(200)]
    texts = marked([[label] * 3 for label in labels])
    assert accuracy(wordprint.train(texts, labels, recipe=recipe_of(encoder, epochs=0.3)), texts, labels) > 0.9
    model = wordprint.train(texts[:2], labels[:2], recipe=recipe_of(encoder))
    assert model.summary.estimate is None and model.predict(texts[:2]).labels == labels[:2]


def test_what_cannot_be_fine_tuned_is_refused(encoder, toy_encoder):
    with pytest.raises(SettingError, match="whole ONNX file"):
        wordprint.train(*placed(40), recipe="best", encoder=toy_encoder.folder)
    with pytest.raises(SettingError, match="has 3 layers"):
        wordprint.train("no-such-file.csv", recipe=recipe_of(encoder, frozen=3))
    with pytest.raises(SettingError, match="Give test="):
        wordprint.compare("no-such-file.csv", ["best", "fast"])


def test_a_fine_tuned_teacher_and_its_student_share_one_split(encoder):
    labels = ["xy"[row % 2] for row in range(400)]
    training = wordprint.fit(marked(labels), labels[:200] + [None] * 200, recipe=recipe_of(encoder), distil=True)
    summary = training.model.summary
    assert (summary.estimate.folds, summary.estimate.n) == (1, 40) and summary.teacher.score > 0.9
    assert wordprint.learning_curve(training) is None
    assert accuracy(training.model, marked(labels, seed=1), labels) > 0.9
