"""Training, evaluating and explaining on made-up tickets that are wrapped as replies."""

import random

import numpy as np
import pytest

import wordprint

WORDS = {
    "billing": "invoice refund charge price receipt payment fee bill",
    "login": "password account locked reset username code email access",
    "repair": "broken screen crack battery motor leak noise spare",
}
FILLER = "the my a is was has not and when after again today still very please it"
LABELS = [*WORDS] * 40


def tickets(labels, seed):
    rng = random.Random(seed)
    words = (rng.sample(WORDS[label].split(), 3) + rng.sample(FILLER.split(), 7) for label in labels)
    return [" ".join(rng.sample(each, len(each))) for each in words]


def reply(new, old):
    return (
        f'<div>{new}</div><div class="gmail_signature">Bo Ek, head of sales at Acme Trading, 1 Long Road</div>'
        f'<div>On 3 Jun 2024 at 10:15, Ann wrote:</div><blockquote type="cite">{old}</blockquote>'
    )


def with_random_quotes(texts):
    return list(map(reply, texts, random.Random(1).sample(texts, len(texts))))


@pytest.fixture(scope="module")
def trained():
    return wordprint.fit(with_random_quotes(tickets(LABELS, 0)), LABELS)


def test_auto_learns_the_same_from_replies_as_from_their_new_messages(trained):
    plain, model, new = wordprint.train(tickets(LABELS, 0), LABELS), trained.model, tickets(LABELS, 2)
    assert model.recipe.clean == ("mail", "typography") and plain.recipe.clean == ("typography",)
    assert "new message" in model.summary.choices[0]
    assert model.summary.estimate.accuracy == plain.summary.estimate.accuracy
    np.testing.assert_allclose(model.predict(with_random_quotes(new)).probabilities, plain.predict(new).probabilities)


def test_the_rest_is_kept_where_it_helps(tmp_path):
    def reminders(seed):
        return [reply(["Any news?", "Hello again."][row % 2], old) for row, old in enumerate(tickets(LABELS, seed))]

    wordprint.train(reminders(0), LABELS).save(tmp_path / "m.wp")
    model = wordprint.load(tmp_path / "m.wp")
    found = model.evaluate(reminders(2), LABELS)
    assert "the rest as well" in model.summary.choices[0]
    assert found.accuracy > 0.95 and model.summary.estimate.accuracy > 0.95 and found.overlap.n == 0
    assert max(wordprint.explain(model, reminders(2)[0]).words, key=lambda w: w.weight).text in WORDS["billing"]


def test_a_named_recipe_says_that_it_lacks_the_step():
    model = wordprint.train(with_random_quotes(tickets(LABELS, 0)), LABELS, recipe="majority")
    assert "mail" not in model.recipe.clean and "cleaning step mail" in model.summary.choices[0]


def test_a_thread_does_not_give_its_label_away():
    """The labels have nothing to do with the words, so only a quoted ticket from another fold could tell them."""
    rng = random.Random(0)
    first, second = ([" ".join(f"w{rng.randrange(2000)}" for _ in range(12)) for _ in LABELS] for _ in range(2))
    model = wordprint.train(first + list(map(reply, second, first)), LABELS * 2)
    assert model.summary.estimate.accuracy < 0.45 and "did not help" in model.summary.choices[0]


def test_a_training_message_is_known_under_another_quote(trained):
    texts = [reply(text, "something else") for text in tickets(LABELS, 0)[:30] + tickets(LABELS, 2)[:30]]
    assert trained.model.evaluate(texts, LABELS[:60]).overlap.n == 30


def test_an_explanation_weighs_the_new_message(trained):
    found = wordprint.explain(trained.model, reply("my screen is broken", "refund my invoice"))
    assert found.text == "my screen is broken" and found.words == wordprint.explain(trained.model, found.text).words


def test_an_audit_shows_messages_and_not_markup():
    found = wordprint.audit(with_random_quotes(tickets(LABELS, 0)), ["login", *LABELS[1:]])
    assert found.suspects[0].text.startswith(tickets(LABELS, 0)[0]) and not found.give_aways


@pytest.mark.parametrize("unit", [None, 5])
def test_quoted_text_is_not_the_writers_style(unit):
    texts = tickets(LABELS, 0)[:9]
    plain, mail = (
        wordprint.map_texts({"text": each, "label": LABELS[:9]}, unit=unit)
        for each in (texts, with_random_quotes(texts))
    )
    assert mail.texts == plain.texts


def test_mail_is_cleaned_before_it_is_cut(tmp_path):
    old, new = tickets(LABELS, 0), tickets(LABELS, 2)
    plain = wordprint.train(old, LABELS, unit=5, recipe="fast")
    wordprint.train(with_random_quotes(old), LABELS, unit=5, recipe="fast").save(tmp_path / "m.wp")
    model, replies = wordprint.load(tmp_path / "m.wp"), with_random_quotes(new)
    for reading in {}, {"unit": 5}:
        found, expected = model.predict(replies, **reading), plain.predict(new, **reading)
        np.testing.assert_allclose(found.probabilities, expected.probabilities)
    assert wordprint.explain(model, replies[0]).text == new[0]
    assert wordprint.read(replies, unit="document").texts == replies
