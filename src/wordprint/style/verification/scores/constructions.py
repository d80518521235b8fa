"""The pairs of masked tokens that weighed most in the grammar score."""

import numpy as np

from wordprint.style.masking import Mask
from wordprint.style.passages import joined
from wordprint.style.tokens import ngram_keys
from wordprint.style.verification.results import Construction
from wordprint.style.verification.scores.reference import masked
from wordprint.style.verification.sides import Sides

_MOST_SHOWN = 10
_CONTEXT_TOKENS = 4


def top_constructions(sides: Sides, mask: Mask, token_ratios: np.ndarray) -> tuple[tuple[Construction, ...], ...]:
    """Those that speak for one author, and those that speak for two. A token's ratio goes to the pair that it ends."""
    questioned, known_pairs = joined(sides.questioned).tokens, ngram_keys(masked(mask, sides.known), 2)
    keys, numbers = np.unique(ngram_keys(masked(mask, sides.questioned), 2), return_inverse=True)
    weights = np.bincount(numbers, token_ratios[1:])

    def describe(number: int) -> Construction:
        places = np.flatnonzero(numbers == number)
        first = int(places[np.argmax(token_ratios[places + 1] * weights[number])])
        return Construction(
            pattern=mask.spell(questioned, first, first + 2),
            weight=float(weights[number]),
            known=int((known_pairs == keys[number]).sum()),
            questioned=len(places),
            example=questioned.text(first - _CONTEXT_TOKENS, first + 2 + _CONTEXT_TOKENS),
        )

    return tuple(
        tuple(describe(at) for at in np.argsort(-signed, kind="stable")[:_MOST_SHOWN] if signed[at] > 0)
        for signed in (weights, -weights)
    )
