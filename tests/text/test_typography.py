import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.text.typography import even_all, even_dialogue

MARKS = [*"ab A1é中😀  \n..--__''\"\"(),!@/‘’“”«»—–…\xa0\u2009\t`", " - ", ". . ."]
texts = st.lists(st.sampled_from(MARKS), max_size=25).map("".join)


def even(text):
    return even_all(pa.array([text], pa.large_string()))[0].as_py()


def twin(text):
    """The rules for spaces, dashes, ellipses and quotation marks, as regular expressions."""
    plain = {"‘": "'", "’": "'", "`": "'", "“": '"', "”": '"', "—": "--", "–": "-", "…": "..."}
    text = re.sub("[ \t\xa0\u2009]+", " ", text.translate(str.maketrans(plain)))
    text = re.sub(r"[ -]*(?:--|(?<=[^\n]) - )[ -]*", "--", text)
    text = re.sub(r"(?: ?\.){3,}", lambda dots: dots[0].replace(" ", ""), text)
    word = "[A-Za-z0-9\x80-\U0010ffff]"
    text = re.sub(rf"(?<!{word})'(?={word})((?:[^'\"\n]|(?<={word})'(?={word}))*)'(?!{word})", r'"\1"', text)
    return re.sub(rf"(?<!{word})'(?![a-z0-9])", '"', text)


@pytest.mark.parametrize(
    "edition",
    [
        '"Well--I can\'t," he said.  "It is _very_ fine...."',
        "“Well—I can’t,” he said. “It is very ﬁne….”",
        "‘Well – I can’t,’ he said.\xa0‘It is _very fine_ . . . .’",
        "'Well - I can't,' he said. 'It is ve\xadry fine....'",
        "«\u202fWell — I can’t,\u202f» he said. « It is very fine.... »",
        "»Well -- I can't,« he said. »It is very fine....«",
    ],
)
def test_editions_of_one_passage_come_out_alike(edition):
    assert even(edition) == '"Well--I can\'t," he said. "It is very fine...."'


@pytest.mark.parametrize(
    "text",
    [
        "",
        "call __init__ or _private_name, then snake_case_",
        "mail jo_@example.org or see http://example.org/_a_/b_c",
        "^_^ and -_- and ____",
        "the boys' well-known dog got 'em in the '90s",
        "a list:\n - one\n - two, at -5 or 3.14",
        "他说：「你好。」नमस्ते 😀 €5 • ©",
        "_private\n\nclass_",
    ],
)
def test_what_is_not_typography_stays(text):
    assert even(text) == text


def test_italics_go_even_beside_other_marks():
    assert even("The _Nautilus_'s crew--_all of\nthem!_--(_sic_)") == "The Nautilus's crew--all of\nthem!--(sic)"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(texts)
def test_it_is_idempotent_and_keeps_every_word(text):
    evened = even(text)
    assert even(evened) == evened
    assert re.findall(r"[^\W_]+", evened) == re.findall(r"[^\W_]+", text)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(texts.map(lambda text: re.sub("[_«»]", "", text)))
def test_it_agrees_with_its_twin(text):
    assert even(text) == twin(text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(texts | st.text(), max_size=6))
def test_rows_of_a_sliced_array_are_evened_apart(rows):
    array = pa.array(["x -", *rows, "- y"], pa.large_string())[1:-1]
    evened = even_all(array)
    evened.validate(full=True)
    assert evened.to_pylist() == [even(row) for row in rows]
    assert array.to_pylist() == rows


def dialogue(*rows):
    return even_dialogue(pa.array(rows, pa.large_string())).to_pylist()


@pytest.mark.parametrize("between", ["\n", " "])
@pytest.mark.parametrize(
    "turn",
    [*(dash + space + "{}" for dash in "—–―‒-" for space in ("", " ")), "« {} »", "»{}«", "“{}”", "‘{}’", '"{}"'],
)
def test_dialogue_comes_out_alike_however_the_edition_marks_it(turn, between):
    lines = [turn.format("Êtes-vous là ?"), turn.format("Oui, dit-il."), "Puis – rien."]
    assert dialogue(between.join(lines)) == [between.join(['"Êtes-vous là ?', '"Oui, dit-il.', "Puis--rien."])]


def test_the_marks_around_who_is_speaking_are_dialogue_marks_too():
    editions = "—Hola —dijo él—.", "–Hola –dijo él–.", "-Hola -dijo él-.", "«Hola» dijo él.", "„Hola” – dijo él."
    assert set(dialogue(*editions)) == {'"Hola dijo él.'}


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(texts, min_size=1, max_size=3))
def test_evening_dialogue_keeps_every_word_and_treats_each_row_alone(rows):
    assert dialogue(*rows) == [dialogue(row)[0] for row in rows]
    assert [re.findall(r"[^\W_]+", row) for row in dialogue(*rows)] == [re.findall(r"[^\W_]+", row) for row in rows]
