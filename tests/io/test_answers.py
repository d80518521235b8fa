import csv

import numpy as np
import pytest

import wordprint
from wordprint.errors import DataError

TEXTS = ["my card broke", "where is my parcel?", "=refund me\nplease", "card was eaten", "parcel is late"]


@pytest.fixture
def table(tmp_path):
    def write(name, header, *rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / name

    return write


@pytest.fixture
def pile(table):
    return table("pile.csv", "id,text", *zip(["001", "002", "003", "004", "1234567890123456789"], TEXTS, strict=True))


def test_the_later_answer_wins_and_an_empty_label_is_none(pile, table):
    first = table("a.csv", "id,label", ["001", "post"], ["002", "cards"], ["002", "post"], ["nowhere", ""])
    second = table("b.csv", "id,label", ["001", "cards"], ["002", " "])
    assert wordprint.read(pile, answers=[first, second]).labels == ["cards", "post", None, None, None]


def test_rows_are_numbered_where_there_are_no_ids():
    assert wordprint.read(TEXTS, answers={2: "post"}).labels == [None, "post", None, None, None]
    assert wordprint.read(TEXTS, answers=[{"id": 1, "label": "cards"}]).labels[0] == "cards"


def test_a_spreadsheet_may_rewrite_ids_and_texts(pile, table):
    rows = [["1", " my card broke", "a"], ["3.0", "'=refund me\r\nplease", "b"], ["1.23457E+18", TEXTS[4], "c"]]
    assert wordprint.read(pile, answers=table("a.csv", "id,text,label", *rows)).labels == ["a", None, "b", None, "c"]
    novel = "word " * 10_000
    cut = {"id": ["1"], "text": [novel[:32_767]], "label": ["long"]}
    assert wordprint.read([novel], answers=cut).labels == ["long"]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("id,label", ["9", "a"], r"a.csv, row 2: .*pile.csv has no row with the id '9'"),
        ("id,text,label", ["001", "my card", "a"], "row 2: the text of id '001' is not the one in"),
        ("text,label", ["my card broke", "a"], "no column named id"),
        ("id,label", ["001", ""], "has no labels, and neither has"),
    ],
)
def test_answers_that_do_not_fit_are_refused(pile, table, header, row, message):
    with pytest.raises(DataError, match=message):
        wordprint.train(pile, answers=table("a.csv", header, row))


def test_a_repeated_id_needs_its_text():
    data = {"id": ["7", "7"], "text": TEXTS[:2]}
    assert wordprint.read(data, answers={"id": ["7"], "text": [TEXTS[1]], "label": ["a"]}).labels == [None, "a"]
    with pytest.raises(DataError, match="fits 2 rows"):
        wordprint.read(data, answers={"7": "a"})


def test_several_labels_a_text(pile, table):
    joined = table("a.csv", "id,label", ["001", "a|b"], ["002", "a"], ["003", "[]"])
    assert wordprint.read(pile, answers=joined, multi_label=True).labels[:4] == [["a", "b"], ["a"], [], None]
    lists = table("b.csv", "id,label", ["001", '["a", "b"]'], ["002", "b"])
    assert wordprint.read(pile, answers=lists).labels[:2] == [["a", "b"], ["b"]]


def test_a_correction_holds_for_copies_with_the_same_mistake():
    corpus = wordprint.read([TEXTS[0]] * 4 + [TEXTS[1]], ["post", "post", "other", None, "post"], answers={1: "cards"})
    assert corpus.labels == ["cards", "cards", "other", None, "post"]


def test_rows_keep_the_way_in_which_they_were_first_chosen(tmp_path):
    answers = {"id": [1, 2, 3, 4, 2], "label": list("aabab"), "chosen": ["review", "random", "uncertain", "", "review"]}
    corpus = wordprint.read(TEXTS, ["b", None, None, None, None], answers=answers)
    assert corpus.drawn.tolist() == [False, True, False, False, False]
    assert corpus.picked.tolist() == [False, False, True, False, False]
    assert corpus.take([2, 0]).picked.tolist() == [True, False]
    assert corpus.table.column_names == ["text", "id", "label"]


