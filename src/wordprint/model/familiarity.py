"""Lowering confidence on texts that are unlike any that the model learnt from.

A classifier only weighs labels against each other, so gibberish or another language can get a sure answer. Each source
of features therefore measures how close a text is to the training texts: by the share of its n-grams that are known,
or by the cosine of its embedding with the nearest centre. Two numbers follow from those measures.

Familiarity runs from 0 to 1. It is 1 for the median training text, 0.5 at their 1st percentile, and 0 as far again
below. It is a weighted mean over the sources, so that slight doubts from several of them add up. A source that finds a
text far below its own 1st percentile, or no closer than texts on unrelated subjects are, overrules the others.

Trust is the weight of the classifier's probabilities in their mean with a uniform guess. It follows from familiarity.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.target_kinds import TargetKind, sigmoid
from wordprint.features.block import Features

LEAST_FAMILIAR = 0.45
"""A text that is less familiar than this is declined at any precision. Under 1% of the training texts usually are."""

# These were chosen on parts of the training files of 12 sets, with new books, new bloggers and texts of other sets as
# the new texts. They halve the sure answers to off-topic texts, and cost the other texts 0.005 in log loss.
_TRUST_BY_FAMILIARITY = (0.25, 0.65)  # Trust is 0 at the first familiarity, and 1 from the second.
_OVERRULING = (0.45, 0.85)  # Likewise for one source's measure, as a multiple of its 1st percentile.
_LOGIT_UNUSUAL, _LOGIT_TYPICAL = 2.2, 5.3  # By the embedding alone, trust is 0.9 at that percentile and 0.995 at best.
_LEAST_TRUST = 0.01  # This is enough to keep the labels in their order.

LEAST_COSINE_SPREAD = 0.05
"""The distance from an embedding's median to its 1st percentile counts as at least this. Long texts hardly differ in
how close they are, but a new book differs from them all."""


@dataclass(frozen=True)
class ClosenessScale:
    """How close the training texts are to each other, by one source's measure."""

    first_percentile: float = 0.0
    embedding_median: float | None = None
    """The median, if the source is an embedding. Trust then also falls gradually below it."""
    trust_range: tuple[float, float] | None = None
    """For embeddings, the closeness at which trust is 0, and the closeness from which it is 1."""
    median: float = 0.0
    slope: float = 0.0
    """Familiarity changes by this times the measure's distance from its median."""

    def limit(self, closeness: np.ndarray) -> np.ndarray:
        """The most familiarity and trust that this source allows. It is 1 for nearly every training text."""
        if self.first_percentile <= 0:
            return np.ones(len(closeness))
        ramp = np.interp(closeness / self.first_percentile, _OVERRULING, [0, 1])
        return np.minimum(ramp, np.interp(closeness, self.trust_range, [0, 1])) if self.trust_range else ramp

    def trust(self, closeness: np.ndarray) -> np.ndarray:
        """A text on a neighbouring topic uses known words, so only its embedding gives it away, and only by degrees."""
        if self.first_percentile <= 0 or self.embedding_median is None:
            return self.limit(closeness)
        spread = max(self.embedding_median - self.first_percentile, LEAST_COSINE_SPREAD)
        place = (closeness.astype(float) - self.embedding_median) / spread
        return self.limit(closeness) * sigmoid(_LOGIT_TYPICAL + place * (_LOGIT_TYPICAL - _LOGIT_UNUSUAL))


def familiarity_and_trust(
    features: Sequence[Features], scales: Sequence[ClosenessScale]
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's familiarity, and the trust in its scores. A text in which no source finds anything gets 0."""
    pairs = zip(features, scales, strict=True)
    sources = [(each.closeness, scale) for each, scale in pairs if each.closeness is not None]
    if not sources:
        return np.ones(features[0].matrix.shape[0]), np.ones(features[0].matrix.shape[0])
    anything = np.any([each > 0 for each, _ in sources], axis=0)
    joint = 1 + np.sum([scale.slope * (each.astype(float) - scale.median) for each, scale in sources], axis=0)
    familiarity = np.min([np.maximum(joint, 0), *(scale.limit(each) for each, scale in sources)], axis=0)
    joint_trust = np.interp(joint, _TRUST_BY_FAMILIARITY, [0, 1])
    trust = np.min([joint_trust, *(scale.trust(each) for each, scale in sources)], axis=0)
    return familiarity * anything, trust * anything


def probabilities(logits: np.ndarray, trust: np.ndarray, kind: TargetKind, never_empty: bool) -> np.ndarray:
    """The probabilities of texts by labels. They move from the logits' own toward a guess as trust falls."""
    return kind.shrink(kind.link(logits.astype(np.float64)), np.maximum(trust, _LEAST_TRUST), never_empty)
