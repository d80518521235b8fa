import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordprint
from wordprint import learning_curve
from wordprint.analysis.diagnosis.confusion import confusion_matrix
from wordprint.corpus.targets import Targets
from wordprint.metrics.outcomes import Outcomes
from wordprint.report.charts import Axis
from wordprint.runtime.short_names import shortened
from wordprint.training.final_model import fold_model

from .page import Page, trained

NETWORK = """
[features.words]
kind = "ngrams"
[learners.net]
kind = "network"
hidden = [8]
epochs = 3
patience = 2
"""
LETTERS = str.maketrans("0123456789", "abcdefghij")  # Texts that differ only in their digits are duplicates.


def test_a_training_page_opens_with_the_estimate_and_has_every_part(training, page_of):
    page, estimate = page_of(training), training.model.summary.estimate
    assert f"about {estimate.accuracy:.0%} of new texts" in page.verdict
    assert page.sections == ["labels", "confusion", "confidence", "learning", "mistakes", "features", "method"]
    assert "This report quotes your texts" in page.words()
    counts = [int(cell) for cell in page.all("//table[contains(@class, 'matrix')]//button")]
    right = [int(cell) for cell in page.all("//button[contains(@class, 'hit')]")]
    assert (sum(counts), sum(right)) == (300, round(300 * estimate.accuracy))
    assert page_of(training).source == page.source


def test_labels_of_one_example_lower_the_learning_curve_but_are_not_called_the_weakest(tickets, page_of):
    labels = [label if row % 5 else f"lone {row}" for row, label in enumerate(tickets.labels)]
    training = trained(wordprint.read(tickets.texts, labels))
    estimate, curve, page = training.model.summary.estimate, learning_curve(training), page_of(training)
    assert estimate.unseen and curve.n == estimate.n
    assert curve.steps[-1].score == estimate.accuracy
    assert "The weakest label is" in page.words() and "The weakest label is lone" not in page.words()
    assert "not assessable" in page.words("labels")


def test_the_mistakes_are_the_surest_held_out_ones_with_their_own_ids(training, page_of):
    validation, page = training.validation, page_of(training)
    outcomes, corpus = validation.outcomes, validation.task.corpus
    surest = np.argmax(outcomes.confidence * ~outcomes.right)
    row = validation.plan.rows[surest]
    assert page.all("//ol/li/blockquote")[0] == corpus.texts[row]
    answer = training.model.labels[outcomes.chosen.values[surest]]
    assert (
        f"Labelled {corpus.labels[row]}, but taken for {answer} row {row + 2} (id {corpus.ids[row]})"
        in page.all("//ol/li")[0]
    )
    assert page.tree.xpath("//ol/li[1]//mark[@class='for']")


def test_the_model_that_explains_a_mistake_makes_it_and_the_final_one_does_not(training):
    validation = training.validation
    split = validation.plan.splits[0]
    outcomes = validation.outcomes.take(np.arange(len(split.held)))
    texts = validation.task.corpus.take(split.held[~outcomes.right]).texts
    answers = np.array(training.model.labels)[outcomes.chosen.values[~outcomes.right]]
    assert np.mean(fold_model(training.model, training.validation, split).predict(texts).labels == answers) > 0.7
    assert np.mean(training.model.predict(texts).labels == answers) < 0.3


def test_the_learning_curve_rises_to_the_estimate_and_is_flat_on_easy_data(training):
    curve = learning_curve(training)
    assert [step.rows for step in curve.steps] == pytest.approx([30, 60, 120, 240], abs=3)
    assert curve.steps[-1].score == training.model.summary.estimate.accuracy
    assert curve.rising
    texts = [f"{'apple pear' if row % 2 else 'bolt nut'} w{row} v{7 * row}".translate(LETTERS) for row in range(400)]
    assert not learning_curve(trained(wordprint.read(texts, ["ab"[row % 2] for row in range(400)]))).rising


def test_three_rows_give_a_page_that_claims_nothing(page_of):
    page = page_of(trained(wordprint.read(["a b", "c d", "e f"], ["x", "y", "z"])))
    assert "too few texts" in page.verdict
    assert "%" not in page.words()


