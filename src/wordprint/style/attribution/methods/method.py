"""What every method of attribution provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.style.passages import Passage

NO_WORK = -1
"""In place of a work's number, this says that no work is to be left out."""


@dataclass(frozen=True, eq=False)
class CandidateScores:
    """A higher score means more like the candidate. About 0 means no more like them than like the others."""

    members: np.ndarray
    """Shape (members of the method, texts, candidates)."""
    resemblance: np.ndarray
    """Texts by candidates: the form of the scores that best tells a candidate's text from a stranger's."""
    distances: np.ndarray | None = None
    without_author: "CandidateScores | None" = None
    """The scores with all of each text's author left out, who gets minus infinity."""

    @property
    def overall(self) -> np.ndarray:
        return self.members.mean(axis=0)

    def first(self, count: int) -> "CandidateScores":
        """The scores of the first `count` candidates."""
        return self._select(np.s_[..., :count])

    def take(self, rows: np.ndarray) -> "CandidateScores":
        """The scores of these texts."""
        return self._select(np.s_[..., rows, :])

    def _select(self, index: tuple[Any, ...]) -> "CandidateScores":
        return CandidateScores(
            self.members[index],
            self.resemblance[index],
            None if self.distances is None else self.distances[index],
            self.without_author and self.without_author._select(index),
        )


@dataclass(frozen=True, eq=False)
class WordContributions:
    """The words that did most to put one candidate before another, strongest first."""

    names: list[str]
    vocabulary: Vocabulary
    """The vocabulary of just these words, in the same order."""
    weights: np.ndarray


class AttributionMethod(ABC):
    members: tuple[str, ...]
    """The names of the parts whose scores are averaged."""

    @abstractmethod
    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> CandidateScores:
        """Score each text with its entry in `works` left out of the known texts.

        Given the true `authors`, also score each text with its author left out.
        """

    @abstractmethod
    def contributions(
        self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int
    ) -> list[WordContributions]:
        """For each text, up to `most` words that favour the first of its pair of candidates over the second."""


def top_positive(weights: np.ndarray, most: int) -> np.ndarray:
    """The places of the largest weights above 0, largest first."""
    top = np.argpartition(-weights, most)[:most] if len(weights) > most else np.arange(len(weights))
    top = top[np.argsort(-weights[top], kind="stable")]
    return top[weights[top] > 0]
