"""Coordinate descent on the dual of the problem that `svm.py` states, for several labels or costs at once.

The method is that of Hsieh et al., "A Dual Coordinate Descent Method for Large-scale Linear SVM" (2008).
"""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Sparse
from wordprint.learners.linear.lanes import AHEAD, gather, panel, scatter
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel, prefetch


@kernel
def _squared_lengths(
    lanes: tuple[int, ...],
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    rows: np.ndarray,
    stretch: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """out[row, lane] = sum of x^2 stretch. `work` needs room for the longest row."""
    indptr, indices, values = x
    for row in rows:
        start, size, total = indptr[row], indptr[row + 1] - indptr[row], np.float32(0)
        for entry in range(size):
            value = values[np.uint64(start + entry)]
            work[entry] = value * value
            total += value * value
        if len(stretch):
            gather(lanes, np.int64(0), size, indices[start:], work, stretch, out[row])
        else:
            for lane in range(len(lanes)):
                out[row, lane] = total


@kernel
def _sweep(
    lanes: tuple[int, ...],
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    problem: tuple[np.ndarray, ...],
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: np.ndarray,
) -> None:
    """One exact step on the dual variable of each row in `order`, in every lane.

    With D = 1 / (2 cost weight):  alpha <- max(0, alpha - (y score - 1 + D alpha) / (|x|^2 + constant + D)).
    """
    indptr, indices, values = x
    positive, row_weights, lengths, half_inverse_costs, constants, stretch = problem
    alphas, weights, bias = state
    scores, step, last = work[0], work[1], len(order) - 1
    for place in range(len(order)):
        # Memory is slow to answer, so each of the next three rows is a step further on its way to the cache.
        row, coming, later = order[place], order[min(place + 1, last)], order[min(place + 2, last)]
        prefetch(indptr, order[min(place + 3, last)])
        prefetch(alphas, later * len(lanes))
        prefetch(lengths, later * len(lanes))
        for entry in range(indptr[later], min(indptr[later + 1], indptr[later] + 4 * AHEAD), 16):
            prefetch(indices, entry)
            prefetch(values, entry)
        start, stop = indptr[row], indptr[row + 1]
        gather(lanes, start, stop, indices, values, weights, scores)
        for entry in range(indptr[coming], min(indptr[coming + 1], indptr[coming] + AHEAD)):
            prefetch(weights, indices[np.uint64(entry)] * len(lanes))
        moved = False
        for lane in range(len(lanes)):
            y = np.float32(1) if positive[row, lane] else np.float32(-1)
            alpha, diagonal = alphas[row, lane], half_inverse_costs[lane] / row_weights[row]
            slope = y * (scores[lane] + bias[lane]) - np.float32(1) + diagonal * alpha
            alphas[row, lane] = max(alpha - slope / (lengths[row, lane] + constants[lane] + diagonal), np.float32(0))
            step[lane] = y * (alphas[row, lane] - alpha)
            bias[lane] += constants[lane] * step[lane]
            moved |= step[lane] != 0
        if moved and len(stretch):
            scatter(lanes, start, stop, indices, values, weights, step, stretch)
        elif moved:
            scatter(lanes, start, stop, indices, values, weights, step, None)


@dataclass(frozen=True, eq=False)
class Dual:
    """Up to 16 problems on the same rows, one a lane. Arrays have a column, or an entry, for each lane."""

    x: Sparse
    examples: Examples
    positive: np.ndarray
    stretch: np.ndarray
    """Scaling a feature by s is the same as moving its weight s^2 times as far. This holds s^2, or has no rows."""
    lengths: np.ndarray
    """Each row's squared length, so scaled."""

    @staticmethod
    def of(x: Sparse, examples: Examples, labels: np.ndarray, stretch: np.ndarray | None = None) -> "Dual":
        """`labels` has the label of each lane, and is as long as one of `lanes.WIDTHS`."""
        stretch = panel(0, len(labels)) if stretch is None else stretch
        lengths, work = np.zeros((len(x), len(labels)), np.float32), np.empty(np.diff(x.indptr).max(), np.float32)
        for rows in x.runs(examples.rows):
            _squared_lengths((0,) * len(labels), x.arrays, rows, stretch, work, lengths)
        return Dual(x, examples, examples.targets.has(labels), stretch, lengths)

    def mean(self, columns: np.ndarray) -> np.ndarray:
        """Over the examples, by their weights."""
        weights = self.examples.weights
        return np.einsum("i,ij->j", weights, columns, dtype=float) / weights.sum(dtype=float)

    def sweep(
        self, costs: np.ndarray, constants: np.ndarray, state: tuple[np.ndarray, ...], random: np.random.Generator
    ) -> None:
        """One pass over the examples, which changes the dual variables, weights and biases of `state` in place."""
        by_lane = (0.5 / costs).astype(np.float32), constants.astype(np.float32)
        problem = self.positive, self.examples.weights, self.lengths, *by_lane, self.stretch
        threads.stop_if_abandoned()
        for order in self.x.shuffled(self.examples.rows, random):
            _sweep((0,) * len(costs), self.x.arrays, order, problem, state, np.empty((2, len(costs)), np.float32))
