"""Hiding what a text is about, in any language: only the most widespread tokens are kept.

This is Stamatatos's text distortion, on whole tokens. What is left is grammar and punctuation: "Of the *, which".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.style.tokens import CAPITALISED, LOWER, NUMBER, TOKENS, Tokens

_PLACEHOLDERS = {LOWER: "*", CAPITALISED: "Name", NUMBER: "#"}


@dataclass(frozen=True, eq=False)
class Mask:
    kept: Vocabulary

    @staticmethod
    def fit(pieces: Sequence[np.ndarray], size: int, power: float = 0) -> "Mask":
        """Keep the `size` tokens with the greatest sum of count ** power over the pieces, which are arrays of keys.

        A power of 0 is document frequency. A low power passes over a hero's name, which is frequent in one book only.
        """
        keys, counts = map(np.concatenate, zip(*(np.unique(each, return_counts=True) for each in pieces), strict=True))
        keys, columns = np.unique(keys, return_inverse=True)
        # Sums of float32 terms are exact in float64, so a tie stays a tie whatever the order of the pieces.
        chosen = np.argsort(-np.bincount(columns, counts.astype(np.float32) ** power), kind="stable")[:size]
        return Mask(Vocabulary(TOKENS, keys[np.sort(chosen)]))

    def keeps(self, keys: np.ndarray) -> np.ndarray:
        return self.kept.columns(keys) >= 0

    def apply(self, keys: np.ndarray, shapes: np.ndarray | np.uint64) -> np.ndarray:
        """Each token's key if it is kept, and otherwise its shape."""
        return np.where(self.keeps(keys), keys, shapes)

    def spell(self, tokens: Tokens, start: int, stop: int) -> str:
        """The readable form of these tokens when they are masked."""
        keys = self.apply(tokens.keys[start:stop], tokens.shapes[start:stop]).tolist()
        return " ".join(_PLACEHOLDERS.get(key) or tokens.text(at, at + 1).lower() for at, key in enumerate(keys, start))
