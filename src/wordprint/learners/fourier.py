"""Random Fourier features: a Gaussian kernel for rows of any length (Rahimi and Recht, 2007).

    z(x) = sqrt(2 / m) cos((x - mean) W + phases),  so that  z(x) . z(y) is close to exp(-gamma |x - y|^2 / variance)

W has m columns drawn from a normal distribution. Nothing in them comes from any one training row.
"""

from dataclasses import dataclass

import numpy as np

from wordprint.features.matrix import Matrix
from wordprint.learners.learner import Scorer

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class FourierFeatures:
    mean: np.ndarray
    frequencies: np.ndarray
    phases: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """In double precision, which hides the differences between BLAS's batch sizes."""
        angles = (x.astype(np.float64) - self.mean) @ self.frequencies + self.phases
        return np.sqrt(2 / len(self.phases)) * np.cos(angles, out=angles)


def draw_features(sample: np.ndarray, gamma: float, count: int, seed: int) -> FourierFeatures:
    """Squared distances are divided by the sample's total variance, as with scikit-learn's gamma="scale"."""
    random, variance = np.random.default_rng(seed), sample.var(axis=0, dtype=np.float64).sum() or 1.0
    frequencies = random.normal(0, np.sqrt(2 * gamma / variance), (sample.shape[1], count)).astype(np.float32)
    return FourierFeatures(sample.mean(axis=0, dtype=np.float64), frequencies, random.uniform(0, 2 * np.pi, count))


@dataclass(frozen=True, eq=False)
class Fourier(Scorer):
    features: FourierFeatures
    weights: np.ndarray
    bias: np.ndarray

    def scores(self, x: Matrix) -> np.ndarray:
        assert isinstance(x, np.ndarray)
        blocks = (x[start : start + _ROWS_AT_ONCE] for start in range(0, max(len(x), 1), _ROWS_AT_ONCE))
        products = [self.features(block) @ self.weights for block in blocks]
        return (np.concatenate(products) + self.bias).astype(np.float32)
