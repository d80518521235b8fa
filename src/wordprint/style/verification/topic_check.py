"""Keeping a shared topic from passing for a shared author.

Two writers on one subject share more than its words. They share its numbers, names, tenses and pronouns, so even the
masked scores rise with the topic. The check takes out as much as they rise among different authors, and asks what is
left. Its constants were chosen on news and blogs (docs/benchmarks/verification.md).
"""

import numpy as np

from wordprint.style.verification.fusion import fit_fusion
from wordprint.style.verification.scores.reference import MASKED_SCORES

_NEAREST_SHARE, _LEAST_NEAREST = 0.4, 30
"""A case is set against this share of the different-author pairs, the nearest to it in topic, and at least 30."""
_SUPPORT_Z = 1.65
"""To support one author, a case must be this many standard deviations above those pairs, as 1 in 20 of them is."""
_ON_TOPIC_SHARE = 0.25
"""The share of other possible authors who are taken to write on the case's topic."""
_NO_SUPPORT = np.log10(1.9)
"""Just under the ratio of 2 at which weak support begins."""


class TopicCheck:
    """Fitted to calibration cases that include different authors' texts chosen to be close in topic."""

    def __init__(self, scores: np.ndarray, topics: np.ndarray, same: np.ndarray, authors: np.ndarray) -> None:
        self._topics = np.sqrt(topics[~same])
        self._trend = np.linalg.lstsq(np.vander(self._topics, 2), scores[~same])[0]
        self._fusion = fit_fusion(self._without_topic(scores, topics), same, authors, MASKED_SCORES)
        self._ratios = self._fusion.ratios(self._without_topic(scores, topics))[~same]

    def _without_topic(self, scores: np.ndarray, topics: np.ndarray) -> np.ndarray:
        return scores - np.vander(np.sqrt(topics), 2) @ self._trend

    def limits(self, scores: np.ndarray, topics: np.ndarray) -> np.ndarray:
        """The greatest log10 ratio that each of these cases may be given.

        If a share s of other authors write on the topic, and the ratio against them is R, the ratio against all other
        authors is at most R / s. It stays under 2 unless the case stands out from pairs that are as close in topic,
        which it cannot be shown to do if it is closer than any of them.
        """
        if not len(self._topics):
            return np.zeros(len(topics))
        ratios, roots = self._fusion.ratios(self._without_topic(scores, topics)), np.sqrt(topics)
        count = max(int(_NEAREST_SHARE * len(self._topics)), _LEAST_NEAREST)
        nearest = self._ratios[np.argsort(np.abs(self._topics - roots[:, None]), kind="stable")[:, :count]]
        stands_out = (ratios > nearest.mean(axis=1) + _SUPPORT_Z * nearest.std(axis=1)) & (roots <= self._topics.max())
        return np.clip(ratios - np.log10(_ON_TOPIC_SHARE), 0, np.where(stands_out, np.inf, _NO_SUPPORT))
