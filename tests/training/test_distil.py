"""A teacher with an encoder, and a student that has none."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

import wordprint
from wordprint.errors import DataError

FAST = replace(wordprint.load_recipe("fast"), folds=5)


def topical(words, count, seed):
    """Three words of one topic, out of 200. A few labelled rows show few of the words, but the encoder knows all."""
    drawn = 3 * np.random.default_rng(seed).integers(200, size=(count, 3)) + np.arange(count)[:, None] % 3
    return [" ".join(words[at] for at in row) for row in drawn], ["abc"[row % 3] for row in range(count)]


@pytest.fixture(scope="module")
def toy(toy_encoder):
    return topical(toy_encoder.words, 900, 0), topical(toy_encoder.words, 300, 1)


def test_the_student_learns_the_words_that_only_its_teacher_knew(toy, toy_encoder, cli, tmp_path):
    (texts, labels), new = toy
    data = tmp_path / "data.csv"
    data.write_text("text,label\n" + "".join(f"{texts[row]},{labels[row] * (row < 45)}\n" for row in range(900)))
    call = ("train", data, "--encoder", toy_encoder.folder)
    assert "--distil" in cli(*call).words
    ran = cli(*call, "--distil", "-o", "one", "--report", "report.html", "--threads", 1)
    assert "45 labelled rows and 855 unlabelled" in ran.words and "Left out" not in ran.words
    assert ran.words.count("on the held-out rows, about") == 2 and "Teacher" in (tmp_path / "report.html").read_text()
    found = cli(*call, "--distil", "-o", "two", "--json", "--threads", 2).json
    assert found["teacher"]["score"] > 0.9 and min(found["rates"]["teacher"], found["rates"]["student"]) > 0
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()

    student = wordprint.load(tmp_path / "one")
    assert "encoder" not in student.recipe.to_toml().partition("[features")[2]
    accuracy = student.evaluate(*new).accuracy
    assert accuracy > 0.95 > 0.75 > wordprint.train(data, recipe="ngrams").evaluate(*new).accuracy
    assert student.summary.estimate.interval[0] < accuracy
    assert new[0][0].split()[0] in cli("explain", "one", new[0][0]).out
    assert "Teacher" in cli("info", "one").out


@pytest.mark.parametrize("tie", ["copy", "group", "time", "none"])
def test_no_student_learns_from_a_row_that_is_tied_to_one_held_out_from_it(tie, toy_encoder):
    """Each labelled text's words recur in one unlabelled text, and nowhere else."""
    known, others = toy_encoder.texts(150), toy_encoder.texts(240, 150)
    twins = known.texts if tie == "copy" else [" ".join(text.split()[::-1]) for text in known.texts]
    columns = {"text": known.texts + twins + others.texts, "label": known.labels + [None] * 390}
    numbers = [*range(150), *range(150), *range(1000, 1240)]
    ties = {"group": [f"writer {number}" for number in numbers], "time": [2000 + number for number in numbers]}
    reading = {tie: "tie"} if tie in ties else {}
    table = pa.table(columns | ({"tie": ties[tie]} if reading else {}))
    summary = wordprint.train(table, recipe=FAST, encoder=toy_encoder.folder, distil=True, **reading).summary
    assert summary.teacher.score > 0.9
    assert summary.estimate.accuracy > 0.85 if tie == "none" else summary.estimate.accuracy < 0.6


def test_a_teacher_cannot_pass_on_the_labels_of_held_out_rows(toy_encoder):
    """The labels are random, and a teacher that had seen one would give it to the unlabelled text with those words."""
    texts = toy_encoder.texts(150).texts
    labels = np.random.default_rng(0).choice(["x", "y"], 150).tolist()
    data = texts + [" ".join(text.split()[::-1]) for text in texts]
    recipe = replace(FAST, features={"words": replace(FAST.features["words"], min_rows=1)})
    training = wordprint.fit(data, labels + [None] * 150, recipe=recipe, distil=True)
    assert training.model.summary.estimate.accuracy < 0.62
    assert training.model.evaluate(texts, labels).accuracy > 0.95


