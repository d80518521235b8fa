"""From scores to a likelihood ratio, by logistic regression on cases whose answer is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.style.verification.genre_check import Norm
from wordprint.style.verification.results import CalibrationSummary, HeldOutCase
from wordprint.style.verification.scores.reference import SCORES

LEAST_CASES = 5
"""Of each kind."""

_FOLDS = 10
_TOWARDS_EQUAL = 2.0
_LN10 = np.log(10)


@dataclass(frozen=True, eq=False)
class Scored:
    """A calibration case, compared."""

    id: str
    same: bool
    authors: tuple[int, int]
    """Of the known and of the questioned side."""
    words: tuple[int, int]
    scores: np.ndarray
    strangeness: np.ndarray
    wording: float


@dataclass(frozen=True, eq=False)
class Line:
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
class Calibrator:
    line: Line
    summary: CalibrationSummary
    norm: Norm

    def log10_lr(self, scores: np.ndarray) -> float:
        return float(_bounded(self.line.ratios(scores), self.summary.bounds))


def cllr(log10_lr: np.ndarray, same: np.ndarray) -> float:
    """The mean of log2(1 + 1/LR) over same-author cases and of log2(1 + LR) over the others, averaged."""
    costs = np.logaddexp(0, np.where(same, -log10_lr, log10_lr) * _LN10) / np.log(2)
    return float((costs[same].mean() + costs[~same].mean()) / 2)


def auc(log10_lr: np.ndarray, same: np.ndarray) -> float:
    others = np.sort(log10_lr[~same])
    beaten = np.searchsorted(others, log10_lr[same]) + np.searchsorted(others, log10_lr[same], "right")
    return float(beaten.mean() / 2 / len(others))


def _independent(same: np.ndarray, authors: np.ndarray) -> tuple[int, int]:
    """How many known authors there are among the same-author cases, and among the others."""
    return len(set(authors[same].tolist())), len(set(authors[~same].tolist()))


def _fit(scores: np.ndarray, same: np.ndarray, authors: np.ndarray) -> Line:
    """Both kinds of case weigh the same in all, so the odds are a likelihood ratio.

    No weight is negative, and a prior draws them towards each other. The targets are Platt's, (n + 1) / (n + 2) and
    1 / (n + 2) with n counting authors, so a few cases that separate perfectly do not give certainty.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    if same.all() or not same.any():
        return Line(np.zeros(len(SCORES)), np.ones(len(SCORES)), np.zeros(len(SCORES)), 0.0)
    centre, scale = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-9)
    standard, (alike, unlike) = (scores - centre) / scale, _independent(same, authors)
    targets = np.where(same, (alike + 1) / (alike + 2), 1 / (unlike + 2))
    shares, prior = 0.5 / np.where(same, same.sum(), (~same).sum()), _TOWARDS_EQUAL / (alike + unlike)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits, spread = standard @ point[1:] + point[0], point[1:] - point[1:].mean()
        errors = shares * (expit(logits) - targets)
        value = shares @ (np.logaddexp(0, logits) - targets * logits) + prior * spread @ spread / 2
        return value, np.append(errors.sum(), errors @ standard + prior * spread)

    limits = [(None, None), *[(0, None)] * len(SCORES)]
    best = minimize(loss, np.zeros(len(limits)), jac=True, method="L-BFGS-B", bounds=limits).x / _LN10
    return Line(centre, scale, best[1:], float(best[0]))


def _ceiling(rightly: np.ndarray, wrongly: np.ndarray, independent: int) -> float:
    """The greatest log10 ratio that the cases support, given those that should be high and those that should not.

    Acting on ratios above T must cost less than ignoring them, even with one more misleading case of each kind
    (the empirical bound of Vergeer and others, 2016). And n authors cannot show anything to be rarer than 1 in n + 1.
    """
    levels = np.linspace(0, np.log10(independent + 1), 200)[1:, None]
    missed = ((rightly <= levels).sum(axis=1) + 1) / (len(rightly) + 1)
    misled = ((wrongly > levels).sum(axis=1) + 1) / (len(wrongly) + 1)
    useful = missed + 10 ** levels[:, 0] * misled <= 1
    return float(np.append(0.0, levels)[np.argmin(np.append(useful, False))])


