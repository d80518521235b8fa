"""How close two texts are in their words, from TF-IDF weights.

With plain counts, the few words that a text keeps repeating decide the cosine, so it measures the topic. With damped
counts it measures how much of their vocabulary the texts share. Two posts on one election may share few words, so the
topic is also measured by latent semantic analysis of the reference.
"""

from collections.abc import Sequence

import numpy as np

from wordprint.style.passages import Passage
from wordprint.style.tokens import NUMBER
from wordprint.style.verification.scores.profiles import NgramProfile, ProfileIndex
from wordprint.style.verification.sides import Sides

_PIECES_A_DIMENSION, _LEAST_DIMENSIONS = 16, 5
"""The size of the latent space. It is 50 for a full reference, which served on news and blogs and was not tuned."""
_TINY = 1e-9


class Topics:
    """The document frequencies are those of the reference pieces. A case may exclude any of them."""

    def __init__(self, pieces: Sequence[Passage]) -> None:
        self._vocabularies = [np.unique(_words([piece])) for piece in pieces]
        self._all = np.sort(np.concatenate(self._vocabularies))
        profiles = [self.profile([piece], damped=False) for piece in pieces]
        self._index = ProfileIndex(profiles)
        self.cosines = self._index.similarities(profiles)
        values, vectors = np.linalg.eigh(self.cosines)
        kept = slice(-1 - max(len(pieces) // _PIECES_A_DIMENSION, _LEAST_DIMENSIONS), -1)  # All texts share the last.
        self._to_latent = vectors[:, kept] / np.sqrt(np.maximum(values[kept], _TINY))

    def profile(self, side: Sequence[Passage], damped: bool, usable: np.ndarray | None = None) -> NgramProfile:
        """Each word's count, or 1 + ln count, times ln((pieces + 1) / (pieces that have it + 1)), at length 1."""
        keys, counts = np.unique(_words(side), return_counts=True)
        pieces, holders = len(self._vocabularies), _occurrences(keys, self._all)
        if usable is not None and not usable.all():
            excluded = np.concatenate([self._vocabularies[at] for at in np.flatnonzero(~usable)])
            pieces, holders = int(usable.sum()), holders - _occurrences(keys, np.sort(excluded))
        weights = (1 + np.log(counts) if damped else counts) * np.log((pieces + 1) / (holders + 1))
        return NgramProfile(keys, (weights / max(np.linalg.norm(weights), _TINY)).astype(np.float32))

    def shared_vocabulary(self, sides: Sides, usable: np.ndarray) -> float:
        return _cosine(*(self.profile(side, True, usable) for side in (sides.known, sides.questioned)))

    def closeness(self, sides: Sides, usable: np.ndarray) -> np.ndarray:
        """The root of the cosine with plain counts, and the cosine in the latent space."""
        profiles = [self.profile(side, False, usable) for side in (sides.known, sides.questioned)]
        first, second = self._index.similarities(profiles)[:, usable] @ self._to_latent[usable]
        latent = first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), _TINY**2)
        return np.array([np.sqrt(_cosine(*profiles)), latent])


def _cosine(first: NgramProfile, second: NgramProfile) -> float:
    _, ours, theirs = np.intersect1d(first.keys, second.keys, assume_unique=True, return_indices=True)
    return float(first.roots[ours].astype(float) @ second.roots[theirs])


def _words(side: Sequence[Passage]) -> np.ndarray:
    return np.concatenate([piece.tokens.keys[piece.tokens.shapes < NUMBER] for piece in side])


def _occurrences(keys: np.ndarray, among_sorted: np.ndarray) -> np.ndarray:
    return np.searchsorted(among_sorted, keys, "right") - np.searchsorted(among_sorted, keys)