def test_several_labels_a_text(toy, toy_encoder):
    def mixed(texts, labels):
        pairs = [(row, (row + 1 + row // 3 % 2) if row % 2 else row) for row in range(len(texts) - 2)]
        return [f"{texts[a]} {texts[b]}" for a, b in pairs], [sorted({labels[a], labels[b]}) for a, b in pairs]

    (texts, labels), new = (mixed(*each) for each in toy)
    model = wordprint.train(texts, labels[:60] + [None] * 838, recipe=FAST, encoder=toy_encoder.folder, distil=True)
    assert model.multi_label and model.evaluate(*new).micro_f1 > 0.9


@pytest.mark.parametrize("answered", [0, 45])
def test_a_codebook_and_answers(answered, toy, toy_encoder, tmp_path):
    (texts, labels), new = toy
    codebook = {label: " ".join(toy_encoder.words[2700 + at : 2730 : 3]) for at, label in enumerate("abc")}
    (tmp_path / "a.csv").write_text("id,label\n" + "".join(f"{row + 1},{labels[row]}\n" for row in range(answered)))
    answers = [tmp_path / "a.csv"] if answered else []
    settings = {"codebook": codebook, "answers": answers, "encoder": toy_encoder.folder, "max_size": "40kB"}
    model = wordprint.train(texts, distil=True, **settings)
    model.save(tmp_path / "model")
    assert model.summary.size_limit and (tmp_path / "model").stat().st_size <= 40_000
    assert (model.summary.rows, model.summary.unlabelled, model.summary.left_out) == (answered, 900 - answered, {})
    assert (model.summary.estimate is None) == (model.summary.teacher.score is None) == (not answered)
    assert model.evaluate(*new).accuracy > 0.95
    assert model.predict(["nothing like those texts"]).confidence[0] < 0.5


def test_the_recipe_decides_what_unlabelled_rows_leave_in_the_model(toy):
    (texts, labels), _ = toy
    secrets = [f"{text} {'rarely' * (row < 3)} secret {row}" for row, text in enumerate(texts[45:])]
    words = replace(FAST.features["words"], orders=(1, 1), min_rows=4)
    recipe = replace(FAST, clean=("regex:[a-z]+",), features={"words": words})

    def trained(unlabelled):
        return wordprint.train(texts[:45] + unlabelled, labels[:45] + [None] * 855, recipe=recipe, distil=True)

    model, plain = trained(secrets), trained(texts[45:])
    keys, plain_keys = (each.ensemble.extractors[0].extractor.keys for each in (model, plain))
    assert len(np.setdiff1d(keys, plain_keys)) == 1  # The word that every unlabelled row has, and no rarer one.
    assert "secret" not in str(model.summary.strongest) and len(model.fingerprints) == 45


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (0, "has no unlabelled rows"),
        (99, "has 99 different unlabelled texts,"),
        (-1, "1 different unlabelled text bes"),
    ],
)
def test_too_few_unlabelled_rows_are_refused(extra, words, toy):
    (texts, labels), _ = toy
    unlabelled = texts[300 : 300 + extra] if extra >= 0 else texts[:300] + ["one more"] * 200
    with pytest.raises(DataError, match=words):
        wordprint.train(texts[:300] + unlabelled, labels[:300] + [None] * len(unlabelled), distil=True)


def test_the_students_learner_agrees_with_scikit_learn_on_hard_labels(tickets):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from wordprint.learners.linear.sgd import Sgd

    ours = wordprint.train(
        tickets.texts[::2], tickets.labels[::2], recipe=replace(FAST, learners={"sgd": Sgd(dropout=0)})
    )
    features = TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    theirs = make_pipeline(features, LogisticRegression(C=5)).fit(tickets.texts[::2], tickets.labels[::2])
    assert np.mean(theirs.predict(tickets.texts[1::2]) == ours.predict(tickets.texts[1::2]).labels) > 0.85
