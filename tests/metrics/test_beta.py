"""The beta and t distributions against SciPy's."""

from itertools import product

import pytest
from scipy.special import betainc, stdtrit

from wordprint.metrics.beta import beta_cdf, student_quantile


def test_the_beta_distribution_matches_scipy():
    sizes = (1e-9, 0.5, 1, 2, 9, 37.3, 900, 8100, 2.7e6, 3e5)
    for a, b, x in product(sizes, sizes[1:], (0, 0.01, 0.5, 0.9, 0.999, 1)):
        assert beta_cdf(a, b, x) == pytest.approx(betainc(a, b, x), abs=1e-7)


@pytest.mark.parametrize("freedom", [1, 2, 7, 100, 4999, 10**6])
def test_students_quantile_matches_scipy(freedom):
    assert student_quantile(freedom, 0.975) == pytest.approx(stdtrit(freedom, 0.975), rel=1e-7)
