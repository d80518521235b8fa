from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordprint
from wordprint.errors import DataError, SettingError


def word(number):
    return "".join("bcdfghklmn"[int(digit)] + "a" for digit in str(number))


def noise(random, size=8):
    return " ".join(map(word, random.integers(100, 400, size)))


def test_it_learns_the_tickets(ticket_model):
    estimate = ticket_model.summary.estimate
    assert estimate.interval[0] < estimate.accuracy < estimate.interval[1]
    assert estimate.accuracy > 0.75
    assert estimate.baseline == estimate.random_baseline == pytest.approx(1 / 6)
    assert ticket_model.predict(["I forgot my password", "the courier lost my parcel"]).labels == [
        "account",
        "shipping",
    ]
    assert "parcel" in ticket_model.summary.strongest["shipping"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_and_lists_give_the_model_that_the_file_does(frame, tickets, ticket_model):
    model = wordprint.train(frame({"text": tickets.texts, "label": tickets.labels}), recipe="ngrams")
    assert (model.predict(tickets.texts).probabilities == ticket_model.predict(tickets.path).probabilities).all()


def test_a_file_sorted_by_label_is_as_good(tickets, ticket_model):
    labels, texts = zip(*sorted(zip(tickets.labels, tickets.texts, strict=True)), strict=True)
    accuracy = wordprint.train(texts, labels, recipe="ngrams").summary.estimate.accuracy
    assert accuracy == pytest.approx(ticket_model.summary.estimate.accuracy, abs=0.05)


def test_the_seed_decides_the_folds(tickets):
    def held_out(seed):
        recipe = replace(wordprint.load_recipe("majority"), folds=1)
        return wordprint.fit(tickets.path, recipe=recipe, seed=seed).held_out_probabilities(False).positions.tolist()

    assert held_out(0) == held_out(0) != held_out(1)


def test_held_out_probabilities_are_those_of_the_estimate(tickets):
    training = wordprint.fit(["", "x", *tickets.texts], ["billing", None, *tickets.labels], recipe="ngrams")
    held = training.held_out_probabilities()
    assert (held.positions.tolist(), held.labels) == (list(range(2, 302)), tickets.labels)
    right = np.array(held.classes)[held.probabilities.argmax(axis=1)] == tickets.labels
    assert right.mean() == pytest.approx(training.model.summary.estimate.accuracy)


def test_every_row_gets_held_out_probabilities_even_with_a_split_by_time():
    random = np.random.default_rng(0)
    rows = [{"text": noise(random), "label": random.choice(list("ab")), "day": day} for day in range(200)]
    rows += [{"text": f"{noise(random, 3)} ccccc", "label": "c", "day": day} for day in range(0, 200, 2)]
    training = wordprint.fit(rows, time="day", recipe="fast")
    held = training.held_out_probabilities()
    assert len(training.held_out_probabilities(every_row=False).positions) < 70
    assert held.positions.tolist() == list(range(300))
    right = np.array(held.classes)[held.probabilities.argmax(axis=1)] == held.labels
    assert right[:200].mean() < 0.62 and right[200:].mean() > 0.95


def test_the_share_that_can_be_answered_leaves_out_unfamiliar_texts():
    random = np.random.default_rng(0)
    labels = list("ab") * 500
    texts = [f"{label * 5} {noise(random, 2)}" for label in labels]
    texts[:5] = [" ".join(map(word, random.integers(10**5, 10**6, 9))) for _ in range(5)]
    recipe = replace(wordprint.load_recipe("fast"), folds=5)
    assert 0.95 < wordprint.train(texts, labels, recipe=recipe).summary.estimate.coverage[0].answered <= 0.995


def test_the_estimate_does_not_flatter_random_labels():
    random, accuracies = np.random.default_rng(0), []
    for seed in range(8):
        model = wordprint.train([noise(random) for _ in range(60)], list("ab") * 30, recipe="ngrams", seed=seed)
        accuracies.append(model.summary.estimate.accuracy)
    assert np.mean(accuracies) < 0.56


def test_the_interval_holds_the_truth_of_coin_flips():
    random, held = np.random.default_rng(0), 0
    for _ in range(60):
        model = wordprint.train([noise(random) for _ in range(40)], random.choice(list("ab"), 40), recipe="words")
        held += model.summary.estimate.interval[0] <= 0.5 <= model.summary.estimate.interval[1]
    assert held >= 57


def test_repeated_texts_do_not_flatter():
    random = np.random.default_rng(0)
    texts, labels = [noise(random) for _ in range(100)], list("ab") * 50
    summary = wordprint.train(texts * 4, labels * 4, recipe="ngrams").summary
    assert summary.duplicates == 300
    assert summary.estimate.accuracy < 0.65


def books(count, random):
    """Each book has its own hero, and nothing else tells its author."""
    rows = [
        (f"{noise(random)} hero{word(book)}", "ab"[book % 2], f"book {book}")
        for book in range(count)
        for _ in range(25)
    ]
    return map(list, zip(*rows, strict=True))


def test_groups_are_held_out_whole_and_the_random_split_is_shown():
    texts, labels, groups = books(20, np.random.default_rng(0))
    estimate = wordprint.train(texts, labels, group=groups, recipe="fast").summary.estimate
    assert estimate.split == "grouped"
    assert estimate.accuracy < 0.7
    assert estimate.random_split > 0.85


def test_a_label_with_one_group_is_not_assessable_but_is_still_predicted():
    random = np.random.default_rng(0)
    rows = [
        (f"{noise(random, 4)} {label * 5}", label, f"{label}{row % size}")
        for label, size in (("a", 5), ("b", 5), ("c", 1))
        for row in range(50)
    ]
    texts, labels, groups = map(list, zip(*rows, strict=True))
    model = wordprint.train(texts, labels, group=groups, recipe="ngrams")
    assert model.summary.not_assessable == ("c",)
    assert (model.summary.estimate.n, model.summary.estimate.unseen) == (100, 0)
    assert model.predict([f"{noise(random, 4)} ccccc"]).labels == ["c"]


def test_one_group_a_label_says_that_new_groups_cannot_be_estimated():
    texts, labels, groups = books(2, np.random.default_rng(0))
    estimate = wordprint.train(texts, labels, group=groups, recipe="fast").summary.estimate
    assert (estimate.split, estimate.groups_ignored) == ("random", True)


def test_time_shows_drift():
    random = np.random.default_rng(0)
    rows = [
        {"text": f"{noise(random, 4)} code{word(2 * (day // 100) + day % 2)}", "label": "ab"[day % 2], "day": day}
        for day in range(500)
    ]
    estimate = wordprint.train(rows, time="day", recipe="fast").summary.estimate
    assert (estimate.split, estimate.n) == ("time", 100)
    assert estimate.accuracy < 0.7 < estimate.random_split


def test_rows_without_text_or_label_are_counted(tickets):
    summary = wordprint.train(
        [*tickets.texts, "", " \n", "x"], [*tickets.labels, "billing", "billing", None], recipe="fast"
    ).summary
    assert (summary.rows, summary.left_out) == (300, {"no text": 2, "no label": 1})


def test_a_label_with_one_example_is_trained_on(tickets):
    model = wordprint.train(
        [*tickets.texts, "do you have any job vacancies"], [*tickets.labels, "jobs"], recipe="ngrams"
    )
    assert "jobs" in model.labels
    assert model.summary.not_assessable == ("jobs",)


def test_on_small_data_a_held_out_text_does_not_lend_its_words_to_the_vocabulary():
    # A model ignores a word that only one row has, so a fold must get no credit for one.
    random = np.random.default_rng(0)
    codes = ["".join(random.choice(list("abcdefghijklmnop"), 9)) for _ in range(100)]
    texts = [f"{codes[row // 2]} {noise(random, 3)}" for row in range(200)]
    labels = ["ab"[row // 2 % 2] for row in range(200)]
    assert wordprint.train(texts, labels, recipe="fast").summary.estimate.accuracy < 0.7


def long_tail(random, first):
    """One text in five reads like the label a, but has a label that no other text has."""
    labels = [f"rare {first + row}" if row % 5 == 4 else "ab"[row % 2] for row in range(500)]
    return [f"{noise(random, 4)} {'bbbbb' if label == 'b' else 'aaaaa'}" for label in labels], labels


@pytest.mark.parametrize("recipe", ["fast", "words"])
def test_a_long_tail_of_labels_flatters_neither_the_estimate_nor_the_promised_precision(recipe):
    random = np.random.default_rng(0)
    model = wordprint.train(*long_tail(random, 0), recipe=recipe)
    texts, labels = long_tail(random, 500)
    accuracy = model.evaluate(texts, labels).accuracy
    assert model.summary.estimate.accuracy == pytest.approx(accuracy, abs=0.04)
    assert model.predict(texts).confidence.mean() == pytest.approx(accuracy, abs=0.07)
    given = model.predict(texts, min_precision=0.9).labels
    answered = [(one, label) for one, label in zip(given, labels, strict=True) if one]
    assert sum(one != label for one, label in answered) <= 0.1 * len(answered)


def test_a_label_that_is_new_in_the_latest_rows_counts_as_wrong():
    random = np.random.default_rng(0)
    labels = ["c" if day >= 400 and day % 4 == 3 else "ab"[day % 2] for day in range(500)]
    rows = [{"text": f"{noise(random, 4)} {label * 5}", "label": label, "day": day} for day, label in enumerate(labels)]
    estimate = wordprint.train(rows, time="day", recipe="fast").summary.estimate
    assert (estimate.n, estimate.unseen, estimate.accuracy) == (100, 25, 0.75)
    assert wordprint.compare(rows, "fast", time="day").ranking[0].score == 0.75


def test_a_label_for_one_form_letter_does_not_count_as_wrong(tickets):
    texts, labels = [*tickets.texts, *["I am out of the office"] * 60], [*tickets.labels, *["away"] * 60]
    summary = wordprint.train(texts, labels, recipe="ngrams").summary
    assert (summary.not_assessable, summary.estimate.n) == (("away",), 300)


@pytest.mark.parametrize(("recipe", "labels"), [("auto", "ab"), ("auto", "aab"), ("fast", "aab"), ("fast", "aabb")])
def test_a_few_rows_give_a_model_that_knows_them(recipe, labels):
    texts = ["my card broke", "your card is lost", "where is the parcel", "the parcel was late"]
    texts = [texts[0], texts[2]] if labels == "ab" else texts[: len(labels)]
    model = wordprint.train(texts, list(labels), recipe=recipe)
    prediction = model.predict(texts)
    assert prediction.labels == list(labels)
    assert (model.summary.estimate is None) == (labels != "aabb")
    assert (prediction.confidence < (0.99 if model.summary.estimate else 0.76)).all()


def test_hundreds_of_labels():
    random = np.random.default_rng(0)
    labels = [word(row % 450) for row in range(1350)]
    model = wordprint.train([f"{noise(random, 2)} x{label}x" for label in labels], labels, recipe="fast")
    assert model.summary.estimate.accuracy > 0.8


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a"] * 20, "needs two or more"),
        (list(range(20)), "looks like an id"),
        (list(range(5001)) * 2, "limit is 5,000"),
    ],
)
def test_labels_that_cannot_serve_are_refused(labels, cause):
    with pytest.raises(DataError, match=cause):
        wordprint.train([f"text {row}" for row in range(len(labels))], labels)


@pytest.mark.parametrize(
    "settings", [{"recipe": "fsat"}, {"optimize": "f1"}, {"threads": 0}, {"seed": -1}, {"memory": "x"}]
)
def test_wrong_settings_are_refused(settings, tickets):
    with pytest.raises(SettingError):
        wordprint.train(tickets.path, **settings)


def test_a_bare_string_is_not_a_list_of_texts(ticket_model):
    with pytest.raises(wordprint.WordprintError, match="list"):
        ticket_model.predict("my card broke")


def test_macro_f1_favours_rare_labels():
    random = np.random.default_rng(0)
    labels = random.choice(list("abc"), 3000, p=[0.9, 0.05, 0.05]).tolist()
    texts = [
        f"{noise(random, 3)} cue{label if random.random() < 0.6 else random.choice(list('abc'))}" for label in labels
    ]
    plain, even = (
        wordprint.train(texts, labels, recipe="fast", optimize=goal).summary.estimate
        for goal in ("accuracy", "macro-f1")
    )
    assert even.macro_f1 > plain.macro_f1 + 0.03
    assert plain.accuracy > even.accuracy


def test_several_labels_a_text(tickets):
    pairs = np.random.default_rng(0).integers(300, size=(600, 2))
    texts = [f"{tickets.texts[first]} {tickets.texts[second]}" for first, second in pairs]
    model = wordprint.train(texts, [[tickets.labels[row] for row in pair] for pair in pairs], recipe="ngrams")
    assert model.summary.estimate.micro_f1 > 0.85
    assert model.predict(["I forgot my password. Where is my parcel?"]).labels == [["account", "shipping"]]


def test_a_model_of_pieces_answers_once_for_a_document(tickets):
    documents = {}
    for row, (text, label) in enumerate(zip(tickets.texts, tickets.labels, strict=True)):
        documents.setdefault((label, row % 5), []).append(text)
    texts, labels = ["\n\n".join(parts) for parts in documents.values()], [label for label, _ in documents]
    model = wordprint.train(texts, labels, unit="paragraph", recipe="ngrams")
    letter = "My parcel is late.\n\nThanks.\n\nThe courier has no tracking for it.\n\nWhen will it be delivered?"
    whole = model.predict([letter])
    assert whole.labels == ["shipping"]
    assert whole.confidence[0] < 0.99
    assert len(model.predict([letter], unit="paragraph")) == 4


def test_typography_does_not_tell_authors_apart():
    random = np.random.default_rng(0)
    texts = [
        (f"“{noise(random)}”—{noise(random)}" if row % 2 else f'"{noise(random)}"--{noise(random)}')
        for row in range(200)
    ]
    assert wordprint.train(texts, list("ab") * 100, recipe="ngrams").summary.estimate.accuracy < 0.62


def test_unfamiliar_text_gets_low_confidence_even_when_one_label_dominates(tickets):
    model = wordprint.train(
        tickets.texts, ["billing" if label == "billing" else "other" for label in tickets.labels], recipe="ngrams"
    )
    strange = ["", "xqzj vvkw pzzt", "Где моя посылка, она не пришла", "Wo bleibt eigentlich meine Lieferung"]
    assert (model.predict(strange).confidence < 0.65).all()


def test_declining_leaves_the_least_sure(ticket_model):
    texts = ["I forgot my password and cannot log in to my account", "hmm"]
    assert ticket_model.predict(texts, min_precision=0.85).labels == ["account", None]
    assert ticket_model.predict(texts, min_precision=0.999).labels == [None, None]


def test_a_file_of_repeats_does_not_make_new_texts_unfamiliar(tickets):
    model = wordprint.train(tickets.texts * 3, tickets.labels * 3, recipe="ngrams")
    assert model.predict(["Ugh, forgotten password, locked out again, really annoying"]).confidence[0] > 0.7
