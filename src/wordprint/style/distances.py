"""Distances between texts' word frequencies.

f is a percentage of all tokens, z its z-score by the sample standard deviation, n the number of words and i a word's
rank from 1.

    delta     sum |dz| / n                 simple    sum |d sqrt f|
    argamon   sqrt(sum dz^2) / n           wurzburg  1 - cos(z)
    eder      sum |dz| (n - i + 2) / n     cosine    1 - cos(f)
    minmax    1 - sum min(f) / sum max(f)
"""

from dataclasses import dataclass

import numpy as np

from wordprint.errors import SettingError
from wordprint.runtime.wording import option

DISTANCES = ("delta", "argamon", "eder", "simple", "wurzburg", "cosine", "minmax")
ON_Z_SCORES = ("delta", "argamon", "eder", "wurzburg")
_ANGLES = ("wurzburg", "cosine")


def check_distance(name: str, keyword: str = "distance", others: tuple[str, ...] = ()) -> None:
    if name not in (*others, *DISTANCES):
        raise SettingError(f"{option(keyword)} must be one of {', '.join((*others, *DISTANCES))}, not {name!r}.")


def z_scores(percent: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """A word that is equally frequent in all the reference texts tells nothing, and scores 0."""
    spread = reference.std(axis=0, ddof=1) if len(reference) > 1 else np.zeros(reference.shape[1])
    return (percent - reference.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)


@dataclass(frozen=True, eq=False)
class Distance:
    name: str
    reference: np.ndarray
    """The percentages, texts by words, that set the scale and that distances are measured to."""

    def table(self, percent: np.ndarray) -> np.ndarray:
        """The distance from each of these texts to each reference text."""
        left, right = self._points(percent)
        if self.name in _ANGLES:
            return np.maximum(1 - left @ right.T, 0)
        from scipy.spatial.distance import cdist

        if self.name == "argamon":
            return cdist(left, right)
        apart = cdist(left, right, "cityblock")
        if self.name == "minmax":  # max - min = |a - b| and max + min = a + b
            return 2 * apart / np.maximum(left.sum(axis=1)[:, None] + right.sum(axis=1) + apart, 1e-300)
        return apart

    def terms(self, percent: np.ndarray) -> np.ndarray:
        """Reference texts by words: what each word adds to the sum behind one text's distance."""
        left, right = self._points(percent[None])
        if self.name == "minmax":
            return np.abs(left - right) / np.maximum(np.maximum(left, right).sum(axis=1, keepdims=True), 1e-300)
        return np.abs(left - right) ** (2 if self.name in (*_ANGLES, "argamon") else 1)

    def _points(self, percent: np.ndarray) -> list[np.ndarray]:
        points, n = np.vstack([percent, self.reference]), percent.shape[1]
        if self.name in ON_Z_SCORES:
            points = z_scores(points, self.reference)
        if self.name in _ANGLES:
            points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
        elif self.name == "eder":
            points *= (n + 1 - np.arange(n)) / n
        elif self.name == "simple":
            points = np.sqrt(points)
        elif self.name != "minmax":
            points /= n
        return np.split(points, [len(percent)])


def pairwise_distances(percent: np.ndarray, name: str) -> np.ndarray:
    """The symmetric table of distances among texts that set their own scale."""
    upper = np.triu(Distance(name, percent).table(percent), 1)
    return upper + upper.T
