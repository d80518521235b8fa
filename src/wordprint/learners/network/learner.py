"""A feed-forward network of ReLU units, trained by Adam on shuffled batches of sparse rows.

    minimise  mean over rows of weight * loss + l2 * |all weights but the biases|^2 / 2

An epoch's order depends only on the seed and the epoch's number, so a run that resumes ends at the same weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wordprint.corpus import folds
from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.matrix import Matrix, Sparse, sparse
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.network import checkpoints
from wordprint.learners.network.backpropagation import Layout, Loss, adam, backward, corrected, forward
from wordprint.learners.network.layers import History, Layers
from wordprint.runtime import progress, spill, threads

MAX_WEIGHTS, MAX_UNITS, MAX_EPOCHS = 50_000_000, 10_000, 100_000
# No tuning of these constants is recorded, so take them as judgements.
_BATCHES, _FEWEST_IN_BATCH = 100, 32  # By default an epoch has up to so many batches, of about so many rows or more.
_ROWS_AT_ONCE = 4096
_HELD_SHARE = 0.1  # The share of rows that decides when to stop, as in scikit-learn's `validation_fraction`.
_HELD_LOSS = 4  # The history has a column for each of History's arrays, in their order.


@dataclass(frozen=True, kw_only=True)
class Network(FeatureLearner):
    hidden: tuple[int, ...] = (100,)
    output: Literal["softmax", "sigmoid"] | None = None
    """By default softmax, unless a text can have several labels or the loss is squared."""
    loss: Literal["log", "squared"] = "log"
    rate: float = 0.001
    l2: float = 1e-5
    epochs: int = 20
    batches: int | None = None
    """The number of batches in an epoch. By default 100, or fewer so that each has 32 rows."""
    patience: int | None = None
    """Keep a tenth of the rows back, stop after so many epochs with no lower loss on them, and keep the best epoch."""
    checkpoints: str | None = None
    """A folder for the state after each epoch."""

    def __post_init__(self) -> None:
        if not all(1 <= units <= MAX_UNITS for units in self.hidden):
            raise SettingError(f"hidden must list each layer's units, from 1 to {MAX_UNITS:,}, such as [100, 50].")
        if self.rate <= 0 or self.l2 < 0 or not 1 <= self.epochs <= MAX_EPOCHS:
            raise SettingError(f"rate must be above 0, l2 0 or more, and epochs from 1 to {MAX_EPOCHS:,}.")
        if any(setting is not None and setting < 1 for setting in (self.batches, self.patience)):
            raise SettingError("batches and patience must be 1 or more.")
        if (self.output, self.loss) == ("softmax", "squared"):
            raise SettingError('loss = "squared" goes with output = "sigmoid".')

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Layers]:
        if self.output == "softmax" and not examples.targets.kind.exclusive:
            raise SettingError('a softmax gives one label a text, and these have several. Set output = "sigmoid".')
        shape = Layout((x.shape[1], *self.hidden, len(examples.targets.labels)))
        if shape.weight_count > MAX_WEIGHTS:
            raise SettingError(
                f"{x.shape[1]:,} features give this network {shape.weight_count:,} weights, and the limit is "
                f"{MAX_WEIGHTS:,}. Use select or max_features in the recipe, or fewer hidden units."
            )
        with np.errstate(over="ignore", invalid="ignore"):  # A run that diverges is caught after the epoch.
            layers = _Run(self, shape, sparse(x), examples).finish()
        yield layers


def _kept_back(examples: Examples) -> np.ndarray:
    """About a tenth of the rows, in whole groups, for early stopping. No label loses half of its rows."""
    rows = examples.rows
    groups = rows if examples.split_groups is None else examples.split_groups[rows]
    strata = examples.targets.take(rows).strata()
    held = folds.assign_folds(groups, strata, [1 - _HELD_SHARE, _HELD_SHARE], examples.seed) == 1
    starved = np.bincount(strata, held) >= np.bincount(strata) / 2
    return rows[held & ~starved[strata]]


class _Run:
    def __init__(self, settings: Network, shape: Layout, x: Sparse, examples: Examples) -> None:
        self.settings, self.shape, self.x, self.examples = settings, shape, x, examples
        squared = settings.loss == "squared"
        self.loss = Loss(settings.output != "sigmoid" and not squared and examples.targets.kind.exclusive, squared)
        self.held = _kept_back(examples) if settings.patience else np.zeros(0, int)
        self.rows = np.setdiff1d(examples.rows, self.held)
        self.batches = min(settings.batches or min(-(-len(self.rows) // _FEWEST_IN_BATCH), _BATCHES), len(self.rows))
        self.weights = examples.weights / examples.weights[self.rows].mean()
        start = shape.xavier(np.random.default_rng([examples.seed, 0]))
        self.gradients = np.empty_like(start)
        self.state = {
            "weights": start,
            "mean": np.zeros_like(start),
            "square": np.zeros_like(start),
            "best": start.copy() if len(self.held) else start[:0],
            "history": np.zeros((settings.epochs, 6)),
            "done": np.zeros((), int),
        }

    def _judge(self, rows: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weighted sums of the loss and of right answers, and the weighted derivatives of the loss."""
        targets, weights = self.examples.targets.take(rows), self.weights[rows]
        truth = targets.has(np.arange(len(targets.labels)))
        losses, deltas = self.loss(sums, truth)
        right = sums.argmax(axis=1) == targets.values if targets.kind.exclusive else ((sums > 0) == truth).all(axis=1)
        return np.array([losses @ weights, right @ weights]), deltas * weights[:, None]

    def _step(self, number: int) -> float:
        """Take one step of Adam, and return the length of the gradient."""
        arrays = self.state["weights"], self.gradients, self.state["mean"], self.state["square"]
        rate, edge = corrected(self.settings.rate, number), self.shape.weight_count
        adam(*(array[:edge] for array in arrays), np.float32(self.settings.l2), rate)
        adam(*(array[edge:] for array in arrays), np.float32(0), rate)
        return float(self.gradients @ self.gradients) ** 0.5

    def _epoch(self, done: int) -> list[float]:
        """Train for one epoch. Return its loss, accuracy, gradient length and share of dead units."""
        random, flat = np.random.default_rng([self.examples.seed, done + 1]), self.state["weights"]
        order = np.concatenate(list(self.x.shuffled(self.rows, random)))
        totals, gradient, alive = np.zeros(2), 0.0, [np.zeros(units, bool) for units in self.settings.hidden]
        for number, rows in enumerate(np.array_split(order, self.batches), done * self.batches + 1):
            threads.stop_if_abandoned()
            batch = self.x.take(rows)
            outputs = forward(self.shape, flat, batch)
            sums, deltas = self._judge(rows, outputs[-1])
            backward(self.shape, flat, batch, outputs, deltas / len(rows), self.gradients)
            totals, gradient = totals + sums, gradient + self._step(number)
            for units, layer in zip(alive, outputs, strict=False):
                units |= layer.any(axis=0)
            spill.release()
        dead = 1 - np.concatenate(alive).mean() if alive else 0.0
        return [*totals / len(order), gradient / self.batches, dead]

    def _held_out(self) -> np.ndarray:
        """The loss and accuracy on the rows that are kept back."""
        totals = np.zeros(2)
        for start in range(0, len(self.held), _ROWS_AT_ONCE):
            rows = self.held[start : start + _ROWS_AT_ONCE]
            totals += self._judge(rows, forward(self.shape, self.state["weights"], self.x.take(rows))[-1])[0]
        return totals / (self.weights[self.held].sum() or 1)

    def _best_epoch(self) -> int:
        done = int(self.state["done"])
        return int(self.state["history"][:done, _HELD_LOSS].argmin()) + 1 if done and len(self.held) else done

    def _advance(self) -> None:
        state, done = self.state, int(self.state["done"])
        state["history"][done] = *self._epoch(done), *self._held_out()
        state["done"] += 1
        if not np.isfinite(state["history"][done]).all():
            raise SettingError("the network's loss overflowed. Lower its rate, or give its blocks min_max = true.")
        if len(self.held) and self._best_epoch() > done:
            state["best"][:] = state["weights"]

    def finish(self) -> Layers:
        settings, path = self.settings, None
        if settings.checkpoints:
            named = replace(settings, checkpoints=None)
            path = checkpoints.checkpoint_path(settings.checkpoints, named, self.x, self.examples, self.held)
            self.state = checkpoints.restore(path, self.state)
        patience = settings.patience or settings.epochs
        while (done := int(self.state["done"])) < min(settings.epochs, self._best_epoch() + patience):
            progress.advance("Training the network", done, settings.epochs)
            self._advance()
            if path:
                checkpoints.save(path, self.state)
        columns = self.state["history"][:done].T.astype(np.float32)
        held = columns[_HELD_LOSS:, : done if len(self.held) else 0]
        history = History(columns[0], columns[1], columns[2], columns[3], held[0], held[1], self._best_epoch())
        weights, biases = self.shape.layers(self.state["best" if len(self.held) else "weights"])
        return Layers(tuple(weights), tuple(biases), history)
