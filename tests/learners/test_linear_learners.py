import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import MultinomialNB

import wordprint
from wordprint.corpus.targets import Examples, Targets
from wordprint.features.cues.measures import CueBlock
from wordprint.features.encoders.centres import centres, unit_length
from wordprint.features.matrix import sparse
from wordprint.learners.linear.bayes import Bayes
from wordprint.learners.linear.scorer import multiply
from wordprint.learners.linear.svm import Svm
from wordprint.learners.ridge import Ridge

quick = settings(derandomize=True, max_examples=12, deadline=None)


def problem(seed, labels, rows=200):
    random = np.random.default_rng(seed)
    y = np.arange(rows, dtype=np.int32) % labels
    counts = random.poisson(random.gamma(0.5, 1, (labels, 40))[y]).astype(np.float32)
    weights = random.choice([0, 1, 1, 2], rows).astype(np.float32)
    weights[:labels] = 1
    return counts, y, Examples(Targets(tuple(map(str, range(labels))), y), weights)


@quick
@given(st.integers(0, 99), st.sampled_from([2, 3, 19]))
def test_svm_reaches_the_minimum_of_its_objective(seed, labels):
    counts, y, examples = problem(seed, labels)
    x, signs, weights = unit_length(counts), np.where(y == labels - 1, 1, -1), examples.weights
    start = np.average(signs, weights=weights)

    def objective(point):
        slack = np.maximum(1 - signs * (x @ point[:-1] + point[-1] * 0.1**0.5 + start), 0)
        pull = -2 * weights * slack * signs
        return point @ point / 2 + weights @ slack**2, point + np.append(pull @ x, pull.sum() * 0.1**0.5)

    best = minimize(objective, np.zeros(41), jac=True).x
    (ours,) = Svm(cost=1, passes=100).fit(sparse(x), examples, [0])
    np.testing.assert_allclose(ours.weights[:, -1], best[:-1], atol=1e-3)


def test_emphasis_is_the_svm_on_scaled_features():
    counts, y, examples = problem(0, 2)
    present = (counts > 0) * examples.weights[:, None]
    inside, outside = present[y == 1].sum(axis=0), present[y == 0].sum(axis=0)
    prior = 2 / present.sum()
    scaled = counts * np.log((inside / inside.sum() + prior) / (outside / outside.sum() + prior)).astype(np.float32)
    (ours,) = Svm(emphasis=True).fit(sparse(counts), examples, [1])
    (twin,) = Svm().fit(sparse(scaled), examples, [1])
    np.testing.assert_allclose(ours.scores(sparse(counts)), twin.scores(sparse(scaled)), atol=1e-3)


@pytest.mark.parametrize("labels", [2, 5, 19])
def test_costs_tried_together_equal_costs_tried_alone(labels):
    counts, _, examples = problem(1, labels)
    together = list(Svm().fit(sparse(counts), examples, range(4)))
    (alone,) = Svm().fit(sparse(counts), examples, [3])
    np.testing.assert_allclose(together[3].weights, alone.weights, atol=1e-5)


@quick
@given(st.integers(0, 99), st.sampled_from([2, 5]))
def test_bayes_matches_scikit_learn(seed, labels):
    counts, y, examples = problem(seed, labels)
    counts = counts[:, examples.weights @ counts > 0]
    (ours,) = Bayes(smoothing=0.5).fit(sparse(counts), examples, [0])
    theirs = MultinomialNB(alpha=0.5).fit(counts, y, examples.weights).predict_joint_log_proba(counts)
    np.testing.assert_allclose(ours.scores(sparse(counts)), theirs - theirs.mean(axis=1, keepdims=True), atol=1e-3)


@pytest.mark.parametrize("learner", [Svm(), Svm(emphasis=True), Bayes(damping=0.5), Ridge()])
def test_held_out_labels_are_never_looked_at(learner):
    counts, y, examples = problem(2, 3)
    scrambled = Targets(examples.targets.labels, np.where(examples.weights > 0, y, 0).astype(np.int32))
    (first,), (second,) = (learner.fit(counts, each, [1]) for each in (examples, Examples(scrambled, examples.weights)))
    assert (first.scores(counts) == second.scores(counts)).all()


def test_ridge_is_close_to_exact_kernel_ridge():
    counts, y, examples = problem(3, 4)
    x, shares = unit_length(counts), np.average(np.eye(4)[y], axis=0, weights=examples.weights)
    (ours,) = Ridge(penalty=1).fit(x, examples, [0])
    exact = KernelRidge(alpha=1, kernel="rbf", gamma=1).fit(x, np.eye(4)[y] - shares, examples.weights).predict(x)
    assert np.abs(ours.scores(x) - exact - shares).mean() < 0.03


