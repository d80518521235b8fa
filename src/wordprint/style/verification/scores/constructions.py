"""The pairs of masked tokens that weighed most in the grammar score."""

import numpy as np

from wordprint.style.masking import Mask
from wordprint.style.passages import joined
from wordprint.style.tokens import Tokens, ngram_keys
from wordprint.style.verification.results import Construction
from wordprint.style.verification.scores.reference import masked
from wordprint.style.verification.sides import Sides

_MOST_SHOWN = 10
_CONTEXT_TOKENS = 4


def _word_boundary(tokens: Tokens, at: int, step: int) -> int:
    """The nearest token in this direction that follows a space, so that `don't` or `1,200` is quoted whole.

    In a script with no spaces there is none nearby, and any token will do.
    """
    for each in range(at, at + step * 2 * _CONTEXT_TOKENS, step):
        if not 0 < each < len(tokens.keys) or tokens.utf8[tokens.starts[each] - 1] <= ord(" "):
            return each
    return at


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
            example=questioned.text(
                _word_boundary(questioned, first - _CONTEXT_TOKENS, -1),
                _word_boundary(questioned, first + 2 + _CONTEXT_TOKENS, 1),
            ),
        )

    return tuple(
        tuple(describe(at) for at in np.argsort(-signed, kind="stable")[:_MOST_SHOWN] if signed[at] > 0)
        for signed in (weights, -weights)
    )
