"""Data and calls on which an answer or an estimate could go wrong in silence."""

import csv
import json
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest

import wordprint
from wordprint.io.writers.output import write


def table(name, header, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return name


@pytest.fixture
def pairs(tickets):
    return list(zip(tickets.texts, tickets.labels, strict=True))


def test_a_sheet_of_one_column_keeps_its_empty_cells(cli, ticket_model):
    write([pa.table({"text": ["my parcel", None, "a refund", None]})], "new.xlsx")
    assert ticket_model.predict("new.xlsx").ids == ["1", "2", "3"]


def test_half_a_surrogate_pair_is_mended_alike_from_a_list_and_a_file(cli, ticket_model):
    text = "my parcel \ud83d"
    Path("new.jsonl").write_text(json.dumps({"text": text}))
    assert (ticket_model.predict([text]).probabilities == ticket_model.predict("new.jsonl").probabilities).all()


def test_multi_label_does_not_swallow_a_shard(cli, pairs):
    shards = [table(name, ("text", "label"), pairs) for name in ("a.csv", "b.csv")]
    for data in (shards, shards[:1]):
        ran = cli("train", "--multi-label", *data)
        assert (ran.status, "took a.csv for its separator" in ran.err) == (2, True)


def test_a_label_that_never_stands_alone_still_shows_that_cells_hold_several(cli, pairs):
    rows = [(text, label + "|urgent" * (row % 9 == 0)) for row, (text, label) in enumerate(pairs)]
    ran = cli("train", table("data.csv", ("text", "label"), rows))
    assert (ran.status, "--multi-label '|'" in ran.err) == (2, True)


def test_a_model_is_not_saved_over_a_table(cli, tickets):
    Path("other.csv").write_text("kept")
    assert [cli("train", tickets.path, "-o", name).status for name in ("other.csv", "-")] == [2, 2]
    assert Path("other.csv").read_text() == "kept"


def test_json_and_a_table_do_not_share_standard_output(cli, tickets):
    ran = cli("export", tickets.path, "-o", "-", "--json")
    assert (ran.status, ran.out) == (2, "")


def test_a_hold_out_of_few_groups_gives_way_to_folds_that_reach_every_label(tickets):
    groups = [f"{label} {row % 2}" for row, label in enumerate(tickets.labels)]
    summary = wordprint.train(tickets.texts, tickets.labels, group=groups, recipe="fast").summary
    assert (summary.not_assessable, summary.estimate.n, summary.estimate.split) == ((), 300, "grouped")


def test_a_test_file_with_one_group_a_label_keeps_its_groups(cli, pairs):
    rows = [(text, label, f"{label} {row % 3}") for row, (text, label) in enumerate(pairs)]
    header = ("text", "label", "group")
    model = wordprint.train(table("train.csv", header, [x for x in rows if x[2][-1] != "0"]), recipe="fast")
    test = table("test.csv", header, [x for x in rows if x[2][-1] == "0"])
    result = model.evaluate(test)
    assert (result.notes, result.interval) == ((), model.evaluate(test, group="group").interval)


def test_many_labels_of_one_example_do_not_take_the_rows_of_the_others(cli, pairs):
    rows = [(text, label if row % 2 else f"lone {row}") for row, (text, label) in enumerate(pairs[:200])]
    ran = cli("train", table("data.csv", ("text", "label"), rows), "--recipe", "ngrams")
    assert "counts 100 held-out rows as wrong" in ran.words
    summary = wordprint.load("data.wordprint").summary
    assert summary.estimate.accuracy > max(member.accuracy for member in summary.members) - 0.1
    assert summary.estimate.macro_f1 > summary.estimate.accuracy - 0.15


def test_one_example_among_several_labels_is_not_assessable(tickets):
    labels = [[label, *["once"] * (row == 0)] for row, label in enumerate(tickets.labels)]
    assert wordprint.train(tickets.texts, labels, recipe="ngrams").summary.not_assessable == ("once",)


def test_no_label_is_not_a_sure_answer_for_a_text_unlike_any(tickets):
    labels = [[label] * (label in ("billing", "account")) for label in tickets.labels]
    model = wordprint.train(tickets.texts, labels, recipe="ngrams")
    prediction = model.predict(["", "密码忘记了", "my parcel never came"], min_precision=0.9)
    assert prediction.confidence[:2].max() < 0.5
    assert prediction.labels == [None, None, []]
    assert prediction.table()["label"].to_pylist() == [None, None, ""]


def test_equal_times_are_named_in_training_and_fall_by_chance_in_a_split(cli, pairs):
    rows = [(text, label, "2024-01-01") for text, label in sorted(pairs, key=lambda pair: pair[1])]
    table("data.csv", ("text", "label", "day"), rows)
    assert "empty or all the same" in cli("train", "data.csv", "--time", "day").err
    cli("export", "data.csv", "--time", "day", "--split", "80/20", "-o", "part.csv")
    assert len(Counter(wordprint.read("part.test.csv").labels)) == 6


def test_against_takes_a_model_file(cli, ticket_model):
    ticket_model.save("old.wordprint")
    assert ticket_model.evaluate(["a lost parcel"], ["shipping"], against="old.wordprint").against.change == 0


def test_test_labels_joined_by_another_separator_than_in_training_are_refused(cli, pairs):
    rows = [(text, f"{label};urgent" if row % 3 else label) for row, (text, label) in enumerate(pairs)]
    cli("train", table("tags.csv", ("text", "label"), rows), "--recipe", "fast", "--multi-label", ";")
    piped = table("test.csv", ("text", "label"), [(text, label.replace(";", "|")) for text, label in rows])
    with pytest.raises(wordprint.WordprintError, match=r"multi_label='\|'"):
        wordprint.load("tags.wordprint").evaluate(piped)
    assert cli("evaluate", "tags.wordprint", piped, "--multi-label", "|", "--json").json["unseen_labels"] == {}


def test_a_shard_of_no_bytes_is_passed_over(cli, pairs):
    Path("shards").mkdir()
    Path("shards/part-0.csv").touch()
    table("shards/part-1.csv", ("text", "label"), pairs)
    assert len(wordprint.read("shards")) == len(pairs)


def test_predictions_in_json_are_one_object_over_many_batches(cli, ticket_model):
    ticket_model.save("model")
    many = table("many.csv", ("text",), [(f"where is parcel {row} " + "x" * 500,) for row in range(20_000)])
    rows = cli("predict", "model", many, "--json").json["predictions"]
    assert [row["id"] for row in rows] == [str(row + 1) for row in range(20_000)]
