import csv
import json
from pathlib import Path

import pytest

from wordprint.cli.main import run

from ..report.page import Page
from ..style.authors import NAMES, save, text


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for author, name in enumerate(NAMES):
        save({f"all/{name}/a.txt": f" {name}ish ".join(text(author, work, 15) for work in range(30))})


def test_words_are_shown_in_context_and_written(capsys):
    assert run(["contrast", "all", "--target", "Ann", "--against", "Ben", "-o", "words.csv"]) == 0
    shown = capsys.readouterr().out
    assert "Ann against Ben" in shown and shown.index("[Annish]") < shown.index("Avoids") < shown.index("[Benish]")
    rows = {row["word"]: row for row in csv.DictReader(Path("words.csv").read_text().splitlines())}
    assert (
        float(rows["annish"]["eder"]) == 1 == -float(rows["benish"]["eder"]) and "Annish" in rows["annish"]["example"]
    )


def test_examples_are_cut_between_words(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert run(["contrast", "all", "--target", "Ann", "--against", "Ben"]) == 0
    line = next(line for line in capsys.readouterr().out.splitlines() if "[Annish]" in line)
    example, source = line.rpartition("%")[2].rsplit(maxsplit=1)
    assert f" {example.strip().replace('[Annish]', 'Annish')} " in Path("all", source).read_text()


def test_many_labels_get_a_short_list_each(capsys):
    assert run(["contrast", "all"]) == 0
    assert capsys.readouterr().out.count("prefers") == 5


def test_json(capsys):
    assert run(["contrast", "all", "--json", "--top", "3", "--measure", "eder"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [each["target"] for each in result["comparisons"]] == list(NAMES)
    for each in result["comparisons"]:
        zetas = [marker["eder"] for marker in each["preferred"]]
        assert len(zetas) == 3 and zetas == sorted(zetas, reverse=True) and zetas[0] == 1


def test_a_page_names_whose_each_example_is_and_without_quotes_keeps_the_unit(cli):
    Path("names.txt").write_text("secret")
    flags = ["all", "--target", "Ann", "--against", "Ben", "--unit", 200, "--stop-words", "names.txt"]
    cli("contrast", *flags, "--report", "full.html")
    assert "Example by Ben" in Page(Path("full.html")).words() and "Ben, in Ben/" in Page(Path("full.html")).words()
    cli("contrast", *flags, "--report", "bare.html", "--no-quotes", "--record", "case.json")
    shown = Page(Path("bare.html")).words()
    assert "unit = 200" in shown and "secret" not in shown and "names.txt" not in shown
