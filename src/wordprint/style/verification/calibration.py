"""From scores to a likelihood ratio, on cases whose answer is known, and how well that does on new authors.

The calibration was chosen on PAN 2014, news and blogs (docs/benchmarks/verification.md).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.metrics.roc import roc_auc
from wordprint.style.verification.fusion import LinearFusion, bounded, effective_authors, find_bounds, fit_fusion
from wordprint.style.verification.genre_check import GenreCheck
from wordprint.style.verification.results import LEAST_SUPPORT, CalibrationSummary, HeldOutCase
from wordprint.style.verification.scores.reference import MASKED_SCORES, SCORES
from wordprint.style.verification.topic_check import STRICTNESS, TopicCheck

LEAST_CASES = 5
"""A calibration needs this many same-author cases, and as many different-author ones."""

_FOLDS = 10
_UNSEEN_AUTHORS = 3
"""The Cllr to expect is averaged as if this many more authors had been tried, on whom the method did nothing."""
_MOST_FALSE_SUPPORT = 0.1
"""The topic check is made stricter until at most this share of held-out pairs that are close in topic get support."""
_CHANCE_Z = 1.65
"""An AUC must be this many standard errors above a half, as it is by chance one time in 20."""


@dataclass(frozen=True, eq=False)
class ScoredCase:
    """A calibration case, with the measures of its `PairScores`."""

    id: str
    same: bool
    authors: tuple[int, int]
    """The authors of the known and of the questioned side."""
    words: tuple[int, int]
    scores: np.ndarray
    atypicality: np.ndarray | None
    """It is not measured for a case that is `on_topic`."""
    wording_gap: float
    topic: np.ndarray
    on_topic: bool = False
    """Whether its sides were paired for being close in topic. Such a case serves only the topic check."""


@dataclass(frozen=True, eq=False)
class RatioCalibrator:
    fusion: LinearFusion
    topic_check: TopicCheck
    strictness: float
    summary: CalibrationSummary
    genre_check: GenreCheck

    def steps(self, scores: np.ndarray, topic: np.ndarray) -> tuple[float, float, float]:
        """The log10 ratio as fused, then within the bounds, and finally within what the topic check allows."""
        fused, (low, high) = self.fusion.ratios(scores), self.summary.bounds
        limit = min(high, self.topic_check.limits(scores[None], topic[None], self.strictness)[0])
        return float(fused), float(bounded(fused, low, high)), float(bounded(fused, low, limit))

    @property
    def beats_chance(self) -> bool:
        """The standard error is that of the Mann-Whitney statistic, with authors as the observations."""
        same, different = self.summary.same_authors, self.summary.different_authors
        error = np.sqrt((same + different + 1) / (12 * same * different))
        return bool(self.summary.measured_cllr < 1 and self.summary.auc > 0.5 + _CHANCE_Z * error)


def _costs(log10_lr: np.ndarray, same: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.where(same, -log10_lr, log10_lr) * np.log(10)) / np.log(2)


def cllr(log10_lr: np.ndarray, same: np.ndarray) -> float:
    """The mean of log2(1 + 1/LR) over same-author cases and of log2(1 + LR) over the others, averaged."""
    costs = _costs(log10_lr, same)
    return float((costs[same].mean() + costs[~same].mean()) / 2)


def _expected_cllr(log10_lr: np.ndarray, same: np.ndarray, authors: np.ndarray) -> float:
    """The measured Cllr with doubt added: a standard error, clustered by author, and a pull towards 1.

    A few authors who are all easy to tell apart have a small standard error, so that alone would not be enough.
    """
    costs, measured = _costs(log10_lr, same), cllr(log10_lr, same)
    errors = np.where(same, (costs - costs[same].mean()) / same.sum(), (costs - costs[~same].mean()) / (~same).sum())
    error = np.linalg.norm(np.bincount(np.unique(authors, return_inverse=True)[1], errors / 2))
    count = min(effective_authors(authors[same]), effective_authors(authors[~same]))
    expected = (count * (measured + error) + _UNSEEN_AUTHORS) / (count + _UNSEEN_AUTHORS)
    return float(max(min(expected, 1), measured))


def enough_cases(cases: Sequence[ScoredCase]) -> bool:
    kinds = [case.same for case in cases if not case.on_topic]
    return min(kinds.count(True), kinds.count(False)) >= LEAST_CASES


def fit_genre_check(cases: Sequence[ScoredCase], source: str) -> GenreCheck:
    atypicality, gaps = zip(*((case.atypicality, case.wording_gap) for case in cases if not case.on_topic), strict=True)
    return GenreCheck(np.array(atypicality), np.array(gaps), by_wording=source == "background")


def calibrate(
    cases: Sequence[ScoredCase], source: Literal["solved", "background"], within_works: bool
) -> RatioCalibrator:
    """Fit to all the cases, and measure the result by cross-validation with the folds grouped by known author."""
    scores, topics = np.array([case.scores for case in cases]), np.array([case.topic for case in cases])
    same, usual = np.array([case.same for case in cases]), np.array([not case.on_topic for case in cases])
    known, questioned = np.array([case.authors for case in cases]).T
    # Two halves of one work share their topic, so a fusion fitted to them would learn little else.
    used = MASKED_SCORES if within_works else np.ones(len(SCORES), bool)

    def fit(rows: np.ndarray) -> tuple[LinearFusion, TopicCheck]:
        fusion = fit_fusion(scores[rows & usual], same[rows & usual], known[rows & usual], used)
        return fusion, TopicCheck(scores[rows], topics[rows], same[rows], ~usual[rows], known[rows])

    def bounds(rows: np.ndarray) -> tuple[float, float]:
        return find_bounds(fused[rows & usual], same[rows & usual], known[rows & usual], within_works)

    authors = np.unique(known)
    folds = [authors[fold::_FOLDS] for fold in range(min(_FOLDS, len(authors)))]
    splits = [(~np.isin(known, fold) & ~np.isin(questioned, fold), np.isin(known, fold)) for fold in folds]
    fused, tried = np.empty(len(cases)), np.empty((len(STRICTNESS), len(cases)))
    for train, test in splits:
        fusion, topic_check = fit(train)
        fused[test] = fusion.ratios(scores[test])
        tried[:, test] = [topic_check.limits(scores[test], topics[test], each) for each in STRICTNESS]
    for _, test in splits:
        low, high = bounds(~test)
        tried[:, test] = bounded(fused[test], low, np.minimum(tried[:, test], high))
    false_support = (tried[:, ~usual] >= LEAST_SUPPORT).sum(axis=1) / max((~usual).sum(), 1)
    chosen = int(np.argmax(false_support <= max(_MOST_FALSE_SUPPORT, false_support.min())))
    ratios = tried[chosen]
    genre_check = fit_genre_check(cases, source)
    # A case that would be declined as unlike the reference counts as it would be answered, with a ratio of 1.
    declined = [x.atypicality is not None and genre_check.rejects(x.atypicality, x.wording_gap) for x in cases]
    ratios[(ratios > 0) & np.array(declined)] = 0
    (fusion, topic_check), different = fit(np.ones(len(cases), bool)), usual & ~same
    words = np.median([case.words for case in cases if not case.on_topic], axis=0)
    summary = CalibrationSummary(
        source=source,
        same_cases=int(same.sum()),
        different_cases=int(different.sum()),
        on_topic_cases=int((~usual).sum()),
        same_authors=len(np.unique(known[same])),
        different_authors=len(np.unique(known[different])),
        known_words=int(words[0]),
        questioned_words=int(words[1]),
        within_works=within_works,
        cllr=_expected_cllr(ratios[usual], same[usual], known[usual]),
        measured_cllr=cllr(ratios[usual], same[usual]),
        auc=roc_auc(fused[same], fused[different]),
        false_same=float((fused[different] > 0).mean()),
        false_different=float((fused[same] < 0).mean()),
        true_support=float((ratios[same] >= LEAST_SUPPORT).mean()),
        false_support_on_topic=float(false_support[chosen]),
        bounds=bounds(usual),
        weights=dict(zip(SCORES, fusion.weights.tolist(), strict=True)),
        typical_same=dict(zip(SCORES, np.median(scores[same], axis=0).tolist(), strict=True)),
        typical_different=dict(zip(SCORES, np.median(scores[different], axis=0).tolist(), strict=True)),
        trials=tuple(
            HeldOutCase(case.id, case.same, ratio, tuple(case.scores.tolist()), *case.words)
            for case, ratio in zip(cases, ratios.tolist(), strict=True)
            if not case.on_topic
        ),
    )
    return RatioCalibrator(fusion, topic_check, STRICTNESS[chosen], summary, genre_check)
