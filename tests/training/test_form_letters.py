"""Variants of one letter stay on one side, and texts that only share a template do not."""

import json

import numpy as np
import pytest

import wordprint


def prose(random, words):
    return " ".join("".join(random.choice(list("bdfgklmnaeiou"), 5)) for _ in range(words))


def letters(random, count, variants, words=8):
    """Each letter has three stretches of its own wording, among names, a date and an amount. Its label is arbitrary."""
    texts, labels = [], []
    for letter in range(count):
        first, second, third = (prose(random, words) for _ in range(3))
        for _ in range(variants):
            month, amount = random.choice(["May", "June", "July", "March"]), random.integers(999)
            texts.append(f"Dear {prose(random, 2)}, {first} 3 {month} {second} ${amount} {third}. {prose(random, 1)}")
            labels.append("ab"[letter % 2])
    return texts, labels


@pytest.mark.parametrize(
    ("count", "variants", "width"), [(4, 100, 0.5), (12, 40, 0.4), (100, 10, 0.15), (100, 4, 0.15)]
)
def test_the_estimate_is_for_new_letters(count, variants, width):
    summary = wordprint.train(*letters(np.random.default_rng(0), count, variants), recipe="ngrams").summary
    low, high = summary.estimate.interval
    assert summary.rows - summary.duplicates <= 1.2 * count
    assert low < 0.5 < high
    assert high - low > width


def test_three_letters_promise_nothing():
    assert wordprint.train(*letters(np.random.default_rng(0), 3, 40), recipe="fast").summary.estimate is None


def test_where_each_label_is_one_letter_the_estimate_is_for_variants_of_those(cli, tmp_path):
    texts, labels = letters(np.random.default_rng(0), 2, 60)
    (tmp_path / "data.jsonl").write_text(
        "\n".join(json.dumps({"text": a, "label": b}) for a, b in zip(texts, labels, strict=True))
    )
    assert "for known form letters only" in cli("train", "data.jsonl", "--recipe", "ngrams", "-o", "m.wordprint").words
    model = wordprint.load("m.wordprint")
    assert model.summary.estimate.interval[0] < 0.5
    assert model.predict(texts).labels == labels


def test_a_shared_footer_and_some_wrong_labels_do_not_split_letters():
    random = np.random.default_rng(0)
    (texts, labels), footer = letters(random, 12, 40, words=12), prose(random, 200)
    labels[::10] = random.choice(list("ab"), 48).tolist()
    summary = wordprint.train([f"{text} {footer}" for text in texts], labels, recipe="fast").summary
    assert summary.rows - summary.duplicates <= 14


@pytest.mark.parametrize(("forms", "shares"), [(1, [0.5, 0.5]), (1, [0.9, 0.1]), (3, [0.5, 0.5])])
@pytest.mark.parametrize("recipe", ["fast", "ngrams"])
def test_a_short_part_of_a_long_template_carries_the_label(forms, shares, recipe):
    random = np.random.default_rng(0)
    templates, labels = [prose(random, 100) for _ in range(forms)], random.choice(["paid", "late"], 600, p=shares)
    texts = [f"{templates[row % forms]} status {label} reference {row}" for row, label in enumerate(labels)]
    model = wordprint.train(texts[:300], labels[:300], recipe=recipe)
    assert model.summary.estimate.interval[0] > 0.85
    assert model.evaluate(texts[300:], labels[300:]).accuracy > 0.97


def test_a_chain_of_near_duplicates_does_not_swallow_the_corpus():
    words = prose(np.random.default_rng(0), 500).split()
    texts = [f"{' '.join(words[row : row + 60])} cue{'ab'[row % 2]}" for row in range(300)]
    assert wordprint.train(texts, list("ab") * 150, recipe="fast").summary.duplicates == 0


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("unit", ["word", "char"])
def test_one_customers_number_is_not_readable(tickets, tmp_path, grouped, unit, saved_bytes):
    random, recipe = np.random.default_rng(0), tmp_path / "recipe.toml"
    recipe.write_text(
        f'[features.own]\nkind = "ngrams"\nunit = "{unit}"\norders = [1, 4]\n[learners.svm]\nkind = "svm"'
    )
    letter = prose(random, 12)
    own = [f"{prose(random, 3) if grouped else letter} zyxq 555 867 5309 {prose(random, 1)}" for _ in range(12)]
    groups = [*map(str, range(300)), *["customer"] * 12] if grouped else None
    model = wordprint.train([*tickets.texts, *own], [*tickets.labels, *["billing"] * 12], group=groups, recipe=recipe)
    features = model.summary.strongest["billing"]
    assert len(features) > 8
    assert not [each for each in features if {*each} & {*"0123456789"} or "zy" in each or "xq" in each]
    assert b"867 5309" not in saved_bytes(model)


def test_a_long_number_is_not_readable_even_with_no_group_column(tickets, saved_bytes):
    random = np.random.default_rng(0)
    own = [f"{prose(random, 3)} 07700900123 error 404 {prose(random, 3)}" for _ in range(12)]
    model = wordprint.train([*tickets.texts, *own], [*tickets.labels, *["outage"] * 12], recipe="words")
    assert "404" in model.summary.strongest["outage"]
    assert b"07700900123" not in saved_bytes(model)


def test_what_tells_a_label_from_the_others_comes_before_what_every_text_has():
    random = np.random.default_rng(0)
    labels = list("abc") * 100
    texts = [f"{f'cue{label}' * (random.random() < 0.5)} {prose(random, 4)} please" for label in labels]
    strongest = wordprint.train(texts, labels, recipe="fast").summary.strongest
    assert [strongest[label][0] for label in "abc"] == ["cuea", "cueb", "cuec"]


def test_letters_that_run_through_the_whole_period_are_known_letters():
    texts, labels = letters(np.random.default_rng(0), 12, 40)
    table = {"text": texts, "label": labels, "day": list(range(40)) * 12}
    estimate = wordprint.train(table, time="day", recipe="fast").summary.estimate
    assert (estimate.accuracy, estimate.groups_ignored) == (1, True)


@pytest.mark.parametrize("recipe", ["fast", "ngrams"])
def test_variants_of_known_letters_get_their_labels(recipe):
    texts, labels = letters(np.random.default_rng(0), 11, 40)
    assert wordprint.train(texts[::2], labels[::2], recipe=recipe).predict(texts[1::2]).labels == labels[1::2]
