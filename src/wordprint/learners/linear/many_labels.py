"""The SVM of `svm.py` for many labels, where time and memory must not grow as features times labels.

Labels are fitted 16 at a time, on only the commonest features and those that their own rows have. Any other feature
could get only a small negative weight. Small weights are then dropped, as in Babbar and Schölkopf's DiSMEC (2017).
"""

from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Sparse, sparse, take_rows
from wordprint.features.totals import overall_totals
from wordprint.learners.linear.dual import Dual
from wordprint.learners.linear.lanes import WIDTHS, panel
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.sparse_weights import transposed
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel

# Both were chosen on held-out rows of the training files of banking77 and of 1,000 bloggers.
_COMMONEST = 1000  # With these in every panel, the features that are left out cost nothing.
_LEAST_WEIGHT = 0.1  # As a share of a label's typical weight, sum(w^2) / sum(|w|). It costs 0.005 in log loss.


@kernel
def _narrow(
    x: tuple[np.ndarray, ...], rows: np.ndarray, places: np.ndarray, out: tuple[np.ndarray, ...], at: int
) -> int:
    """Copy these rows to entry `at` onward, with `places[column]` for each column, and without those of -1.

    `out` has each row's size, the indices and the values. Returns the entry after the last.
    """
    (indptr, indices, values), (sizes, kept_indices, kept_values) = x, out
    for row in rows:
        first, start, size = at, indptr[row], indptr[row + 1] - indptr[row]
        for entry in range(size):  # In a loop of their own, the look-ups do not wait for each other.
            kept_indices[np.uint64(first + entry)] = places[np.uint32(indices[np.uint64(start + entry)])]
        for entry in range(size):  # Whether an entry stays cannot be predicted, so it is written either way.
            place = kept_indices[np.uint64(first + entry)]
            kept_indices[np.uint64(at)], kept_values[np.uint64(at)] = place, values[np.uint64(start + entry)]
            at += place >= 0
        sizes[row] = at - first
    return at


@kernel
def _large(weights: np.ndarray, features: np.ndarray, least: np.ndarray, out: tuple[np.ndarray, ...]) -> None:
    """Write a panel's weights whose size is above `least[lane]`, as sparse rows of lanes by features."""
    indptr, indices, values = out
    at = indptr[0] = 0
    for lane in range(len(indptr) - 1):
        for place in range(len(weights)):
            indices[np.uint64(at)], values[np.uint64(at)] = features[place], weights[place, lane]
            at += abs(weights[place, lane]) > least[lane]
        indptr[lane + 1] = at


def _pruned(weights: np.ndarray, features: np.ndarray, lanes: int, width: int) -> Sparse:
    """A panel's first lanes, as lanes by features."""
    typical = np.einsum("ij,ij->j", weights, weights) / np.maximum(np.einsum("ij->j", np.abs(weights)), 1e-30)
    indptr, room = np.empty(lanes + 1, np.int64), weights.size + 1
    indices, values = np.empty(room, np.int32), np.empty(room, np.float32)
    _large(weights, features, np.float32(_LEAST_WEIGHT) * typical, (indptr, indices, values))
    return Sparse(indptr, indices[: indptr[-1]].copy(), values[: indptr[-1]].copy(), width)


def _columns(x: Sparse, rows: np.ndarray, features: np.ndarray, room: Sparse) -> Sparse:
    """These features of these ascending rows, written over a copy of the rows. The other rows are left empty."""
    places, sizes, end = np.full(x.width, -1, np.int32), np.zeros(len(x), np.int64), 0
    places[features] = np.arange(len(features))
    for run in x.runs(rows):
        end = _narrow(x.arrays, run, places, (sizes, room.indices, room.values), end)
    return Sparse(np.append(0, np.cumsum(sizes)), room.indices[:end], room.values[:end], len(features))


@dataclass(frozen=True, eq=False)
class ManyLabels:
    whole: Dual
    """Its lengths are those of whole rows. The features that a panel leaves out then count as slack."""
    commonest: np.ndarray
    """A mask of the features that every panel has."""
    _rooms: SimpleQueue[Sparse] = field(default_factory=SimpleQueue)
    """Memory that panels have finished with. Fresh memory for each would take a third as long as fitting it."""

    @staticmethod
    def of(x: Sparse, examples: Examples) -> "ManyLabels":
        commonest = np.zeros(x.width, bool)
        commonest[np.argsort(-overall_totals(x, examples, presence=True), kind="stable")[:_COMMONEST]] = True
        return ManyLabels(Dual.of(x, examples, np.zeros(WIDTHS[-1], int)), commonest)

    def solve(self, cost: float, constant: float, passes: int) -> Linear:
        count, wide = len(self.whole.examples.targets.labels), WIDTHS[-1]
        panels = [np.arange(start, min(start + wide, count)) for start in range(0, count, wide)]
        weights, bias = zip(
            *threads.run(lambda labels: self._panel(labels, cost, constant, passes), panels), strict=True
        )
        return Linear(transposed(weights), np.concatenate(bias))

    def _panel(self, labels: np.ndarray, cost: float, constant: float, passes: int) -> tuple[Sparse, np.ndarray]:
        """The weights as labels by features, and the biases."""
        x, examples, wide = self.whole.x, self.whole.examples, WIDTHS[-1]
        rows, positive, wanted = examples.rows, examples.targets.has(np.resize(labels, wide)), self.commonest.copy()
        for run in x.runs(rows[positive[rows].any(axis=1)]):
            wanted[x.take(run).indices] = True
        features = np.flatnonzero(wanted).astype(np.int32)
        try:
            room = self._rooms.get_nowait()
        except Empty:
            room = sparse(take_rows(x, rows))
        dual = replace(self.whole, x=_columns(x, rows, features, room), positive=positive)
        alphas, weights = np.zeros(dual.lengths.shape, np.float32), panel(len(features), wide)
        bias, random = (2 * dual.mean(positive) - 1).astype(np.float32), np.random.default_rng(examples.seed)
        costs, constants = np.full(wide, cost), np.full(wide, constant)
        for left in reversed(range(passes)):
            # About half of the rows are beyond the margin of all 16 labels. Every other pass skips them.
            skips = left % 2 and left < passes - 1
            visited = replace(examples, weights=examples.weights * alphas.any(axis=1)) if skips else examples
            if visited.weights.any():
                replace(dual, examples=visited).sweep(costs, constants, (alphas, weights, bias), random)
        self._rooms.put(room)
        return _pruned(weights, features, len(labels), x.width), bias[: len(labels)]
