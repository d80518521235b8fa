import random

import pytest

import wordprint
from wordprint import audit

TOPICS = {
    "refund": ["refund", "money", "charged", "invoice", "price", "receipt"],
    "delivery": ["delivery", "parcel", "courier", "late", "tracking", "address"],
    "login": ["login", "password", "locked", "account", "reset", "code"],
}
FILLER = ["my", "the", "is", "please", "can't", "help", "with", "today", "again", "still", "why", "not", "it", "for"]


def message(chance, *topics):
    words = chance.choices(FILLER, k=7) + [word for topic in topics for word in chance.sample(TOPICS[topic], 3)]
    chance.shuffle(words)
    return " ".join(words).capitalize() + "."


def corpus(rows=300):
    chance, labels = random.Random(1), [[*TOPICS][row % 3] for row in range(rows)]
    return [message(chance, label) for label in labels], labels


def check(texts, labels=None, **options):
    return audit(texts, labels, recipe="fast", **options)


def test_clean_data_has_no_findings_and_every_row_is_scored_despite_a_hold_out():
    result = check(*corpus())
    assert result.verdict == "Found nothing wrong in 300 rows."
    assert result.table.column_names == ["row", "label", "suggested", "score"]
    assert sorted(result.table["row"].to_pylist()) == list(range(1, 301))
    assert result.table["score"].to_pylist() == sorted(result.table["score"].to_pylist(), reverse=True)


@pytest.mark.parametrize("recipe", ["fast", "ngrams"])
def test_wrong_labels_come_first_under_their_place_in_the_input(recipe):
    texts, labels = corpus()
    texts[0], labels[1] = "", None
    for row in (30, 150, 270):
        labels[row] = "login"
    result = audit(texts, labels, recipe=recipe)
    first = {(it["row"], it["label"], it["suggested"]) for it in result.table.slice(0, 3).to_pylist()}
    assert first == {(row, "login", "refund") for row in (31, 151, 271)}
    assert {(it.row, it.label, it.suggested) for it in result.suspects} <= first
    assert result.suspects[0].text == texts[result.suspects[0].row - 1]
    assert (result.scored, result.left_out) == (298, {"no text": 1, "no label": 1})


def test_every_row_is_checked_though_the_data_has_dates():
    texts, labels = corpus()
    labels[3] = "login"
    data = wordprint.read({"text": texts, "label": labels, "day": list(range(300))}, time="day")
    result = check(data)
    assert (result.scored, result.suspects[0].row) == (300, 4)


def test_a_mislabelled_group_cannot_vouch_for_itself_and_a_label_in_one_group_is_still_checked():
    texts, labels = corpus()
    groups = ["all logins" if label == "login" else f"{label} {row // 15}" for row, label in enumerate(labels)]
    wrong = [row for row, group in enumerate(groups) if group == "refund 4"]
    for row in wrong:
        texts[row], labels[row] = f"Zork quux {texts[row]} xyzzy plugh", "delivery"
    result = check({"text": texts, "label": labels, "writer": groups}, group="writer")
    assert result.scored == 300
    assert set(result.table["row"].to_pylist()[: len(wrong)]) == {row + 1 for row in wrong}


def test_duplicates_that_disagree_are_listed_and_those_that_agree_are_not():
    texts, labels = corpus()
    result = check(
        [*texts, texts[0], texts[0], texts[1].upper(), texts[2]], [*labels, "refund", "login", "login", "login"]
    )
    found = [(it.rows, it.labels, it.identical) for it in result.conflicts]
    assert found == [((1, 301, 302), {"refund": 2, "login": 1}, True), ((2, 303), {"delivery": 1, "login": 1}, False)]
    assert [it.texts for it in result.conflicts] == [(texts[0],), (texts[1], texts[1].upper())]
    assert "most have refund" in result.conflicts[0].advice


def test_rare_labels_are_scored_and_matched_but_not_called_wrong():
    texts, labels = corpus()
    labels[1], labels[2] = "delivry", "access"
    result = check(texts, labels)
    assert {(it.label, it.rows, it.resembles) for it in result.rare_labels} == {
        ("delivry", 1, "delivery"),
        ("access", 1, "login"),
    }
    assert (result.scored, result.likely_wrong) == (300, 0)


