import unicodedata
from collections import Counter as Tally

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from wordprint.features.matrix import side_by_side, sparse, take_rows
from wordprint.features.ngrams.vocabulary import Counter, Ngrams, Vocabulary
from wordprint.features.ngrams.weighting import Weighting, inverse_frequency
from wordprint.text.ngram_items import ITEM_KINDS

quick = settings(derandomize=True, max_examples=40, deadline=None)
TEXTS = st.lists(st.text("abAÉéЖж1 \n\u00a0.,'😀", max_size=30), min_size=1, max_size=8)


def counted(texts, ngrams, **limits):
    found = Counter(ngrams, **limits).fit(pa.chunked_array([texts], pa.large_string()))
    matrix = found.features.matrix
    names = found.names(np.arange(matrix.width))
    return [{names[column]: row[column] for column in np.flatnonzero(row)} for row in matrix.to_scipy().toarray()]


def plain_words(text):
    words = []
    for before, character in zip(" " + text, text, strict=False):
        if character.isalnum() and before.isalnum():
            words[-1] += character
        elif not character.isspace():
            words.append(character)
    return words


@quick
@given(TEXTS)
def test_word_counts_match_plain_python(texts):
    for text, row in zip(texts, counted(texts, Ngrams("word", (1, 3))), strict=True):
        words = plain_words(text.lower())
        expected = Tally(tuple(words[at : at + n]) for n in (1, 2, 3) for at in range(len(words) - n + 1))
        assert {tuple(plain_words(name)): count for name, count in row.items()} == expected


@quick
@given(TEXTS, st.booleans())
def test_character_counts_match_plain_python(texts, lower):
    for text, row in zip(texts, counted(texts, Ngrams("char", (2, 4), lower)), strict=True):
        padded = f" {' '.join((text.lower() if lower else text).split())} " if text.strip() else ""
        assert row == Tally(padded[at : at + n] for n in (2, 3, 4) for at in range(len(padded) - n + 1))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I a 7 x2", ["i", "a", "7", "x2"]),
        ("ok👍👍!", ["ok", "👍", "!"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("我爱NLP", ["我", "爱", "nlp"]),
        ("น้ำดี", ["น้", "ำ", "ดี"]),
        ("a\u00a0b\u2009c\u200bd", ["a", "b", "c", "d"]),
        ("ΟΔΟΣ οδος İz iz", ["οδος", "i̇z"]),
        ("❤\ufe0f ❤", ["❤\ufe0f"]),
    ],
)
def test_words_are_right_in_every_script(text, words):
    assert list(counted([text], Ngrams("word", (1, 1)))[0]) == words


@quick
@given(st.lists(st.text("aBz09 \t\0\x7f.'_", max_size=40), max_size=8), st.sampled_from(ITEM_KINDS), st.booleans())
def test_the_short_cut_for_ascii_gives_the_same_keys(texts, unit, lower):
    """Asking for spans takes the path of every other script."""
    ngrams, array = Ngrams(unit, (1, 3), lower), pa.array([*texts, "".join(map(chr, range(128)))], pa.large_string())
    quickly, plainly = ngrams.find(array), ngrams.find(array, spans=True)
    assert (quickly.keys.tolist(), quickly.starts.tolist()) == (plainly.keys.tolist(), plainly.starts.tolist())


def test_keys_that_crowd_the_end_of_a_table_are_found_as_in_a_dict():
    keys = np.random.default_rng(0).integers(2**63, size=200, dtype=np.uint64) | np.uint64(0xFFFF)
    assert Vocabulary(Ngrams(), keys[:100]).columns(keys).tolist() == [*range(100), *[-1] * 100]


def test_scripts_without_spaces_get_one_more_order():
    (row,) = counted(["房间很好 a b c"], Ngrams("word", (1, 2)))
    assert {"房间", "房间很", "a b"} <= set(row)
    assert "a b c" not in row


def test_other_units():
    assert list(counted(["Don't stop 2day"], Ngrams("letters", (1, 1)))[0]) == ["don", "t", "stop", "day"]
    assert list(counted(["Don't stop 2day"], Ngrams("token", (1, 1)))[0]) == ["don't", "stop", "2day"]
    assert counted(["Ab, c"], Ngrams("masked", (2, 2)))[0] == {" *": 2, "**": 1, "*,": 1, ", ": 1, "* ": 1}


def test_limits_keep_the_most_widespread():
    texts = ["a b c c c c", "a b", "a"]
    assert set(counted(texts, Ngrams("word", (1, 1)), min_rows=2)[0]) == {"a", "b"}
    assert set(counted(texts, Ngrams("word", (1, 1)), max_features=1)[0]) == {"a"}


def test_many_chunks_and_a_growing_table_stay_exact():
    numbers = np.random.default_rng(0).zipf(1.2, (3000, 60)) % 90_000
    texts = pa.chunked_array([[" ".join(f"w{number}" for number in row) for row in numbers]], pa.large_string())
    matrix = Counter(Ngrams("word", (1, 1))).fit(texts).features.matrix
    assert sorted(np.bincount(matrix.indices, matrix.values)) == sorted(np.unique(numbers, return_counts=True)[1])


def test_canonically_equal_texts_score_the_same(ticket_model):
    composed, decomposed = (unicodedata.normalize(form, "my café parcel 한글") for form in ("NFC", "NFD"))
    first, second = ticket_model.predict([composed, decomposed]).probabilities
    assert (first == second).all()


@quick
@given(st.integers(0, 1000))
def test_weighting_matches_scikit_learn(seed):
    counts = np.random.default_rng(seed).choice([0, 0, 0, 1, 2, 300], (6, 9)).astype(np.float32)
    idf = inverse_frequency((counts > 0).sum(axis=0), len(counts))
    ours = Weighting("log", True, idf).apply(sparse(counts)).to_scipy().toarray()
    np.testing.assert_allclose(ours, TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray(), atol=1e-6)


@quick
@given(st.integers(0, 1000))
def test_joining_and_taking_match_numpy(seed):
    random = np.random.default_rng(seed)
    left, right = (random.choice([0, 0, 1.5], (7, width)).astype(np.float32) for width in (3, 5))
    rows = np.flatnonzero(random.random(7) < 0.6)
    ours = take_rows(side_by_side([sparse(left), right]), rows).to_scipy().toarray()
    assert (ours == np.hstack([left, right])[rows]).all()
