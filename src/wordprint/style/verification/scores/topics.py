"""The cosine between the TF-IDF weights of two texts' words.

With plain counts, the few words that a text keeps repeating decide it, so it measures the topic. With damped counts it
measures how much of their vocabulary the texts share.
"""

from collections.abc import Sequence

import numpy as np

from wordprint.style.passages import Passage
from wordprint.style.tokens import NUMBER
from wordprint.style.verification.scores.profiles import NgramProfile
from wordprint.style.verification.sides import Sides


class Topics:
    """The document frequencies are those of the reference pieces. A case may exclude any of them."""

    def __init__(self, pieces: Sequence[Passage]) -> None:
        self._vocabularies = [np.unique(_words([piece])) for piece in pieces]
        self._all = np.sort(np.concatenate(self._vocabularies))

    def profile(self, side: Sequence[Passage], damped: bool, usable: np.ndarray | None = None) -> NgramProfile:
        """Each word's count, or 1 + ln count, times ln((pieces + 1) / (pieces that have it + 1)), at length 1."""
        keys, counts = np.unique(_words(side), return_counts=True)
        pieces, holders = len(self._vocabularies), _occurrences(keys, self._all)
        if usable is not None and not usable.all():
            excluded = np.concatenate([self._vocabularies[at] for at in np.flatnonzero(~usable)])
            pieces, holders = int(usable.sum()), holders - _occurrences(keys, np.sort(excluded))
        weights = (1 + np.log(counts) if damped else counts) * np.log((pieces + 1) / (holders + 1))
        return NgramProfile(keys, (weights / max(np.linalg.norm(weights), 1e-9)).astype(np.float32))

    def cosine(self, sides: Sides, damped: bool, usable: np.ndarray) -> float:
        first, second = (self.profile(side, damped, usable) for side in (sides.known, sides.questioned))
        _, ours, theirs = np.intersect1d(first.keys, second.keys, assume_unique=True, return_indices=True)
        return float(first.roots[ours].astype(float) @ second.roots[theirs])


def _words(side: Sequence[Passage]) -> np.ndarray:
    return np.concatenate([piece.tokens.keys[piece.tokens.shapes < NUMBER] for piece in side])


def _occurrences(keys: np.ndarray, among_sorted: np.ndarray) -> np.ndarray:
    return np.searchsorted(among_sorted, keys, "right") - np.searchsorted(among_sorted, keys)
