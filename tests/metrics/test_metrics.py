import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from wordprint.corpus.targets import Targets
from wordprint.metrics import calibration, intervals
from wordprint.metrics.outcomes import Outcomes
from wordprint.metrics.precision import PrecisionCurve

LABELS = tuple("abcd")


@pytest.mark.parametrize("multi_label", [False, True])
def test_scores_match_scikit_learn(multi_label):
    random = np.random.default_rng(0)
    truth, chosen = random.random((2, 200, 4)) < 0.3 if multi_label else random.integers(4, size=(2, 200))
    outcomes = Outcomes(Targets(LABELS, truth), Targets(LABELS, chosen), np.ones(200), np.ones(200))
    assert outcomes.accuracy == pytest.approx(metrics.accuracy_score(truth, chosen))
    assert outcomes.micro_f1 == pytest.approx(metrics.f1_score(truth, chosen, average="micro"))
    assert outcomes.macro_f1 == pytest.approx(metrics.f1_score(truth, chosen, average="macro"))
    recalls = [score.recall for score in outcomes.per_label().values()]
    assert recalls == pytest.approx(metrics.recall_score(truth, chosen, average=None))


def test_log_loss_matches_scikit_learn():
    random = np.random.default_rng(0)
    truth, probabilities = random.integers(4, size=50), random.dirichlet(np.ones(4), 50)
    assert Targets(LABELS, truth).losses(probabilities).mean() == pytest.approx(metrics.log_loss(truth, probabilities))


def test_calibration_error_is_the_gap():
    confidence = np.random.default_rng(0).uniform(0.5, 1, 20_000)
    chance = np.random.default_rng(1).random(20_000)
    assert calibration.calibration_error(calibration.reliability(confidence, chance < confidence)) < 0.015
    flattered = calibration.reliability(confidence, chance < confidence - 0.2)
    assert calibration.calibration_error(flattered) == pytest.approx(0.2, abs=0.015)


def test_independent_rows_get_wilsons_interval():
    expected = stats.binomtest(40, 50).proportion_ci(method="wilson")
    assert intervals.share_interval(np.arange(50) < 40) == pytest.approx(tuple(expected), abs=1e-6)


def test_grouped_intervals_cover_the_truth_where_row_intervals_do_not():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(15), 100)
    samples = [random.random(1500) < random.beta(7, 3, 15)[groups] for _ in range(100)]

    def covered(bundles):
        return sum(low <= 0.7 <= high for low, high in (intervals.share_interval(right, bundles) for right in samples))

    assert covered(groups) >= 90
    assert covered(None) < 60


def test_one_mistake_does_not_narrow_the_interval_of_a_few_letters():
    letters, right = np.repeat(np.arange(12), 40), np.ones(480, bool)
    flawless = intervals.share_interval(right, letters)[0]
    right[0] = False
    assert intervals.share_interval(right, letters)[0] <= flawless == pytest.approx(intervals.wilson(1, 12)[0])
    assert intervals.score_interval(2.0 * right, np.full(480, 2.0), letters)[0] <= flawless


def test_inflation_counts_as_fewer_rows():
    old, new = np.repeat([1.0, 0, 1], [400, 480, 1120]), np.repeat([0.0, 1, 1], [400, 480, 1120])
    assert intervals.share_interval(old > 0, None, 2) == pytest.approx(intervals.share_interval(old[::2] > 0))
    inflated, halved = intervals.paired(new, old, None, 2), intervals.paired(new[::2], old[::2])
    assert inflated.p_value == pytest.approx(halved.p_value)
    assert inflated.interval == pytest.approx(halved.interval, abs=0.005)


def test_the_paired_test_is_mcnemars():
    old, new = np.repeat([1.0, 0, 1], [5, 16, 79]), np.repeat([0.0, 1, 1], [5, 16, 79])
    difference = intervals.paired(new, old)
    assert difference.change == pytest.approx(0.11)
    assert difference.p_value == pytest.approx(stats.binomtest(5, 21).pvalue, abs=0.005)
    assert not intervals.paired(old, old).real


def test_the_precision_threshold_keeps_its_promise():
    random, kept, reached = np.random.default_rng(0), 0, 0
    for _ in range(200):
        confidence = random.uniform(0.6, 1, 800)
        if found := PrecisionCurve.of(confidence, random.random(800) < confidence).reach(0.9):
            reached += 1
            kept += (found[0] + 1) / 2 >= 0.9  # The true precision above that threshold.
    assert reached > 150
    assert reached - kept <= 10


def test_a_few_right_rows_prove_no_high_precision():
    assert PrecisionCurve.of(np.linspace(0.9, 1, 20), np.ones(20)).reach(0.99) is None
