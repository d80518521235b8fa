"""Choosing rows to label, and learning from the answers."""

import numpy as np
import pytest

import wordprint
from wordprint.analysis.labelling.session import Answer, Session


@pytest.fixture(scope="module")
def toy(toy_encoder):
    known = toy_encoder.texts(400)
    codebook = {label: " ".join(toy_encoder.words[2700 + at : 2730 : 3]) for at, label in enumerate("abc")}
    return (
        known,
        codebook,
        lambda book=codebook, rows=400: Session(wordprint.read(known.texts[:rows]), book, encoder=toy_encoder.folder),
    )


def answered(rows, labels):
    return {row.position: Answer(labels[row.position], row.chosen) for row in rows}


def test_only_rows_drawn_at_random_make_the_estimate(toy):
    known, _, session = toy
    session = session()
    first = session.learn(count=100)
    assert [row.chosen for row in first.rows] == ["random", *["coverage"] * 4] * 20
    assert (first.estimate, first.needed, first.helping) == (None, 150, None)
    assert all(row.suggested == () == row.likeliest for row in first.rows[::5])
    assert np.mean([row.suggested == (known.labels[row.position],) for row in first.rows if row.suggested]) > 0.9

    answers = answered(first.rows, known.labels)
    second = session.learn(answers, count=100)
    assert {row.chosen for row in second.rows} == {"random", "uncertain"} and second.needed == 50
    answers |= answered(second.rows, known.labels)
    last = session.learn(answers, count=1000)
    assert (len(answers), last.random_answers, last.estimate.n, last.needed) == (200, 40, 40, 0)
    assert sorted([*answers, *(row.position for row in last.rows)]) == list(range(400))

    # The random rows are the same whatever the model picks, so they are a sample of all the rows.
    drawn = [row.position for row in (*first.rows, *second.rows) if row.chosen == "random"]
    assert drawn == [row.position for row in session.start(count=40).rows]


def test_names_that_say_nothing_give_no_suggestion_until_there_are_answers(toy):
    known, _, session = toy
    session = session(dict.fromkeys("abc", ""))
    rows = session.learn(count=10).rows
    assert not any(row.suggested for row in rows) and len({known.labels[row.position] for row in rows[1:4]}) == 3
    rows = session.learn(answered(rows, known.labels), count=10).rows
    assert all(row.suggested == (known.labels[row.position],) for row in rows if row.chosen != "random")


def test_skips_new_labels_and_several_labels_a_text(toy):
    session = toy[2](rows=40)
    answers = {0: Answer(None), 1: Answer("B"), 2: Answer("other", "coverage")}
    snapshot = session.learn(answers)
    assert snapshot.labels == ("a", "b", "c", "other") and not snapshot.multi_label
    assert sorted(row.position for row in snapshot.rows) == list(range(3, 40))
    snapshot = session.learn(answers | {3: Answer(["a", "other"]), 4: Answer([])})
    assert snapshot.multi_label and snapshot.random_answers == 3


def test_a_large_corpus_is_read_in_growing_parts(toy_encoder, toy, monkeypatch):
    monkeypatch.setattr("wordprint.training.choice.codebook.MOST_ROWS", 160)
    session = toy[2]()
    assert session.learn(count=5).growing and not session.learn(count=5).growing
    assert len(session.learn(count=300).rows) == 300

    # Earlier labels do not use up the part that is read.
    labels = [label if row < 340 else None for row, label in enumerate(toy[0].labels)]
    resumed = Session(wordprint.read(toy[0].texts, labels), toy[1], encoder=toy_encoder.folder)
    assert len(resumed.learn(count=60, whole=True).rows) == 60


def test_the_label_after_the_suggestion_is_the_one_whose_description_fits(toy):
    known, codebook, session = toy
    session, described = session(dict(zip("bca", codebook.values(), strict=True))), dict(zip("abc", "bca", strict=True))
    rows = session.learn(answered(session.start(count=20).rows, known.labels), count=20).rows
    found = {(known.labels[row.position], row.likeliest[:2]) for row in rows if row.suggested}
    assert found == {(label, (label, other)) for label, other in described.items()}