def test_a_column_of_other_values_is_not_mixed_with_the_answers():
    texts, channels = [f"text number {n} of the pile" for n in range(40)], ["web", "phone"] * 20
    corpus = wordprint.read({"text": texts, "channel": channels}, answers={1: "cards", 2: "post"})
    assert corpus.labels[:3] == ["cards", "post", None]
    assert corpus.has("channel")
    with pytest.raises(DataError, match="holds none of the labels given"):
        wordprint.read({"text": texts, "category": channels}, answers={1: "cards", 2: "post"})


def test_an_answer_for_a_document_goes_to_its_pieces():
    corpus = wordprint.read(["One here. Two here.", "Three here."], unit="sentence", answers={1: "a", "2#1": "b"})
    assert corpus.labels == ["a", "a", "b"]


def test_the_command_reads_answers_and_never_writes_over_them(cli, pile, table):
    answers = table("a.csv", "id,label", ["002", "post"])
    assert "002,where is my parcel?,post" in cli("export", pile, "--answers", answers, "-o", "-").out
    assert "is also an input" in cli("export", pile, "--answers", answers, "-o", answers).err


def test_a_picked_row_stays_picked_if_its_correction_is_read_first():
    picks = {"id": [1, 2], "label": ["a", "b"], "chosen": ["uncertain", "review"]}
    assert wordprint.read(TEXTS, answers=[{1: "b", 2: "a"}, picks]).picked.tolist() == [True, *[False] * 4]


def test_picked_rows_are_never_scored_even_after_an_export(cli, tickets, table, tmp_path):
    rows = np.random.default_rng(0).permutation(len(tickets.texts))[:160].tolist()
    pile = table("pile.csv", "text", *([text] for text in tickets.texts))
    lines = [[row + 1, tickets.labels[row], "uncertain" if at % 4 else "random"] for at, row in enumerate(rows)]
    answers, exported = table("a.csv", "id,label,chosen", *lines), tmp_path / "out.csv"
    cli("export", pile, "--answers", answers, "-o", exported)
    model = wordprint.train(exported, recipe="bayes")
    assert (model.summary.picked, model.summary.estimate.n) == (120, 40)
    assert wordprint.evaluate(model, pile, answers=answers).n == 40
    assert wordprint.compare(TEXTS, "bayes", labels=list("ababa"), test=exported).n == 40
    assert "5 folds of 40 of 160 rows" in cli("compare", exported, "--recipe", "bayes").words


def test_a_column_named_chosen_may_mean_something_else():
    assert wordprint.read({"text": TEXTS[:2], "label": ["a", "b"], "chosen": ["review", "yes"]}).picked is None


def test_excel_may_recode_texts_and_drop_the_zeros_of_labels():
    texts = ["café 😀 “hi”", "café 😀", "дом 😀", "true", "last"]
    saved = ["cafÃ© ðŸ˜€ â€œhiâ€\x9d", "café ?", "??? ??", "TRUE"]
    answers = {"id": [1, 2, 3, 4], "text": saved, "label": ["7"] * 4}
    assert wordprint.read(texts, [None] * 4 + ["07"], answers=answers).labels == ["07"] * 5
    with pytest.raises(DataError, match="is not the one in"):
        wordprint.read(texts, answers={"id": [5], "text": ["las?"], "label": ["a"]})


def test_picked_rows_can_be_audited_before_there_is_an_estimate(tickets):
    answers = {"id": list(range(1, 101)), "label": tickets.labels[:100], "chosen": ["uncertain"] * 100}
    assert wordprint.audit(tickets.texts, answers=answers, recipe="bayes").scored == 100


def test_cutting_an_answered_corpus_cannot_lose_its_picked_rows(tmp_path):
    (tmp_path / "answers.csv").write_text("id,label,chosen\n1,billing,uncertain\n")
    corpus = wordprint.read(["Charged twice. Please refund.", "Late parcel."], answers=tmp_path / "answers.csv")
    with pytest.raises(wordprint.WordprintError, match="together with answers="):
        wordprint.read(corpus, unit="sentence")
