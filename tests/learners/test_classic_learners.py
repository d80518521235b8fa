from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.utils.class_weight import compute_sample_weight

import wordprint
from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import SettingError
from wordprint.features.matrix import sparse
from wordprint.features.ngrams import NgramBlock
from wordprint.learners.baselines import Majority, Random
from wordprint.learners.imbalance import Oversample
from wordprint.learners.linear.cosine import Cosine
from wordprint.learners.linear.logistic import Logistic
from wordprint.learners.network import Network

RANDOM = np.random.default_rng(0)
Y = RANDOM.choice(3, 300, p=[0.2, 0.5, 0.3]).astype(np.int32)
X = RANDOM.poisson(RANDOM.gamma(4, 0.1, (3, 25))[Y]).astype(np.float32)
SEVERAL = (Y[:, None] == np.arange(3)) | (X[:, :3] > 1)
TRAIN = np.arange(300) < 240
LEARNERS = [Logistic(cost=1), Cosine(), Majority(), Random(), Network(hidden=(8,), epochs=3, patience=2)]


def examples(values=Y, labels="abc", weights=TRAIN):
    return Examples(Targets(tuple(labels), values), weights.astype(np.float32))


def scores(learner, given, x=X):
    return next(learner.fit(sparse(X), learner.weighted(given), [0])).scores(sparse(x))


def test_logistic_matches_scikit_learn_with_weights():
    weights = TRAIN * RANDOM.integers(1, 4, 300)
    twin = LogisticRegression(C=0.5, tol=1e-8, max_iter=1000).fit(X.astype(float), Y, weights)
    found = scores(Logistic(cost=0.5), examples(weights=weights))
    np.testing.assert_allclose(found, twin.decision_function(X), atol=0.02)


def test_logistic_matches_scikit_learn_on_two_labels_and_on_several_a_text():
    twins = [LogisticRegression(tol=1e-8).fit(X[TRAIN], own[TRAIN]).decision_function(X) for own in SEVERAL.T]
    np.testing.assert_allclose(scores(Logistic(cost=1), examples(SEVERAL)), np.stack(twins, axis=1), atol=0.02)
    two = examples(SEVERAL[:, 0].astype(np.int32), "ab")
    np.testing.assert_allclose(scores(Logistic(cost=1), two)[:, 1], twins[0], atol=0.02)


def test_cosine_matches_tfidf_of_pooled_documents():
    weights = TRAIN & (np.arange(300) < 12)
    pooled = np.stack([X[weights & (label == Y)].sum(axis=0) for label in range(3)])
    seen = pooled.any(axis=0)
    tfidf = TfidfTransformer().fit(pooled[:, seen])
    expected = cosine_similarity(tfidf.transform(X[:, seen]), tfidf.transform(pooled[:, seen]))
    np.testing.assert_allclose(scores(Cosine(), examples(weights=weights)), expected, atol=1e-5)


def test_baselines_guess_as_they_say():
    assert (scores(Majority(), examples()).argmax(axis=1) == 1).all()
    many = np.random.default_rng(1).poisson(1, (6000, 25)).astype(np.float32)
    for learner, shares in ((Random(), [1 / 3] * 3), (Random(proportional=True), np.bincount(Y[TRAIN]) / 240)):
        np.testing.assert_allclose(
            np.bincount(scores(learner, examples(), many).argmax(axis=1)) / 6000, shares, atol=0.03
        )
    assert (scores(Random(), examples()) != scores(Random(), replace(examples(), seed=1))).all()


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
@pytest.mark.parametrize("values", [Y, SEVERAL], ids=["one label", "several"])
def test_scores_depend_on_neither_held_out_labels_nor_the_batch(learner, values):
    whole = scores(learner, examples(values))
    assert (whole.dtype, whole.shape) == (np.float32, (300, 3))
    scrambled = np.concatenate([values[:240], values[:239:-1]])
    np.testing.assert_array_equal(scores(learner, examples(scrambled)), whole)
    np.testing.assert_array_equal(scores(learner, examples(values), X[7:8]), whole[7:8])
    assert scores(learner, examples(values), X[:0]).shape == (0, 3)
    assert np.isfinite(scores(learner, examples(values), 0 * X[:1])).all()


@pytest.mark.parametrize("learner", [*LEARNERS[:4], Network(rate=0.01)], ids=lambda learner: type(learner).__name__)
def test_a_label_with_no_examples_is_never_the_answer(learner):
    found = scores(learner, examples(labels="abcd"))
    assert np.isfinite(found).all()
    assert (found.argmax(axis=1) != 3).all()


def test_oversampling_adds_rows_of_the_smaller_labels_in_the_training_side_only():
    for rows, most in ((50, 2), (300, 4)):
        weights = Majority(oversample=Oversample(rows=rows)).weighted(examples()).weights
        assert (weights.sum(), weights.max()) == (240 + rows, most)
        assert not weights[~TRAIN].any()
        assert (weights[TRAIN & (Y == 1)] == 1).all()
    chosen = Majority(oversample=Oversample(rows=9, labels=("C",))).weighted(examples(SEVERAL)).weights
    assert SEVERAL[chosen > 1, 2].tolist() == [True] * 9


def test_class_weights():
    balanced = Majority(class_weights="balanced").weighted(examples()).weights
    np.testing.assert_allclose(balanced, np.append(compute_sample_weight("balanced", Y[TRAIN]), np.zeros(60)), 1e-6)
    named = Majority(class_weights={"a": 3}).weighted(examples()).weights
    np.testing.assert_array_equal(named, TRAIN * np.where(Y == 0, 3, 1))
    with pytest.raises(SettingError, match="names the label 'z'"):
        Majority(class_weights={"z": 2}).weighted(examples())


@pytest.mark.parametrize("combine", ["average", "blend"])
def test_class_weights_reach_the_models_answers_and_survive_saving(tmp_path, combine):
    texts = [" ".join(f"w{word}" for word in np.flatnonzero(row)) or "none" for row in X]

    def rare_answers(weights):
        learners = {"l": Logistic(cost=0.3, class_weights=weights)}
        recipe = wordprint.Recipe(combine=combine, features={"w": NgramBlock()}, learners=learners)
        wordprint.train(texts, ["abc"[label] for label in Y], recipe=recipe).save(tmp_path / "m")
        model = wordprint.load(tmp_path / "m")
        assert model.recipe == recipe
        return model.predict(texts).labels.count("a")

    assert rare_answers(None) < rare_answers("balanced") < rare_answers({"a": 20.0})


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("setting", [{"class_weights": {"a": 5}}, {"oversample": Oversample(rows=300, labels=("a",))}])
def test_a_fitted_bias_does_not_undo_the_weight_of_a_label(setting, several):
    texts = [" ".join(f"w{word}" for word in np.flatnonzero(row)) or "none" for row in X]
    labels = [["abc"[label], "de"[row % 2]] if several else "abc"[label] for row, label in enumerate(Y)]

    def predicted(**setting):
        recipe = wordprint.Recipe(features={"w": NgramBlock()}, learners={"l": Logistic(cost=0.3, **setting)})
        return wordprint.train(texts, labels, recipe=recipe).predict(texts)

    plain, weighted = predicted(), predicted(**setting)
    assert sum("a" in each for each in weighted.labels) > 1.5 * sum("a" in each for each in plain.labels)
    assert weighted.probabilities[:, 0].mean() == pytest.approx((Y == 0).mean(), abs=0.05)
