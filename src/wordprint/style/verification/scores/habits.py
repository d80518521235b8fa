"""A cosine in which the reference decides how much each n-gram counts.

An n-gram is a habit as far as one author's pieces agree on it, less as far as different authors' pieces on one topic
do. Agreement is the correlation of its root frequency over such pairs of pieces:

    weight = max(correlation for one author - correlation for one topic + floor, 0) / standard deviation

The constants were chosen on news and blogs (docs/benchmarks/verification.md).
"""

from collections.abc import Callable, Sequence

import numpy as np

from wordprint.runtime.kernels import kernel
from wordprint.style.passages import Passage
from wordprint.style.verification.scores.profiles import NgramProfile
from wordprint.style.verification.sides import Sides

_MOST_NGRAMS = 12_000
"""Only this many n-grams are weighed, those that most pieces have."""
_LEAST_SHARE = 0.01
"""An n-gram must be in this share of the pieces, and in two at least."""
_BY_AUTHOR, _BY_TOPIC = 8, 3
"""Each piece is paired with up to this many more by its author, and with this many by others, the closest in topic."""
_YARDSTICKS = 100
"""A cosine is measured in standard deviations of each side's cosines with this many pieces."""
_TINY = 1e-12


@kernel
def _add_products(rows: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    for at in range(len(pairs)):
        first, second = rows[pairs[at, 0]], rows[pairs[at, 1]]
        for column in range(len(out)):
            out[column] += first[column] * second[column]


class _PairProducts:
    """The mean product of each column over pairs of rows, from which any rows can be left out."""

    def __init__(self, rows: np.ndarray, pairs: np.ndarray) -> None:
        self._rows, self._pairs = rows, np.ascontiguousarray(pairs, np.int64)
        self._total = self._sum(self._pairs)

    def _sum(self, pairs: np.ndarray) -> np.ndarray:
        total = np.zeros(self._rows.shape[1])
        _add_products(self._rows, pairs, total)
        return total

    def mean(self, usable: np.ndarray) -> tuple[np.ndarray, int]:
        """The means, and how many rows they rest on."""
        kept = usable[self._pairs].all(axis=1)
        return (self._total - self._sum(self._pairs[~kept])) / max(kept.sum(), 1), len(np.unique(self._pairs[kept]))


class Habits:
    """Fitted to the reference pieces, given their authors and their closeness in topic. A case may exclude any."""

    def __init__(
        self,
        pieces: Sequence[Passage],
        view: Callable[[Passage], NgramProfile],
        authors: np.ndarray,
        closeness: np.ndarray,
    ) -> None:
        self._view, profiles = view, [view(piece) for piece in pieces]
        keys, holders = np.unique(np.concatenate([each.keys for each in profiles]), return_counts=True)
        chosen = np.sort(np.argsort(-holders, kind="stable")[:_MOST_NGRAMS])
        self._keys, self._holders = keys[chosen], holders[chosen]
        self._centred = np.array([*map(self._roots, profiles)])
        self._mean = self._centred.mean(axis=0)
        self._centred -= self._mean
        itself = np.column_stack([np.arange(len(pieces))] * 2)
        self._products = [
            _PairProducts(self._centred, pairs)
            for pairs in (itself, _pairs_by_author(authors), _pairs_by_topic(authors, closeness))
        ]

    def _roots(self, profile: NgramProfile) -> np.ndarray:
        places = np.searchsorted(self._keys, profile.keys).clip(max=len(self._keys) - 1)
        present, roots = self._keys[places] == profile.keys, np.zeros(len(self._keys), np.float32)
        roots[places[present]] = profile.roots[present]
        return roots

    def _weights(self, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each n-gram's weight, and its mean root frequency.

        The floor is the standard error of a correlation, so the fewer the pairs, the more alike the weights.
        """
        (squares, pieces), (by_author, paired), (by_topic, _) = (each.mean(usable) for each in self._products)
        excluded = self._centred[~usable]
        shift = -excluded.sum(axis=0) / pieces
        variance = np.maximum(squares - shift**2, _TINY)
        habit = (by_author - by_topic) / variance + paired**-0.5 if paired else np.ones(len(variance))
        common = self._holders - (excluded > -self._mean).sum(axis=0) >= max(_LEAST_SHARE * pieces, 2)
        return np.where(common, habit.clip(0) / np.sqrt(variance), 0), (self._mean + shift).astype(np.float32)

    def compare(self, sides: Sides, usable: np.ndarray) -> float:
        """The mean profile is projected out, and not subtracted, because a shorter text has less of it."""
        weights, mean = self._weights(usable)
        both = [
            np.mean([self._roots(self._view(piece)) for piece in side], axis=0)
            for side in (sides.known, sides.questioned)
        ]
        rows = np.vstack([mean, *both, self._centred[np.flatnonzero(usable)[:_YARDSTICKS]] + self._mean])
        rows *= np.sqrt(weights).astype(np.float32)
        products, squares = (rows[:3] @ rows.T).astype(float), np.einsum("ij,ij->i", rows, rows)
        along_mean = products[0] / np.sqrt(squares[0] + _TINY)
        lengths = np.sqrt(np.maximum(squares - along_mean**2, _TINY))
        cosines = ((products - np.outer(along_mean[:3], along_mean)) / lengths / lengths[:3, None])[1:]
        return float(np.mean(cosines[0, 2] / np.maximum(cosines[:, 3:].std(axis=1), 1e-3)))


def _pairs_by_author(authors: np.ndarray) -> np.ndarray:
    later = np.triu(authors[:, None] == authors, 1)
    return np.argwhere(later & (later.cumsum(axis=1) <= _BY_AUTHOR))


def _pairs_by_topic(authors: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    nearest = np.argsort(np.where(authors[:, None] == authors, 1, -closeness), kind="stable")[:, :_BY_TOPIC]
    pairs = np.column_stack([np.repeat(np.arange(len(authors)), nearest.shape[1]), nearest.ravel()])
    return pairs[authors[pairs[:, 0]] != authors[pairs[:, 1]]]
