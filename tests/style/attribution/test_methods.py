"""The arithmetic under attribution, each piece against a plain twin."""

import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.corpus.read import read
from wordprint.style.attribution import calibration
from wordprint.style.attribution.known import gather
from wordprint.style.attribution.methods.proper_names import Lexicon
from wordprint.style.attribution.methods.ridge import LeaveOutRidge
from wordprint.style.attribution.methods.views import VIEWS, fit_space, survey
from wordprint.style.frequencies import WordList, tally
from wordprint.style.passages import as_texts, evened, joined, passages
from wordprint.text import buffers

from ..authors import known, text

QUICK = settings(derandomize=True, max_examples=30, deadline=None)
TEXTS = st.lists(st.text("aé Bz,\n中1", max_size=25), min_size=1, max_size=4)


def opened(texts):
    return passages(evened(read(texts), typography=True))


@QUICK
@given(TEXTS, st.integers(1, 5))
def test_cutting_and_joining_lose_no_word(texts, count):
    whole = joined(opened(texts))
    assert len(whole) == sum(len(re.findall("中|[aéBz]+", each)) for each in texts)
    parts = as_texts(whole.parts(count)).to_pylist()
    assert [len(re.findall("中|[aéBz]+", part)) for part in parts] == [len(part) for part in whole.parts(count)]
    assert re.sub("[^aéBz中]", "", "".join(parts)) == re.sub("[^aéBz中]", "", "".join(texts))


@QUICK
@given(TEXTS)
def test_masking_replaces_just_the_names(texts):
    lexicon = Lexicon.of(gather(read(["ba " * 20, "az " * 20], ["one", "other"])).known)
    before = opened(texts)
    after = lexicon.mask(before)
    expected = [
        re.sub("[aéBz]+", lambda word: "X" if "B" in word[0] and word[0] != "Ba" else word[0], each)
        for each in as_texts(before).to_pylist()
    ]
    assert as_texts(after).to_pylist() == expected and [*map(len, after)] == [*map(len, before)]


@QUICK
@given(st.integers(0, 1000))
def test_taking_rows_out_equals_fitting_without_them(seed):
    random = np.random.default_rng(seed)
    rows, authors, gone = random.normal(size=(15, 30)) / 6, np.arange(15) % 3, np.arange(15) // 3 == seed % 5
    new, kept = random.normal(size=(4, 30)) / 6, rows[~gone]
    taken = LeaveOutRidge(rows @ rows.T, authors, 0.1).without(gone).scores(new @ rows.T)
    fitted = LeaveOutRidge(kept @ kept.T, authors[~gone], 0.1).without(np.zeros(12, bool)).scores(new @ kept.T)
    assert taken == pytest.approx(fitted, abs=1e-8)


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.name)
def test_a_vector_is_the_mean_of_its_pieces_unit_vectors(view):
    space, (passage,) = fit_space(view, survey(gather(known()).known)), opened([text(0, 9, 1000)])
    counts = space.vocabulary.count(as_texts(passage.parts(2)).chunk(0))[0].to_scipy().toarray()
    pieces = np.sqrt(counts) * space.factors
    pieces -= np.outer(pieces @ space.typical, space.typical)
    expected = (pieces / np.linalg.norm(pieces, axis=1, keepdims=True)).mean(axis=0)
    assert space.vectors([passage])[0] == pytest.approx(expected, abs=1e-4)


def test_calibration_recovers_the_sharpness_and_few_works_support_less():
    random = np.random.default_rng(0)
    scores, weights = random.normal(size=(4000, 4)), np.ones(4000)
    authors = (3 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert calibration.closed(scores, authors, weights, 4000).sharpness == pytest.approx(3, rel=0.07)
    perfect = np.eye(2)[[0, 1, 0, 1]]
    fitted = calibration.closed(perfect, np.array([0, 1, 0, 1]), np.ones(4), 4)
    assert fitted.probabilities(perfect, np.zeros((4, 2))).max() == pytest.approx(5 / 6)


def test_words_of_long_texts_are_spelt_whether_or_not_a_snippet_has_them():
    texts = ["Édition " + "žluť мир " * 9000, "мир žluť " * 9000 + "Ωμέγα ωμέγα"]
    counted = tally(pa.chunked_array([buffers.from_strings(texts)]), WordList(10))
    assert counted.names == ("žluť", "мир", "ωμέγα", "édition")
    assert counted.counts.tolist() == [[9000, 9000, 0, 1], [9000, 9000, 2, 0]]
