"""The beta distribution, and Student's t from it.

Every summary of training needs these two. SciPy has them, but importing it takes a quarter of a short command's time.
"""

from functools import cache
from itertools import count
from math import exp, lgamma, log, log1p

_TOLERANCE = 1e-14
_HALVINGS = 52  # The bisection takes one step for each bit of a float.


def beta_cdf(a: float, b: float, x: float) -> float:
    """I_x(a, b) = x^a (1 - x)^b / (a B(a, b)) / (1 + d_1 / (1 + d_2 / ...)), where

    d_2m = m (b - m) x / ((a + 2m - 1) (a + 2m))  and  d_2m+1 = -(a + m) (a + b + m) x / ((a + 2m) (a + 2m + 1)).
    """
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # The fraction converges quickly only below this.
        return 1 - _lower_tail(b, a, 1 - x)
    return _lower_tail(a, b, x)


def _lower_tail(a: float, b: float, x: float) -> float:
    """Lentz's method follows the ratios of successive numerators and of successive denominators."""
    fraction, numerators, denominators = 1.0, 1.0, float("inf")
    for step in count(1):
        m = step // 2
        d = (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) * x / ((a + (step - 1)) * (a + step))
        numerators, denominators = 1 + d / numerators, 1 + d / denominators
        fraction *= numerators / denominators
        if not abs(numerators / denominators - 1) > _TOLERANCE:
            break
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / (a * fraction)


@cache
def student_quantile(freedom: float, share: float) -> float:
    """The t below which a share of over a half lies. P(|T| > t) = I_x(n / 2, 1 / 2) at x = n / (n + t^2)."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        x = (low + high) / 2
        low, high = (x, high) if beta_cdf(freedom / 2, 0.5, x) < 2 * (1 - share) else (low, x)
    return (freedom * (1 - x) / x) ** 0.5