def _bounds(ratios: np.ndarray, same: np.ndarray, authors: np.ndarray, within_works: bool) -> tuple[float, float]:
    """Halves of one work do not show how far an author's works can differ, so they cannot rule an author out."""
    alike, unlike = _independent(same, authors)
    floor = 0.0 if within_works else _ceiling(-ratios[~same], -ratios[same], alike)
    return 0.0 - floor, _ceiling(ratios[same], ratios[~same], unlike)


def _bounded(ratios: np.ndarray, bounds: tuple[float, float]) -> np.ndarray:
    """x / (1 + (x / bound)^4)^(1/4). Unlike clipping, this keeps cases in the order of their evidence."""
    limits = np.where(ratios < 0, -bounds[0], bounds[1])
    return ratios * limits / np.maximum(limits**4 + ratios**4, 1e-300) ** 0.25 + 0.0


def enough(cases: Sequence[Scored]) -> bool:
    same = sum(case.same for case in cases)
    return min(same, len(cases) - same) >= LEAST_CASES


def norm_of(cases: Sequence[Scored], source: str) -> Norm:
    strangeness, wording = np.array([case.strangeness for case in cases]), np.array([case.wording for case in cases])
    return Norm(strangeness, wording, by_wording=source == "background")


def calibrate(cases: Sequence[Scored], source: Literal["solved", "background"], within_works: bool) -> Calibrator:
    scores, same = np.array([case.scores for case in cases]), np.array([case.same for case in cases])
    known, questioned = np.array([case.authors for case in cases]).T
    authors = np.unique(known)
    folds = [authors[fold::_FOLDS] for fold in range(min(_FOLDS, len(authors)))]
    splits = [(~np.isin(known, fold) & ~np.isin(questioned, fold), np.isin(known, fold)) for fold in folds]
    free, ratios = np.empty(len(cases)), np.empty(len(cases))
    for train, test in splits:
        free[test] = _fit(scores[train], same[train], known[train]).ratios(scores[test])
    for _, test in splits:
        ratios[test] = _bounded(free[test], _bounds(free[~test], same[~test], known[~test], within_works))
    norm = norm_of(cases, source)
    # A case that would be declined as unlike the reference counts as it would be answered, with a ratio of 1.
    ratios[(ratios > 0) & np.array([norm.excludes(case.strangeness, case.wording) for case in cases])] = 0
    line, (alike, unlike) = _fit(scores, same, known), _independent(same, known)
    words = np.median([case.words for case in cases], axis=0)
    summary = CalibrationSummary(
        source=source,
        same_cases=int(same.sum()),
        different_cases=int((~same).sum()),
        same_authors=alike,
        different_authors=unlike,
        known_words=int(words[0]),
        questioned_words=int(words[1]),
        within_works=within_works,
        cllr=cllr(ratios, same),
        auc=auc(free, same),
        false_same=float((free[~same] > 0).mean()),
        false_different=float((free[same] < 0).mean()),
        bounds=_bounds(free, same, known, within_works),
        weights=dict(zip(SCORES, line.weights.tolist(), strict=True)),
        typical_same=dict(zip(SCORES, np.median(scores[same], axis=0).tolist(), strict=True)),
        typical_different=dict(zip(SCORES, np.median(scores[~same], axis=0).tolist(), strict=True)),
        trials=tuple(
            HeldOutCase(case.id, case.same, ratio, tuple(case.scores.tolist()), *case.words)
            for case, ratio in zip(cases, ratios.tolist(), strict=True)
        ),
    )
    return Calibrator(line, summary, norm)
