"""Lowering confidence on texts that are unlike any that the model learnt from.

A classifier only weighs labels against each other, so gibberish or another language can get a sure answer. Each source
of features says how familiar a text is: the share of its n-grams that are known, or how near its meaning lies to the
training texts. The level is that of the least familiar 1% of training texts. Trust is whole down to 0.85 of it, which
leaves room for a new book or a new month, and is gone at 0.45 of it. The most doubtful source decides.

A text on a neighbouring topic uses known words, so only its meaning gives it away, and only by degrees. For that
source trust also slopes, along a logistic curve, from 0.995 at the median to 0.9 at that level.
And it falls to nothing at the closeness that unrelated texts have, if 95% of the training texts are closer than that.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wordprint.features.block import Features
from wordprint.model.logistic import link

_UNUSUAL, _RELATED = 0.01, 0.05
_NO_TRUST, _WHOLE_TRUST = 0.45, 0.85
_LOGIT_UNUSUAL, _LOGIT_TYPICAL = 2.2, 5.3
_LEAST_SPREAD = 0.05
_LEAST_TRUST = 0.01  # Enough to keep the labels in their order.


@dataclass(frozen=True)
class Level:
    """How familiar the training texts are to each other."""

    unusual: float = 0.0
    typical: float | None = None
    unrelated: tuple[float, float] | None = None
    """Where trust is gone, and where it is whole. These two are only for meaning."""

    def trust(self, familiarity: np.ndarray) -> np.ndarray:
        if self.unusual <= 0:
            return np.ones(len(familiarity))
        ramp = np.interp(familiarity / self.unusual, [_NO_TRUST, _WHOLE_TRUST], [0, 1])
        if self.typical is None:
            return ramp
        if self.unrelated:
            ramp = np.minimum(ramp, np.interp(familiarity, self.unrelated, [0, 1]))
        place = (familiarity.astype(float) - self.typical) / max(self.typical - self.unusual, _LEAST_SPREAD)
        return ramp * link(_LOGIT_TYPICAL + place * (_LOGIT_TYPICAL - _LOGIT_UNUSUAL), multi_label=True)


def level(training: Features, duplicates: np.ndarray) -> Level:
    """From the rows that have no duplicate: a text that is there twice is wholly familiar, and no guide to new ones."""
    single = np.bincount(duplicates)[duplicates] == 1
    if training.familiarity is None or not single.any():
        return Level()
    unusual, related, typical = np.quantile(training.familiarity[single], [_UNUSUAL, _RELATED, 0.5]).tolist()
    if training.unrelated is None:
        return Level(unusual)
    ends = training.unrelated, min(related, (training.unrelated + typical) / 2)
    return Level(unusual, typical, ends if ends[0] < ends[1] else None)


def trust(signals: Iterable[tuple[Features, Level]], rows: int) -> np.ndarray:
    """From 0 to 1. A text in which no source finds anything gets none."""
    told = [(found.familiarity, usual) for found, usual in signals if found.familiarity is not None]
    if not told:
        return np.ones(rows)
    return np.min([usual.trust(each) for each, usual in told], axis=0) * np.any([each > 0 for each, _ in told], axis=0)


def probabilities(logits: np.ndarray, trusted: np.ndarray, multi_label: bool, never_empty: bool = True) -> np.ndarray:
    """As trust falls, labels become equally likely or, where a text can have several, all unlikely.

    Where a text may have no label, all unlikely would be a sure answer, so having none gets one equal chance too.
    """
    share, labels = np.maximum(trusted, _LEAST_TRUST)[:, None], logits.shape[1]
    doubt = (1 - share) / labels if not multi_label else 0 if never_empty else (1 - share) / (labels + 1)
    return share * link(logits.astype(np.float64), multi_label) + doubt