def test_a_few_right_answers_give_a_range_and_no_promise(page_of):
    texts = [f"{word} {other}" for word in ("apple", "river") for other in "bcdefghijklm"]
    page = page_of(trained(wordprint.read(texts, ["a"] * 12 + ["b"] * 12), "ngrams"))
    assert re.search(r"between [5-7]\d% and 100% of new texts", page.verdict)


@pytest.mark.parametrize("recipe", ["majority", "random"])
def test_a_model_no_better_than_the_baseline_is_called_so(tickets, page_of, recipe):
    assert "not been shown to beat" in page_of(trained(wordprint.read(tickets.path), recipe)).verdict


def test_several_labels_a_text(tickets, page_of):
    pairs = list(zip(range(150), range(150, 300), strict=True))
    texts = [f"{tickets.texts[one]} {tickets.texts[other]}" for one, other in pairs]
    labels = [sorted({tickets.labels[one], tickets.labels[other]}) for one, other in pairs]
    training = trained(wordprint.read(texts, labels))
    page = page_of(training)
    assert "micro-F1" in page.verdict
    assert "shaded for" in page.words("mistakes")
    assert page.all("//section[@id='learning']//tbody/tr[last()]/td")[1] == page.all("//dl[@class='tiles']//b")[0]
    assert f"Right ({training.validation.judged.credit.mean():.0%})" in page.words("confidence")
    assert "Exactly right" not in page.words()
    evaluation = training.model.evaluate(tickets.texts[:20], [["unheard of", tickets.labels[row]] for row in range(20)])
    assert "labels that the model lacks (unheard of)" in page_of(evaluation).words()


def test_a_thousand_labels_give_a_small_page(page_of):
    random = np.random.default_rng(0)
    labels = [f"label {row % 1000}" for row in range(3000)]
    texts = [
        f"w{row % 1000 // 2} " + " ".join(f"n{each}" for each in random.integers(50, size=4)) for row in range(3000)
    ]
    page = page_of(trained(wordprint.read([text.translate(LETTERS) for text in texts], labels)))
    assert len(page.source) < 1_000_000
    assert "the 80 labels with the most mistakes" in page.words("confusion")
    assert "Not shown: 700 more labels" in page.words("labels")


def test_a_network_has_its_curves(tickets, page_of, tmp_path):
    (tmp_path / "net.toml").write_text(NETWORK)
    page = page_of(trained(wordprint.read(tickets.texts[:90], tickets.labels[:90]), tmp_path / "net.toml").model)
    assert page.all("//section[@id='network']//figcaption/h3") == ["Loss", "Accuracy", "Gradient", "Dead units"]
    assert "Kept back" in page.words("network")


def test_an_encoder_s_share_of_the_shading_is_marked_as_measured(toy_encoder, page_of):
    data = toy_encoder.texts(90)
    labels = ["b", *data.labels[1:]]
    recipe = replace(wordprint.load_recipe("fast"), folds=3)
    page = page_of(trained(wordprint.read(data.texts, labels), recipe, encoder=toy_encoder.folder))
    assert "is not exact" in page.words("mistakes")


def test_a_very_long_mistake_is_quoted_briefly(ticket_model, page_of):
    page = page_of(ticket_model.evaluate(["refund " * 30_000, "x" * 50_000 + " refund"], ["shipping", "absent"]))
    assert len(page.source) < 100_000
    assert page.words("mistakes").count("not shaded") == 2


def test_an_evaluation_is_judged_on_the_texts_that_are_new(tickets, page_of):
    model = wordprint.train(tickets.texts[:200], tickets.labels[:200], recipe="fast")
    evaluation = model.evaluate(tickets.path)
    page, alone = page_of(evaluation), page_of(model.evaluate(tickets.texts[200:], tickets.labels[200:]))
    assert f"{evaluation.overlap.accuracy_without:.0%} of 100 texts that it had not seen" in page.verdict
    for part in ("dl[@class='tiles']", "ul[@class='findings']", "table", "figure", "ol/li/blockquote"):
        shown = f"//{part}[not(@role='grid')]"
        assert page.all(shown) == alone.all(shown) != []
    assert evaluation.n == 300 and evaluation.accuracy > evaluation.without_overlap.accuracy
    assert "says nothing" in page_of(model.evaluate(tickets.texts[:50], tickets.labels[:50])).verdict
    old = wordprint.train(tickets.texts[:200], tickets.labels[:200], recipe="majority")
    page = page_of(model.evaluate(tickets.path, against=old))
    assert page.verdict.startswith("This model is better than the other")
    assert "changes" in page.sections


