"""A linear support vector machine for each label against the rest.

    minimise  |w|^2 / 2 + cost * sum over rows of weight * max(0, 1 - y (w.x + b))^2

by coordinate descent on the dual. The bias is the weight of a constant feature, and starts from the label's share of
the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.features.ngrams.weighting import Weighting
from wordprint.learners.learner import FeatureLearner, Scorer
from wordprint.learners.linear.bayes import CountRatios, largest_ratios
from wordprint.learners.linear.dual import Dual
from wordprint.learners.linear.lanes import WIDTHS, panel
from wordprint.learners.linear.many_labels import ManyLabels
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.sparse_weights import MOST_DENSE_LABELS, dense, scaled
from wordprint.runtime import threads

COSTS = (0.08, 0.3, 1.2, 4.0)
"""What the data chooses among, for rows of mean squared length 1."""

CONSTANT = 0.1
"""The square of the constant feature, as a share of the rows' mean squared length."""

_LABELS_WITH_OWN_RATIOS = 8  # With more labels than this, all share one scaling of the features.
_WORK = 3e7  # Small data gets further passes until a fit visits this many entries, which takes no noticeable time.
_FEWEST_PASSES, _MOST_PASSES, _PASSES_UNSCALED = 4, 12, 1000
# From this many rows on, fewer passes do. On held-out rows of four training files, 3 scored as 12 did, and 2 did not.
_MANY_ROWS, _PASSES_ON_MANY_ROWS = 20_000, 3


def _padded(lanes: list[tuple[int, int]]) -> np.ndarray:
    """The choices and the labels of a panel's lanes. The last pair is repeated to fill it."""
    width = next(width for width in WIDTHS if width >= len(lanes))
    return np.array([*lanes, *[lanes[-1]] * (width - len(lanes))]).T


def _fitted_labels(examples: Examples) -> list[int]:
    count = len(examples.targets.labels)
    return [1] if count == 2 and examples.targets.kind.exclusive else list(range(count))


