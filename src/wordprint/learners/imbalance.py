"""Giving rare labels more weight. A row that is drawn again is not copied: its weight goes up by 1."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.named_labels import label_number

_MOST_DRAWN, _WEIGHTS = 1_000_000_000, (1e-6, 1e6)  # The limits on `oversample.rows` and on a class weight.


@dataclass(frozen=True, kw_only=True)
class Oversample:
    rows: int
    """How many to draw in all. None is drawn twice until each has been drawn once."""
    labels: tuple[str, ...] = ()
    """Whose rows to draw from; by default, all but the commonest label."""

    def __post_init__(self) -> None:
        if not 0 <= self.rows <= _MOST_DRAWN:
            raise SettingError(f"rows must be from 0 to {_MOST_DRAWN:,}.")

    def apply(self, examples: Examples) -> Examples:
        targets = examples.targets
        wanted = np.zeros(len(targets.labels), bool)
        wanted[[label_number(label, targets.labels, "oversample") for label in self.labels]] = True
        if not self.labels:
            wanted = np.arange(len(wanted)) != targets.counts(examples.weights).argmax()
        pool = np.flatnonzero((targets.row_sums(wanted) > 0) & (examples.weights > 0))
        if not len(pool):
            return examples
        rounds, rest = divmod(self.rows, len(pool))
        weights = examples.weights.copy()
        weights[pool] += rounds
        weights[np.random.default_rng(examples.seed).choice(pool, rest, replace=False)] += 1
        return replace(examples, weights=weights)


def odds_ratios(plain: Examples, weighted: Examples) -> np.ndarray:
    """The factor by which weighting has raised each label's odds, which a learner then builds into its scores."""
    before, after = (examples.targets.counts(examples.weights) for examples in (plain, weighted))
    ratios = np.divide(after, before, out=np.ones(len(before)), where=before > 0)
    if plain.targets.kind.exclusive:
        return ratios
    # Each label is set against the rows that lack it.
    rest_before, rest_after = plain.weights.sum(dtype=float) - before, weighted.weights.sum(dtype=float) - after
    both_sides = (before > 0) & (rest_before > 0) & (rest_after > 0)
    return np.divide(ratios * rest_before, rest_after, out=np.ones(len(before)), where=both_sides)


def check_weights(asked: dict[str, float] | str | None, place: str) -> None:
    for label, factor in asked.items() if isinstance(asked, dict) else ():
        if not _WEIGHTS[0] <= factor <= _WEIGHTS[1]:
            raise SettingError(f"{place}: class_weights: {label} must be from {_WEIGHTS[0]:f} to {_WEIGHTS[1]:,.0f}.")


def weigh_labels(examples: Examples, asked: dict[str, float] | str) -> Examples:
    """By name, or "balanced": rows / (labels * the label's rows). A row with several labels takes their mean."""
    targets = examples.targets
    if isinstance(asked, str):
        counts = targets.counts(examples.weights)
        factors = counts.sum() / np.count_nonzero(counts) / np.where(counts > 0, counts, 1)
    else:
        factors = np.ones(len(targets.labels))
        for label, factor in asked.items():
            factors[label_number(label, targets.labels, "class_weights")] = factor
    sizes = targets.sizes()
    by_row = np.where(sizes, targets.row_sums(factors) / np.maximum(sizes, 1), 1)
    return replace(examples, weights=(examples.weights * by_row).astype(np.float32))