def test_an_evaluation_names_both_models_and_leaves_out_what_either_saw(cli, tickets):
    wordprint.train(tickets.texts[:150], tickets.labels[:150], recipe="fast").save("new.wordprint")
    wordprint.train(tickets.texts[100:200], tickets.labels[100:200], recipe="majority").save("old.wordprint")
    command = ["evaluate", "new.wordprint", tickets.path, "--against", "old.wordprint", "--report", "page.html"]
    honest = wordprint.load("new.wordprint").evaluate(tickets.texts[200:], tickets.labels[200:])
    shown, page = cli(*command).words, Page(Path("page.html"))
    assert page.verdict.startswith(f"new.wordprint is better than old.wordprint: {honest.accuracy:.1%} against")
    assert page.all("//dl[@class='tiles']//b")[0] == f"{honest.accuracy:.1%}"
    assert f"new.wordprint on 100 rows not seen in training Accuracy {honest.accuracy:.1%}" in shown
    assert f"billing {honest.per_label['billing'].support} " in shown and "Better than old.wordprint" in shown
    result = cli(*command, "--json", "--no-quotes").json
    assert (result["n"], result["overlap"]["n"], result["without_overlap"]["accuracy"]) == (300, 150, honest.accuracy)
    bare = Page(Path("page.html")).words()
    assert ".wordprint" not in bare and "The other model is the recipe majority, trained on 100 texts" in bare


def test_the_most_confused_pair_counts_both_directions(ticket_model, tickets, page_of):
    texts = [f"{text} ok" for text in tickets.texts]
    answers = ticket_model.predict(texts).labels
    mistakes = {("billing", "shipping"): 5, ("account", "billing"): 4, ("billing", "account"): 3}
    answered = list(zip(texts, answers, strict=True))
    rows = [
        (text, label)
        for (label, answer), count in mistakes.items()
        for text in [text for text, given in answered if given == answer][:count]
    ]
    words = page_of(ticket_model.evaluate(*map(list, zip(*rows, strict=True)))).words()
    assert "to take billing for shipping, in 5 texts" in words
    assert "The most confused pair is account and billing, with 7 mistakes: 4 one way and 3 the other" in words


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sets(st.text("ab", max_size=40), max_size=8), st.integers(0, 30), st.integers(0, 30))
def test_different_names_are_never_cut_to_the_same(middles, before, after):
    names = ["x" * before + middle + "y" * after for middle in middles]
    short = shortened(names, 30)
    assert len(set(short.values())) == len(names)
    assert all(len(form) <= 30 or form == name for name, form in short.items())
    assert len(names) != 2 or max(map(len, short.values())) <= 30


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), min_size=1, max_size=120))
def test_each_cell_counts_and_opens_its_own_rows(pairs):
    labels, (truth, chosen) = tuple(map(str, range(20))), np.array(pairs, np.int32).T
    sure = np.linspace(0, 1, len(pairs))
    matrix = confusion_matrix(Outcomes(Targets(labels, truth), Targets(labels, chosen), sure, sure))
    cells = {tuple(int(matrix.labels[at]) for at in place): cell for place, cell in matrix.cells.items()}
    assert {pair: cell.count for pair, cell in cells.items()} == Counter(pairs)
    for pair, cell in cells.items():
        assert list(cell.rows) == [row for row in reversed(range(len(pairs))) if pairs[row] == pair][:6]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(-(10**6), 10**6).map(lambda number: number / 1000), min_size=1, max_size=4))
def test_an_axis_takes_in_its_values_with_a_few_ticks(values):
    axis = Axis.covering("", values)
    assert 2 <= len(axis.ticks) <= 8
    assert all(-1e-6 <= axis.place(value) <= 1 + 1e-6 for value in values)
