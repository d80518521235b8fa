"""The problem of `learners.linear.svm`, solved over K blocks of rows that are on workers.

The method is consensus ADMM (Boyd et al., "Distributed Optimization and Statistical Learning via the Alternating
Direction Method of Multipliers", 2011, section 8.2), with a penalty of stiffness / K for each feature. In a round:

1. Each block starts from `point`, and makes one pass of the usual coordinate descent over its own rows. It keeps their
   dual variables, and its weights move K / stiffness times as far as they would on one machine.
2. One worker gets the blocks' mean move. `implied`, the weights that the dual variables imply, grows by stiffness times
   that. Then  weights <- (stiffness * weights + implied) / (stiffness + 1),  and `point` is as far again beyond them.

Stiffness is a factor for each feature times one for each lane. The blocks are divided once by the root of the first,
and the second goes into the cost, so a pass is as quick as on one machine. All weights here are of those scaled blocks.

The client sees only whether the fit has converged. No task changes its inputs, so if a worker is lost, Dask repeats the
fit's rounds and arrives at the same weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, pairwise
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from wordprint.cluster.connection import Future
from wordprint.cluster.matrix import GRID, Rows, Spread, add
from wordprint.corpus.targets import Examples, Targets
from wordprint.features.ngrams.weighting import Weighting
from wordprint.learners.linear.dual import Dual
from wordprint.learners.linear.lanes import WIDTHS, panel
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.svm import CONSTANT, COSTS, Svm
from wordprint.runtime import progress, threads
from wordprint.runtime.kernels import kernel

STAGE = "Rounds of training"
_MOST_ROUNDS = 300
# These took the fewest rounds on three training files, in 1 to 100 blocks. A feature's factor of the stiffness is its
# curvature at a middling cost, to a power. A lane's is a constant, times the cube root of K and a power of its cost.
_MIDDLING_COST, _CURVATURE_POWER, _STIFFNESS, _COST_POWER = 0.3, 0.45, 1.2, 0.2
# A fit ends when a round moves the weights by less than a share of their size. With the first number over the square
# root of K, within the range, they were as near the optimum on those files as one machine's are.
_TOLERANCE, _TOLERANCE_RANGE = 0.17, (0.01, 0.07)
_FEW_ROWS, _TOLERANCE_ON_FEW = 20_000, 0.005  # One machine too comes nearer the optimum on few rows.

_scaling = Lock()  # Two fits may start at once.

_Kept = tuple[np.ndarray, np.ndarray]
"""What a block keeps between rounds: its rows' dual variables, and their squared lengths."""


@dataclass(frozen=True, eq=False)
class _Scaled:
    """A matrix made ready for the solver, with rows of mean squared length 1 before the stiffness is divided out."""

    x: Spread
    mean_length: float
    stiffness: Future
    """Each feature's factor, and last the bias's."""
    scale: np.ndarray
    """What each column was multiplied by."""


def _scale(block: Rows, scale: np.ndarray) -> Rows:
    return Rows(Weighting("counts", False, _usable(scale)).apply(block.x))


def _scaled(x: Spread) -> _Scaled:
    with _scaling:
        if "scaled" not in x.cache:
            squares = x.mean_squares()
            mean_length = max(float(squares.sum(dtype=float)), 1e-6)
            curvature = 1 + 2 * _MIDDLING_COST * x.shape[0] * np.append(squares / mean_length, np.float32(CONSTANT))
            stiffness = curvature**_CURVATURE_POWER
            shared = x.cluster.share(scale := (mean_length * stiffness[:-1]) ** -0.5)
            pairs = zip(x.blocks, x.cluster.homes(x.blocks), strict=True)
            ready = replace(x, blocks=[x.cluster.submit(_scale, it, shared, near=home) for it, home in pairs], cache={})
            x.cache["scaled"] = _Scaled(ready, mean_length, x.cluster.share(stiffness), scale)
    return x.cache["scaled"]


