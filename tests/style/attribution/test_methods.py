"""The arithmetic under the ensemble, each piece against a plain twin."""

import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint import read
from wordprint.style.attribution.known import prepare_known
from wordprint.style.attribution.methods.outline import outlines
from wordprint.style.attribution.methods.proper_names import NameMask
from wordprint.style.attribution.methods.ridge import LeaveOutRidge
from wordprint.style.attribution.methods.views import fit_vectorizer, sample_pieces, views
from wordprint.style.passages import as_texts, normalised_texts, passages

from ..authors import known, text

QUICK = settings(derandomize=True, max_examples=30, deadline=None)
TEXTS = st.lists(st.text("aé Bz,\n中1", max_size=25), min_size=1, max_size=4)


def opened(texts):
    return passages(normalised_texts(read(texts), typography=True))


@QUICK
@given(TEXTS)
def test_masking_replaces_just_the_names(texts):
    name_mask = NameMask.fit(prepare_known(read(["ba " * 20, "az " * 20], ["one", "other"])).known)
    before = opened(texts)
    after = name_mask.apply(before)
    expected = [
        re.sub("[aéBz]+", lambda word: "X" if "B" in word[0] and word[0] != "Ba" else word[0], each)
        for each in as_texts(before).to_pylist()
    ]
    assert as_texts(after).to_pylist() == expected and [*map(len, after)] == [*map(len, before)]


@QUICK
@given(TEXTS, st.booleans())
def test_an_outline_keeps_only_marks_capitals_and_spacing(texts, layout):
    def plain(text):
        text = re.sub("1+", "0", re.sub("[aéBz中]+", lambda word: "A" if word[0][0] == "B" else "a", text))
        text = re.sub(r"(?<=\s) ", "s", text).replace("\n", "n") if layout else re.sub(r"\s+", " ", text)
        return re.sub("a( a)+", "aa", text)

    assert outlines(pa.array(texts, pa.large_string()), layout).to_pylist() == [*map(plain, texts)]


@QUICK
@given(st.integers(0, 1000))
def test_taking_rows_out_equals_fitting_without_them(seed):
    random = np.random.default_rng(seed)
    rows, authors, left_out_rows = random.normal(size=(15, 30)) / 6, np.arange(15) % 3, np.arange(15) // 3 == seed % 5
    new, kept = random.normal(size=(4, 30)) / 6, rows[~left_out_rows]
    taken = LeaveOutRidge(rows @ rows.T, authors, 0.1).without(left_out_rows).scores(new @ rows.T)
    fitted = LeaveOutRidge(kept @ kept.T, authors[~left_out_rows], 0.1).without(np.zeros(12, bool)).scores(new @ kept.T)
    assert taken == pytest.approx(fitted, abs=1e-8)


@pytest.mark.parametrize("view", views(layout=True), ids=lambda view: view.name)
def test_a_vector_is_the_mean_of_its_pieces_unit_vectors(view):
    vectorizer, (passage,) = (
        fit_vectorizer(view, sample_pieces(prepare_known(known()).known)),
        opened([text(0, 9, 1000)]),
    )
    counts = vectorizer.vocabulary.count(view.rewrite(as_texts(passage.parts(2)).chunk(0)))[0].to_scipy().toarray()
    pieces = counts**view.power * vectorizer.factors
    pieces -= np.outer(pieces @ vectorizer.typical, vectorizer.typical)
    expected = (pieces / np.linalg.norm(pieces, axis=1, keepdims=True)).mean(axis=0)
    assert vectorizer.vectors([passage])[0] == pytest.approx(expected, abs=1e-4)
