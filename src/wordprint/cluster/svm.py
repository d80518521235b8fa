"""The problem of `learners.linear.svm`, solved over blocks of rows that are on workers.

    minimise  |w|^2 / 2 + v^2 / 2 + cost * sum over rows of weight * max(0, 1 - y (w.x + start + v sqrt(constant)))^2

Coordinate descent takes rows one after another, and its distributed forms slow down as blocks multiply or differ in
their labels. The gradient is a plain sum over rows, so L-BFGS takes the same path however the rows are laid out, and
workers keep no state that could be lost. A round sends the weights out and brings the gradient back.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordprint.cluster.descent import Descent
from wordprint.cluster.matrix import Spread
from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Sparse
from wordprint.features.totals import overall_totals
from wordprint.learners.linear.lanes import WIDTHS, gather, panel, scatter
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.svm import CONSTANT, COSTS, Svm
from wordprint.runtime import progress
from wordprint.runtime.kernels import kernel

STAGE = "Rounds of training"
_MOST_ROUNDS = 300
_DIAGONAL = 0.01
"""The share of the loss's curvature in the preconditioner. All of it would hold back the many rare features."""


@kernel
def _add_gradient(
    lanes: tuple[int, ...],
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    problem: tuple[np.ndarray, np.ndarray, np.ndarray],
    weights: np.ndarray,
    gradient: np.ndarray,
    sums: np.ndarray,
    work: np.ndarray,
) -> None:
    """Add the gradient of sum(weight * slack^2). `sums` gets its derivative by the bias, and the loss itself."""
    indptr, indices, values = x
    positive, row_weights, bias = problem
    scores, step = work[0], work[1]
    for row in range(len(row_weights)):
        if row_weights[row] == 0:
            continue
        gather(lanes, indptr[row], indptr[row + 1], indices, values, weights, scores)
        missed = False
        for lane in range(len(lanes)):
            y = np.float32(1) if positive[row, lane] else np.float32(-1)
            slack = max(np.float32(1) - y * (scores[lane] + bias[lane]), np.float32(0))
            step[lane] = np.float32(-2) * row_weights[row] * y * slack
            sums[0, lane] += step[lane]
            sums[1, lane] += row_weights[row] * slack * slack
            missed |= step[lane] != 0
        if missed:
            scatter(lanes, indptr[row], indptr[row + 1], indices, values, gradient, step, None)


def _gradient(x: Sparse, examples: Examples, labels: np.ndarray, point: np.ndarray) -> np.ndarray:
    """`point` has a row for each feature, then the biases. The result has those rows, then the losses."""
    lanes, out, sums = len(labels), panel(x.width + 2, len(labels)), np.zeros((2, len(labels)))
    point, row_weights = (np.require(array, requirements=("C", "A", "W")) for array in (point, examples.weights))
    problem = examples.targets.has(labels), row_weights, point[-1]
    _add_gradient((0,) * lanes, x.arrays, problem, point, out, sums, np.empty((2, lanes), np.float32))
    out[-2:] = sums
    return out


def _squares(x: Sparse, examples: Examples) -> np.ndarray:
    """Each feature's sum of weight * value^2."""
    return overall_totals(Sparse(x.indptr, x.indices, np.square(x.values), x.width), examples)


@dataclass(frozen=True, kw_only=True)
class ClusterSvm(Svm):
    """It fits a `Spread`, and runs until it has converged, whatever `passes` says."""

    def fit(self, x: Any, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        return self.fit_panels(x, examples, None, choices)

    def solve_panel(self, x: Any, examples: Examples, ratios: Any, lanes: list[tuple[int, int]]) -> Linear:
        assert isinstance(x, Spread)
        targets, row_weights, (choices, labels) = examples.targets, examples.weights, np.array(lanes).T
        parts = [
            x.cluster.share(Examples(targets.take(rows), row_weights[rows]), near=home)  # type: ignore[arg-type]
            for rows, home in zip(x.ranges(), x.cluster.homes(x.blocks), strict=True)
        ]
        squares, total = x.total(_squares, parts), row_weights.sum(dtype=float)
        mean_length = max(squares.sum(dtype=float) / total, 1e-6)
        costs = np.full(len(lanes), self.cost) if self.cost else np.array(COSTS)[choices] / mean_length
        starts, root = 2 * targets.counts(row_weights)[labels] / total - 1, float(np.sqrt(CONSTANT * mean_length))
        squares = np.append(squares, np.float32(root**2 * total))
        descents = [Descent(1 + _DIAGONAL * 2 * cost * squares) for cost in costs.tolist()]
        for done in range(_MOST_ROUNDS):
            if not (active := [lane for lane, descent in enumerate(descents) if not descent.done]):
                break
            progress.advance(STAGE, done + 1)
            padded = active + active[-1:] * (min(width for width in WIDTHS if width >= len(active)) - len(active))
            point = np.stack([descents[lane].trial for lane in padded], axis=1)
            point[-1] = starts[padded] + root * point[-1]
            found = x.total(_gradient, parts, labels[padded], point)
            for place, lane in enumerate(active):
                trial, gradient = descents[lane].trial, np.float32(costs[lane]) * found[:-1, place]
                gradient[-1] *= root
                descents[lane].tell(float(trial @ trial) / 2 + costs[lane] * found[-1, place], gradient + trial)
        if not all(descent.done for descent in descents):
            progress.announce(f"A fit stopped at the limit of {_MOST_ROUNDS} rounds. A lower cost converges sooner.")
        solved = np.stack([descent.point for descent in descents], axis=1)
        return Linear(solved[:-1], (starts + root * solved[-1]).astype(np.float32))
