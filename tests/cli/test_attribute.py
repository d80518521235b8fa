import csv
import io
import json
import textwrap
from pathlib import Path

import pytest

from wordprint.cli.main import run

from ..style.authors import save, save_known, text


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_known()
    save({"asked/a.txt": text(1, 9), "asked/b.txt": "ba de", "letter.txt": textwrap.fill(text(2, 9))})


def rows(content):
    return list(csv.DictReader(io.StringIO(content)))


def test_a_pipe_gets_a_row_for_each_text(capsys):
    assert run(["attribute", "known", "asked", "--top", "2"]) == 0
    shown = capsys.readouterr()
    first, second = rows(shown.out)
    assert list(first) == ["id", "label", "confidence", "label_2", "confidence_2"]
    assert (first["id"], first["label"], second["id"], second["label"]) == ("a.txt", "Ben", "b.txt", "")
    assert "Error rate 0.0% on 500 words" in shown.err


def test_one_file_is_one_text_and_is_told_in_full(capsys):
    assert run(["attribute", "known", "letter.txt", "-o", "out.csv", "--record", "case.json"]) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("letter.txt, 600 words", "Cy, ", "Stable", "Error rate", "favour Cy over"))
    assert [row["label"] for row in rows(Path("out.csv").read_text())] == ["Cy"]
    assert json.loads(Path("case.json").read_text())["record"]["inputs"][-1]["name"] == "letter.txt"


def test_a_stranger_gets_no_name_and_no_votes_unless_the_set_is_closed(capsys):
    save({"stranger.txt": text(11, 0), **{f"others/{letter}.txt": text(20 + at, 0) for at, letter in enumerate("abc")}})
    assert (
        run(["attribute", "known", "stranger.txt", "--background", "others", "-o", "a.csv", "--report", "a.html"]) == 0
    )
    shown, page = capsys.readouterr().out, Path("a.html").read_text()
    assert "none of these" in shown and "3 other writers" in shown and "None of the candidates" in page
    assert not any(word in shown + page for word in ("Stable", "Not stable", "Stability", "favour"))
    assert run(["attribute", "known", "stranger.txt", "--closed-set"]) == 0
    shown = capsys.readouterr()
    assert rows(shown.out)[0]["label"] and "assume that one of the candidates" in shown.err


def test_standard_input_and_json(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("letter.txt").read_bytes())))
    assert run(["attribute", "known", "-", "--json", "--method", "wurzburg", "--words", "50", "--open-set"]) == 0
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    assert finding["label"] == "Cy" and finding["none"] < 0.5 and finding["ranking"][0]["distance"] > 0


def test_many_texts_are_listed_a_line_each(capsys):
    assert run(["attribute", "known", "known", "-o", "out.csv", "--method", "cosine"]) == 0
    shown = capsys.readouterr()
    assert "Ann 3, Ben 3, Cy 3." in shown.out and "known copy left out" in shown.err


def test_rolling_writes_windows_and_a_plot(capsys):
    save({"both.txt": text(0, 9, 900) + " " + text(1, 9, 900)})
    assert run(["attribute", "known", "both.txt", "--rolling", "--step", "400", "--plot", "p.svg", "-o", "w.csv"]) == 0
    windows = rows(Path("w.csv").read_text())
    assert [(row["start"], row["end"], row["label"]) for row in windows[::4]] == [
        ("1", "500", "Ann"),
        ("1301", "1800", "Ben"),
    ]
    assert "From word" in capsys.readouterr().out and "<svg" in Path("p.svg").read_text()
    assert text(0, 9, 900).startswith(opening := windows[0]["opening"]) and opening[:10] in Path("p.svg").read_text()


def test_a_page_without_quotes_shows_no_passage():
    save({"letter.txt": "Confidential " + text(2, 9)})
    for flags, quoted in ([], True), (["--no-quotes"], False):
        assert run(["attribute", "known", "letter.txt", "--rolling", "--report", "page.html", *flags]) == 0
        assert ("Confidential" in Path("page.html").read_text()) == quoted


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["known", "missing"], "no such file"),
        (["asked", "letter.txt"], "label"),
        (["known", "letter.txt", "--plot", "p.svg"], "Add --rolling"),
        (["known", "letter.txt", "--record", "known/Ann_north.txt"], "ends in .json"),
        (["known", "letter.txt", "--background", "asked.csv", "-o", "asked.csv"], "also an input"),
        (["known", "letter.txt", "--background", "asked", "--closed-set"], "--closed-set rules them out"),
        (["known", "asked.csv", "-o", "asked.csv"], "also an input"),
        (["known", "letter.txt", "-o", "case.json", "--record", "./case.json"], "the same file"),
        (["known", "letter.txt", "-o", "-", "--json"], "both write to standard output"),
        (["known", "missing", "-o", "answers.txt"], "only export writes"),
    ],
)
def test_faults(capsys, arguments, message):
    save({"asked.csv": "text\nba de\n"})
    assert run(["attribute", *arguments]) == 2
    assert message in capsys.readouterr().err