@dataclass(frozen=True, eq=False)
class _Problem:
    """Arrays have an entry for each lane. Weights have a row for each feature, and a last one for the bias."""

    labels: np.ndarray
    costs: np.ndarray
    """For rows of mean squared length 1."""
    starts: np.ndarray
    """The biases at the start, which the last row of the weights is added to."""
    blocks: int
    rows: int

    @property
    def tolerance(self) -> float:
        return _TOLERANCE_ON_FEW if self.rows < _FEW_ROWS else np.clip(_TOLERANCE / self.blocks**0.5, *_TOLERANCE_RANGE)

    @property
    def stiffness(self) -> np.ndarray:
        return (_STIFFNESS * self.blocks ** (1 / 3) * (self.costs / _MIDDLING_COST) ** _COST_POWER).astype(np.float32)


def _usable(array: np.ndarray) -> np.ndarray:
    """One that came from another worker may be read-only or misaligned."""
    return np.require(array, requirements=("C", "A", "W"))


@kernel
def _add_move(total: np.ndarray, moved: np.ndarray, point: np.ndarray, factor: np.float32) -> None:
    """Add factor * (moved - point) in whole numbers, and put `moved` back at the point for the next block."""
    for at in range(len(total)):
        total[at] += np.int32(np.rint((moved[at] - point[at]) * factor))
        moved[at] = point[at]


def _pass(
    blocks: list[Rows],
    examples: list[tuple[int, Examples]],
    earlier: tuple[np.ndarray, list[_Kept]] | None,
    problem: _Problem,
    stiffness: np.ndarray,
    point: np.ndarray | None,
    done: int,
) -> tuple[np.ndarray, list[_Kept]]:
    """One round of some blocks: their part of the mean move, and what they keep."""
    if point is None:
        return np.zeros(0, np.int32), []
    point, lanes, kept = _usable(point), len(problem.labels), []
    total, moved = np.zeros(point.shape, np.int32), panel(*point.shape)
    costs, constants = problem.costs * problem.blocks / problem.stiffness, np.full(lanes, CONSTANT / stiffness[-1])
    moved[:] = point
    for place, (block, (number, own)) in enumerate(zip(blocks, examples, strict=True)):
        if earlier:
            alphas, lengths = map(np.array, earlier[1][place])
            dual = Dual(block.x, own, own.targets.has(problem.labels), panel(0, lanes), lengths)
        else:
            dual = Dual.of(block.x, own, problem.labels)
            alphas = np.zeros_like(dual.lengths)
        if own.weights.any():
            bias = problem.starts + point[-1]
            dual.sweep(costs, constants, (alphas, moved, bias), np.random.default_rng([own.seed, number, done]))
            moved[-1] += bias - (problem.starts + point[-1])
            _add_move(total.ravel(), moved.ravel(), point.ravel(), np.float32(GRID / problem.blocks))
        kept.append((alphas, dual.lengths))
    return total, kept


