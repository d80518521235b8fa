import pyarrow as pa
import pytest

from wordprint.text.language import Languages, find_languages, is_in

# These texts are model-written.
GERMAN = ["Meine Bestellung ist leider immer noch nicht angekommen.", "Ich möchte mein Passwort ändern, aber wie?"]
FRENCH = ["Je n'ai toujours pas reçu ma commande. https://example.com/where-is-my-order-and-when-will-it-come"]


def test_mixed_texts_give_each_language_its_share():
    found = find_languages(pa.chunked_array([GERMAN * 3, FRENCH * 4]))
    assert found.shares == {"de": 0.6, "fr": 0.4}
    assert found.share_in(["fr", "en"]) == 0.4
    assert str(found) == "German (60%) and French (40%)"


def test_texts_too_short_to_tell_alone_are_judged_together(tickets):
    found = find_languages(pa.chunked_array([[" ".join(text.split()[:2]) for text in tickets.texts]]))
    assert str(found) == "English"


@pytest.mark.parametrize(
    ("shares", "words"),
    [({}, "no language that could be told"), ({"kab": 1.0}, "the language kab"), ({"en": 0.5}, "English (50%)")],
)
def test_languages_in_words(shares, words):
    assert str(Languages(shares)) == words


def test_a_short_text_can_be_placed_among_related_languages_and_gibberish_cannot():
    assert is_in("Не могу войти в аккаунт", ["ru", "uk", "bg"])
    assert not is_in("Не могу войти в аккаунт", ["fr", "de"])
    assert not is_in("xq vbn krtz wplm jjd qoz fhgw", ["fr", "de", "pl", "cs"])
