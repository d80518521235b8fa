"""Lowering confidence on texts that are unlike any that the model learnt from.

A classifier only weighs labels against each other, so gibberish or another language can get a sure answer. Each source
of features therefore measures how close a text is to the training texts: by the share of its n-grams that are known,
or by the cosine of its embedding with the nearest centre. Two numbers follow from those measures.

Familiarity runs from 0 to 1. It is 1 for the median training text, 0.5 at their 1st percentile, and 0 as far again
below. It is a weighted mean over the sources, so that slight doubts from several of them add up. A source that finds a
text far below its own 1st percentile, or no closer than texts on unrelated subjects are, overrules the others.

Trust is the weight of the classifier's probabilities in their mean with equal chances. It follows from familiarity.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.target_kinds import sigmoid, target_kind
from wordprint.features.block import Features

LEAST_FAMILIAR = 0.45
"""A text that is less familiar than this is declined at any precision. Under 1% of the training texts usually are."""

# These were chosen on parts of the training files of 12 sets, with new books, new bloggers and texts of other sets as
# the new texts. They halve the sure answers to off-topic texts, and cost the other texts 0.005 in log loss.
_TRUST_BY_FAMILIARITY = (0.25, 0.65)  # Trust is 0 at the first familiarity, and 1 from the second.
_OVERRULING = (0.45, 0.85)  # Likewise for one source's measure, as a multiple of its 1st percentile.
_LOGIT_UNUSUAL, _LOGIT_TYPICAL = 2.2, 5.3  # By the embedding alone, trust is 0.9 at that percentile and 0.995 at best.
_LEAST_TRUST = 0.01  # This is enough to keep the labels in their order.

# Long texts hardly differ in how close they are, but a new book differs from them all. So the distance from the median
# to the 1st percentile counts as at least this: a share of the median for n-grams, and a cosine for embeddings.
_LEAST_RELATIVE_SPREAD, _LEAST_COSINE_SPREAD = 0.15, 0.05
_LEAST_JOINT_SPREAD = 0.75  # The same for the mean over sources, in units of their own spreads.


@dataclass(frozen=True)
class Level:
    """How close the training texts are to each other, by one source's measure."""

    unusual: float = 0.0
    """The 1st percentile."""
    typical: float | None = None
    """The median, for embeddings only."""
    unrelated: tuple[float, float] | None = None
    """For embeddings, the closeness at which trust is 0, and the closeness from which it is 1."""
    median: float = 0.0
    slope: float = 0.0
    """Familiarity changes by this times the measure's distance from its median."""

    def limit(self, closeness: np.ndarray) -> np.ndarray:
        """The most familiarity and trust that this source allows. It is 1 for nearly every training text."""
        if self.unusual <= 0:
            return np.ones(len(closeness))
        ramp = np.interp(closeness / self.unusual, _OVERRULING, [0, 1])
        return np.minimum(ramp, np.interp(closeness, self.unrelated, [0, 1])) if self.unrelated else ramp

    def trust(self, closeness: np.ndarray) -> np.ndarray:
        """A text on a neighbouring topic uses known words, so only its embedding gives it away, and only by degrees."""
        if self.unusual <= 0 or self.typical is None:
            return self.limit(closeness)
        place = (closeness.astype(float) - self.typical) / max(self.typical - self.unusual, _LEAST_COSINE_SPREAD)
        return self.limit(closeness) * sigmoid(_LOGIT_TYPICAL + place * (_LOGIT_TYPICAL - _LOGIT_UNUSUAL))


def _level(closeness: np.ndarray, unrelated: float | None) -> Level:
    unusual, related, median = np.quantile(closeness, [0.01, 0.05, 0.5]).tolist()
    if unrelated is None:
        return Level(unusual, median=median)
    ends = unrelated, min(related, (unrelated + median) / 2)
    return Level(unusual, median, ends if ends[0] < ends[1] else None, median)


def levels(training: Sequence[Features], duplicates: np.ndarray) -> list[Level]:
    """One for each source. Only rows with no duplicate count, since a repeated text is no guide to new ones."""
    single = np.bincount(duplicates)[duplicates] == 1
    measured = {
        place: each.familiarity[single]
        for place, each in enumerate(training)
        if each.familiarity is not None and single.any()
    }
    found = {place: _level(closeness, training[place].unrelated) for place, closeness in measured.items()}
    if useful := {place: level for place, level in found.items() if level.median > 0}:
        slopes = _slopes(list(useful.values()))
        distance = sum(
            slope * (measured[place] - useful[place].median) for place, slope in zip(useful, slopes, strict=True)
        )
        slopes /= 2 * max(-float(np.quantile(distance, 0.01)), _LEAST_JOINT_SPREAD)
        found |= {
            place: replace(useful[place], slope=float(slope)) for place, slope in zip(useful, slopes, strict=True)
        }
    return [found.get(place, Level()) for place in range(len(training))]


def _slopes(sources: list[Level]) -> np.ndarray:
    """An embedding weighs as much as all the n-grams, among which the steadier measures weigh more."""
    embedding = np.array([each.typical is not None for each in sources])
    medians, unusual = np.array([(each.median, each.unusual) for each in sources]).T
    spreads = np.maximum(medians - unusual, np.where(embedding, _LEAST_COSINE_SPREAD, _LEAST_RELATIVE_SPREAD * medians))
    weights = ~embedding / spreads
    weights = weights / (weights.sum() or 1) + embedding
    return weights / weights.sum() / spreads


def assess(features: Sequence[Features], usual: Sequence[Level]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's familiarity, and the trust in its scores. A text in which no source finds anything gets 0."""
    pairs = zip(features, usual, strict=True)
    told = [(found.familiarity, level) for found, level in pairs if found.familiarity is not None]
    if not told:
        return np.ones(features[0].matrix.shape[0]), np.ones(features[0].matrix.shape[0])
    anything = np.any([each > 0 for each, _ in told], axis=0)
    joint = 1 + np.sum([level.slope * (each.astype(float) - level.median) for each, level in told], axis=0)
    familiarity = np.min([np.maximum(joint, 0), *(level.limit(each) for each, level in told)], axis=0)
    trust = np.min([np.interp(joint, _TRUST_BY_FAMILIARITY, [0, 1]), *(level.trust(each) for each, level in told)], 0)
    return familiarity * anything, trust * anything


def probabilities(logits: np.ndarray, trusted: np.ndarray, multi_label: bool, never_empty: bool = True) -> np.ndarray:
    """As trust falls, labels become equally likely or, where a text can have several, all unlikely.

    Where a text may have no label, all unlikely would be a sure answer, so having none gets one equal chance too.
    """
    share, labels = np.maximum(trusted, _LEAST_TRUST)[:, None], logits.shape[1]
    doubt = (1 - share) / labels if not multi_label else 0 if never_empty else (1 - share) / (labels + 1)
    return share * target_kind(multi_label).link(logits.astype(np.float64)) + doubt
