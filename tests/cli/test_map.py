import csv
import json
from pathlib import Path

import pytest

from wordprint.cli.main import run

from ..style.authors import save_known


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_known()


def test_each_output_follows_its_extension(capsys):
    outputs = ["-o", "d.csv", "-o", "t.nwk", "-o", "t.svg", "--frequencies", "f.csv"]
    assert run(["map", "known", "--words", "40", "--json", *outputs]) == 0
    result = json.loads(capsys.readouterr().out)
    header, *rows = csv.reader(Path("d.csv").read_text().splitlines())
    assert header[1:] == [row[0] for row in rows] == [text["id"] for text in result["texts"]]
    assert [[*map(float, row[1:])] for row in rows] == result["distances"]
    assert Path("t.nwk").read_text().count(":") == 16 and "Ann_north" in Path("t.svg").read_text()
    assert next(csv.reader(Path("f.csv").read_text().splitlines()))[1:] == result["words"]


def test_a_last_output_in_the_folder_may_be_replaced_but_not_a_document(capsys):
    for name in ("known/t.nwk", "known/page.html"):
        Path(name).write_text("ba de")
    assert run(["map", "known", "--report", "known/page.html"]) == 2
    assert "also an input" in capsys.readouterr().err
    Path("known/page.html").unlink()
    assert run(["map", "known", "--words", "40", "-o", "known/t.nwk"]) == 0
    assert "Wrote the tree to known/t.nwk." in capsys.readouterr().err and "Ann" in Path("known/t.nwk").read_text()


def test_the_consensus_groups_each_author():
    assert run(["map", "known", "--distance", "minmax", "--plot", "consensus", "-o", "t.nwk"]) == 0
    assert Path("t.nwk").read_text().count(")1.00") >= 4


def test_with_no_output_the_nearest_texts_are_listed(capsys):
    assert run(["map", "known", "--words", "40"]) == 0
    shown = capsys.readouterr().out
    assert "for 9 of 9 texts" in shown and shown.count("Cy_west.txt") >= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "t.gif"], ".svg"),
        (["--distance", "x"], "wurzburg"),
        (["-o", "d.csv", "--frequencies", "d.csv"], "the same file"),
        (["-o", "-", "--frequencies", "-"], "both write to standard output"),
    ],
)
def test_faults(capsys, arguments, message):
    assert run(["map", "known", *arguments]) == 2
    assert message in capsys.readouterr().err
