"""The constructions that weighed most with the grammar model."""

import numpy as np

from wordprint.style.verification import sides as passages
from wordprint.style.verification.masking import Mask
from wordprint.style.verification.results import Construction
from wordprint.style.verification.scores.reference import Sides

_SHOWN = 10
_CONTEXT = 4


def weightiest(sides: Sides, mask: Mask, token_ratios: np.ndarray) -> tuple[tuple[Construction, ...], ...]:
    """Those for one author, and those for two. A token's ratio goes to the pair that it ends."""
    questioned = passages.join(sides.questioned)
    known_pairs = passages.run_keys(mask.apply(passages.join(sides.known)), 2)
    keys, numbers = np.unique(passages.run_keys(mask.apply(questioned), 2), return_inverse=True)
    weights = np.bincount(numbers, token_ratios[1:])

    def describe(number: int) -> Construction:
        places = np.flatnonzero(numbers == number)
        first = int(places[np.argmax(token_ratios[places + 1] * weights[number])])
        return Construction(
            pattern=mask.spell(questioned, first, first + 2),
            weight=float(weights[number]),
            known=int((known_pairs == keys[number]).sum()),
            questioned=len(places),
            example=questioned.text(first - _CONTEXT, first + 2 + _CONTEXT),
        )

    return tuple(
        tuple(describe(at) for at in np.argsort(-signed, kind="stable")[:_SHOWN] if signed[at] > 0)
        for signed in (weights, -weights)
    )
