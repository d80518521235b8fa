"""The held-out answers that a model keeps, and the thresholds that they call for on texts that differ from them."""

from dataclasses import dataclass

import numpy as np

from wordprint.metrics import shift

_CANDIDATE_THRESHOLDS = 100  # One is tried at each percentile of the answered rows.
# Reweighting the held-out rows adds noise, and the precision must hold by this many of its standard errors.
_MARGIN = 0.5


@dataclass(frozen=True, eq=False)
class Answers:
    """What is known of some answers without the true labels."""

    predicted: np.ndarray
    """The number of the label that is given or, of several, the likeliest. No label is the number after the last."""
    confidence: np.ndarray
    familiarity: np.ndarray

    def __len__(self) -> int:
        return len(self.predicted)

    def take(self, rows: np.ndarray) -> "Answers":
        return Answers(self.predicted[rows], self.confidence[rows], self.familiarity[rows])


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Thresholds for new texts that differ from the held-out rows, and how they differ."""

    thresholds: np.ndarray
    """The least confidence for each predicted label. They are infinite if no text can be answered."""
    novel_share: float
    label_shift: bool


@dataclass(frozen=True, eq=False)
class HeldOutAnswers:
    """A random sample of the held-out rows, in random order, with no text and no id."""

    answers: Answers
    truth: np.ndarray
    """Each row's own label, numbered as in `Answers.predicted`."""
    credit: np.ndarray
    """The share of each answer that was right."""
    effective_rows: float
    """The effective sample size: the number of independent rows that would tell as much."""
    comparable_familiarity: bool
    """False where rows come in groups or periods. Their neighbours make them more familiar than new texts are."""

    def adjustment(self, new: Answers, labels: int, threshold: float, precision: float) -> Adjustment | None:
        """Thresholds that reach the precision on the new texts, or None if `threshold` already does.

        The held-out rows are reweighted to the new label shares. Their precision above each candidate threshold is
        then lowered by the share of novel texts that are expected above it.
        """
        old = self.answers
        weights = shift.label_weights(self.truth, old.predicted, new.predicted, self.effective_rows)
        label_shift, inflation = bool(np.ptp(weights)), float((weights**2).mean())

        def mean_weight(share: np.ndarray) -> np.ndarray:
            totals, counts = (np.bincount(old.predicted, each, labels) for each in (weights * share, share))
            return (totals + 1) / (counts + 1)

        # A label shift moves the log odds that an answer is right by an amount that depends on the label given.
        offsets = np.log(mean_weight(self.credit) / mean_weight(1 - self.credit))
        scores, new_scores = (_log_odds(each.confidence) + offsets[each.predicted] for each in (old, new))
        familiarity = (old.familiarity, new.familiarity) if self.comparable_familiarity else None
        errors = 1 - (self.credit + old.confidence) / 2  # Confidence fills in where there are few real mistakes.
        novel = shift.novel_texts((scores, new_scores), familiarity, errors, weights, self.effective_rows / inflation)
        order = np.argsort(-scores, kind="stable")
        passing = (weights * (old.confidence >= threshold))[order]
        if not (novel or label_shift) or not passing.any():
            return None

        steps = np.arange(1, _CANDIDATE_THRESHOLDS + 1) / _CANDIDATE_THRESHOLDS
        ends = np.unique(np.ceil(steps * (np.flatnonzero(passing)[-1] + 1)).astype(int)) - 1
        answered = np.maximum(np.cumsum(passing)[ends], 1e-9)
        expected = np.cumsum(passing * self.credit[order])[ends] / answered
        if novel:
            expected *= 1 - novel.share_among(np.cumsum(weights[order])[ends] / len(order))
        if expected[-1] >= precision:
            return None
        variance = precision * (1 - precision) * max(inflation - 1, 0) * len(order) / (answered * self.effective_rows)
        reached = ends[expected - _MARGIN * np.sqrt(variance) >= precision]
        thresholds = 1 / (1 + np.exp(offsets - scores[order[reached[-1]]])) if len(reached) else np.full(labels, np.inf)
        return Adjustment(np.maximum(thresholds, threshold), novel.share if novel else 0.0, label_shift)


def _log_odds(confidence: np.ndarray) -> np.ndarray:
    inside = np.clip(confidence.astype(np.float64), 1e-9, 1 - 1e-9)
    return np.log(inside / (1 - inside))
