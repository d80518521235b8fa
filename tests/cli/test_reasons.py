import csv
import io
import json
import random
import sys
from pathlib import Path

import lxml.html
import pytest

import wordprint
from wordprint.cli.main import run

WORDS = {"fruit": ["apple", "pear", "plum", "fig"], "tools": ["saw", "drill", "rasp", "file"]}
FILLER = ["one", "old", "red", "big", "that", "this", "and", "near", "under", "some"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("reasons"), random.Random(0)
    rows = [
        [" ".join(chance.sample([*chance.sample(FILLER, 5), *chance.sample(WORDS[label], 2)], 7)), label]
        for label in [*WORDS] * 100
    ]
    wordprint.train(*map(list, zip(*rows, strict=True)), recipe="fast").save(folder / "model")
    rows[4] = ["\x1b[2J apple pear plum", "tools"]
    rows += [[rows[0][0], "tools"], ["one old rasp", "=tool"]]
    with (folder / "data.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text", "label"], *rows])
    return folder


def test_explain_is_readable_without_colour_and_keeps_escapes_out(folder, capsys):
    assert run(["explain", str(folder / "model"), "one apple pear \x1b[2J near the drill"]) == 0
    shown = capsys.readouterr().out
    assert "[+apple]" in shown
    assert "[-drill]" in shown
    assert "\x1b" not in shown


def test_explain_uses_colour_on_a_terminal_unless_told_not_to(folder, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    for setting, bracketed in (("", False), ("1", True)):
        monkeypatch.setenv("NO_COLOR", setting)
        run(["explain", str(folder / "model"), "one apple"])
        assert ("[+apple]" in capsys.readouterr().out) == bracketed


def test_explain_gives_the_same_json_from_standard_input(folder, capsys, monkeypatch):
    call = ["explain", str(folder / "model"), "--json", "--label", "tools"]
    run([*call, "one old café and apple"])
    given = json.loads(capsys.readouterr().out)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("one old café and apple\r\n".encode("utf-8-sig"))))
    run([*call, "-"])
    assert json.loads(capsys.readouterr().out) == given
    assert (given["label"], given["predicted"], given["words"][4]["start"]) == ("tools", ["fruit"], 17)


def test_explain_takes_an_empty_text_and_refuses_an_unknown_label(folder, capsys):
    assert run(["explain", str(folder / "model"), ""]) == 0
    assert "no words" in capsys.readouterr().out
    assert run(["explain", str(folder / "model"), "apple", "--label", "boats"]) == 2
    assert "fruit, tools" in capsys.readouterr().err


def test_audit_shows_its_findings_and_ranks_every_row(folder, capsys):
    assert run(["audit", str(folder / "data.csv"), "--recipe", "fast", "-o", str(folder / "ranked.csv")]) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("may be wrong", "row 2 (id 1), row 202 (id 201)", "=tool has 1 row"))
    assert "\x1b" not in shown
    header, *rows = csv.reader((folder / "ranked.csv").read_text("utf-8-sig").splitlines())
    assert header == ["row", "label", "suggested", "score", "sheet_row"]
    assert len(rows) == 202
    assert ["5", "tools", "fruit"] in [row[:3] for row in rows[:3]]


def test_audit_as_json_leaves_the_table_out(folder, capsys):
    assert run(["audit", str(folder / "data.csv"), "--recipe", "fast", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert "table" not in result
    assert result["conflicts"][0]["rows"] == [1, 201]


def test_audit_cites_rows_by_id_and_as_a_spreadsheet_shows_them(cli):
    words = {"fruit": "apple pear plum", "tools": "saw drill nail"}
    lines = ["id,text,label", "", ""]
    for row in range(200):
        label = list(words)[row % 2]
        footer = " -- sent from the orchard" * (label == "fruit" and row % 4 == 0)
        lines.append(f"t{row},{words[label]} w{chr(97 + row % 26)}{chr(97 + row // 26)}{footer},{label}")
    lines += ["", "odd,drill nail saw,fruit", "twin,drill nail saw,tools"]
    Path("data.csv").write_text("\n".join(lines))
    sheet_rows = {line.partition(",")[0]: number for number, line in enumerate(lines, 1)}
    command = ["audit", "data.csv", "--recipe", "fast", "--report", "page.html", "-o", "ranked.csv"]
    result = cli(*command, "--json").json
    cited = [result["suspects"][0], *result["conflicts"][0]["locations"], *result["give_aways"][0]["locations"]]
    assert [each["id"] for each in cited[:4]] == ["odd", "odd", "twin", "t0"]
    assert all(each["sheet_row"] == sheet_rows[each["id"]] for each in cited)
    shown, page = cli(*command).words, " ".join(lxml.html.parse("page.html").getroot().text_content().split())
    for words in (shown, page):
        assert "row 205 (id odd), row 206 (id twin)" in words and "See row 4 (id t0)" in words
    assert "205 odd fruit tools" in shown
    first = next(csv.DictReader(Path("ranked.csv").read_text("utf-8-sig").splitlines()))
    assert (first["row"], first["id"], first["sheet_row"]) == ("201", "odd", "205")


def test_audit_will_not_write_over_its_input(folder):
    before = (folder / "data.csv").read_bytes()
    assert run(["audit", str(folder / "data.csv"), "--recipe", "fast", "-o", str(folder / "data.csv")]) == 2
    assert (folder / "data.csv").read_bytes() == before
