import csv
import json
from pathlib import Path

import numpy as np
import pytest

from wordprint.cli.main import run

from ..style.authors import save, save_known, text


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


def test_several_inputs_with_questioned_texts(cli):
    save({"letter.txt": text(1, 8), "more/a.txt": text(1, 9), "more/b.txt": text(0, 9), "Di_east.txt": text(3, 0)})
    ran = cli(
        "map", "known", "Di_east.txt", "letter.txt", "--questioned", "more", "--words", 60, "-o", "t.svg", "--json"
    )
    asked = {each["id"]: each["nearest_label"] for each in ran.json["texts"] if each["questioned"]}
    assert asked == {"letter.txt": "Ben", "a.txt": "Ben", "b.txt": "Ann"} and ran.json["texts"][9]["label"] == "Di"
    assert "(questioned)" in Path("t.svg").read_text()


def test_folders_without_labels_lend_their_names(cli):
    save({f"{name}/{work}.txt": text(author, work) for author, name in enumerate("xy") for work in range(2)})
    texts = cli("map", "x", "y", "--json").json["texts"]
    assert [(each["id"], each["label"]) for each in texts[1:3]] == [("x/1.txt", "x"), ("y/0.txt", "y")]


def test_tiny_texts_are_pooled_by_label(cli):
    Path("tiny.csv").write_text("text,label\n" + "ba de ki,Ann\ntu tu ba,Ben\n" * 1100)
    assert "--sample" in cli("map", "tiny.csv").err
    texts = cli("map", "tiny.csv", "--sample", 1500, "--json").json["texts"]
    assert [(each["id"], each["tokens"]) for each in texts] == [
        (f"{x}#{n}", 1500) for x in ("Ann", "Ben") for n in "12"
    ]


@pytest.mark.parametrize("name", ["f.csv", "f.tsv", "f.xlsx", "f.parquet", "f.jsonl"])
@pytest.mark.parametrize("features", [(), ("--chars", 2)])
def test_a_table_of_frequencies_reads_back(cli, name, features):
    first = cli("map", "known", "--words", 40, *features, "--frequencies", name, "--json").json
    again = cli("map", name, "--json").json
    assert np.allclose(again["distances"], first["distances"])
    assert [each["label"] for each in again["texts"]] == [each["label"] for each in first["texts"]]


def test_stylos_table_has_a_row_for_each_word(cli):
    Path("table.txt").write_text('"A_1" "A_2" "B_1"\n"the" 6 6.5 4\n"of" 3 3 5e-01\n"i" 0 0.1 1\n"a" 1 1 2\n')
    Path("asked.csv").write_text('"","of","the","i"\n"Q_1",0.6,4,1\n')
    ran = cli("map", "table.txt", "--questioned", "asked.csv", "--json")
    assert ran.json["words"] == ["the", "of", "i"] and ran.json["texts"][3]["nearest_label"] == "B"
    save({"x.txt": "a i of the it", "y.txt": "the of a a i"})
    assert cli("map", "x.txt", "y.txt", "--word-list", "table.txt", "--json").json["words"] == ["the", "of", "i", "a"]
    assert cli("map", "table.txt", "--culling", 100, "--json").json["words"] == ["the", "of", "a"]
    for refused in (
        "map table.txt --lemmas en",
        "map table.txt known",
        "contrast table.txt",
        "attribute table.txt known",
    ):
        ran = cli(*refused.split())
        assert (ran.status, "table of" in ran.err) == (2, True)
