"""Comparing the two sides of a case with each other and with impostors, on one kind of n-gram."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.style.passages import Passage
from wordprint.style.verification.scores.profiles import NgramProfile, ProfileIndex

# docs/benchmarks/verification.md says which data the scores and their calibration were chosen on.
IMPOSTORS = 30
"""Each side is compared with this many of the reference pieces, the nearest to it."""
_RIDGE = 0.5
"""The penalty of the regression on the impostors. A piece's similarity to itself is 1."""
_TINY = 1e-9


@dataclass(frozen=True)
class ViewScores:
    margin: float
    """By how many standard deviations each side is closer to the other than to its nearest impostors."""
    residual: float
    """The cosine between the sides, once whatever the impostors can account for is taken out of both."""
    wins: float
    """The share of those nearest impostors that the other side beats."""
    remoteness: float
    """-ln of a piece's mean similarity to the impostors, averaged over each side and then over the two."""


@dataclass(frozen=True)
class Atypicality:
    cohesion: float
    """The mean residual cosine among the parts of one side. It is high if they share what the reference lacks."""
    remoteness: float
    """-ln of the parts' mean similarity to the impostors."""


class Impostors:
    """The reference pieces as impostors, in one view. A case may exclude any of them, with no new fit."""

    def __init__(self, pieces: Sequence[Passage], view: Callable[[Passage], NgramProfile]) -> None:
        self._view, profiles = view, [view(piece) for piece in pieces]
        self._index = ProfileIndex(profiles)
        self._among = self._index.similarities(profiles)
        self._inverse = np.linalg.inv(self._among + _RIDGE * np.eye(len(profiles)))

    def compare(self, known: Sequence[Passage], questioned: Sequence[Passage], usable: np.ndarray) -> ViewScores:
        both, split = [self._view(piece) for piece in (*known, *questioned)], len(known)
        within, across = ProfileIndex(both).similarities(both), self._index.similarities(both)
        margin, wins = _margin(*self._centred(within, across, usable), split)
        residual = float(self._residuals(within, across, usable)[:split, split:].mean())
        remote = -np.log(across[:, usable].mean(axis=1) + _TINY)
        return ViewScores(margin, residual, wins, float(remote[:split].mean() + remote[split:].mean()) / 2)

    def atypicality(self, parts: Sequence[Passage], usable: np.ndarray) -> Atypicality:
        profiles = [self._view(part) for part in parts]
        across = self._index.similarities(profiles)
        cosines = self._residuals(ProfileIndex(profiles).similarities(profiles), across, usable)
        cohesion = float(cosines[np.triu_indices(len(parts), 1)].mean())
        return Atypicality(cohesion, float(-np.log(across[:, usable].mean() + _TINY)))

    def _residuals(self, within: np.ndarray, across: np.ndarray, usable: np.ndarray) -> np.ndarray:
        left = within - self._explained(across, usable)
        lengths = np.sqrt(np.maximum(left.diagonal(), _TINY))
        return left / lengths / lengths[:, None]

    def _centred(self, within: np.ndarray, across: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Cosines about m, the mean impostor: (x - m).(y - m) = x.y - x.m - y.m + m.m."""
        weights = usable / usable.sum()
        theirs, ours = self._among @ weights, across @ weights
        middle = theirs @ weights
        within = within - ours - ours[:, None] + middle
        across = (across - theirs - ours[:, None] + middle)[:, usable]
        their_lengths = np.sqrt(np.maximum(self._among.diagonal() - 2 * theirs + middle, _TINY))[usable]
        lengths = np.sqrt(np.maximum(within.diagonal(), _TINY))
        return within / lengths / lengths[:, None], across / their_lengths / lengths[:, None]

    def _explained(self, across: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """B (G + ridge I)^-1 B' over the usable impostors: the part of each product that ridge regression predicts.

        With H the inverse over all of them and e the excluded ones, that is B H B' - (B H)_e H_ee^-1 (B H)_e'.
        """
        solved, out = across @ self._inverse, ~usable
        return solved @ across.T - solved[:, out] @ np.linalg.solve(self._inverse[np.ix_(out, out)], solved[:, out].T)


def _margin(within: np.ndarray, across: np.ndarray, split: int) -> tuple[float, float]:
    """The impostors method (Koppel and Winter, 2014), from both sides. A margin, unlike wins, has no ceiling."""
    between = within[:split, split:].mean()
    sides = np.stack([across[:split].mean(axis=0), across[split:].mean(axis=0)])
    nearest = np.sort(sides, axis=1)[:, -IMPOSTORS:]
    margins = (between - nearest.mean(axis=1)) / np.maximum(nearest.std(axis=1), _TINY)
    return float(margins.mean()), float((between > nearest).mean())