@dataclass(frozen=True, kw_only=True)
class Svm(FeatureLearner):
    cost: float | None = None
    """C: higher fits the training rows more closely. By default it is chosen from the data."""
    emphasis: bool = False
    """For each label, scale the features by their naive Bayes log-count ratios: Wang and Manning's NBSVM."""
    passes: int | None = None
    """Passes over the rows. By default from 3 on large data to 12 on small, and more for a fixed cost on long rows."""

    def __post_init__(self) -> None:
        if any(setting is not None and setting <= 0 for setting in (self.cost, self.passes)):
            raise SettingError("cost and passes must be above 0.")

    @property
    def choices(self) -> tuple[str, ...]:
        return ("",) if self.cost else tuple(f"cost {cost:g}" for cost in COSTS)

    def is_sparse(self, targets: Targets) -> bool:
        return len(targets.labels) > MOST_DENSE_LABELS

    def _costs(self, choices: np.ndarray, mean_lengths: np.ndarray) -> np.ndarray:
        return np.full(len(choices), self.cost) if self.cost else np.array(COSTS)[choices] / mean_lengths

    def _passes(self, x: Sparse, examples: Examples, mean_length: float) -> int:
        work = max(len(x.indices), 1) * max(len(examples.targets.labels) / 8, 1)
        passes = int(
            np.clip(_WORK / work, _FEWEST_PASSES if len(x) < _MANY_ROWS else _PASSES_ON_MANY_ROWS, _MOST_PASSES)
        )
        if self.cost:  # The passes needed grow with cost times squared length, which a chosen cost keeps small.
            passes = int(np.clip(passes * self.cost * mean_length, passes, _PASSES_UNSCALED))
        return self.passes or passes

    def solve_panel(
        self, x: Sparse, examples: Examples, ratios: CountRatios | None, lanes: list[tuple[int, int]]
    ) -> Linear:
        """Fit up to 16 pairs of a choice and a label. A subclass may do it with another solver."""
        choices, labels = _padded(lanes)
        width, stretch = len(labels), None
        if ratios:
            distinct, places = np.unique(labels, return_inverse=True)
            squares = np.stack([np.square(ratios.of(label)) for label in distinct])
            stretch = panel(x.width, width)
            for start in range(0, x.width, 4096):  # In pieces that fit the cache, since this transposes.
                stretch[start : start + 4096] = squares[places, start : start + 4096].T
        dual = Dual.of(x, examples, labels, stretch)
        mean_lengths = np.maximum(dual.mean(dual.lengths), 1e-6)
        costs, passes = self._costs(choices, mean_lengths), self._passes(x, examples, mean_lengths.max())
        weights, bias = panel(x.width, width), (2 * dual.mean(dual.positive) - 1).astype(np.float32)
        alphas, random = np.zeros_like(dual.lengths), np.random.default_rng(examples.seed)
        for _ in range(passes):
            dual.sweep(costs, CONSTANT * mean_lengths, (alphas, weights, bias), random)
        # Only large data is worth going on from, and only where the features will be scaled as they are now.
        resumable = passes == _PASSES_ON_MANY_ROWS and not (self.emphasis or self.passes)
        used = slice(len(lanes))
        return Linear(weights[:, used], bias[used], alphas[:, used] if resumable else None)

    def fit_further(self, x: Matrix, examples: Examples, choice: int, earlier: Scorer) -> Scorer:
        """A pass over the rows that the earlier fit did not use, then one over all, does as well as a new fit."""
        if not isinstance(earlier, Linear) or earlier.duals is None:
            return super().fit_further(x, examples, choice, earlier)
        x, count = sparse(x), len(earlier.bias)
        choices, labels = _padded([(choice, label) for label in _fitted_labels(examples)])
        dual, lanes = Dual.of(x, examples, labels), np.minimum(np.arange(len(labels)), count - 1)
        weights, bias = panel(x.width, len(labels)), earlier.bias[lanes]
        weights[:, :count] = dense(earlier.table)
        alphas, mean_lengths = earlier.duals.take(lanes, axis=1), np.maximum(dual.mean(dual.lengths), 1e-6)
        unused = replace(examples, weights=examples.weights * ~alphas.any(axis=1))
        costs, random = self._costs(choices, mean_lengths), np.random.default_rng(examples.seed)
        for rows in (unused, examples) if unused.weights.any() else (examples,):
            replace(dual, examples=rows).sweep(costs, CONSTANT * mean_lengths, (alphas, weights, bias), random)
        return Linear(weights[:, :count], bias[:count])

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        x = sparse(x)
        if not self.emphasis:
            yield from self._fit_plain(x, examples, choices)
        elif len(examples.targets.labels) <= _LABELS_WITH_OWN_RATIOS:
            yield from self.fit_panels(x, examples, CountRatios.among(x, examples, presence=True), choices)
        else:  # Among many labels each has too few rows for good ratios of its own, so a feature gets its largest.
            scale = largest_ratios(x, examples)
            for fitted in self._fit_plain(Weighting("counts", False, scale).apply(x), examples, choices):
                yield Linear(scaled(fitted.table, scale), fitted.bias)

    def _fit_plain(self, x: Sparse, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        if not self.is_sparse(examples.targets):
            yield from self.fit_panels(x, examples, None, choices)
            return
        problems = ManyLabels.of(x, examples)
        mean_length = max(float(problems.whole.mean(problems.whole.lengths)[0]), 1e-6)
        for cost in self._costs(np.array(choices), np.array(mean_length)).tolist():
            yield problems.solve(cost, CONSTANT * mean_length, self._passes(x, examples, mean_length))

    def fit_panels(
        self, x: Sparse, examples: Examples, ratios: CountRatios | None, choices: Sequence[int]
    ) -> Iterator[Linear]:
        """Pack the pairs of a choice and a label into panels, and give each to `solve_panel`."""
        solve, labels, wide = partial(self.solve_panel, x, examples, ratios), _fitted_labels(examples), WIDTHS[-1]
        together = max(wide // len(labels), 1)  # Lanes that few labels leave free try several costs in one pass.
        for first in range(0, len(choices), together):
            lanes = [(choice, label) for choice in choices[first : first + together] for label in labels]
            if len(lanes) <= wide:
                solved = solve(lanes)
                yield from (solved.columns(at, at + len(labels)) for at in range(0, len(lanes), len(labels)))
                continue
            weights, bias = np.empty((x.width, len(lanes)), np.float32), np.empty(len(lanes), np.float32)
            panels = [lanes[start : start + wide] for start in range(0, len(lanes), wide)]
            for place, solved in enumerate(threads.stream(solve, panels)):
                columns = slice(place * wide, (place + 1) * wide)
                weights[:, columns], bias[columns] = dense(solved.table), solved.bias
            yield Linear(weights, bias)
