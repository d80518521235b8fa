"""What holds for the page of every kind of result, and the flags that ask for one."""

from pathlib import Path

import pytest

import wordprint
from wordprint import write_report
from wordprint.errors import SettingError

from .page import Page

ESSAYS = Path(__file__).parents[2] / "examples" / "essays"


def test_markup_in_the_data_stays_text(hostile_page):
    page = Page(hostile_page)
    assert page.verdict.endswith(".")
    assert "<script>" in page.words()
    assert len(page.tree.xpath("//script")) == 1
    assert not page.tree.xpath("//*[@src or @onerror] | //a[not(starts-with(@href, '#'))]")
    assert "\u202e" not in page.source
    assert {link[1:] for link in page.tree.xpath("//a/@href")} <= set(page.tree.xpath("//@id"))


def test_without_quotes_nothing_private_is_left(hostile, kind, hostile_page, page_of, tickets):
    quoting, bare = Page(hostile_page), page_of(hostile[kind], quotes=False)
    assert "secret" in quoting.source or kind in ("comparison", "shares")
    assert "--no-quotes" in quoting.words()
    assert not [text for text in ("secret", "pwned", "onerror", *tickets.texts) if text in bare.source]
    assert "names no row or file" in bare.words()


def test_a_prediction_has_no_page(ticket_model, tmp_path):
    with pytest.raises(SettingError, match="A Prediction has no report"):
        write_report(ticket_model.predict(["hello"]), tmp_path / "page.html")


def test_an_attribution_has_its_ranking_stability_plots_words_and_record(hostile, page_of):
    result = hostile["attribution"]
    page, finding = page_of(result), result.findings[0]
    assert f"{finding.label} is the likeliest author" in page.verdict
    assert f"{finding.stability.agreeing} of {finding.stability.total}" in page.words("evidence")
    assert page.all("//*[@aria-label='Deciding words']//tbody//th") == [each.word for each in finding.deciding]
    assert page.tree.xpath("//section[@id='evidence']//svg")
    assert finding.id in page.words("tree") and "(questioned)" in page.words("tree")
    assert all(each.sha256 in page.words("record") for each in result.record.inputs)


def test_an_audit_and_a_comparison_give_their_findings(hostile, page_of):
    page = page_of(hostile["audit"])
    assert page.verdict == hostile["audit"].verdict
    assert {"give-aways", "conflicts", "rare"} <= set(page.sections)
    assert page_of(hostile["comparison"]).verdict.startswith("fast is the best")


def test_every_command_writes_one(cli, tickets):
    known, questioned = ESSAYS / "known", ESSAYS / "questioned"
    commands = {
        "Training report": ["train", tickets.path, "--recipe", "fast"],
        "Evaluation report": ["evaluate", "tickets.wordprint", tickets.path],
        "Comparison report": ["compare", tickets.path, "--recipe", "fast", "--folds", 1],
        "Audit report": ["audit", tickets.path, "--recipe", "fast"],
        "Shares report": ["shares", tickets.path],
        "Attribution report": ["attribute", known, questioned, "--method", "delta"],
        "Verification report": ["verify", known / "Ashby_Clocks.txt", questioned, "--background", tickets.path],
        "Style map": ["map", known],
        "Contrast report": ["contrast", known],
    }
    for title, command in commands.items():
        ran = cli(*command, "--json", "--report", "page.html", "--no-quotes")
        assert ran.status == 0, ran.err
        assert ran.json
        page = Page(Path("page.html"))
        assert page.all("//title") == [f"{title} · wordprint"]
        assert "names no row or file" in page.words()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--report", "missing/page.html"], "does not exist"),
        (["--report", "page.csv"], "ends in .html"),
        (["--report", "same.html", "-o", "same.html"], "the same file"),
        (["--no-quotes"], "Add --report"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(cli, tickets, flags, message):
    ran = cli("train", tickets.path, *flags)
    assert (ran.status, message in ran.err) == (2, True)
    assert not list(Path().iterdir())


def test_a_report_never_replaces_an_input(cli):
    for name in ("a/one.html", "b/two.html"):
        Path("docs", name).parent.mkdir(parents=True)
        Path("docs", name).write_text("<p>Some words</p>")
    for command in ("train", "compare", "audit", "map", "contrast"):
        ran = cli(command, "docs", "--report", "docs/a/one.html")
        assert (ran.status, "overwritten" in ran.err) == (2, True)
    assert Path("docs/a/one.html").read_text() == "<p>Some words</p>"


def test_a_report_that_fails_loses_neither_the_model_nor_the_old_page(cli, tickets, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    monkeypatch.setattr("wordprint.analysis.diagnosis.run.learning_curve", out_of_memory)
    Path("page.html").write_text("old")
    ran = cli("train", tickets.path, "--recipe", "fast", "--report", "page.html")
    assert (ran.status, "Saved tickets.wordprint" in ran.words) == (2, True)
    assert wordprint.load("tickets.wordprint").labels
    assert Path("page.html").read_text() == "old"
