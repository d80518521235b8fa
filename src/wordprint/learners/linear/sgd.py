"""Logistic regression by stochastic gradient descent. Its targets may be probabilities, such as a teacher gives.

    for each row in turn:  W += step * weight * x' (target - link(x W + b))

The link is a softmax or, where a text can have several labels, a sigmoid for each. The step falls linearly to 0. In
place of a penalty, each step leaves out a random share of the row's features, and scales the others up to make up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.linear.scorer import Linear
from wordprint.runtime import threads
from wordprint.runtime.kernels import inline, kernel

_BIAS_RATE = 0.01  # The bias moves in every row, so it takes this share of the step. A judgement, not tuned.
_ODD = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by it makes the high bits depend on all the others.


@inline
def _uniform(number: np.uint64) -> np.float32:
    """A value from 0 to 1 that looks random, and is the same each time for one number."""
    mixed = number * _ODD
    return np.float32(((mixed ^ (mixed >> np.uint64(32))) * _ODD) >> np.uint64(40)) / np.float32(1 << 24)


@kernel
def _descend(
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    steps: np.ndarray,
    dropout: tuple[np.float32, np.uint64],
    targets: np.ndarray,
    exclusive: bool,
    weights: np.ndarray,
    bias: np.ndarray,
    work: np.ndarray,
) -> None:
    """Take `steps[i]` on the row `order[i]`. `dropout` is a share and a seed. `work` has room for the scores."""
    indptr, indices, values = x
    labels, (share, seed) = range(len(bias)), dropout
    factor = np.float32(1) / (np.float32(1) - share)
    for place, row in enumerate(order):
        entries = range(np.uint64(indptr[row]), np.uint64(indptr[row + 1]))
        for label in labels:
            work[label] = bias[label]
        for entry in entries:
            if _uniform(entry + seed) < share:
                continue
            value, feature = factor * values[entry], np.uint32(indices[entry])
            for label in labels:
                work[label] += value * weights[feature, label]
        highest, total = work.max() if exclusive else np.float32(0), np.float32(0)
        for label in labels:
            work[label] = np.exp(min(max(work[label] - highest, np.float32(-30)), np.float32(30)))
            total += work[label]
        for label in labels:
            probability = work[label] / (total if exclusive else np.float32(1) + work[label])
            work[label] = steps[place] * (targets[row, label] - probability)
            bias[label] += np.float32(_BIAS_RATE) * work[label]
        for entry in entries:
            if _uniform(entry + seed) < share:
                continue
            value, feature = factor * values[entry], np.uint32(indices[entry])
            for label in labels:
                weights[feature, label] += value * work[label]


@dataclass(frozen=True, kw_only=True)
class Sgd(FeatureLearner):
    """The defaults did best for students of encoders, on splits of the training files of three sets."""

    rate: float = 1.0
    """The first step, for rows of mean squared length 1."""
    passes: int = 25
    dropout: float = 0.55

    def __post_init__(self) -> None:
        if self.rate <= 0 or self.passes <= 0 or not 0 <= self.dropout < 1:
            raise SettingError("rate and passes must be above 0, and dropout from 0 to under 1.")

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        targets = examples.targets.has(np.arange(len(examples.targets.labels)))
        yield self.fit_soft(sparse(x), examples, targets.astype(np.float32))

    def fit_soft(self, x: Sparse, examples: Examples, probabilities: np.ndarray) -> Linear:
        """Learn these float32 probabilities, of rows by labels, in place of the examples' own labels."""
        rows, kind, random = examples.rows, examples.targets.kind, np.random.default_rng(examples.seed)
        weights = np.zeros((x.width, probabilities.shape[1]), np.float32)
        counts = np.einsum("i,ij->j", examples.weights, probabilities, dtype=float)
        bias = kind.log_prior(counts, examples.weights.sum(dtype=float)).astype(np.float32)
        first = self.rate * len(x) / (float(np.einsum("i,i->", x.values, x.values, dtype=float)) or 1.0)
        left = total = self.passes * len(rows)
        for _ in range(self.passes):
            for order in x.shuffled(rows, random):
                threads.stop_if_abandoned()
                steps = (first * (left - np.arange(len(order))) / total * examples.weights[order]).astype(np.float32)
                dropout, work = (np.float32(self.dropout), np.uint64(random.integers(1 << 62))), np.empty_like(bias)
                _descend(x.arrays, order, steps, dropout, probabilities, kind.exclusive, weights, bias, work)
                left -= len(order)
        if kind.exclusive and len(bias) == 2:
            return Linear(np.diff(weights) / 2, np.diff(bias) / 2)
        return Linear(weights, bias)
