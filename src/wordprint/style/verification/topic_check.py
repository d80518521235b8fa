"""Keeping a shared topic from passing for a shared author.

Two writers on one subject share more than its words. They share its numbers, names, tenses and pronouns, so even the
masked scores rise with the topic, and vary more. The check models both among different authors, and asks how far a case
stands above different authors who are as close in topic. Its constants were chosen on news, blogs and PAN 2014's
training cases (docs/benchmarks/verification.md).
"""

import numpy as np

from wordprint.style.verification.fusion import fit_fusion
from wordprint.style.verification.scores.reference import MASKED_SCORES, SCORES

_WEIGHTS = MASKED_SCORES / MASKED_SCORES.sum() + 2 * (np.array(SCORES) == "habits")
"""A case's likeness is this sum of the scores that a topic moves least, each in standard deviations."""
STRICTNESS = 0.92, 0.94, 0.96, 0.98, 1.0
"""To support one author, a case must stand above one of these shares of the pairs that were chosen by topic."""
_LEAST_Z = 1.4
"""Its z-score must also pass this."""
_LEAST_SPREAD = 0.5
"""The spread that is expected of a case is at least this share of the mean one."""
_MEAN_TO_STANDARD_DEVIATION = np.sqrt(np.pi / 2)
_ON_TOPIC_SHARE = 0.25
"""The share of other possible authors who are taken to write on the case's topic. It is a judgement, not tuned."""
_NO_SUPPORT = np.log10(1.9)
"""Just under the ratio of 2 at which weak support begins."""
_TINY = 1e-9


def _with_intercept(columns: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(columns)), columns])


class TopicCheck:
    """Fitted to calibration cases, of which those `on_topic` are by different authors and chosen to be close in topic.

    `topics` has a row for each case, and a column for each measure of closeness. The first is that of their words.
    """

    def __init__(
        self, scores: np.ndarray, topics: np.ndarray, same: np.ndarray, on_topic: np.ndarray, authors: np.ndarray
    ) -> None:
        self._closest = topics[~same, 0].max(initial=-1)
        if same.all():
            return
        closeness = _with_intercept(topics[~same])
        trends = np.linalg.lstsq(closeness, scores[~same])[0]
        residuals = scores[~same] - closeness @ trends
        self._weights = _WEIGHTS / np.maximum(residuals.std(axis=0), _TINY)
        self._trend = trends @ self._weights
        expected, spreads = closeness @ self._trend, np.abs(residuals @ self._weights) * _MEAN_TO_STANDARD_DEVIATION
        self._spread = np.linalg.lstsq(_with_intercept(expected), spreads)[0]
        self._least_spread = max(_LEAST_SPREAD * spreads.mean(), _TINY)
        z_scores = self._z_scores(scores, topics)
        self._on_topic_z = z_scores[on_topic] if on_topic.any() else np.zeros(1)
        self._fusion = fit_fusion(z_scores[:, None], same, authors, np.ones(1, bool))

    def _z_scores(self, scores: np.ndarray, topics: np.ndarray) -> np.ndarray:
        """How far each case's likeness is above what its topic leads one to expect, in standard deviations."""
        expected = _with_intercept(topics) @ self._trend
        spreads = np.maximum(_with_intercept(expected) @ self._spread, self._least_spread)
        return (scores @ self._weights - expected) / spreads

    def limits(self, scores: np.ndarray, topics: np.ndarray, strictness: float) -> np.ndarray:
        """The greatest log10 ratio that each of these cases may be given.

        If a share s of other authors write on the topic, and the ratio against them is R, the ratio against all other
        authors is at most R / s. It stays under 2 unless the case stands out from pairs that are as close in topic,
        which it cannot be shown to do if it is closer than any of them.
        """
        if self._closest < 0:
            return np.zeros(len(topics))
        z_scores = self._z_scores(scores, topics)
        least_z = max(_LEAST_Z, np.quantile(self._on_topic_z, strictness))
        stands_out = (z_scores > least_z) & (topics[:, 0] <= self._closest)
        ratios = self._fusion.ratios(z_scores[:, None]) - np.log10(_ON_TOPIC_SHARE)
        return np.clip(ratios, 0, np.where(stands_out, np.inf, _NO_SUPPORT))
