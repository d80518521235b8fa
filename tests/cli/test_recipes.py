import json
from pathlib import Path

import numpy as np
import pytest

import wordprint
from wordprint import load_recipe
from wordprint.cli.main import run
from wordprint.errors import SettingError
from wordprint.features.ngrams import NgramBlock
from wordprint.learners.imbalance import Oversample
from wordprint.learners.linear.svm import Svm
from wordprint.learners.network import Network
from wordprint.model.recipe import built_in

BLOCK, LEARNER = '[features.w]\nkind = "ngrams"\n', '[learners.l]\nkind = "svm"\n'


def test_every_recipe_is_listed_with_what_it_is(capsys):
    assert run(["recipes", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["recipes"]
    assert list(listed) == ["auto", "best", *built_in()]
    assert all(listed.values())


@pytest.mark.parametrize("name", built_in())
def test_a_printed_recipe_is_the_same_recipe(name, tmp_path, capsys):
    assert run(["recipes", name]) == 0
    for text in (capsys.readouterr().out, load_recipe(name).to_toml()):
        (tmp_path / f"{name}.toml").write_text(text, "utf-8")
        assert load_recipe(tmp_path / f"{name}.toml") == load_recipe(name)


def test_a_mistyped_name_gets_a_suggestion(capsys):
    assert run(["recipes", "stem-mlp"]) == 2
    assert "Did you mean stems-mlp?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{BLOCK}select = {{ deviaton = 9 }}\n{LEARNER}", "features.w.select: .* Did you mean deviation"),
        (f'[features.w]\nkind = "cues"\ncues = ["period"]\n{LEARNER}', "Did you mean periods"),
        (f"{BLOCK}{LEARNER}oversample = {{ row = 9 }}", "Did you mean rows"),
        (f'{BLOCK}{LEARNER}class_weights = "balance"', "Did you mean balanced"),
        (f"{BLOCK}{LEARNER}class_weights = {{ a = 0 }}", "learners.l: class_weights: a must be from"),
        (f'clean = ["stopwords"]\n{BLOCK}{LEARNER}', "Did you mean stop-words"),
    ],
)
def test_a_fault_in_a_recipe_names_its_place_and_the_nearest_right_word(text, message, tmp_path):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(SettingError, match=message):
        load_recipe(tmp_path / "r.toml")


class MySvm(Svm):
    pass


class MyOversample(Oversample):
    pass


def recipe_with(**settings):
    return wordprint.Recipe(**{"features": {"w": NgramBlock()}, "learners": {"l": Svm()}} | settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimize": "macro_f1"}, "optimize: .* Did you mean macro-f1"),
        ({"combine": "mean"}, "combine: .* blend, average, vote"),
        ({"folds": 2.5}, "folds: must be a whole number"),
        ({"name": None}, "name: must be text"),
        ({"features": {"w": NgramBlock(lower=1)}}, "features.w.lower: must be true or false"),
        ({"features": {1: NgramBlock()}}, "features: the key 1 must be text"),
        ({"learners": {"l": Svm(cost=float("inf"))}}, "learners.l.cost: must be a number"),
        ({"learners": {"l": Svm(class_weights={1: 5})}}, "class_weights: the key 1 must be text"),
        ({"learners": {"l": Svm}}, r"learners.l: .* Write Svm\(\)"),
        ({"learners": {"l": MySvm()}}, "learners.l: MySvm is not one of wordprint's classes"),
        ({"learners": {"l": Svm(oversample=MyOversample(rows=1))}}, "learners.l.oversample: MyOversample"),
    ],
)
def test_a_recipe_whose_model_would_not_load_is_refused_before_the_data_is_read(settings, message):
    with pytest.raises(SettingError, match=message):
        wordprint.train("absent.csv", recipe=recipe_with(**settings))


def test_lists_paths_and_numpy_numbers_in_a_recipe_are_saved_and_loaded(tickets, tmp_path):
    network = Network(hidden=[np.int64(4)], epochs=1, checkpoints=Path(tmp_path))
    model = wordprint.train(tickets.path, recipe=recipe_with(folds=np.int64(1), learners={"l": network}))
    model.save(tmp_path / "m")
    assert wordprint.load(tmp_path / "m").recipe == model.recipe


@pytest.mark.parametrize("name", ["german", "English", "de", "中文", "words.txt", "german,french", "english rt via"])
def test_a_name_for_a_list_of_stop_words_is_refused_in_training(name, tickets):
    recipe = load_recipe(recipe_with(clean=(f"stop-words:{name}",)))
    with pytest.raises(SettingError, match="stop-words:der,die,das"):
        wordprint.train(tickets.path, recipe=recipe)


def test_a_comma_makes_a_lone_stop_word_a_list(tickets):
    model = wordprint.train(tickets.path, recipe=recipe_with(folds=1, clean=("stop-words:refund,",)))
    with_word, without = model.predict(["my refund parcel", "my parcel"]).probabilities
    assert (with_word == without).all()
