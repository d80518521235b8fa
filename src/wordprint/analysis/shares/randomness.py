"""Testing whether the labelled rows could be a random sample, by comparing them with the others.

Where the rows stand in the file is no evidence, since the first rows of a shuffled file are a random sample.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from wordprint.analysis.shares.subgroups import BLANK, Subgroups
from wordprint.corpus.corpus import Corpus
from wordprint.features.ngrams import NgramBlock
from wordprint.runtime.short_names import cut
from wordprint.text import buffers

# No tuning of these constants is recorded, so take them as judgements.
_WORDS = NgramBlock(orders=(1, 1), min_rows=5, max_features=5000)
_SHUFFLES = 199  # A sample counts as drawn by groups if it is more bunched than each of this many random ones.
_NAME_WIDTH = 40


@dataclass(frozen=True, eq=False)
class Traits:
    """Some properties of the scored rows."""

    values: Any
    """A sparse or dense matrix of rows by properties, from 0 to 1."""
    describe: Callable[[int, float, float], str]
    """A sentence, from a property's number and its means among the labelled rows and among the others."""


def drawn_by_groups(sample: np.ndarray, groups: np.ndarray, seed: int) -> bool:
    """Whether the sample, a mask, takes more of some groups and less of others than rows drawn one by one would."""
    sizes, count, random = np.bincount(groups), int(sample.sum()), np.random.default_rng([seed, 3])

    def bunching(rows: np.ndarray) -> float:
        """The sum over groups of (rows taken - rows expected)^2, less a constant."""
        taken = np.unique(groups[rows], return_counts=True)[1]
        return float((taken**2).sum() - 2 * count / len(groups) * sizes[groups[rows]].sum())

    observed = bunching(np.flatnonzero(sample))
    return all(bunching(random.choice(len(groups), count, replace=False)) < observed for _ in range(_SHUFFLES))


def one_hot(numbers: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(numbers)), numbers, np.arange(len(numbers) + 1)), (len(numbers), width))


def _ranks(values: np.ndarray) -> np.ndarray:
    """A column from 0 to 1, in which equal values share their rank."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right"))[:, None] / (2 * len(values))


def _against(own: float, others: float) -> str:
    digits = 0 if max(own, others) >= 0.1 else 1
    return f"{own:.{digits}%} of them and {others:.{digits}%} of the others"


def column_traits(column: Subgroups, rows: np.ndarray) -> Iterator[Traits]:
    """Each value of a column and, for months, how late a row is."""

    def value(at: int, own: float, others: float) -> str:
        shown = "blank" if column.values[at] == BLANK else cut(column.values[at], _NAME_WIDTH)
        return f"{column.column} is {shown} in {_against(own, others)}"

    yield Traits(one_hot(column.numbers[rows], len(column.values)), value)
    if column.times is not None:
        yield Traits(
            _ranks(np.nan_to_num(column.times[rows])),
            lambda _, own, others: f"they are {'later' if own > others else 'earlier'} by {column.column}",
        )


def _wording(words: sparse.csr_array, sample: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """How much each row's words are those that mark the sample in the other half of the rows.

    It adds up many small differences, none of which would show alone.
    """
    scores = np.zeros((len(sample), 1))
    for half in (halves, ~halves):
        own, taken = words[np.flatnonzero(half)], sample[half]
        if taken.any() and not half.all():
            rates = own.mean(axis=0)
            direction = (own.T @ (taken - taken.mean())) / (rates * (1 - rates) + 1 / taken.sum())
            scores[~half] = _ranks(words[np.flatnonzero(~half)] @ direction)
    return scores


class TextTraits:
    """The lengths and the words of the scored rows, which are found once however many samples are tested."""

    def __init__(self, corpus: Corpus) -> None:
        found = _WORDS.source().fit(corpus.table["text"])
        counts: Any = found.features.matrix
        self._words, self._names = (counts.to_scipy() > 0).astype(float), found.names
        self._lengths = _ranks(buffers.lengths(corpus.table["text"]))

    def of(self, sample: np.ndarray, units: np.ndarray, seed: int) -> list[Traits]:
        """Rows with the same number in `units` may have been drawn together."""

        def word(at: int, own: float, others: float) -> str:
            return f"{cut(self._names(np.array([at]))[0], _NAME_WIDTH)!r} is in {_against(own, others)}"

        halves = (np.random.default_rng([seed, 4]).random(units.max() + 1) < 0.5)[units]
        wording = _wording(self._words, sample, halves)
        # Each half is scored by the other, so the two tests are far from independent, and each stands alone.
        apart = np.where(np.stack([halves, ~halves], axis=1), wording, 0.5)
        return [
            Traits(self._lengths, lambda _, own, others: f"they are {'longer' if own > others else 'shorter'} texts"),
            Traits(self._words, word),
            Traits(apart, lambda *_: "they use different words"),
        ]


@dataclass(frozen=True, eq=False)
class ModelScores:
    """The labels and the model's probabilities, as scored rows by labels. They show rows chosen by their label."""

    labels: tuple[str, ...]
    truth: np.ndarray
    probabilities: np.ndarray
    exclusive: bool

    def _traits(self, values: np.ndarray, describe: Callable[[str, float, float], str]) -> Traits:
        """Of two labels that exclude each other, the second says nothing new, and would cost the test power."""
        values = values[:, :1] if self.exclusive and len(self.labels) == 2 else values
        return Traits(values, lambda at, own, others: describe(cut(self.labels[at], _NAME_WIDTH), own, others))

    @property
    def predicted(self) -> Traits:
        return self._traits(
            self.probabilities,
            lambda label, own, others: f"a model finds {'more' if own > others else 'less'} of {label} among them",
        )

    @property
    def given(self) -> Traits:
        return self._traits(self.truth, lambda label, own, others: f"the label is {label} in {_against(own, others)}")


