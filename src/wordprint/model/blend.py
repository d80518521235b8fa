"""Combining members' scores into calibrated probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.targets import Targets
from wordprint.metrics.logistic import LogisticProblem, platt_targets
from wordprint.model.recipe import Combine

_SCORES_A_MEMBER, _FEWEST_ROWS = 120_000, 1000
_PINNED, _LOOSE = 1e12, 0.05
_WEIGHT_STIFFNESS = 10.0
_BIAS_STIFFNESS = 20.0
_MOST_TAKEN = 0.05
_LUCKY_GAIN = 6.0  # Nats.
_LEAST_SCALE = 1e-3  # Scores that tell nothing still decide the label, so a random baseline stays random.


@dataclass(frozen=True, eq=False)
class Blend:
    """logits = sum of weights[m] * scores[m] + bias. In a vote, a member's scores are first turned into its ballot."""

    weights: np.ndarray
    bias: np.ndarray
    vote: bool = False
    multi_label: bool = False

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        total = np.zeros(scores[0].shape, np.float32) + self.bias
        for weight, member in zip(self.weights, scores, strict=True):
            total += weight * (_ballots(member, self.multi_label) if self.vote else member)
        return total


def _ballots(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    """1 for a member's answer, and a trace of its scores to break ties."""
    chosen = scores > 0 if multi_label else scores == scores.max(axis=1, keepdims=True)
    return chosen + np.float32(1e-4) * np.arctan(scores - (0 if multi_label else scores.max(axis=1, keepdims=True)))


def _solve(
    scores: Sequence[np.ndarray],
    truth: Targets,
    worth: np.ndarray,
    centre: np.ndarray,
    stiffness: np.ndarray,
    rivals: np.ndarray | bool = False,
) -> np.ndarray:
    """Over the labels that these rows have and any `rivals`, and over a sample of the rows if they are very many."""
    most = max(_SCORES_A_MEMBER * min(len(scores), 4) // len(truth.labels), _FEWEST_ROWS)
    rows = np.sort(np.random.default_rng(0).permutation(len(truth))[: len(truth) if truth.multi_label else most])
    labels = np.arange(len(truth.labels)) if truth.multi_label else np.flatnonzero((truth.counts() > 0) | rivals)
    stacked = np.stack([member[rows] for member in scores])
    if len(labels) < len(truth.labels):
        stacked = np.ascontiguousarray(stacked[:, :, labels])
    kept = np.append(np.arange(len(scores)), len(scores) + labels)
    has = truth.take(rows).has(labels)
    targets = platt_targets(has, worth[rows].sum(), truth.multi_label)
    return LogisticProblem(stacked, targets, worth[rows], truth.multi_label, centre[kept], stiffness[kept]).solve()


def _log_prior(counts: np.ndarray, rows: int, multi_label: bool) -> np.ndarray:
    if multi_label:
        return np.log((counts + 0.5) / (rows - counts + 0.5))
    return np.log(counts + 0.5) - np.log(counts + 0.5).mean()


@dataclass(frozen=True, eq=False)
class Calibration:
    """scale * scores + offsets are one member's logits. Only several labels a text have offsets."""

    scale: float
    offsets: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.float32(self.scale) * scores + self.offsets


def calibrate(scores: np.ndarray, truth: Targets, worth: np.ndarray) -> Calibration:
    labels, multi = len(truth.labels), truth.multi_label
    middle = scores.mean(axis=0) if multi else scores.mean(axis=1, keepdims=True)
    spread = float((scores - middle).std()) or 1.0
    centre = np.append(1.0, _log_prior(truth.counts(), len(truth), multi) * multi)
    stiffness = np.append(_LOOSE, np.full(labels, _LOOSE if multi else _PINNED))
    point = _solve([(scores - middle) / np.float32(spread)], truth, worth, centre, stiffness)
    scale = max(point[0], _LEAST_SCALE) / spread
    return Calibration(scale, (point[1:] - scale * middle if multi else np.zeros(labels)).astype(np.float32))


def fit_blend(
    scores: Sequence[np.ndarray], truth: Targets, worth: np.ndarray, counts: np.ndarray, method: Combine
) -> Blend:
    """From calibrated members' held-out scores. `counts` is how many training rows have each label.

    A blend starts from the plain mean, and moves away only as far as the rows support. Its bias is a fitted multiple of
    the log prior, which also serves labels that no held-out row has, plus a small correction for each label.
    """
    members, labels, multi = len(scores), len(counts), truth.multi_label
    equal = Blend(np.full(members, 1 / members, np.float32), np.zeros(labels, np.float32), method == "vote", multi)
    if np.count_nonzero(truth.counts()) < 2:
        return equal
    if method != "blend":
        overall = calibrate(equal.logits(scores), truth, worth)
        return Blend(equal.weights * np.float32(overall.scale), overall.offsets, equal.vote, multi)
    prior = np.zeros(labels) if multi else _log_prior(counts, 0, multi)
    both_signs = [np.broadcast_to(sign * prior.astype(np.float32), scores[0].shape) for sign in (1, -1)]
    extra = both_signs if np.ptp(prior) > 0.1 else []
    centre = np.concatenate([equal.weights, np.zeros(len(extra) + labels)])
    bias_stiffness = np.full(labels, _LOOSE if multi else _BIAS_STIFFNESS)
    stiffness = np.concatenate([np.full(members, _WEIGHT_STIFFNESS), np.ones(len(extra)), bias_stiffness])

    def fit(rivals: np.ndarray | bool) -> Blend:
        point = _solve([*scores, *extra], truth, worth, centre, stiffness, rivals)
        weights, signs, fitted = np.split(point, [members, members + len(extra)])
        bias = prior * (signs[0] - signs[1] if extra else 0)
        bias[slice(None) if multi else (truth.counts() > 0) | rivals] += fitted
        if not weights.any():
            weights = equal.weights * _LEAST_SCALE
        return Blend(weights.astype(np.float32), bias.astype(np.float32), False, multi)

    # A label with one example is never held out, so the fit is blind to it. That is fair to it until such labels take
    # the other labels' rows, as they do under naive Bayes when they are many.
    blend, lone = fit(False), counts == 1
    if not multi and lone.any() and lone[blend.logits(scores).argmax(axis=1)].mean() > _MOST_TAKEN:
        return fit(lone)
    return blend


def leaning_on(member: int, blend: Blend, scores: Sequence[np.ndarray], truth: Targets, worth: np.ndarray) -> Blend:
    """Move a blend toward a pretrained member, as far as the held-out rows fail to show that the others add anything.

    Such a member is good before it has seen any data, and on a few rows the others earn weight mostly by luck. So the
    blend's gain in log-likelihood is discounted by what luck would give, as in James-Stein shrinkage.
    """

    def loss(logits: np.ndarray) -> float:
        return float(worth @ truth.losses(truth.kind.link(logits))) * (len(truth.labels) if truth.multi_label else 1)

    kept = 1 - _LUCKY_GAIN / max(loss(scores[member]) - loss(blend.logits(scores)), _LUCKY_GAIN)
    alone = np.eye(len(scores), dtype=np.float32)[member]
    return replace(blend, weights=kept * blend.weights + (1 - kept) * alone, bias=kept * blend.bias)
