"""Sparse and quantised weights, against their dense twins."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.corpus.target_kinds import softmax
from wordprint.corpus.targets import Examples, Targets
from wordprint.features.encoders.centres import unit_length
from wordprint.features.matrix import Sparse, sparse
from wordprint.learners.linear.bayes import Bayes, CountRatios, largest_ratios
from wordprint.learners.linear.quantised import Quantised
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.svm import Svm
from wordprint.model.storage import codec

LABELS = 130


@pytest.fixture(scope="module")
def problem():
    """Each label favours five of 3,000 features. The last has no row to learn from."""
    random, y = np.random.default_rng(0), np.arange(8 * LABELS, dtype=np.int32) % LABELS
    rates = np.tile(2 / np.arange(1, 3001), (LABELS, 1))
    np.put_along_axis(rates, random.integers(3000, size=(LABELS, 5)), 0.8, axis=1)
    weights = (random.choice([1, 2], len(y)) * (np.arange(len(y)) < 6 * LABELS) * (y < LABELS - 1)).astype(np.float32)
    x = sparse(unit_length(random.poisson(rates[y]).astype(np.float32)))
    return x, Examples(Targets(tuple(map(str, range(LABELS))), y), weights)


class DenseSvm(Svm):
    def is_sparse(self, targets):
        return False


class DenseBayes(Bayes):
    def is_sparse(self, targets):
        return False


@pytest.mark.parametrize("emphasis", [False, True])
def test_the_sparse_svm_answers_as_the_dense_one_with_a_fraction_of_its_weights(problem, emphasis):
    x, examples = problem
    (ours,), (twin,) = (kind(emphasis=emphasis).fit(x, examples, [2]) for kind in (Svm, DenseSvm))
    assert len(ours.weights.values) < twin.weights.size / 10
    assert np.abs(ours.scores(x) - twin.scores(x)).mean() < 0.02
    assert (ours.scores(x).argmax(axis=1) == twin.scores(x).argmax(axis=1)).mean() > 0.98


def test_sparse_bayes_gives_the_dense_one_s_probabilities(problem):
    x, examples = problem
    (ours,), (twin,) = (kind(damping=0.5).fit(x, examples, [1]) for kind in (Bayes, DenseBayes))
    assert isinstance(ours.weights, Sparse)
    np.testing.assert_allclose(softmax(ours.scores(x)), softmax(twin.scores(x)), atol=1e-4)


@pytest.mark.parametrize("several", [False, True])
def test_the_largest_ratios_are_those_of_the_full_table(problem, several):
    x, examples = problem
    if several:
        has = examples.targets.has(np.arange(LABELS))
        examples = Examples(Targets(examples.targets.labels, has | np.roll(has, 1, axis=0)), examples.weights)
    ratios = CountRatios.among(x, examples, presence=True)
    twin = reduce(np.maximum, (np.abs(ratios.of(label)) for label in range(LABELS)))
    np.testing.assert_allclose(largest_ratios(x, examples), twin, atol=1e-4)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 99), st.sampled_from([1, 3, 300]), st.sampled_from([1e-4, 0.3, 50.0]), st.booleans())
def test_quantised_weights_are_the_nearest_multiples_and_survive_saving(seed, labels, step, from_sparse):
    random = np.random.default_rng(seed)
    weights = (random.normal(size=(200, labels)) * (random.random((200, labels)) < random.random((200, 1)))).astype("f")
    scorer, arrays = Linear(Quantised.of(sparse(weights) if from_sparse else weights, step), np.zeros(labels)), {}
    loaded = codec.load(Linear, codec.dump(scorer, arrays), arrays=arrays)
    x = sparse(random.poisson(0.1, (5, 200)).astype(np.float32))
    twin = Linear(np.rint(weights / np.float32(step)) * np.float32(step), np.zeros(labels))
    assert (loaded.scores(x) == twin.scores(x)).all()
    assert (loaded.weights_of(np.arange(9)) == twin.weights_of(np.arange(9))).all()


@pytest.mark.parametrize("gaps", [[0, LABELS], [3, -4]])
def test_weights_of_labels_that_do_not_exist_are_refused(gaps):
    weights = Quantised(1.0, LABELS, np.array([2, 0]), np.array(gaps), np.array([1, 1]))
    with pytest.raises(ValueError, match="out of bounds"):
        Linear(weights, np.zeros(LABELS)).scores(np.ones((1, 2), np.float32))
