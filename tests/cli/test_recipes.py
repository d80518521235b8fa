import json

import pytest

from wordprint.cli.main import run
from wordprint.errors import SettingError
from wordprint.model.recipe import built_in, load_recipe

BLOCK, LEARNER = '[features.w]\nkind = "ngrams"\n', '[learners.l]\nkind = "svm"\n'


def test_every_recipe_is_listed_with_what_it_is(capsys):
    assert run(["recipes", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["recipes"]
    assert list(listed) == ["auto", *built_in()]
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
