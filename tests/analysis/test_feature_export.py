import json

import pandas as pd
import pytest
from scipy.sparse import load_npz

from wordprint.cli.main import run

RECIPE = """
[features.words]
kind = "ngrams"
unit = "token"
orders = [1, 1]
min_rows = 1
weight = "counts"
select = { ranks = [2, 3] }

[features.cues]
kind = "cues"
cues = ["words"]
min_max = false

[learners.svm]
kind = "svm"
"""
BY_LABEL = '[features.hits]\nkind = "label-words"\ntop = 1\nmin_max = false\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.toml").write_text(RECIPE)
    (tmp_path / "hits.toml").write_text(RECIPE + BY_LABEL)
    (tmp_path / "data.csv").write_text("id,text,label\nr1,aa aa aa =b cc,x\nr2,aa =b =b,y\nr3,,x\nr4,cc dd,\n")
    (tmp_path / "bare.csv").write_text("text\naa aa aa bb\nbb cc\n")


def test_the_matrix_labels_and_vocabulary_line_up(capsys):
    assert run(["export", "data.csv", "--recipe", "hits.toml", "-o", "out.npz", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert load_npz("out.npz").toarray().tolist() == [[1, 1, 5, 3, 1], [2, 0, 3, 1, 2], [0] * 5, [0, 1, 2, 0, 0]]
    assert pd.read_csv("out.labels.csv")["id"].tolist() == ["r1", "r2", "r3", "r4"]
    words = pd.read_csv("out.vocabulary.csv", dtype=str).to_dict("list")
    assert words["feature"] == ["'=b", "cc", "words", "x", "y"]  # The quote keeps a spreadsheet from running it.
    assert [words[column][:2] for column in ("count", "rows", "rank")] == [["3", "2"], ["2", "2"], ["2", "3"]]
    assert result["frequencies"]["words"] == {"distinct": 4, "total": 10, "deciles": [1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4]}
    assert "hits was fitted to all of these labels" in result["notes"][0]


def test_labels_are_needed_only_by_blocks_that_use_them(capsys):
    assert run(["export", "bare.csv", "--recipe", "plain.toml", "-o", "out.npz"]) == 0
    assert "by decile" in capsys.readouterr().out
    assert run(["export", "bare.csv", "--recipe", "hits.toml", "-o", "out.npz"]) == 2
    assert "the block hits needs them" in capsys.readouterr().err
    assert load_npz("out.npz").shape == (2, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--recipe fast -o out.csv", "must end in .npz"),
        ("-o out.npz", "Say which with --recipe"),
        ("--recipe auto -o out.npz", "Name a recipe"),
        ("--recipe fast -o out.npz --split 80/20", "cannot go with --split"),
    ],
)
def test_wrong_calls(arguments, message, capsys):
    assert run(["export", "data.csv", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
