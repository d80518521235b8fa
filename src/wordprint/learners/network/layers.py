"""A fitted network, and what happened as it was trained."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.features.matrix import Matrix
from wordprint.learners.learner import Scorer
from wordprint.learners.linear.scorer import multiply

_UNITS_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class History:
    """One value an epoch. Those of the training rows are gathered batch by batch, as the weights move."""

    loss: np.ndarray
    """The mean over rows, without the L2 term."""
    accuracy: np.ndarray
    """With several labels a text, the share of rows with every output on the right side of one half."""
    gradient: np.ndarray
    """The length of the whole gradient, L2 term included, averaged over batches."""
    dead: np.ndarray
    """The share of hidden units that no row switched on."""
    held_loss: np.ndarray
    """On the rows kept back for early stopping, after the epoch. Empty if there are none, as is `held_accuracy`."""
    held_accuracy: np.ndarray
    kept: int
    """The epoch whose weights the model has, from 1."""


@dataclass(frozen=True, eq=False)
class Layers(Scorer):
    """ReLU between layers. The scores are the last layer's sums, before any softmax or sigmoid."""

    weights: tuple[np.ndarray, ...]
    """Inputs by units."""
    biases: tuple[np.ndarray, ...]
    history: History

    def __post_init__(self) -> None:
        pairs = zip(self.weights, self.biases, strict=True)
        if not self.weights or any(weights.ndim != 2 or bias.shape != weights.shape[1:] for weights, bias in pairs):
            raise ValueError("weights and biases do not match")

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        return [np.ascontiguousarray(weights, np.float32) for weights in self.weights]

    def _forward(self, x: Matrix) -> np.ndarray:
        sums = multiply(x, self._weights[0]) + self.biases[0]
        for weights, bias in zip(self._weights[1:], self.biases[1:], strict=True):
            sums = multiply(np.maximum(sums, 0), weights) + bias
        return sums.astype(np.float32)

    def scores(self, x: Matrix) -> np.ndarray:
        step = max(_UNITS_AT_ONCE // max(1, *map(len, self.biases)), 1)
        spans = [(start, min(start + step, len(x))) for start in range(0, max(len(x), 1), step)]
        blocks = (x[start:stop] if isinstance(x, np.ndarray) else x.block(start, stop) for start, stop in spans)
        return np.concatenate([self._forward(block) for block in blocks])
