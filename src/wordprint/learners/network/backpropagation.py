"""One step of a network on a batch of sparse rows: forward, backward, and Adam."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordprint.features.matrix import Sparse
from wordprint.learners.linear.scorer import multiply
from wordprint.runtime.kernels import kernel

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8  # Adam's settings, as Kingma and Ba (2015) give them.
_NEGLIGIBLE = 1e-15  # What decays past this would become subnormal, and arithmetic on that is many times slower.


@kernel
def _add_outer(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, deltas: np.ndarray, out: np.ndarray
) -> None:
    """out += x.T @ deltas."""
    for row in range(len(deltas)):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, feature = values[entry], np.uint32(indices[entry])
            for unit in range(deltas.shape[1]):
                out[feature, unit] += value * deltas[row, unit]


@kernel
def adam(
    weights: np.ndarray, gradients: np.ndarray, mean: np.ndarray, square: np.ndarray, l2: np.float32, rate: np.float32
) -> None:
    """Kingma and Ba (2015), with the bias correction folded into `rate`. `gradients` gains the L2 term."""
    least, zero = np.float32(_NEGLIGIBLE), np.float32(0)
    for at in range(len(weights)):
        gradient = gradients[at] = gradients[at] + l2 * weights[at]
        gradient = gradient if abs(gradient) > least else zero
        first = np.float32(_BETA1) * mean[at] + np.float32(1 - _BETA1) * gradient
        second = np.float32(_BETA2) * square[at] + np.float32(1 - _BETA2) * gradient * gradient
        weight = weights[at] - rate * first / (np.sqrt(second) + np.float32(_EPSILON))
        mean[at], square[at] = first if abs(first) > least else zero, max(second, least * least)
        weights[at] = weight if abs(weight) > least else zero


@dataclass(frozen=True)
class Layout:
    """Where each layer lies in one flat array: all the weights, then all the biases."""

    sizes: tuple[int, ...]
    """Features, hidden units, labels."""

    @property
    def weight_count(self) -> int:
        return sum(inputs * units for inputs, units in pairwise(self.sizes))

    def layers(self, flat: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Views of the weights and of the biases."""
        shapes = list(pairwise(self.sizes))
        parts = np.split(flat, np.cumsum([*(inputs * units for inputs, units in shapes), *self.sizes[1:-1]]))
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)], parts[len(shapes) :]

    def xavier(self, random: np.random.Generator) -> np.ndarray:
        """Weights uniform within sqrt(6 / (inputs + units)) of 0 (Glorot and Bengio, 2010), and biases 0."""
        flat = np.zeros(self.weight_count + sum(self.sizes[1:]), np.float32)
        for weights in self.layers(flat)[0]:
            weights[:] = (2 * random.random(weights.shape, np.float32) - 1) * (6 / sum(weights.shape)) ** 0.5
        return flat


@dataclass(frozen=True)
class Loss:
    softmax: bool
    squared: bool

    def __call__(self, sums: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's loss, summed over its outputs, and the derivatives by the last layer's sums."""
        normaliser = np.logaddexp.reduce(sums, axis=1, keepdims=True) if self.softmax else np.logaddexp(0, sums)
        outputs = np.exp(np.maximum(sums - normaliser, -30))
        errors = outputs - truth
        if self.squared:
            return (errors * errors).sum(axis=1), 2 * errors * outputs * (1 - outputs)
        return normaliser.sum(axis=1) - (sums * truth).sum(axis=1), errors


def forward(shape: Layout, flat: np.ndarray, x: Sparse) -> list[np.ndarray]:
    """Each hidden layer's outputs, then the last layer's sums."""
    weights, biases = shape.layers(flat)
    outputs = [multiply(x, weights[0]) + biases[0]]
    for layer, bias in zip(weights[1:], biases[1:], strict=True):
        outputs.append(np.maximum(outputs[-1], 0, out=outputs[-1]) @ layer + bias)
    return outputs


def backward(
    shape: Layout, flat: np.ndarray, x: Sparse, outputs: list[np.ndarray], deltas: np.ndarray, gradients: np.ndarray
) -> None:
    """Fill `gradients` with the gradient, from `deltas`, the derivatives by the last layer's sums."""
    weights, (weight_gradients, bias_gradients) = shape.layers(flat)[0], shape.layers(gradients)
    for layer in range(len(weights) - 1, 0, -1):
        weight_gradients[layer][:], bias_gradients[layer][:] = outputs[layer - 1].T @ deltas, deltas.sum(axis=0)
        deltas = (deltas @ weights[layer].T) * (outputs[layer - 1] > 0)
    weight_gradients[0][:], bias_gradients[0][:] = 0, deltas.sum(axis=0)
    _add_outer(*x.arrays, np.ascontiguousarray(deltas, np.float32), weight_gradients[0])


def corrected(rate: float, step: int) -> np.float32:
    """Adam's rate at a step, from 1."""
    return np.float32(rate * (1 - _BETA2**step) ** 0.5 / (1 - _BETA1**step))
