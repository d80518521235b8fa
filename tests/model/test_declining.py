"""`min_precision` holds on the texts that it is handed."""

import csv
from pathlib import Path

import numpy as np
import pytest

import wordprint

LETTERS = np.random.default_rng(0).choice(list("bdfgklmnprstaeiou"), (1300, 6))
SHARED, *TOPICS = np.split(np.array(["".join(word) for word in LETTERS]), range(500, 1300, 100))


def texts_on(topics, seed, telling=0.3):
    """Twelve words a text: some from its own topic, a few from any topic, and the rest shared."""
    random = np.random.default_rng(seed)

    def word(topic):
        chance = random.random()
        return random.choice(TOPICS[topic if chance < telling else random.integers(8)] if chance < 0.5 else SHARED)

    return [" ".join(word(topic) for _ in range(12)) for topic in topics], [f"topic {topic}" for topic in topics]


def answered_and_right(prediction, labels):
    right = [given == label for given, label in zip(prediction.labels, labels, strict=True) if given]
    return len(right) / len(labels), np.mean(right or [1])


@pytest.fixture(scope="module")
def accurate():
    return wordprint.train(*texts_on(np.arange(2400) % 6, 1, 0.42), recipe="words")


@pytest.mark.parametrize("text", ["", "   ", "xqzj vvkw pzzt", "Где моя посылка", "Wo bleibt meine Lieferung"])
def test_a_model_that_is_more_accurate_than_asked_still_declines_strange_text(accurate, text):
    assert accurate.summary.estimate.accuracy > 0.95
    assert accurate.predict([text], min_precision=0.6).labels == [None]
    assert accurate.predict([text]).familiarity[0] < 0.1


def test_texts_like_the_old_are_answered_as_promised(accurate):
    texts, labels = texts_on(np.arange(1500) % 6, 2, 0.42)
    prediction = accurate.predict(texts, min_precision=0.95)
    answered, right = answered_and_right(prediction, labels)
    assert answered > 0.97 and right > 0.95
    assert prediction.notes == ()


def test_topics_that_training_lacked_raise_the_threshold(accurate):
    texts, labels = texts_on(np.append(np.arange(1200) % 6, 6 + np.arange(300) % 2), 3, 0.42)
    prediction, plain = accurate.predict(texts, min_precision=0.95), accurate.predict(texts)
    assert answered_and_right(plain, labels)[1] < 0.8
    answered, right = answered_and_right(prediction, labels)
    assert answered > 0.6 and right > 0.92
    assert "unlike any that the model was trained on" in prediction.notes[0]
    np.testing.assert_array_equal(prediction.confidence, plain.confidence)
    assert all(given in (None, label) for given, label in zip(prediction.labels, plain.labels, strict=True))


def test_another_mix_of_labels_raises_the_threshold():
    model = wordprint.train(*texts_on((np.arange(4000) % 10 == 0).astype(int), 4, 0.16), recipe="words")
    texts, labels = texts_on(np.arange(2000) % 2, 5, 0.16)
    singly = [model.predict([text], min_precision=0.95).labels[0] for text in texts[:200]]
    assert np.mean([given == label for given, label in zip(singly, labels, strict=False) if given]) < 0.9
    prediction = model.predict(texts, min_precision=0.95)
    answered, right = answered_and_right(prediction, labels)
    assert answered > 0.1 and right > 0.92
    assert "other shares" in prediction.notes[0]
    assert all(alone or not given for alone, given in zip(singly, prediction.labels, strict=False))


def test_the_whole_of_a_sorted_file_decides_however_it_is_batched(accurate, cli, tmp_path, monkeypatch):
    texts, _ = texts_on(np.append(np.arange(1200) % 6, np.full(300, 7)), 6, 0.42)
    with (tmp_path / "new.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text"], *zip(texts)])
    accurate.save(tmp_path / "model")
    whole = accurate.predict(texts, min_precision=0.95)
    monkeypatch.setattr("wordprint.model.model._SCORES_AT_ONCE", 600)
    ran = cli("predict", "model", "new.csv", "--min-precision", "0.95")
    assert [row["label"] or None for row in ran.rows] == whole.labels
    assert ran.err.count(whole.notes[0]) == 1


