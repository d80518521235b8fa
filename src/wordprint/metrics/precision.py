"""Trading the share of texts answered for precision, with a bound that holds on a finite sample."""

from dataclasses import dataclass

import numpy as np

from wordprint.metrics.beta import beta_cdf

_STEPS = 200  # The most thresholds on a curve.
_RISK = 0.05  # The probability that a promised precision is not met, to match the 95% intervals.
# The shares of rows answered at which a sequence of tests starts. The bound holds for any choice of them.
_STARTS = (0.1, 0.3, 0.6, 0.9)


@dataclass(frozen=True, eq=False)
class PrecisionCurve:
    """The result of answering the held-out rows whose confidence reaches each threshold, from the highest down."""

    thresholds: np.ndarray
    answered: np.ndarray
    """The share of rows that is answered."""
    precision: np.ndarray
    effective_rows: float
    """The effective sample size: the number of independent rows that would tell as much."""

    @staticmethod
    def of(confidence: np.ndarray, right: np.ndarray, design_effect: float = 1.0) -> "PrecisionCurve":
        order = np.argsort(-confidence, kind="stable")
        falling = confidence[order].astype(np.float64)
        steps = np.ceil(np.arange(1, _STEPS + 1) * len(order) / _STEPS).astype(int) - 1
        counts = np.unique(np.searchsorted(-falling, -falling[steps], side="right"))
        precision = np.cumsum(right[order], dtype=float)[counts - 1] / counts
        return PrecisionCurve(falling[counts - 1], counts / len(order), precision, len(order) / design_effect)

    def reach(self, precision: float) -> tuple[float, float] | None:
        """The lowest threshold that gives this precision with 95% confidence, and the share that it answers.

        Each threshold gets an exact binomial test. They are taken in falling order until one fails, from four
        starting points that share the risk (Angelopoulos et al., "Learn then Test", 2021). None if no test passes.
        """
        answered = self.answered * self.effective_rows
        right = answered * self.precision
        counts = zip(np.maximum(right, 1e-9).tolist(), (answered - right + 1).tolist(), strict=True)
        passes = [beta_cdf(*each, precision) <= _RISK / len(_STARTS) for each in counts]
        ends = []
        for start in np.searchsorted(self.answered, _STARTS):
            if run := int(np.cumprod(passes[start:]).sum()):
                ends.append(start + run - 1)
        return (float(self.thresholds[max(ends)]), float(self.answered[max(ends)])) if ends else None
