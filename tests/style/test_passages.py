"""Passages, their tokens and their masking, against regular expressions."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint import read
from wordprint.style.masking import Mask
from wordprint.style.passages import as_texts, joined, normalised_texts, passages


def opened(texts):
    return passages(normalised_texts(read(texts), typography=True))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.text("aé Bz,\n中1", max_size=25), min_size=1, max_size=4), st.integers(1, 5))
def test_cutting_and_joining_lose_no_word(texts, count):
    whole = joined(opened(texts))
    assert len(whole) == sum(len(re.findall("中|[aéBz]+", each)) for each in texts)
    parts = whole.parts(count)
    written = as_texts(parts).to_pylist()
    assert re.sub("[^aéBz中]", "", "".join(written)) == re.sub("[^aéBz中]", "", "".join(texts))
    for part, text in zip(parts, written, strict=True):
        assert len(part) == len(re.findall("中|[aéBz]+", text))
        tokens = [part.tokens.text(at, at + 1) for at in range(len(part.tokens.keys))]
        assert tokens == re.findall("[中,]|[aéBz1]+", text)


def test_a_mask_keeps_widespread_words_and_punctuation():
    *pieces, text = opened(["the cat cat cat of", "of the town", "The 3 dogs of Émile, cat!"])
    mask = Mask.fit([piece.tokens.keys for piece in pieces], 2)
    assert mask.spell(text.tokens, 0, 8) == "the # * of Name , * !"
