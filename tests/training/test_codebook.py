"""Training from a codebook, with few labels or none."""

import numpy as np
import pytest
import xlsxwriter

import wordprint
from wordprint.errors import DataError, SettingError
from wordprint.io.codebook import read_codebook


@pytest.fixture(scope="module")
def toy(toy_encoder):
    """Texts, their labels, a codebook in words that no text has, and new texts."""
    codebook = {label: " ".join(toy_encoder.words[2700 + at : 2730 : 3]) for at, label in enumerate("abc")}
    return toy_encoder.texts(240), codebook, toy_encoder.texts(150, 250)


def accuracy(model, new):
    return np.mean([given == label for given, label in zip(model.predict(new.texts).labels, new.labels, strict=True)])


def test_descriptions_alone_give_a_cautious_model_that_promises_nothing(toy, toy_encoder, tmp_path, cli):
    known, codebook, new = toy
    (tmp_path / "data.csv").write_text(
        "text,channel\n" + "".join(f"{t},{'web' if at % 2 else 'app'}\n" for at, t in enumerate(known.texts))
    )
    (tmp_path / "book.csv").write_text("label,description\n" + "".join(f"{a},{b}\n" for a, b in codebook.items()))
    path, report = tmp_path / "model", tmp_path / "report.html"
    ran = cli(
        "train",
        tmp_path / "data.csv",
        "--codebook",
        tmp_path / "book.csv",
        "--encoder",
        toy_encoder.folder,
        "-o",
        path,
        "--report",
        report,
    )
    assert "0 labelled rows and 240 unlabelled, 3 labels" in ran.words
    assert "30 rows labelled at random, or about 60 answers" in ran.words
    assert "about 60 answers" in report.read_text("utf-8")
    model = wordprint.load(path)
    assert model.labels == ("a", "b", "c") and model.summary.estimate is None
    assert accuracy(model, new) > 0.95
    assert model.predict(new.texts).confidence.max() < 0.7
    assert set(model.predict(new.texts, min_precision=0.9).labels) == {None}
    assert model.predict(["nothing like those texts"]).confidence[0] < 0.4

    # No text's own embedding is saved.
    extractor, (member,) = model.ensemble.extractors[0].extractor, model.ensemble.members
    saved = np.vstack([extractor.centres, member.scorer.centres]).astype(float)
    assert (extractor.vectors(known.texts) @ saved.T / np.linalg.norm(saved, axis=1)).max() < 0.9999


def test_labelled_rows_overrule_wrong_descriptions(toy, toy_encoder):
    known, codebook, new = toy
    wrong = dict(zip("bca", codebook.values(), strict=True))
    labels = [label if row < 12 else None for row, label in enumerate(known.labels)]
    model = wordprint.train(known.texts, labels, codebook=wrong, encoder=toy_encoder.folder)
    assert accuracy(model, new) > 0.95
    assert (model.summary.estimate, model.summary.random_rows_needed) == (None, 18)


def test_a_described_label_needs_no_rows_and_is_no_mistake_when_held_out(toy, toy_encoder):
    known, codebook, new = toy
    labels = [
        label.upper() if row < 60 and (label != "c" or row == 2) else None for row, label in enumerate(known.labels)
    ]
    training = wordprint.fit(known.texts, labels, codebook=codebook, encoder=toy_encoder.folder)
    estimate = training.model.summary.estimate
    assert training.model.labels == ("a", "b", "c")
    assert (estimate.n, estimate.unseen) == (41, 0) and accuracy(training.model, new) > 0.9


def test_names_that_say_nothing_need_labelled_rows(toy, toy_encoder):
    known, _, new = toy
    with pytest.raises(DataError, match="do not say what the labels mean"):
        wordprint.train(known.texts, codebook=[1, 2, 3], encoder=toy_encoder.folder)
    labels = [label if row < 9 else None for row, label in enumerate(known.labels)]
    assert accuracy(wordprint.train(known.texts, labels, codebook=list("abc"), encoder=toy_encoder.folder), new) > 0.95


def test_several_labels_a_text_with_no_labelled_row(toy, toy_encoder):
    known, codebook, new = toy
    model = wordprint.train(known.texts, codebook=codebook, encoder=toy_encoder.folder, multi_label=True)
    assert model.predict(new.texts[:3]).labels == [[label] for label in new.labels[:3]]


def test_its_recipe_needs_a_codebook(toy, toy_encoder):
    known, codebook, _ = toy
    recipe = wordprint.train(known.texts, codebook=codebook, encoder=toy_encoder.folder).recipe
    with pytest.raises(SettingError, match="needs codebook"):
        wordprint.train(known.texts, known.labels, recipe=recipe)


@pytest.mark.parametrize(("drawn", "held_out"), [(29, None), (40, 40)])
def test_picked_rows_are_left_out_of_the_estimate_without_a_codebook_too(tickets, drawn, held_out):
    rows = np.random.default_rng(0).permutation(len(tickets.texts))[:120].tolist()
    answers = {
        "id": [row + 1 for row in rows],
        "label": [tickets.labels[row] for row in rows],
        "chosen": ["random"] * drawn + ["uncertain"] * (120 - drawn),
    }
    summary = wordprint.train(tickets.texts, answers=answers, recipe="bayes").summary
    assert (summary.rows, summary.picked) == (120, 120 - drawn)
    assert (summary.estimate and summary.estimate.n) == held_out


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "Arts, crafts\n\n Health \nhealth\n", {"Arts, crafts": "", "Health": ""}),
        ("a.txt", "1\n2\n", {"1": "", "2": ""}),
        ("a.csv", 'label\n"Arts, crafts"\nHealth\n', {"Arts, crafts": "", "Health": ""}),
        ("a.csv", "Label;Description\n01;Money, tax\n02;\n", {"01": "Money, tax", "02": ""}),
        ("a.jsonl", '{"label": "a", "description": "b"}\n{"label": "c"}\n', {"a": "b", "c": ""}),
        ("a.csv", "Category,Explanation\na,b\n", {"a": "b"}),
        ("a.md", "Topics\n- a\n- b\n", {"a": "", "b": ""}),
        ("a.json", '{"a": "b", "c": null}', {"a": "b", "c": ""}),
        ("a.json", '["a", "b"]', {"a": "", "b": ""}),
        ("a.csv", "", "names no label"),
        ("a.csv", "label,description\na,b\nA,c\n", "two descriptions"),
        ("a.csv", "label,description\na,b\n,c\n", "has no label"),
        ("a.csv", "kind,description\na,b\n", "no column named label"),
        ("a.csv", "billing,Invoices and refunds\nlogin,Passwords\n", "no header"),
    ],
)
def test_forms_of_a_codebook(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    if isinstance(expected, dict):
        assert read_codebook(tmp_path / name) == expected
    else:
        with pytest.raises(DataError, match=expected):
            read_codebook(tmp_path / name)


@pytest.mark.parametrize("heading", [[], ["Categories"]])
def test_a_sheet_may_have_one_name_a_row(tmp_path, heading):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, [*heading, "billing", "login"])
    assert list(read_codebook(tmp_path / "a.xlsx")) == ["billing", "login"]


def test_answers_that_lost_their_zeros_are_the_codebooks_labels(toy, toy_encoder):
    model = wordprint.train(toy[0].texts, answers={1: "1", 2: "2"}, codebook=["01", "02"], encoder=toy_encoder.folder)
    assert model.labels == ("01", "02")
