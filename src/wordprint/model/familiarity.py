"""Lowering confidence on texts that are unlike any that the model learnt from.

A classifier only weighs labels against each other, so gibberish or another language can get a sure answer. Each source
of features says how familiar a text is: the share of its n-grams that are known, or how near its meaning lies to the
training texts. Trust is whole down to the level of the least familiar 1% of training texts, and gone at half of that.
"""

from collections.abc import Iterable

import numpy as np

from wordprint.model.logistic import link

_UNUSUAL = 0.01
_LEAST_TRUST = 0.01  # Enough to keep the labels in their order.


def level(familiarity: np.ndarray | None) -> float:
    return 0.0 if familiarity is None else max(float(np.quantile(familiarity, _UNUSUAL)), 0.0)


def trust(signals: Iterable[tuple[np.ndarray | None, float]], rows: int) -> np.ndarray:
    """From 0 to 1, given each source's familiarity and its level."""
    told = [(familiarity, usual) for familiarity, usual in signals if familiarity is not None]
    total = np.ones(rows)
    for familiarity, usual in told:
        if usual > 0:
            total *= np.clip(2 * familiarity / usual - 1, 0, 1)
    return total * np.any([familiarity > 0 for familiarity, _ in told], axis=0) if told else total


def probabilities(logits: np.ndarray, trusted: np.ndarray, multi_label: bool) -> np.ndarray:
    """As trust falls, labels become equally likely or, where a text can have several, all unlikely."""
    share = np.maximum(trusted, _LEAST_TRUST)[:, None]
    return share * link(logits.astype(np.float64), multi_label) + (0 if multi_label else (1 - share) / logits.shape[1])
