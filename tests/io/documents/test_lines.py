import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .saved import text_of

ENGLISH = "The ferry left at dawn, and nobody on the well-worn quay said a word to Anna about the weather. " * 5 + "So."
RUSSIAN = "Паром ушёл на рассвете, и никто на пристани не сказал Анне ни слова о погоде. " * 5 + "Вот."
CHINESE = "渡船在黎明时离开了码头，没有人对她说起天气的事情。" * 8
VERSE = "The lamps go out along the harbour wall tonight,\nAnd all the boats lie down upon the shining mud\n" * 4


@pytest.mark.parametrize(
    ("paragraph", "width"), [(ENGLISH, 60), (ENGLISH, 72), (ENGLISH, 120), (RUSSIAN, 70), (CHINESE, 32)]
)
def test_wrapped_paragraphs_come_back_as_they_were(paragraph, width):
    assert text_of("\n\n".join([textwrap.fill(paragraph, width)] * 3)) == "\n\n".join([paragraph] * 3)


def test_margins_go_and_an_indent_still_starts_a_paragraph():
    wrapped = textwrap.fill(ENGLISH, 70, initial_indent="    ", subsequent_indent=" ").replace("\n", "  \n")
    assert text_of(f"{wrapped}\n{wrapped}") == f"{ENGLISH}\n    {ENGLISH}"


@pytest.mark.parametrize(
    "text",
    [
        VERSE,
        f"{ENGLISH}\n{ENGLISH}\n",
        f"{CHINESE}\n{CHINESE}",
        "春水满江流不尽，\n青山一路送行舟。\n" * 4,
        "milk\neggs\nflour",
        "\n".join("so i said " * words + "lol" for words in range(5, 14)),
        "\n".join(["يا ليل طال السهر والقلب ما نام بعد"] * 6),
        "\n",
        "",
    ],
)
def test_line_breaks_that_were_meant_stay(text):
    assert text_of(text) == text.strip()


def test_verse_and_lists_inside_wrapped_prose_stay():
    inset = "  The tide is out,\n  The boats lie down.\n\n- " + "long " * 12 + "\n- short"
    wrapped = textwrap.fill(ENGLISH, 70)
    assert text_of(f"{wrapped}\n\n{inset}\n\n{wrapped}") == f"{ENGLISH}\n\n{inset}\n\n{ENGLISH}"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("aé-. \t\n—", max_size=6), min_size=2, max_size=8))
def test_no_word_is_joined_or_lost(ends):
    text = "".join(f"{end}and so the long line goes on and on until it is quite full{end}\n" for end in ends)
    assert re.findall(r"\w+", text_of(text)) == re.findall(r"\w+", text)
