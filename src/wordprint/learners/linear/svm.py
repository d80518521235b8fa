"""A linear support vector machine for each label against the rest.

    minimise  |w|^2 / 2 + cost * sum over rows of weight * max(0, 1 - y (w.x + b))^2

by coordinate descent on the dual (Hsieh et al., "A Dual Coordinate Descent Method for Large-scale Linear SVM", 2008).
The bias is the weight of a constant feature, and starts from the label's share of the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.features.ngrams.weighting import Weighting
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.linear.bayes import CountRatios
from wordprint.learners.linear.lanes import WIDTHS, gather, panel, scatter
from wordprint.learners.linear.scorer import Linear
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel, prefetch

COSTS = (0.08, 0.3, 1.2, 4.0)
"""What the data chooses among, for rows of mean squared length 1."""

CONSTANT = 0.1
"""The square of the constant feature, as a share of the rows' mean squared length."""

_LABELS_WITH_OWN_RATIOS = 8  # With more labels than this, all share one scaling of the features.
_WORK = 3e7  # Small data gets further passes until a fit visits this many entries, which takes no noticeable time.
_FEWEST_PASSES, _MOST_PASSES, _PASSES_UNSCALED = 4, 12, 1000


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
    scores, step = work[0], work[1]
    for place in range(len(order)):
        row, coming = order[place], order[min(place + 1, len(order) - 1)]
        prefetch(indptr, order[min(place + 2, len(order) - 1)])
        prefetch(alphas, coming * len(lanes))
        prefetch(lengths, coming * len(lanes))
        for line in range(0, 64, 16):
            prefetch(indices, indptr[coming] + line)
            prefetch(values, indptr[coming] + line)
        start, stop = indptr[row], indptr[row + 1]
        gather(lanes, start, stop, indices, values, weights, scores)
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
        for order in self.x.shuffled(self.examples.rows, random):
            _sweep((0,) * len(costs), self.x.arrays, order, problem, state, np.empty((2, len(costs)), np.float32))


@dataclass(frozen=True, kw_only=True)
class Svm(FeatureLearner):
    cost: float | None = None
    """C: higher fits the training rows more closely. By default it is chosen from the data."""
    emphasis: bool = False
    """For each label, scale the features by their naive Bayes log-count ratios: Wang and Manning's NBSVM."""
    passes: int | None = None
    """Passes over the rows. By default 4, up to 12 on small data, and more for a fixed cost on unscaled features."""

    def __post_init__(self) -> None:
        if any(setting is not None and setting <= 0 for setting in (self.cost, self.passes)):
            raise SettingError("cost and passes must be above 0.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.cost else tuple(f"cost {cost:g}" for cost in COSTS)

    def solve_panel(
        self, x: Sparse, examples: Examples, ratios: CountRatios | None, lanes: list[tuple[int, int]]
    ) -> Linear:
        """Fit up to 16 pairs of a choice and a label. A subclass may do it with another solver."""
        width = next(width for width in WIDTHS if width >= len(lanes))
        choices, labels = np.array([*lanes, *[lanes[-1]] * (width - len(lanes))]).T
        stretch = None
        if ratios:
            distinct, places = np.unique(labels, return_inverse=True)
            squares = np.stack([np.square(ratios.of(label)) for label in distinct])
            stretch = panel(x.width, width)
            for start in range(0, x.width, 4096):  # In pieces that fit the cache, since this transposes.
                stretch[start : start + 4096] = squares[places, start : start + 4096].T
        dual = Dual.of(x, examples, labels, stretch)
        mean_lengths = np.maximum(dual.mean(dual.lengths), 1e-6)
        costs = np.full(width, self.cost) if self.cost else np.array(COSTS)[choices] / mean_lengths
        weights, bias = panel(x.width, width), (2 * dual.mean(dual.positive) - 1).astype(np.float32)
        state, random = (np.zeros_like(dual.lengths), weights, bias), np.random.default_rng(examples.seed)
        work = max(len(x.indices), 1) * max(len(examples.targets.labels) / 8, 1)
        passes = int(np.clip(_WORK / work, _FEWEST_PASSES, _MOST_PASSES))
        if self.cost:  # The passes needed grow with cost times squared length, which a chosen cost keeps small.
            passes = int(np.clip(passes * self.cost * mean_lengths.max(), passes, _PASSES_UNSCALED))
        for _ in range(self.passes or passes):
            threads.stop_if_abandoned()
            dual.sweep(costs, CONSTANT * mean_lengths, state, random)
        return Linear(weights[:, : len(lanes)], bias[: len(lanes)])

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        x, count = sparse(x), len(examples.targets.labels)
        ratios = CountRatios.among(x, examples, presence=True) if self.emphasis else None
        if not ratios or count <= _LABELS_WITH_OWN_RATIOS:
            yield from self.fit_panels(x, examples, ratios, choices)
            return
        # Among many labels each has too few rows for good ratios of its own, so a feature gets its largest.
        scale = reduce(np.maximum, (np.abs(ratios.of(label)) for label in range(count)))
        for fitted in self.fit_panels(Weighting("counts", False, scale).apply(x), examples, None, choices):
            yield Linear(fitted.weights * scale[:, None], fitted.bias)

    def fit_panels(
        self, x: Sparse, examples: Examples, ratios: CountRatios | None, choices: Sequence[int]
    ) -> Iterator[Linear]:
        """Pack the pairs of a choice and a label into panels, and give each to `solve_panel`."""
        solve, count, wide = partial(self.solve_panel, x, examples, ratios), len(examples.targets.labels), WIDTHS[-1]
        labels = [1] if count == 2 and examples.targets.kind.exclusive else list(range(count))
        together = max(wide // len(labels), 1)  # Lanes that few labels leave free try several costs in one pass.
        for first in range(0, len(choices), together):
            lanes = [(choice, label) for choice in choices[first : first + together] for label in labels]
            weights, bias = np.empty((x.width, len(lanes)), np.float32), np.empty(len(lanes), np.float32)
            panels = [lanes[start : start + wide] for start in range(0, len(lanes), wide)]
            for place, solved in enumerate(threads.stream(solve, panels)):
                columns = slice(place * wide, (place + 1) * wide)
                weights[:, columns], bias[columns] = solved.weights, solved.bias
            for start in range(0, len(lanes), len(labels)):
                yield Linear(weights[:, start : start + len(labels)], bias[start : start + len(labels)])
