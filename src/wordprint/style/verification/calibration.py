"""From scores to a likelihood ratio, by logistic regression on cases whose answer is known.

The calibration was chosen on the training cases of PAN 2014 (docs/benchmarks/verification.md).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.metrics.logistic import fit_sigmoid
from wordprint.metrics.roc import roc_auc
from wordprint.style.verification.genre_check import GenreCheck
from wordprint.style.verification.results import CalibrationSummary, HeldOutCase
from wordprint.style.verification.scores.reference import SCORES

LEAST_CASES = 5
"""A calibration needs this many same-author cases, and as many different-author ones."""

_FOLDS = 10
_EQUAL_WEIGHTS_PRECISION = 2.0
"""How firmly the weights are drawn towards each other, when each author counts as one observation."""
_LN10 = np.log(10)


@dataclass(frozen=True, eq=False)
class ScoredCase:
    """A calibration case, with the measures of its `PairScores`."""

    id: str
    same: bool
    authors: tuple[int, int]
    """The authors of the known and of the questioned side."""
    words: tuple[int, int]
    scores: np.ndarray
    atypicality: np.ndarray
    wording_gap: float


@dataclass(frozen=True, eq=False)
class LinearFusion:
    """log10 ratio = bias + weights . (scores - centre) / scale."""

    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    bias: float

    def terms(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.centre) / self.scale * self.weights

    def ratios(self, scores: np.ndarray) -> np.ndarray:
        return self.terms(scores).sum(axis=-1) + self.bias


@dataclass(frozen=True, eq=False)
class RatioCalibrator:
    fusion: LinearFusion
    summary: CalibrationSummary
    genre_check: GenreCheck

    def log10_lr(self, scores: np.ndarray) -> float:
        return float(_bounded(self.fusion.ratios(scores), self.summary.bounds))


def cllr(log10_lr: np.ndarray, same: np.ndarray) -> float:
    """The mean of log2(1 + 1/LR) over same-author cases and of log2(1 + LR) over the others, averaged."""
    costs = np.logaddexp(0, np.where(same, -log10_lr, log10_lr) * _LN10) / np.log(2)
    return float((costs[same].mean() + costs[~same].mean()) / 2)


def _count_authors(same: np.ndarray, authors: np.ndarray) -> tuple[int, int]:
    """How many known authors there are among the same-author cases, and among the others."""
    return len(set(authors[same].tolist())), len(set(authors[~same].tolist()))


def _fit(scores: np.ndarray, same: np.ndarray, authors: np.ndarray) -> LinearFusion:
    """Both kinds of case have the same total weight, so the fitted odds are a likelihood ratio.

    No weight is negative, and a prior draws them towards each other. The targets are Platt's, (n + 1) / (n + 2) and
    1 / (n + 2) with n counting authors, so a few cases that separate perfectly do not give certainty.
    """
    if same.all() or not same.any():
        return LinearFusion(np.zeros(len(SCORES)), np.ones(len(SCORES)), np.zeros(len(SCORES)), 0.0)
    centre, scale = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-9)
    standard, (same_authors, different_authors) = (scores - centre) / scale, _count_authors(same, authors)
    targets = np.where(same, (same_authors + 1) / (same_authors + 2), 1 / (different_authors + 2))
    sample_weight = 0.5 / np.where(same, same.sum(), (~same).sum())
    precision = _EQUAL_WEIGHTS_PRECISION / (same_authors + different_authors)
    weights, bias = fit_sigmoid(standard, targets, sample_weight, precision)
    return LinearFusion(centre, scale, weights / _LN10, bias / _LN10)


def _upper_bound(should_be_high: np.ndarray, should_be_low: np.ndarray, authors: int) -> float:
    """The greatest log10 ratio that the cases support.

    Acting on ratios above T must cost less than ignoring them, even with one more misleading case of each kind
    (the empirical bound of Vergeer and others, 2016). And n authors cannot show anything to be rarer than 1 in n + 1.
    """
    levels = np.linspace(0, np.log10(authors + 1), 200)[1:, None]
    missed = ((should_be_high <= levels).sum(axis=1) + 1) / (len(should_be_high) + 1)
    misled = ((should_be_low > levels).sum(axis=1) + 1) / (len(should_be_low) + 1)
    useful = missed + 10 ** levels[:, 0] * misled <= 1
    return float(np.append(0.0, levels)[np.argmin(np.append(useful, False))])


def _bounds(ratios: np.ndarray, same: np.ndarray, authors: np.ndarray, within_works: bool) -> tuple[float, float]:
    """The least and the greatest log10 ratio. Cases made of halves of one work cannot rule an author out."""
    same_authors, different_authors = _count_authors(same, authors)
    floor = 0.0 if within_works else _upper_bound(-ratios[~same], -ratios[same], same_authors)
    return 0.0 - floor, _upper_bound(ratios[same], ratios[~same], different_authors)


def _bounded(ratios: np.ndarray, bounds: tuple[float, float]) -> np.ndarray:
    """x / (1 + (x / bound)^4)^(1/4). Unlike clipping, this keeps cases in the order of their evidence."""
    limits = np.where(ratios < 0, -bounds[0], bounds[1])
    return ratios * limits / np.maximum(limits**4 + ratios**4, 1e-300) ** 0.25 + 0.0


def enough_cases(cases: Sequence[ScoredCase]) -> bool:
    same = sum(case.same for case in cases)
    return min(same, len(cases) - same) >= LEAST_CASES


def fit_genre_check(cases: Sequence[ScoredCase], source: str) -> GenreCheck:
    atypicality = np.array([case.atypicality for case in cases])
    return GenreCheck(atypicality, np.array([case.wording_gap for case in cases]), by_wording=source == "background")


def calibrate(
    cases: Sequence[ScoredCase], source: Literal["solved", "background"], within_works: bool
) -> RatioCalibrator:
    """Fit the fusion to all the cases, and measure it by cross-validation with the folds grouped by known author."""
    scores, same = np.array([case.scores for case in cases]), np.array([case.same for case in cases])
    known, questioned = np.array([case.authors for case in cases]).T
    authors = np.unique(known)
    folds = [authors[fold::_FOLDS] for fold in range(min(_FOLDS, len(authors)))]
    splits = [(~np.isin(known, fold) & ~np.isin(questioned, fold), np.isin(known, fold)) for fold in folds]
    unbounded, ratios = np.empty(len(cases)), np.empty(len(cases))
    for train, test in splits:
        unbounded[test] = _fit(scores[train], same[train], known[train]).ratios(scores[test])
    for _, test in splits:
        ratios[test] = _bounded(unbounded[test], _bounds(unbounded[~test], same[~test], known[~test], within_works))
    genre_check = fit_genre_check(cases, source)
    # A case that would be declined as unlike the reference counts as it would be answered, with a ratio of 1.
    ratios[(ratios > 0) & np.array([genre_check.rejects(case.atypicality, case.wording_gap) for case in cases])] = 0
    fusion, (same_authors, different_authors) = _fit(scores, same, known), _count_authors(same, known)
    words = np.median([case.words for case in cases], axis=0)
    summary = CalibrationSummary(
        source=source,
        same_cases=int(same.sum()),
        different_cases=int((~same).sum()),
        same_authors=same_authors,
        different_authors=different_authors,
        known_words=int(words[0]),
        questioned_words=int(words[1]),
        within_works=within_works,
        cllr=cllr(ratios, same),
        auc=roc_auc(unbounded[same], unbounded[~same]),
        false_same=float((unbounded[~same] > 0).mean()),
        false_different=float((unbounded[same] < 0).mean()),
        bounds=_bounds(unbounded, same, known, within_works),
        weights=dict(zip(SCORES, fusion.weights.tolist(), strict=True)),
        typical_same=dict(zip(SCORES, np.median(scores[same], axis=0).tolist(), strict=True)),
        typical_different=dict(zip(SCORES, np.median(scores[~same], axis=0).tolist(), strict=True)),
        trials=tuple(
            HeldOutCase(case.id, case.same, ratio, tuple(case.scores.tolist()), *case.words)
            for case, ratio in zip(cases, ratios.tolist(), strict=True)
        ),
    )
    return RatioCalibrator(fusion, summary, genre_check)
