"""A linear support vector machine for each label against the rest.

    minimise  |w|^2 / 2 + cost * sum over rows of weight * max(0, 1 - y (w.x + b))^2

by coordinate descent on the dual (Hsieh et al., "A Dual Coordinate Descent Method for Large-scale Linear SVM", 2008).
The bias is the weight of a constant feature, and starts from the label's share of the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.features.totals import label_totals, overall_totals
from wordprint.learners.bayes import log_count_ratios
from wordprint.learners.lanes import WIDTHS, gather, panel, scatter
from wordprint.learners.learner import Learner
from wordprint.learners.linear import Linear
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel, prefetch

COSTS = (0.1, 0.35, 1.2, 4.0)
"""What the data chooses among, for rows of mean squared length 1."""

CONSTANT = 0.1
"""The square of the constant feature, as a share of the rows' mean squared length."""

_WORK = 3e7  # Entries visited by a fit that is still instant.
_FEWEST_PASSES, _MOST_PASSES = 4, 12


@kernel
def squared_lengths(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, rows: np.ndarray, stretch: np.ndarray, out: np.ndarray
) -> None:
    for row in rows:
        total = np.float32(0)
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            square = values[entry] * values[entry]
            total += square * stretch[np.uint32(indices[entry])] if len(stretch) else square
        out[row] = total


@kernel
def sweep(
    lanes: tuple[int, ...],
    x: tuple[np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    problem: tuple[np.ndarray, ...],
    constant: np.float32,
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: np.ndarray,
) -> None:
    """One exact step on the dual variable of each row in `order`, in every lane.

    With D = 1 / (2 cost weight):  alpha <- max(0, alpha - (y score - 1 + D alpha) / (|x|^2 + constant + D)).
    Scaling feature f by s is the same as moving its weight s^2 times as far, so `stretch` is empty or holds s^2.
    `work` needs two rows of lanes and the longest row of x.
    """
    indptr, indices, values = x
    positive, row_weights, lengths, half_inverse_costs, stretch = problem
    alphas, weights, bias = state
    width = len(lanes)
    scores, step, stretched = work[:width], work[width : 2 * width], work[2 * width :]
    for place in range(len(order)):
        row, coming = order[place], indptr[order[min(place + 1, len(order) - 1)]]
        for line in range(0, 64, 16):
            prefetch(indices, coming + line)
            prefetch(values, coming + line)
        start, stop = indptr[row], indptr[row + 1]
        gather(lanes, start, stop, indices, values, weights, scores)
        moved = False
        for lane in range(width):
            y = np.float32(1) if positive[row, lane] else np.float32(-1)
            alpha, diagonal = alphas[row, lane], half_inverse_costs[lane] / row_weights[row]
            slope = y * (scores[lane] + bias[lane]) - np.float32(1) + diagonal * alpha
            alphas[row, lane] = max(alpha - slope / (lengths[row] + constant + diagonal), np.float32(0))
            step[lane] = y * (alphas[row, lane] - alpha)
            bias[lane] += constant * step[lane]
            moved |= step[lane] != 0
        if moved and len(stretch):
            for entry in range(np.uint64(start), np.uint64(stop)):
                stretched[entry - np.uint64(start)] = values[entry] * stretch[np.uint32(indices[entry])]
            scatter(lanes, np.int64(0), stop - start, indices[start:stop], stretched, weights, step)
        elif moved:
            scatter(lanes, start, stop, indices, values, weights, step)


def _emphasis(x: Sparse, examples: Examples) -> np.ndarray:
    """Each feature's largest squared log-count ratio. With two labels this is Wang and Manning's NBSVM."""
    totals = label_totals(x, examples, presence=True)
    overall = overall_totals(x, examples, presence=True) if examples.targets.multi_label else totals.sum(axis=0)
    largest = np.zeros(x.width, np.float32)
    for ratios in log_count_ratios(totals, overall, 1):
        np.maximum(largest, ratios * ratios, out=largest)
    return largest


@dataclass(frozen=True, eq=False)
class _Problem:
    x: Sparse
    examples: Examples
    stretch: np.ndarray
    lengths: np.ndarray
    mean_length: float
    passes: int

    def solve(self, lanes: Sequence[tuple[float, int]]) -> tuple[np.ndarray, np.ndarray]:
        """Weights and bias for up to 16 pairs of a cost and a label."""
        x, examples, rows = self.x, self.examples, self.examples.rows
        width = next(width for width in WIDTHS if width >= len(lanes))
        costs, labels = np.array([*lanes, *[lanes[-1]] * (width - len(lanes))]).T
        positive = examples.targets.has(labels.astype(int))
        shares = examples.targets.counts(examples.weights)[labels.astype(int)] / examples.weights.sum(dtype=float)
        state = np.zeros(positive.shape, np.float32), panel(x.width, width), (2 * shares - 1).astype(np.float32)
        problem = positive, examples.weights, self.lengths, (0.5 / costs).astype(np.float32), self.stretch
        work = np.empty(2 * width + np.diff(x.indptr).max(), np.float32)
        random = np.random.default_rng(examples.seed)
        for _ in range(self.passes):
            for order in x.shuffled(rows, random):
                sweep((0,) * width, x.arrays, order, problem, np.float32(CONSTANT * self.mean_length), state, work)
        return state[1][:, : len(lanes)], state[2][: len(lanes)]


@dataclass(frozen=True, kw_only=True)
class Svm(Learner):
    cost: float | None = None
    """C: higher fits the training rows more closely. By default it is chosen from the data."""
    emphasis: bool = False
    """Scale each feature by how unevenly the labels use it."""
    passes: int | None = None
    """Passes over the rows. By default 4, and up to 12 on small data. Features of very unequal sizes need more."""

    def __post_init__(self) -> None:
        if any(setting is not None and setting <= 0 for setting in (self.cost, self.passes)):
            raise SettingError("cost and passes must be above 0.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.cost else tuple(f"cost {cost:g}" for cost in COSTS)

    def _problem(self, x: Sparse, examples: Examples) -> _Problem:
        stretch = _emphasis(x, examples) if self.emphasis else np.zeros(0, np.float32)
        lengths = np.zeros(len(x), np.float32)
        for rows in x.runs(examples.rows):
            squared_lengths(*x.arrays, rows, stretch, lengths)
        work = len(x.indices) * max(len(examples.targets.labels) / 8, 1)
        passes = self.passes or int(np.clip(_WORK / max(work, 1), _FEWEST_PASSES, _MOST_PASSES))
        return _Problem(x, examples, stretch, lengths, float(lengths[examples.rows].mean()) or 1.0, passes)

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        problem = self._problem(sparse(x), examples)
        costs = [self.cost or COSTS[choice] / problem.mean_length for choice in choices]
        count = len(examples.targets.labels)
        labels = [1] if count == 2 and not examples.targets.multi_label else list(range(count))
        wide = WIDTHS[-1]
        together = max(wide // len(labels), 1)  # Lanes that few labels leave free try several costs in one pass.
        for first in range(0, len(costs), together):
            lanes = [(cost, label) for cost in costs[first : first + together] for label in labels]
            weights, bias = np.empty((x.shape[1], len(lanes)), np.float32), np.empty(len(lanes), np.float32)
            panels = [lanes[start : start + wide] for start in range(0, len(lanes), wide)]
            for place, solved in enumerate(threads.stream(problem.solve, panels)):
                columns = slice(place * wide, (place + 1) * wide)
                weights[:, columns], bias[columns] = solved
            for start in range(0, len(lanes), len(labels)):
                yield Linear(weights[:, start : start + len(labels)], bias[start : start + len(labels)])
