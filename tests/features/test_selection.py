import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import MinMaxScaler

import wordprint
from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import DataError, SettingError
from wordprint.features.matrix import sparse
from wordprint.features.ngrams import NgramBlock
from wordprint.features.ngrams.selection import Columns, Selection
from wordprint.features.scaling import fit_min_max
from wordprint.training.task import prepare

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(3, size=90).astype(np.int32)
RATES = RANDOM.gamma(0.5, 20, (3, 40)) * (RANDOM.random((3, 40)) < 0.7)
COUNTS = RANDOM.poisson(RATES[LABELS]).astype(np.float32)
TOTALS = np.stack([COUNTS[label == LABELS].sum(axis=0) for label in range(3)])
SHARES = TOTALS / TOTALS.sum(axis=1, keepdims=True)


def chosen(labels=LABELS, weights=None, **rules):
    examples = Examples(Targets(tuple("abc"), labels), np.ones(90, np.float32) if weights is None else weights)
    return set(Selection(**rules).fit(sparse(COUNTS), examples).columns.tolist())


def best(scores, most):
    return set(np.argsort(-scores, kind="stable")[:most].tolist())


def test_each_rule_matches_its_formula():
    overall = COUNTS.sum(axis=0)
    assert chosen(count_above=int(overall[3])) == set(np.flatnonzero(overall > overall[3]))
    assert chosen(ranks=(6, 10)) == best(overall, 10) - best(overall, 5)
    assert chosen(label_top=4) == set().union(*(best(own, 4) for own in TOTALS))
    idf = np.log(3 / np.maximum((TOTALS > 0).sum(axis=0), 1))
    assert chosen(label_tfidf=3) == set().union(*(best(own * idf, 3) for own in SHARES))
    assert chosen(deviation=7) == best(SHARES.std(axis=0), 7)
    assert chosen(deviation=7, ranks=(20, 25)) == chosen(deviation=7) | chosen(ranks=(20, 25))


def test_tfidf_never_keeps_a_word_that_every_label_uses():
    assert not (TOTALS[:, sorted(chosen(label_tfidf=40))] > 0).all(axis=0).any()


def test_held_out_labels_are_not_looked_at():
    weights = (np.arange(90) < 45).astype(np.float32)
    wrong = np.where(weights, LABELS, (LABELS + 1) % 3).astype(np.int32)
    rules = {"deviation": 5, "label_tfidf": 2, "label_top": 2}
    assert chosen(wrong, weights, **rules) == chosen(LABELS, weights, **rules)


def test_selection_on_noise_is_not_rewarded_by_the_estimate(tmp_path):
    random = np.random.default_rng(1)
    texts = [" ".join(f"w{word}" for word in random.integers(3000, size=200)) for _ in range(120)]
    (tmp_path / "r.toml").write_text(
        '[features.w]\nkind = "ngrams"\norders = [1, 1]\nselect = { deviation = 100 }\n[learners.b]\nkind = "bayes"'
    )
    assert wordprint.train(texts, ["a", "b"] * 60, recipe=tmp_path / "r.toml").summary.estimate.accuracy < 0.65


def test_rules_that_keep_nothing_or_make_no_sense_are_refused():
    with pytest.raises(DataError, match="keeps none of the 40"):
        chosen(ranks=(1001, 2000))
    for rules in ({}, {"ranks": (0, 5)}, {"ranks": (5, 4)}, {"deviation": 0}, {"count_above": -1}):
        with pytest.raises(SettingError):
            Selection(**rules)
    with pytest.raises(ValueError, match="columns"):
        Columns(np.array([40]), 40)


def test_tfidf_is_taken_over_the_kept_words_and_they_keep_their_names():
    texts = ["aa aa aa bb cc", "aa bb bb dd", "aa cc ee bb", "cc aa"]
    task = prepare(wordprint.read(texts, list("xyxy")))
    block = NgramBlock(orders=(1, 1), min_rows=1, sublinear=False, select=Selection(ranks=(2, 3)))
    view = task.store.view((block,), task.examples())
    names = task.store.extraction(block).names(view.transforms[0].sources(np.arange(2)))
    assert sorted(names) == ["bb", "cc"]
    twin = TfidfVectorizer(vocabulary=names).fit_transform(texts)
    np.testing.assert_allclose(view.matrix.to_scipy().toarray(), twin.toarray(), atol=1e-6)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 8), st.integers(1, 6))
def test_min_max_matches_scikit_learn_on_rows_it_was_not_fitted_to(seed, rows, width):
    random = np.random.default_rng(seed)
    table = (random.integers(-2, 6, (rows + 4, width)) * (random.random((rows + 4, width)) < 0.7)).astype(np.float32)
    expected = MinMaxScaler().fit(table[:rows]).transform(table)
    scaled = fit_min_max(sparse(table), np.arange(rows)).apply(sparse(table))
    np.testing.assert_allclose(scaled.to_scipy().toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(fit_min_max(table, np.arange(rows)).apply(table), expected, atol=1e-6)


def test_min_max_stays_sparse_and_is_fitted_in_the_fold():
    task = prepare(wordprint.read(["aa bb", "aa aa cc", "bb bb bb bb", "cc"], list("xyxy")))
    block = NgramBlock(orders=(1, 1), weight="counts", min_rows=1, min_max=True)
    task.store.prepare((block,), task.examples())
    matrix = task.store.view((block,), task.examples(np.array([0, 1, 3]))).matrix
    assert (len(matrix.values), matrix.values.max()) == (6, 4)