def test_ridge_learns_as_much_from_embeddings_that_share_a_direction():
    counts, _, examples = problem(3, 4)
    x = unit_length(counts - counts.mean(axis=0))
    narrow = unit_length(np.column_stack([x, np.full(len(x), 3)])).astype(np.float32)
    (spread,), (shared,) = (Ridge(penalty=1, gamma=it).fit(rows, examples, [0]) for rows, it in ((x, 0.5), (narrow, 1)))
    assert np.abs(spread.scores(x) - shared.scores(narrow)).mean() < 0.03


def test_ridge_is_close_to_exact_kernel_ridge_on_rows_of_any_length():
    counts, y, examples = problem(3, 4)
    x, shares = 50 + 20 * counts[:, :5], np.average(np.eye(4)[y], axis=0, weights=examples.weights)
    (ours,) = Ridge(penalty=1).fit(x, examples, [0])
    twin = KernelRidge(alpha=1, kernel="rbf", gamma=1 / x[examples.rows].var(axis=0).sum())
    exact = twin.fit(x, np.eye(4)[y] - shares, examples.weights).predict(x)
    assert np.abs(ours.scores(x) - exact - shares).mean() < 0.03
    assert (ours.scores(x[:1]) == ours.scores(x)[:1]).all()


@pytest.mark.parametrize("rows", [[[0], [1]], [[-1], [1]], [[3], [9]], [[1e6, 0], [1e6, 1]], [[1, 0], [0, 1]]])
def test_ridge_learns_dense_columns_that_separate_the_labels(rows):
    y = np.arange(40, dtype=np.int32) % 2
    x = np.array(rows, np.float32)[y]
    (scorer,) = Ridge(centres=100).fit(x, Examples(Targets(("a", "b"), y), np.ones(40, np.float32)), [1])
    assert (scorer.scores(x).argmax(axis=1) == y).all()


def test_ridge_on_a_count_is_saved_and_loaded(tmp_path):
    texts = [" ".join(f"w{row}x{place}" for place in range(2 + row % 3 + 6 * (row % 2))) for row in range(60)]
    recipe = wordprint.Recipe(features={"c": CueBlock(cues=("words",))}, learners={"r": Ridge(centres=100)})
    wordprint.train(texts, ["short", "long"] * 30, recipe=recipe).save(tmp_path / "m")
    model = wordprint.load(tmp_path / "m")
    assert model.predict(texts).labels == ["short", "long"] * 30


def test_no_centre_is_a_single_texts_vector_even_among_repeats():
    vectors = np.repeat(unit_length(np.random.default_rng(0).normal(size=(30, 16))), 5, axis=0).astype(np.float32)
    points, _ = centres(vectors, 100, 0)
    assert len(points)
    assert (points.astype(np.float32) @ vectors.T).max() < 0.95


@quick
@given(st.integers(0, 99), st.sampled_from([1, 3, 20]))
def test_multiply_matches_numpy(seed, columns):
    counts, _, _ = problem(seed, 2, rows=9)
    weights = np.random.default_rng(seed).normal(size=(40, columns)).astype(np.float32)
    np.testing.assert_allclose(multiply(sparse(counts), weights), counts @ weights, atol=1e-4)


@pytest.mark.parametrize("labels", [2, 3])
def test_going_on_from_a_fit_on_fewer_rows_ends_as_near_the_minimum_as_a_new_fit(labels):
    counts, y, _ = problem(4, labels, rows=20_000)
    x, targets = sparse(np.tile(unit_length(counts + 1), 10)), Targets(tuple(map(str, range(labels))), y)
    every = Examples(targets, np.ones(len(y), np.float32))
    earlier = next(Svm().fit(x, Examples(targets, every.weights * (np.arange(len(y)) % 5 > 0)), range(4)))
    before, further = earlier.weights.copy(), Svm().fit_further(x, every, 0, earlier)
    (best,), (new,) = Svm(passes=12).fit(x, every, [0]), Svm().fit(x, every, [0])
    assert earlier.duals is not None
    assert (earlier.weights == before).all()
    distance = [np.linalg.norm(each.weights - best.weights) for each in (further, new, earlier)]
    assert distance[0] < min(2.5 * distance[1], 0.7 * distance[2]), distance
