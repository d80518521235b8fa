"""Calibrating each member on its held-out scores, and fitting the blend of the members."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.targets import Targets
from wordprint.metrics.logistic import FIXED_PRIOR, LogisticProblem, platt_targets
from wordprint.model.ensemble import Blend
from wordprint.model.recipe import Combine

# A fit has few parameters, so it samples rows: about this many scores for each of up to four members.
_SCORES_PER_MEMBER, _FEWEST_ROWS = 120_000, 1000
# These are the precisions of Gaussian priors, which are the strengths of L2 penalties. They were set by judgement.
_NEARLY_FREE = 0.05
_WEIGHT_PRECISION = 10.0  # A member's weight has a standard deviation of 0.32 around an equal share.
_BIAS_PRECISION = 20.0  # A label's correction has a standard deviation of 0.22 around 0.
_MOST_TAKEN_BY_SINGLETONS = 0.05  # Labels with one example may win this share of the other labels' held-out rows.
# A blend is taken to gain this much log-likelihood, in nats, from fitting noise alone. Without the discount, members
# that earned their weight by chance cost a point of accuracy on small data.
_GAIN_BY_CHANCE = 6.0
# The other members keep at least this share of their weight, and so stay in the model. Their n-grams tell gibberish
# from real text, which an encoder alone does not.
_LEAST_KEPT = 0.01
_LEAST_SCALE = 1e-3  # Scores that tell nothing still decide the label, so a random baseline stays random.


def _with_bias(truth: Targets, also_labels: np.ndarray | bool) -> np.ndarray:
    """The labels whose bias is fitted. A softmax leaves out those that no row has, unless `also_labels` marks them."""
    return np.flatnonzero((truth.counts() > 0) | also_labels | (not truth.kind.exclusive))


def _solve(
    scores: Sequence[np.ndarray],
    truth: Targets,
    sample_weight: np.ndarray,
    prior_mean: np.ndarray,
    prior_precision: np.ndarray,
    also_labels: np.ndarray | bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The members' weights and the labels' biases, which are 0 for those outside `_with_bias`."""
    most = max(_SCORES_PER_MEMBER * min(len(scores), 4) // len(truth.labels), _FEWEST_ROWS)
    rows = np.sort(np.random.default_rng(0).permutation(len(truth))[: most if truth.kind.exclusive else None])
    labels = _with_bias(truth, also_labels)
    stacked = np.stack([member[rows] for member in scores])
    if len(labels) < len(truth.labels):
        stacked = np.ascontiguousarray(stacked[:, :, labels])
    kept = np.append(np.arange(len(scores)), len(scores) + labels)
    has = truth.take(rows).has(labels)
    targets = platt_targets(has, sample_weight[rows].sum(), truth.kind)
    problem = LogisticProblem(
        stacked, targets, sample_weight[rows], truth.kind, prior_mean[kept], prior_precision[kept]
    )
    point = np.zeros(len(prior_mean))
    point[kept] = problem.solve()
    point[prior_precision == FIXED_PRIOR] = 0  # Even a trace of a bias would break the ties in a vote.
    return point[: len(scores)], point[len(scores) :]


@dataclass(frozen=True, eq=False)
class Calibration:
    """scale * scores + offsets are one member's logits. With one label a text, the offsets are held at 0."""

    scale: float
    offsets: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.float32(self.scale) * scores + self.offsets


def calibrate(scores: np.ndarray, truth: Targets, sample_weight: np.ndarray, every_label: bool = False) -> Calibration:
    """Fit a temperature to one member's held-out scores and, with several labels a text, an offset for each label.

    Labels that no held-out row has are ignored, unless `every_label` is set.
    """
    centred, means = truth.kind.centred(scores)
    spread = float(centred.std()) or 1.0
    prior_mean = np.append(1.0, truth.kind.intercepts(truth.counts(), len(truth)))
    prior_precision = np.append(_NEARLY_FREE, np.full(len(means), truth.kind.intercept_precision(FIXED_PRIOR)))
    (slope,), bias = _solve(
        [centred / np.float32(spread)], truth, sample_weight, prior_mean, prior_precision, every_label
    )
    scale = max(slope, _LEAST_SCALE) / spread
    return Calibration(scale, (bias - scale * means).astype(np.float32))


def fit_blend(
    scores: Sequence[np.ndarray],
    truth: Targets,
    sample_weight: np.ndarray,
    counts: np.ndarray,
    method: Combine,
    every_label: bool = False,
) -> Blend:
    """Fit a blend to the members' calibrated held-out scores. `counts` is how many training rows have each label.

    A blend starts from the plain mean, and moves away only as far as the rows support. Its bias is a fitted multiple of
    the log prior, which also serves labels that no held-out row has, plus a small correction for each label.
    """
    members, labels, kind = len(scores), len(counts), truth.kind
    equal = Blend(
        np.full(members, 1 / members, np.float32), np.zeros(labels, np.float32), method == "vote", truth.multi_label
    )
    if np.count_nonzero(truth.counts()) < 2:
        return equal
    if method != "blend":
        overall = calibrate(equal.logits(scores), truth, sample_weight, every_label)
        return replace(equal, weights=equal.weights * np.float32(overall.scale), bias=overall.offsets)
    prior = kind.log_prior(counts, counts.sum()) - kind.intercepts(counts, counts.sum())  # What the members lack.
    # The solver keeps weights at or above 0, so the log prior joins the members once with each sign.
    both_signs = [np.broadcast_to(sign * prior.astype(np.float32), scores[0].shape) for sign in (1, -1)]
    extra = both_signs if np.ptp(prior) > 0.1 else []
    prior_mean = np.concatenate([equal.weights, np.zeros(len(extra) + labels)])
    bias_precision = np.full(labels, kind.intercept_precision(_BIAS_PRECISION))
    prior_precision = np.concatenate([np.full(members, _WEIGHT_PRECISION), np.ones(len(extra)), bias_precision])

    def fit(also_labels: np.ndarray | bool) -> Blend:
        slopes, bias = _solve([*scores, *extra], truth, sample_weight, prior_mean, prior_precision, also_labels)
        weights, signs = np.split(slopes, [members])
        bias += prior * (signs[0] - signs[1] if extra else 0)
        if not weights.any():
            weights = equal.weights * _LEAST_SCALE
        return replace(equal, weights=weights.astype(np.float32), bias=bias.astype(np.float32))

    # A label with one example is never held out, so the fit is blind to it. That is fair to it until such labels take
    # the other labels' rows, as they do under naive Bayes when they are many.
    blend, singletons = fit(every_label), (counts == 1) & (not every_label)
    if not (kind.exclusive and singletons.any()):
        return blend
    taken = singletons[blend.logits(scores).argmax(axis=1)].mean()
    return fit(singletons) if taken > _MOST_TAKEN_BY_SINGLETONS else blend


def shrink_toward_members(
    members: list[int], blend: Blend, scores: Sequence[np.ndarray], truth: Targets, sample_weight: np.ndarray
) -> Blend:
    """Move a blend toward the mean of its pretrained members, as far as the held-out rows fail to show a better one.

    Such a member is good before it has seen any data, and on a few rows the others earn weight mostly by luck. So the
    blend's gain in log-likelihood is discounted by what luck would give, as in James-Stein shrinkage.
    """

    def loss(logits: np.ndarray) -> float:
        terms = 1 if truth.kind.exclusive else len(truth.labels)  # The loss of several labels is their mean.
        return terms * float(sample_weight @ truth.losses(truth.kind.link(logits)))

    pretrained = np.mean([scores[member] for member in members], axis=0)
    gain = loss(pretrained) - loss(blend.logits(scores))
    kept = max(1 - _GAIN_BY_CHANCE / max(gain, _GAIN_BY_CHANCE), _LEAST_KEPT)
    alone = np.eye(len(scores), dtype=np.float32)[members].mean(axis=0)
    shrunk = replace(blend, weights=kept * blend.weights + (1 - kept) * alone, bias=kept * blend.bias)
    if len(members) == 1:
        return shrunk
    overall = calibrate(shrunk.logits(scores), truth, sample_weight)  # A mean of calibrated members is underconfident.
    return replace(shrunk, weights=np.float32(overall.scale) * shrunk.weights, bias=overall(shrunk.bias))
