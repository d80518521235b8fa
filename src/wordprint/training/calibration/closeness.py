"""Measuring how close the training texts are to each other, which `model/familiarity.py` holds new texts against."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordprint.features.block import Features
from wordprint.model.familiarity import LEAST_COSINE_SPREAD, ClosenessScale

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
# As with `LEAST_COSINE_SPREAD`, the distance from the median to the 1st percentile counts as at least this.
_LEAST_RELATIVE_SPREAD = 0.15  # For n-grams, it is a share of the median.
_LEAST_JOINT_SPREAD = 0.75  # For the mean over sources, it is in units of their own spreads.
# Where nearly every text is repeated, the 1st percentile cannot be measured, and is taken to be this share of the
# median. That is low enough to doubt only text in which next to nothing is known, such as gibberish.
_FEWEST_SINGLE, _ASSUMED_FIRST_PERCENTILE = 10, 0.15


def fit_closeness(training: Sequence[Features], duplicates: np.ndarray) -> list[ClosenessScale]:
    """A scale for each source. Only rows with no duplicate count, since a repeated text is no guide to new ones."""
    if not len(duplicates):
        return [ClosenessScale() for _ in training]
    single = np.bincount(duplicates)[duplicates] == 1
    if single.sum() < min(_FEWEST_SINGLE, len(single) / 2):
        medians = (0.0 if each.closeness is None else float(np.median(each.closeness)) for each in training)
        return [ClosenessScale(_ASSUMED_FIRST_PERCENTILE * median) for median in medians]
    measured = {at: each.closeness[single] for at, each in enumerate(training) if each.closeness is not None}
    scales = {at: _scale(closeness, training[at].unrelated) for at, closeness in measured.items()}
    if useful := [at for at, scale in scales.items() if scale.median > 0]:
        slopes = _slopes([scales[at] for at in useful])
        distance = sum(slope * (measured[at] - scales[at].median) for at, slope in zip(useful, slopes, strict=True))
        slopes /= 2 * max(-float(np.quantile(distance, 0.01)), _LEAST_JOINT_SPREAD)
        scales |= {at: replace(scales[at], slope=float(slope)) for at, slope in zip(useful, slopes, strict=True)}
    return [scales.get(at, ClosenessScale()) for at in range(len(training))]


def _scale(closeness: np.ndarray, unrelated: float | None) -> ClosenessScale:
    first_percentile, fifth_percentile, median = np.quantile(closeness, [0.01, 0.05, 0.5]).tolist()
    if unrelated is None:
        return ClosenessScale(first_percentile, median=median)
    ends = unrelated, min(fifth_percentile, (unrelated + median) / 2)
    return ClosenessScale(first_percentile, median, ends if ends[0] < ends[1] else None, median)


def _slopes(scales: list[ClosenessScale]) -> np.ndarray:
    """The embeddings weigh as much as all the n-grams, among which the steadier measures weigh more."""
    embedding = np.array([each.embedding_median is not None for each in scales])
    medians, lows = np.array([(each.median, each.first_percentile) for each in scales]).T
    spreads = np.maximum(medians - lows, np.where(embedding, LEAST_COSINE_SPREAD, _LEAST_RELATIVE_SPREAD * medians))
    weights = ~embedding / spreads
    weights = weights / (weights.sum() or 1) + embedding / (embedding.sum() or 1)
    return weights / weights.sum() / spreads
