"""The calibration solver and the AUC, against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from wordprint.corpus.target_kinds import SINGLE_LABEL, softmax
from wordprint.metrics.logistic import fit_inverse_temperature, fit_sigmoid, platt_targets
from wordprint.metrics.roc import roc_auc


@pytest.mark.parametrize("seed", range(12))
def test_a_sigmoid_is_the_optimum_among_weights_that_are_not_negative(seed):
    random = np.random.default_rng(seed)
    scores, precision = random.normal(size=(60, 1)) + 0.4 * random.normal(size=(60, 5)), 0.02 * (seed % 3)
    targets, sample_weight = np.where(scores @ random.normal(0.5, 1, 5) > 0, 0.95, 0.05), random.random(60) / 30

    def loss(point):
        logits = scores @ point[:-1] + point[-1]
        return sample_weight @ (np.logaddexp(0, logits) - targets * logits) + precision * 5 * point[:-1].var() / 2

    best = minimize(loss, np.zeros(6), bounds=[(0, None)] * 5 + [(None, None)], tol=1e-14).x
    assert np.append(*fit_sigmoid(scores, targets, sample_weight, precision)) == pytest.approx(best, abs=1e-4)


def test_constant_scores_leave_only_the_bias():
    weights, bias = fit_sigmoid(np.zeros((4, 2)), np.array([1.0, 1, 1, 0]), np.ones(4), 0.1)
    assert not weights.any() and expit(bias) == pytest.approx(0.75)


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_the_temperature_is_recovered_at_any_scale(scale):
    scores = np.random.default_rng(0).normal(size=(200, 4))
    found = fit_inverse_temperature(scale * scores, softmax(3 * scores), np.ones(200))
    assert found * scale == pytest.approx(3, rel=1e-3)


def test_a_few_perfect_rows_cannot_claim_certainty():
    scores = np.eye(2)[[0, 1, 0, 1]]
    factor = fit_inverse_temperature(scores, platt_targets(scores > 0, 4, SINGLE_LABEL, np.float64), np.ones(4))
    assert softmax(factor * scores).max() == pytest.approx(5 / 6)


def test_auc_counts_ties_as_scikit_learn_does():
    random = np.random.default_rng(0)
    scores, truth = random.integers(5, size=50), random.random(50) < 0.3
    assert roc_auc(scores[truth], scores[~truth]) == pytest.approx(roc_auc_score(truth, scores))
