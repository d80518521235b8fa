"""The label mix of the new texts, corrected for the model's errors."""

import numpy as np

from wordprint.analysis.drift.results import Change, LabelMix
from wordprint.analysis.drift.scored import Scored
from wordprint.metrics import shift
from wordprint.metrics.intervals import wilson
from wordprint.model.held_out import HeldOutAnswers
from wordprint.model.model import Model

_DRAWS, _FEWEST_ROWS = 200, 10  # The number of bootstrap draws, and the fewest rows whose mix is estimated.
# The held-out rows were scored by other fits than the final one, whose errors differ a little. So each has this weight.
HELD_OUT_WEIGHT = 0.5
_SIGNIFICANCE = 0.005  # For all the labels together.
# What is large enough to matter is a judgement. One label must move by this share of the texts, with its odds changed
# by this factor, as from 50% to 60% or from 2% to 7%. Or many smaller moves must add up to this share.
_LEAST_MOVE, _LEAST_ODDS_RATIO, _LEAST_TOTAL = 0.05, 1.5, 0.2


def _by_confusions(held_out: HeldOutAnswers, given: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The estimator of `--min-precision`. The held-out confusion matrix is drawn by the Bayesian bootstrap."""
    labels = np.arange(given.shape[1])
    pairs = np.append([held_out.truth, held_out.answers.predicted], [labels, labels], axis=1)
    (truth, predicted), counts = np.unique(pairs, axis=1, return_counts=True)
    # Each label gets half a row that is right, so that one with no held-out row can still be counted.
    rows = (counts - (truth == predicted) / 2) * HELD_OUT_WEIGHT * held_out.effective_rows / len(held_out.truth)
    drawn = np.vstack([rows, random.gamma(rows, size=(_DRAWS, len(rows))) + 1e-9])
    found = shift.label_counts(truth, predicted, drawn, given)
    return found / found.sum(axis=1, keepdims=True)


def _by_error_rates(model: Model, given: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each label alone, (share given - false positive rate) / (recall - false positive rate) (Forman, 2005).

    This serves several labels a text, and models that kept no held-out answers.
    """
    estimate, found = model.summary.estimate, given.copy()
    if not (estimate and model.curve):
        return found
    weight = HELD_OUT_WEIGHT * model.curve.effective_rows / estimate.n
    for at, label in enumerate(model.labels):
        if (score := estimate.per_label.get(label)) and score.support:
            hits = score.recall * score.support
            counts = np.array([[hits, score.predicted - hits], [score.support, estimate.n - score.support]]) * weight
            right, wrong = np.maximum(counts[0], 0) + 0.5, np.maximum(counts[1] - counts[0], 0) + 0.5
            recall, false = np.vstack([right / (right + wrong), random.beta(right, wrong, (_DRAWS, 2))]).T
            share = (given[:, at] - false) / np.maximum(recall - false, 1e-9)
            # Where the model hardly tells the label from the others, the estimate stays near the old share.
            trust = max(recall[0] - false[0], 0) ** 2 / ((recall[0] - false[0]) ** 2 + 4 * np.var(recall - false))
            share[0] = trust * share[0] + (1 - trust) * score.support / estimate.n
            found[:, at] = np.clip(share, 0, 1)
    if model.decision.kind.exclusive:
        found[0] /= max(found[0].sum(), 1e-9)
    return found


def _shares(scored: Scored, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each label's share of these rows: the estimate, and under it draws of how it could have come out.

    A text that was in training is taken to get its own label, so only the others are corrected.
    """
    model, kind, fresh = scored.model, scored.model.decision.kind, rows[~scored.trained_on[rows]]

    def counted(some: np.ndarray) -> np.ndarray:
        return np.bincount(kind.lists(scored.chosen[some])[1], minlength=len(model.labels)) / max(len(some), 1)

    if not len(fresh):
        return np.tile(counted(rows), (2, 1))
    given, n = counted(fresh), max(scored.independent(fresh), 1)
    if scored.held_out and kind.exclusive:
        drawn = random.gamma(n * given + 1 / len(given) ** 0.5, size=(_DRAWS, len(given)))
        found = _by_confusions(scored.held_out, np.vstack([n * given, drawn]), random)
    else:
        drawn = random.beta(n * given + 0.5, n * (1 - given) + 0.5, (_DRAWS, len(given)))
        found = _by_error_rates(model, np.vstack([given, drawn]), random)
    return len(fresh) / len(rows) * found + (1 - len(fresh) / len(rows)) * counted(rows[scored.trained_on[rows]])


def label_mix(scored: Scored, rows: np.ndarray, seed: int) -> LabelMix | None:
    """None if there are hardly any rows, or if the model's errors were never measured."""
    from scipy.special import chdtrc, ndtri

    model, summary = scored.model, scored.model.summary
    if not (len(rows) >= _FEWEST_ROWS and summary.estimate and model.curve):
        return None
    shares = _shares(scored, rows, np.random.default_rng(seed))
    then, now = np.array([summary.label_counts.get(label, 0) for label in model.labels]) / summary.rows, shares[0]
    low, high = np.quantile(shares[1:], [0.025, 0.975], axis=0)
    # A bootstrap cannot draw what it has not seen, so no interval claims more than counting true labels would.
    n, move = max(scored.independent(rows), 1), np.abs(now - then)
    least, most = np.array([wilson(share, n) for share in np.clip(now, 0, 1).tolist()]).T
    low, high = np.minimum(low, least) * (low * n > 0.5), np.maximum(high, most)
    # The training rows were a sample too.
    trained = summary.rows * model.curve.effective_rows / summary.estimate.n
    variance = np.maximum((np.where(now > then, now - low, high - now) / 1.96) ** 2, shares[1:].var(axis=0))
    variance += then * (1 - then) * (1 / trained + (now < then) / n) + 1e-12
    odds = (now + 1e-9) * (1 - then + 1e-9) / ((then + 1e-9) * (1 - now + 1e-9))
    changed = (move >= _LEAST_MOVE) & (np.maximum(odds, 1 / odds) >= _LEAST_ODDS_RATIO)
    changed &= move / np.sqrt(variance) > -ndtri(_SIGNIFICANCE / 2 / len(then))
    moved = float(np.sqrt(np.maximum(move**2 - variance, 0)).sum() / max((then + now).sum(), 1e-9))
    overall = moved >= _LEAST_TOTAL and chdtrc(len(then), (move**2 / variance).sum()) < _SIGNIFICANCE
    labels = {
        model.labels[at]: Change(float(then[at]), float(now[at]), (float(low[at]), float(high[at])), bool(changed[at]))
        for at in np.lexsort((-move, ~changed)).tolist()
    }
    return LabelMix(labels, moved, bool(overall or changed.any()))