def _design_effects(values: Any, variance: np.ndarray, sample: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """1 + correlation within groups * (size of a sampled row's group - 1), for each property."""
    mean, sizes = values.mean(axis=0), np.bincount(groups).astype(float)
    totals = one_hot(groups, len(sizes)).T @ values
    between = (totals * totals).sum(axis=0) - 2 * mean * (sizes @ totals) + mean**2 * (sizes @ sizes)
    correlation = (between / variance - len(groups)) / max(sizes @ (sizes - 1), 1)
    # Groups that were not drawn may be thinned among the scored rows, and the largest group may be among them.
    typical = max((np.bincount(groups[sample]) ** 2).sum() / sample.sum(), sizes @ sizes / len(groups))
    return 1 + np.clip(correlation, 0, 1) * (typical - 1)


def clear_difference(
    traits: list[Traits],
    sample: np.ndarray,
    among: np.ndarray,
    alpha: float,
    groups: np.ndarray | None = None,
    strata: np.ndarray | None = None,
) -> str | None:
    """The clearest way in which the sample differs from the other rows that `among` marks, or None.

    A true random sample gets an answer with a probability under `alpha`, which is divided among the properties. A mean
    is tested as a binomial share of as many rows as would give its variance, since a rare word's is far from normal.
    With `strata`, the rows are weighted so that each stratum counts for as much as it does in the sample.
    """
    rows, taken = np.flatnonzero(among), sample[among]
    size, found = int(taken.sum()), []
    stratum = np.zeros(len(rows), int) if strata is None else strata[rows]
    weights = np.bincount(stratum, taken)[stratum] / np.bincount(stratum)[stratum] / max(size, 1)
    for each in traits if 0 < size < len(rows) else ():
        values = each.values[rows].astype(float)
        mean, own = np.clip(values.T @ weights, 0, 1), (values.T @ taken) / size
        variance = np.maximum((values * values).T @ weights - mean**2, 1e-12)
        effect = 1.0 if groups is None else _design_effects(values, variance, taken, groups[among])
        # The smaller side is tested, because a binomial describes a small part of the rows best.
        others = np.clip((mean * len(rows) - own * size) / (len(rows) - size), 0, 1)
        count, side = (size, own) if 2 * size <= len(rows) else (len(rows) - size, others)
        trials = count * mean * (1 - mean) / variance / effect
        # The finite population correction would thin the tails of rare counts too much.
        if not sparse.issparse(values):
            trials /= 1 - count / len(rows)
        hits, misses = trials * side + 1e-9, trials * (1 - side) + 1e-9
        tails = np.minimum(special.betainc(hits, misses + 1, mean), special.betainc(misses, hits + 1, 1 - mean))
        tails = np.where(variance > 1e-9, np.nan_to_num(tails, nan=1.0), 1.0)
        if len(tails) and (p_value := 2 * tails.min() * len(tails) * len(traits)) < alpha:
            at = int(tails.argmin())
            found.append((p_value, each.describe(at, float(own[at]), float(others[at]))))
    return min(found, key=lambda each: each[0])[1] if found else None