@kernel
def _step(
    lanes: tuple[int, ...],
    total: np.ndarray,
    factors: tuple[np.ndarray, np.ndarray],
    before: tuple[np.ndarray, np.ndarray],
    after: tuple[np.ndarray, ...],
    work: np.ndarray,
) -> None:
    """Step 2 above, on flat arrays, in stretches as long as a row of `work`, which vector instructions can take.

    The first two rows of `work` get the squared change and the squared size, summed over the stretches.
    """
    (of_feature, of_lane), (old_weights, old_implied), (point, weights, implied) = factors, before, after
    stiffness, width = work[2], np.uint64(len(lanes))
    for first in range(0, len(total), len(stiffness)):
        places = range(min(len(stiffness), len(total) - first))
        for place in places:
            stiffness[place] = of_feature[np.uint64(first + place) // width] * of_lane[np.uint64(place) % width]
        for place in places:
            at, stiff = np.uint64(first + place), stiffness[place]
            old, grown = old_weights[at], old_implied[at] + stiff * np.float32(total[at]) * np.float32(1 / GRID)
            new = (stiff * old + grown) / (stiff + np.float32(1))
            point[at], weights[at], implied[at] = np.float32(2) * new - old, new, grown
            work[0, place] += stiff * (new - old) * (new - old)
            work[1, place] += stiff * new * new


class _Agreed(NamedTuple):
    point: np.ndarray | None
    """None once the fit has converged."""
    weights: np.ndarray
    implied: np.ndarray


def _start(stiffness: np.ndarray, lanes: int) -> _Agreed:
    zeros = np.zeros((len(stiffness), lanes), np.float32)
    return _Agreed(zeros, zeros, zeros)


def _agree(parts: list[np.ndarray], earlier: _Agreed, problem: _Problem, stiffness: np.ndarray) -> _Agreed:
    if _converged(earlier):
        return earlier
    total, lanes = add(parts), len(problem.labels)
    before = _usable(earlier.weights).ravel(), _usable(earlier.implied).ravel()
    point, weights, implied = (np.empty(total.shape, np.float32) for _ in range(3))
    after, work = (point.ravel(), weights.ravel(), implied.ravel()), np.zeros((3, 64 * lanes), np.float32)
    _step((0,) * lanes, _usable(total).ravel(), (_usable(stiffness), problem.stiffness), before, after, work)
    change, size = work[:2].reshape(2, -1, lanes).sum(axis=1, dtype=float)
    return _Agreed(None if (change <= problem.tolerance**2 * size).all() else point, weights, implied)


def _converged(agreed: _Agreed) -> bool:
    return agreed.point is None


def _rounds(x: Spread, examples: Examples, problem: _Problem, stiffness: Future) -> Iterator[tuple[Future, Future]]:
    """Start a round whenever one is asked for, and give what it agrees on and whether that has converged."""
    cluster, runs = x.cluster, x.runs()

    def own(number: int) -> tuple[int, Examples]:
        rows = x.layout[number]
        return number, Examples(examples.targets.take(rows), examples.weights[rows], examples.seed)

    inputs = [([x.blocks[at] for at in run], cluster.share(list(map(own, run)), near=home)) for home, run in runs]
    there = partial(cluster.submit, near=runs[0].home)
    agreed, results = there(_start, stiffness, len(problem.labels)), [None] * len(runs)
    for done in count():
        point = there(getattr, agreed, "point")
        results = [
            cluster.submit(_pass, *given, earlier, problem, stiffness, point, done, near=run.home)
            for run, given, earlier in zip(runs, inputs, results, strict=True)
        ]
        agreed = there(_agree, x.partial_sums(runs, results), agreed, problem, stiffness)
        yield agreed, there(_converged, agreed)


def _solve(x: Spread, examples: Examples, problem: _Problem, stiffness: Future) -> np.ndarray:
    """The next round is started before this one's result is known, so that the workers never wait for the client."""
    rounds = pairwise(_rounds(x, examples, problem, stiffness))
    for done in range(_MOST_ROUNDS):
        progress.advance(STAGE, done + 1)
        threads.stop_if_abandoned()
        (agreed, converged), _ = next(rounds)
        if converged.result():
            break
    else:
        progress.announce(f"A fit stopped at the limit of {_MOST_ROUNDS} rounds. A lower cost converges sooner.")
    return x.cluster.submit(getattr, agreed, "weights").result()


@dataclass(frozen=True, kw_only=True)
class ClusterSvm(Svm):
    """It fits a `Spread`, and runs until it has converged, whatever `passes` says."""

    def is_sparse(self, targets: Targets) -> bool:
        return False

    def fit(self, x: Any, examples: Examples, choices: Sequence[int]) -> Iterator[Linear]:
        return self.fit_panels(x, examples, None, choices)

    def solve_panel(self, x: Any, examples: Examples, ratios: Any, lanes: list[tuple[int, int]]) -> Linear:
        assert isinstance(x, Spread)
        width = next(width for width in WIDTHS if width >= len(lanes))
        choices, labels = np.array([*lanes, *[lanes[-1]] * (width - len(lanes))]).T
        scaled, total = _scaled(x), examples.weights.sum(dtype=float)
        costs = np.full(width, self.cost * scaled.mean_length) if self.cost else np.array(COSTS)[choices]
        starts = (2 * examples.targets.counts(examples.weights)[labels] / total - 1).astype(np.float32)
        problem = _Problem(labels, costs, starts, len(x.blocks), x.shape[0])
        weights = _solve(scaled.x, examples, problem, scaled.stiffness)
        return Linear(weights[:-1, : len(lanes)] * scaled.scale[:, None], (starts + weights[-1])[: len(lanes)])
