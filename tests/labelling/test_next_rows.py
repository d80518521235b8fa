import pytest

import wordprint
from wordprint.errors import DataError

from .conftest import read_rows, write_rows


def fill_in(path, truth):
    rows = [row | {"label": truth[row["id"]]} for row in read_rows(path)]
    write_rows(path, list(rows[0]), [row.values() for row in rows])
    return rows


def test_a_filled_in_batch_is_an_answers_file(cli, pile, tmp_path):
    ran = cli("label", *pile.flags, "--next", 20, "-o", "first.csv")
    first = read_rows(tmp_path / "first.csv")
    assert (len(first), list(first[0])) == (20, ["id", "text", "suggested", "label", "chosen"])
    assert {row["label"] for row in first} == {""}
    assert {(row["chosen"] == "random", bool(row["suggested"])) for row in first} == {(True, False), (False, True)}
    assert "--answers first.csv" in ran.out
    filled = fill_in(tmp_path / "first.csv", pile.truth)

    assert "has labels, which would be lost" in cli("label", *pile.flags, "--next", 20, "-o", "first.csv").err
    assert read_rows(tmp_path / "first.csv") == filled

    second = cli("label", *pile.flags, "--answers", "first.csv", "--next", 500).rows
    assert sorted(row["id"] for row in first + second) == sorted(pile.truth)


def test_a_review_offers_the_wrong_labels_first(toy_encoder):
    made = toy_encoder.texts(90)
    data = {"text": made.texts, "label": ["b", "c", *made.labels[2:]]}
    table = wordprint.next_rows(data, 2, review=True, encoder=toy_encoder.folder, threads=1).table
    found = {(row["id"], row["current"], row["suggested"], row["chosen"]) for row in table.to_pylist()}
    assert found == {("1", "b", "a", "review"), ("2", "c", "b", "review")}


@pytest.mark.parametrize("name", ["batch.csv", "batch.xlsx"])
def test_awkward_texts_come_back_from_a_table(tmp_path, name):
    texts = ["line\r\n" * 9000, "=1+1", "'@me", ' "quoted", text; here ', "a\0b\rc", "0042", "🙂" * 20_000]
    data = {"id": ["007", "7", "-a", "", "", " x ", "1e3"], "text": texts}
    wordprint.next_rows(data, 9, codebook=["a", "b"]).save(tmp_path / name)
    filled = wordprint.read(tmp_path / name, label="none")
    answers = {"id": filled.ids, "text": filled.texts, "label": ["a"] * 7}
    assert wordprint.read(data, answers=answers).labels == ["a"] * 7


def test_what_is_missing_is_named(cli, pile):
    assert "--codebook" in cli("label", pile.data, "--next", 5).err
    assert "no labels to review" in cli("label", *pile.flags, "--review", "--next", 5).err
    assert "is also an input" in cli("label", *pile.flags, "-o", pile.data).err
    with pytest.raises(DataError, match="no row has a text"):
        wordprint.next_rows(["", " "], 5, codebook=["a", "b"])
    with pytest.raises(wordprint.WordprintError, match="output="):
        wordprint.label(["a text"], codebook=["a", "b"])


@pytest.mark.parametrize(("chosen", "page_wins"), [("coverage", False), ("review", True)])
def test_corrections_win_over_the_page_unless_it_reviewed_them(cli, tmp_path, chosen, page_wins):
    write_rows(tmp_path / "few.csv", ["text"], [["one text"], ["another text"], ["a third"]])
    write_rows(tmp_path / "few.answers.csv", ["id", "label", "chosen"], [[1, "a", chosen], [2, "b", "random"]])
    write_rows(tmp_path / "fixes.csv", ["id", "label"], [[1, "c"]])
    out = cli("label", "few.csv", "--answers", "fixes.csv", "--next", 1, "-o", "next.csv").out
    assert (out.index("--answers few.answers.csv") > out.index("--answers fixes.csv")) == page_wins