def test_a_file_on_another_subject_gets_no_answers(ticket_model, tickets):
    essays = wordprint.read(tickets.path.parent / "essays" / "known", unit="sentence")
    prediction = ticket_model.predict(essays.texts, min_precision=0.85)
    assert len(prediction) > 50 and set(prediction.labels) == {None}
    assert np.median(prediction.familiarity) < 0.85 < np.median(ticket_model.predict(tickets.texts).familiarity)


def test_a_model_of_nothing_but_repeats_declines_strange_text(tickets):
    model = wordprint.train(tickets.texts * 2, tickets.labels * 2, recipe="ngrams")
    texts = ["I forgot my password and cannot log in", "xqzj vvkw pzzt", "Wo bleibt eigentlich meine Lieferung"]
    assert model.predict(texts, min_precision=0.5).labels == ["account", None, None]


def test_a_few_groups_that_are_all_right_promise_no_high_precision():
    texts, labels = texts_on(np.arange(600) % 3, 7, 0.5)
    texts = [f"{text} {label[-1] * 5}" for text, label in zip(texts, labels, strict=True)]
    model = wordprint.train(texts, labels, group=(np.arange(600) % 9).tolist(), recipe="words")
    assert model.summary.estimate.accuracy == 1
    assert model.predict(texts[:3], min_precision=0.95).labels == [None] * 3


def test_whole_documents_are_compared_with_whole_documents(tmp_path):
    def documents(topics, seed):
        texts, labels = texts_on(np.repeat(topics, 4), seed, 0.42)
        return [" ".join(texts[start : start + 4]) for start in range(0, len(texts), 4)], labels[::4]

    wordprint.train(*documents(np.arange(240) % 4, 8), unit=12, recipe="words").save(tmp_path / "model")
    model = wordprint.load(tmp_path / "model")
    texts, labels = documents(np.arange(200) % 4, 9)
    for unit in (None, 12):
        prediction = model.predict(texts, unit=unit, min_precision=0.95)
        assert prediction.notes == () and prediction.labels.count(None) < 0.05 * len(prediction)
    others, unknown = documents(np.full(50, 7), 10)
    answered, right = answered_and_right(model.predict(texts + others, min_precision=0.95), labels + unknown)
    assert answered > 0.6 and right > 0.92


def test_texts_that_are_all_a_little_less_clear_are_not_taken_for_new_topics(accurate):
    texts, labels = texts_on(np.arange(1500) % 6, 11, 0.36)
    answered, right = answered_and_right(accurate.predict(texts, min_precision=0.9), labels)
    assert answered > 0.8 and right > 0.9


def test_fewer_texts_with_no_label_raise_the_threshold_for_giving_none():
    def tagged(topics, seed):
        return texts_on(topics, seed, 0.22)[0], [[f"topic {topic}"] * int(topic < 2) for topic in topics]

    model = wordprint.train(*tagged(np.minimum(np.arange(3000) % 16, 2), 12), recipe="words")
    texts, labels = tagged(np.arange(1500) % 3, 13)
    given = model.predict(texts, min_precision=0.92).labels
    assert np.mean([one == label for one, label in zip(given, labels, strict=True) if one is not None]) > 0.9


def test_a_released_model_says_that_it_cannot_compare_a_file(tickets):
    model = wordprint.load(Path(__file__).parent.parent / "fixtures" / "format1-ngrams.wordprint")
    assert "Train it again" in model.predict(tickets.texts, min_precision=0.7).notes[0]


def test_answers_that_cannot_wait_on_disk_name_the_folder(ticket_model_path, tickets, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("wordprint.model.declining._BYTES_IN_MEMORY", 1)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    ran = cli("predict", ticket_model_path, tickets.path, "--min-precision", "0.8", "-o", "answers.csv")
    assert ran.status == 2 and "missing: " in ran.err and "Set TMPDIR" in ran.err
    assert not list(tmp_path.iterdir())
