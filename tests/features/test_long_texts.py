"""A long text is taken a window at a time, with the answers that taking it whole gives."""

import numpy as np
import pytest

from wordprint.features.cues import measures
from wordprint.features.ngrams import vocabulary
from wordprint.features.ngrams.vocabulary import Ngrams, Vocabulary
from wordprint.text import buffers
from wordprint.text.ngram_items import ITEM_KINDS

PARTS = [*"ab  Cé.,7\n\xad\u200d\u0301中文字ก่😀", "the ", " " * 70, "x" * 70, "\xad" * 40, "中文" * 9]


def test_cues_are_the_same(monkeypatch):
    cues = measures.Cues(("words", "the", "first-person", "median-word-length"), ("the",))
    monkeypatch.setattr(measures, "_LONG", 5)
    assert cues.extract(buffers.from_strings(["The cat and the dog? I’m out."])).matrix.tolist() == [[7, 2, 1, 3, 1]]


@pytest.mark.parametrize("orders", [(1, 1), (1, 2), (2, 5)])
@pytest.mark.parametrize("unit", ITEM_KINDS)
def test_windows_give_the_same_counts_and_spans(monkeypatch, unit, orders):
    random, ngrams = np.random.default_rng(0), Ngrams(unit, orders)
    strings = ["".join(random.choice(PARTS, size)) for size in (0, 1, 2, 5, 9, 30, 30, 30, 200, 200)]
    texts = buffers.from_strings([*strings, " " * 200, "word" + " " * 200, "x" * 200, "", "ok"]).slice(1)
    whole = ngrams.find(texts, spans=True)
    keys = random.permutation(np.unique(whole.keys))
    known = Vocabulary(ngrams, keys[: len(keys) * 4 // 5])
    counts, shares = known.count(texts, len(keys) // 2)

    monkeypatch.setattr(vocabulary, "_LONG_BYTES", 40)
    monkeypatch.setattr(vocabulary, "_WINDOW_BYTES", 24)
    in_parts, their_shares = known.count(texts, len(keys) // 2)
    for ours, theirs in zip((*counts.arrays, shares), (*in_parts.arrays, their_shares), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)

    def listed(*parts):
        return sorted(each for part in parts for each in zip(*(array.tolist() for array in part), strict=True))

    rows = np.repeat(np.arange(len(texts)), np.diff(whole.starts))
    assert listed(*ngrams.occurrences(texts)) == listed((rows, whole.keys, whole.spans))
