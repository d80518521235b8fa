"""What `best` does before it needs PyTorch. tests/learners/test_finetune_with_torch.py has the rest."""

import sys

import pytest

import wordprint
from wordprint.errors import SettingError, UnavailableError
from wordprint.learners.finetune import learner

RECIPE = '[features.words]\nkind = "ngrams"\n[learners.tuned]\nkind = "finetune"\n'


@pytest.mark.parametrize("recipe", ["best", "mine.toml"])
def test_without_the_extra_it_fails_before_the_data_is_read(cli, tmp_path, monkeypatch, recipe):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "mine.toml").write_text(RECIPE)
    (tmp_path / "empty.csv").touch()
    ran = cli("train", "empty.csv", "--recipe", recipe)
    assert ran.status == 2 and 'pip install ".[finetune]"' in ran.err


def test_it_is_listed_but_has_no_text_of_its_own(cli):
    assert "best" in cli("recipes", "--json").json["recipes"]
    assert "until it has seen the data" in cli("recipes", "best").err


@pytest.mark.parametrize("setting", ["epochs = 0", "batch = 0", "rate = -1", "windows = 0", "max_tokens = 4"])
def test_impossible_settings_are_refused(tmp_path, setting):
    (tmp_path / "mine.toml").write_text(RECIPE + setting)
    with pytest.raises(SettingError, match=f"learners.tuned: {setting.split()[0]}"):
        wordprint.load_recipe(tmp_path / "mine.toml")


ENGLISH, GERMAN = "The parcel has still not arrived at my house.", "Das Paket ist noch immer nicht angekommen."
SWAHILI = "Kifurushi changu bado hakijafika nyumbani kwangu."


@pytest.mark.parametrize(
    ("texts", "rows", "chosen"),
    [
        ([ENGLISH], 40, "all-mpnet-base-v2"),
        ([ENGLISH], 4000, "/roberta-base"),
        ([ENGLISH * 200], 500, "e5-small-v2"),
        ([ENGLISH, GERMAN], 40, "paraphrase-multilingual-mpnet-base-v2"),
        ([SWAHILI], 40, "xlm-roberta-base"),
    ],
)
def test_the_encoder_follows_from_the_size_and_the_language(monkeypatch, texts, rows, chosen):
    """Tests have no network, so the first thing that training says is which encoder it could not download."""
    monkeypatch.setattr(learner, "find_spec", lambda name: True)
    data = [f"{texts[row % len(texts)]} {row}" for row in range(rows)]
    with pytest.raises(UnavailableError, match=chosen):
        wordprint.train(data, ["ab"[row % 2] for row in range(rows)], recipe="best", threads=1)
