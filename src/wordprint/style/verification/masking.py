"""Hiding what a text is about, in any language: only punctuation and the reference's commonest words stay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.style.verification.sides import CAPITAL, NUMBER, SMALL, SYMBOL, Passage

KEPT_WORDS = 200
_STAND_INS = {SMALL: "*", CAPITAL: "Name", NUMBER: "#"}


@dataclass(frozen=True, eq=False)
class Mask:
    kept: np.ndarray
    """The hashes of the words that stay, sorted."""

    def keeps(self, passage: Passage) -> np.ndarray:
        """Which tokens are among the kept words."""
        places = np.searchsorted(self.kept, passage.keys).clip(max=len(self.kept) - 1)
        return self.kept[places] == passage.keys

    def apply(self, passage: Passage) -> np.ndarray:
        """A key for each token: its own, or the number of its shape."""
        return np.where(self.keeps(passage) | (passage.shapes == SYMBOL), passage.keys, passage.shapes)

    def spell(self, passage: Passage, first: int, stop: int) -> str:
        keys = self.apply(passage.tokens(first, stop)).tolist()
        return " ".join(_STAND_INS.get(key) or passage.text(at, at + 1).lower() for at, key in enumerate(keys, first))


def common_words(pieces: Sequence[Passage]) -> Mask:
    """The words that most pieces have. A hero's name is frequent in one book, but not widespread."""
    found = [np.sort(piece.keys[piece.shapes != SYMBOL]) for piece in pieces]
    distinct = [keys[np.append(True, keys[1:] != keys[:-1])] for keys in found]
    keys, spread = np.unique(np.concatenate(distinct), return_counts=True)
    return Mask(np.sort(keys[np.argsort(-spread, kind="stable")[:KEPT_WORDS]]))
