"""Keeping only some of a block's n-grams, by their counts overall or in each label."""

import json
from dataclasses import astuple, dataclass, fields
from functools import cached_property

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import DataError, SettingError
from wordprint.features.block import Transform
from wordprint.features.matrix import Matrix, Sparse, by_blocks, sparse, stack
from wordprint.features.totals import label_totals

MAX_TOTALS = 250_000_000


def total_counts(counts: Sparse) -> np.ndarray:
    """Each column's sum over all rows, in double precision: a float32 stops counting at 2^24."""
    totals = np.zeros(counts.width)
    for part in by_blocks(lambda block: np.bincount(block.indices, block.values, counts.width), counts):
        totals += part
    return totals


def by_rank(scores: np.ndarray) -> np.ndarray:
    """Columns from the highest score down. Of equals, the one in more rows comes first, as columns do."""
    return np.argsort(-scores, kind="stable")


def top(scores: np.ndarray, most: int) -> np.ndarray:
    """The best columns, among those that score above 0."""
    positive = np.flatnonzero(scores > 0)
    return positive[by_rank(scores[positive])[:most]]


def counts_by_label(counts: Sparse, examples: Examples) -> np.ndarray:
    """Labels by columns."""
    labels = len(examples.targets.labels)
    if labels * counts.width > MAX_TOTALS:
        raise SettingError(
            f"{counts.width:,} n-grams by {labels:,} labels is over the limit of {MAX_TOTALS:,} counts to choose from. "
            "Lower max_features in the recipe."
        )
    return label_totals(counts, examples)


@dataclass(frozen=True, eq=False)
class Columns(Transform):
    """Some columns of a matrix that is `width` wide."""

    columns: np.ndarray
    width: int

    def __post_init__(self) -> None:
        columns = self.columns
        if columns.ndim != 1 or columns.dtype.kind != "i" or ((columns < 0) | (columns >= self.width)).any():
            raise ValueError("not a list of columns")

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(self.width, -1, np.int32)
        places[self.columns] = np.arange(len(self.columns))
        return places

    def _kept(self, block: Sparse) -> Sparse:
        places = self._places[block.indices]
        kept = np.flatnonzero(places >= 0)
        return Sparse(np.searchsorted(kept, block.indptr), places[kept], block.values[kept], len(self.columns))

    def apply(self, matrix: Matrix) -> Sparse:
        if matrix.shape[1] != self.width:
            raise ValueError(f"a choice among {self.width} columns, for {matrix.shape[1]}")
        return stack(by_blocks(self._kept, sparse(matrix)), len(self.columns))

    def sources(self, columns: np.ndarray) -> np.ndarray:
        return self.columns[columns]


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Each setting is a rule. An n-gram is kept if any of the rules that are given keeps it."""

    count_above: int | None = None
    ranks: tuple[int, int] | None = None
    """Keep those from the first rank to the last, by total count. The commonest has rank 1."""
    label_top: int | None = None
    """Keep this many of each label's most frequent n-grams."""
    label_tfidf: int | None = None
    """Keep this many of each label's best by (share of the label's tokens) * ln(labels / labels that use it)."""
    deviation: int | None = None
    """Keep this many by the standard deviation, across labels, of the share of the label's tokens."""

    def __post_init__(self) -> None:
        if all(rule is None for rule in astuple(self)):
            raise SettingError(f"give a rule: {', '.join(each.name for each in fields(self))}.")
        if self.ranks and not 1 <= self.ranks[0] <= self.ranks[1]:
            raise SettingError("ranks must be the first and the last, from 1 up, such as [1001, 2000].")
        if (self.count_above or 0) < 0 or any(most is not None and most < 1 for most in self._label_rules):
            raise SettingError("count_above must be 0 or more, and label_top, label_tfidf and deviation 1 or more.")

    @property
    def _label_rules(self) -> tuple[int | None, ...]:
        return self.label_top, self.label_tfidf, self.deviation

    @property
    def needs_labels(self) -> bool:
        return any(self._label_rules)

    def _overall(self, totals: np.ndarray) -> list[np.ndarray]:
        chosen = [] if self.count_above is None else [np.flatnonzero(totals > self.count_above)]
        return [*chosen, by_rank(totals)[self.ranks[0] - 1 : self.ranks[1]]] if self.ranks else chosen

    def _by_label(self, totals: np.ndarray) -> list[np.ndarray]:
        totals = totals[totals.any(axis=1)]  # A fold may lack a label.
        if not len(totals):
            return []
        shares = totals / totals.sum(axis=1, keepdims=True)
        chosen = [top(own, self.label_top) for own in totals] if self.label_top else []
        if self.label_tfidf:
            idf = np.log(len(totals) / np.maximum(np.count_nonzero(totals, axis=0), 1))
            chosen += [top(own * idf, self.label_tfidf) for own in shares]
        return [*chosen, top(shares.std(axis=0), self.deviation)] if self.deviation else chosen

    def fit(self, counts: Sparse, examples: Examples) -> Columns:
        """Rules that need no labels count every row, as the vocabulary does."""
        chosen = self._by_label(counts_by_label(counts, examples)) if self.needs_labels else []
        if self.ranks or self.count_above is not None:
            chosen += self._overall(total_counts(counts))
        columns = np.unique(np.concatenate([np.zeros(0, int), *chosen])).astype(np.int32)
        # A fold left with one label has nothing to choose by, which is no fault of the recipe.
        if not len(columns) and examples.weights.all():
            rules = ", ".join(f"{name} = {json.dumps(rule)}" for name, rule in vars(self).items() if rule is not None)
            raise DataError(
                f"select ({rules}) keeps none of the {counts.width:,} different n-grams in this data. "
                "Loosen it in the recipe, or add data."
            )
        return Columns(columns, counts.width)
