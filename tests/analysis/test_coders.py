"""Agreement between the coders of overlapping answers files."""

import csv
from pathlib import Path

import pytest

import wordprint

from ..report.page import Page

# The worked example of Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011), whose alpha is 0.743.
FOUR_CODERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def audited(tickets, *files):
    return wordprint.audit(tickets.texts[:40], tickets.labels[:40], recipe="fast", answers=list(files))


def test_alpha_is_krippendorffs_with_missing_answers(tickets):
    files = [{str(row + 1): f"v{code}" for row, code in enumerate(codes) if code != "."} for codes in FOUR_CODERS]
    coders = audited(tickets, *files).coders
    assert coders.alpha == pytest.approx(0.743, abs=5e-4)
    assert coders.interval[0] < coders.alpha < coders.interval[1]
    assert (coders.rows, [each.id for each in coders.to_settle]) == (11, ["2", "6", "8"])
    assert [(each.labels, each.rows) for each in coders.confused[:2]] == [(("v1", "v2"), 2), (("v2", "v3"), 2)]


def test_several_labels_disagree_by_degrees_and_spelling_is_no_disagreement(tickets):
    first = {"1": ["a", "b"], "2": ["a"], "3": ["c"], "4": ["b"]}
    coders = audited(tickets, first, first | {"1": ["B", "a "], "2": ["a", "b"]}).coders
    # One label differs in one of four rows. Among 8 answers, a, b and c differ in 16, 15 and 12 of the 28 pairs.
    assert coders.alpha == pytest.approx(1 - (1 / 4) / (43 / 28))
    assert ([each.id for each in coders.to_settle], coders.confused) == (["2"], ())


def test_files_that_do_not_overlap_or_never_vary_have_no_alpha(tickets):
    assert audited(tickets, {"1": "billing"}, {"2": "billing"}).coders is None
    assert audited(tickets, {"1": "billing"}, {"1": "billing"}).coders.alpha is None


def test_the_rows_to_settle_are_written_and_read_back_as_no_further_coder(cli, tickets):
    for name, labels in (("ada.csv", tickets.labels[:30]), ("ben.csv", ["other", *tickets.labels[1:30]])):
        Path(name).write_text("id,label\n" + "".join(f"T{1001 + row},{label}\n" for row, label in enumerate(labels)))
    command = ["audit", tickets.path, "--recipe", "fast", "--answers", "ada.csv", "--answers", "ben.csv"]
    ran = cli(*command, "--settle", "settle.csv", "--report", "page.html")
    assert "Krippendorff's alpha: 0.9" in ran.words
    assert "other and returns: 1 row" in ran.words
    assert tickets.texts[0] in Page(Path("page.html")).words("coders")
    (row,) = csv.DictReader(Path("settle.csv").read_text().splitlines())
    assert (row["id"], row["by ada.csv"], row["by ben.csv"], row["label"]) == ("T1001", "returns", "other", "")

    Path("settle.csv").write_text(Path("settle.csv").read_text().replace(",,", ",returns,"))
    assert cli(*command, "--settle", "settle.csv").status == 2
    settled = cli(*command, "--answers", "settle.csv", "--json", "--report", "page.html", "--no-quotes").json
    assert (settled["coders"]["files"], settled["coders"]["to_settle"]) == (["ada.csv", "ben.csv"], [])
    assert settled["coders"]["agreement"] == pytest.approx(29 / 30)
    assert "other" not in settled["label_counts"]
    assert "ada.csv" not in Path("page.html").read_text()
