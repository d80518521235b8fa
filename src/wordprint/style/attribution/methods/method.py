"""What every method of attribution provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.features.vocabulary import Vocabulary
from wordprint.style.passages import Passage

NOTHING = -1
"""In place of a work or an author to leave out."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Higher is more like the candidate, and about 0 is no more than like the others."""

    members: np.ndarray
    """Members of the method by texts by candidates."""
    strangers: np.ndarray
    """Texts by candidates, with all of the text's author left out. That author gets minus infinity."""
    distances: np.ndarray | None = None

    @property
    def overall(self) -> np.ndarray:
        return self.members.mean(axis=0)


@dataclass(frozen=True, eq=False)
class Pull:
    """The words that did most to put one candidate before another, strongest first."""

    names: list[str]
    vocabulary: Vocabulary
    """Of just these words."""
    weights: np.ndarray


class AttributionMethod(ABC):
    members: tuple[str, ...]

    @abstractmethod
    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> Scores:
        """Score each text with its entry in `works` left out of the known texts. `authors` asks for `strangers`."""

    @abstractmethod
    def pulls(self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int) -> list[Pull]:
        """For each text, what favours the first of its pair of candidates over the second."""


def strongest(weights: np.ndarray, most: int) -> np.ndarray:
    """The places of the largest weights above 0, largest first."""
    top = np.argpartition(-weights, most)[:most] if len(weights) > most else np.arange(len(weights))
    top = top[np.argsort(-weights[top], kind="stable")]
    return top[weights[top] > 0]