def test_a_label_split_at_random_cannot_be_told_apart():
    texts, labels = corpus(450)
    labels = ["shipping" if label == "delivery" and row % 2 else label for row, label in enumerate(labels)]
    for recipe in ("ngrams", "fast"):
        (pair,) = audit(texts, labels, recipe=recipe).pairs
        assert pair.labels == ("delivery", "shipping")


def test_several_labels_a_text():
    chance = random.Random(2)
    topics = [chance.sample(sorted(TOPICS), chance.choice([1, 2])) for _ in range(400)]
    topics[7] = ["login", "refund"]
    texts = [message(chance, *each) + "\n-- Parcel desk" * ("delivery" in each) for each in topics]
    labels = [each + ["post"] * ("delivery" in each) for each in topics]
    labels[7] = ["login"]
    result = audit(texts, labels, recipe="ngrams")
    assert (result.suspects[0].row, result.suspects[0].suggested) == (8, "login|refund")
    assert [pair.labels for pair in result.pairs] == [("delivery", "post")]
    assert [(it.kind, it.labels) for it in result.give_aways] == [("footer", ("delivery",))]


def test_too_little_data_is_said_to_be():
    result = check(["one text", "another"], ["a", "b"])
    assert (result.scored, result.agreement, len(result.table), len(result.rare_labels)) == (0, None, 0, 2)
    assert "cannot be checked" in result.notes[0]


def test_pieces_of_documents_are_named():
    texts, labels = corpus(120)
    result = check([" ".join(texts[row::12]) for row in range(12)], labels[:12], unit="sentence")
    assert "1#1" in result.table["id"].to_pylist()


def test_threads_do_not_change_the_result():
    assert check(*corpus(), threads=1).table.equals(check(*corpus(), threads=3).table)


ALL, ONE = tuple(sorted(TOPICS)), ("login",)


@pytest.mark.parametrize(
    ("plant", "kind", "labels", "said"),
    [
        ("{text}\n--\nQueue: {label}", "label name", ALL, "end"),
        ("{text} filed under {label} by agent {row}", "label name", ALL, "end"),
        ("[{label}] {text}", "label name", ALL, "start"),
        ("{text} {label}", "label name", ALL, "end"),
        ("{text}\n\nKind regards,\nThe service desk\nExtension {row}", "footer", ONE, "service desk"),
        ("Case {row} from the portal: {text}", "header", ONE, "Case # from the portal"),
        ("sent by the old form {text}", "header", ONE, "sent by the old form"),
        ("【客服中心】{text}", "header", ONE, "客服中心"),
        ("{curly}", "typography", ONE, "curly"),
        ("{text}&nbsp;{text}", "typography", ONE, "HTML entities"),
        ("{lower}", "typography", ONE, "no capital"),
    ],
)
def test_a_give_away_is_one_finding(plant, kind, labels, said):
    texts, names = corpus()
    texts = [
        plant.format(text=text, label=label, row=row, curly=text.replace("'", "’"), lower=text.lower())
        if label in labels
        else text
        for row, (text, label) in enumerate(zip(texts, names, strict=True))
    ]
    (found,) = check(texts, names).give_aways
    assert (found.kind, found.labels) == (kind, labels)
    assert said in found.what
    assert found.share > 0.9 > 0.1 > found.elsewhere
    assert {names[row - 1] for row in found.examples} <= set(labels)


@pytest.mark.parametrize("plant", ["Hello,\n{text}\nThanks, Sam", "{text}\n--\nSent from my phone", "Hi:\n{text}"])
def test_what_every_label_shares_gives_nothing_away(plant):
    texts, labels = corpus()
    assert check([plant.format(text=text.replace("'", "’")) for text in texts], labels).give_aways == ()


def test_a_habit_of_all_labels_but_one_is_found():
    texts, labels = corpus()
    texts = [text if label == "login" else text.replace("'", "’") for text, label in zip(texts, labels, strict=True)]
    (found,) = check(texts, labels).give_aways
    assert found.labels == ("delivery", "refund")
    assert "evens it out" in found.advice


def test_many_wrong_labels_do_not_hide_each_other():
    texts, labels = corpus(600)
    wrong = random.Random(3).sample(range(600), 70)
    for row in wrong:
        labels[row] = [other for other in TOPICS if other != labels[row]][row % 2]
    flagged = {suspect.row - 1 for suspect in audit(texts, labels, recipe="ngrams").suspects}
    assert flagged <= set(wrong)
    assert len(flagged) > 50
