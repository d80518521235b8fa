"""The held-out answers that a model keeps, and the thresholds that they call for on texts that differ from them."""

from dataclasses import dataclass

import numpy as np

from wordprint.metrics import shift

# docs/benchmarks/declining.md says which data the constants of declining were chosen on.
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
class Shift:
    """How new texts differ from the held-out rows."""

    weights: np.ndarray
    """For each held-out row, the weight that gives those rows the label shares of the new texts. Their mean is 1."""
    offsets: np.ndarray
    """For each predicted label, how far that moves the log odds that the answer is right."""
    novel: shift.NovelTexts

    @property
    def inflation(self) -> float:
        """The factor by which the weights raise the variance of a mean."""
        return float((self.weights**2).mean())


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

    def shift_to(self, new: Answers, labels: int, independent: float | None = None) -> Shift:
        """Reweight the held-out rows to the new label shares, and then look for novel texts among the new ones.

        `independent` is the effective number of the new texts, if they come in groups or have copies.
        """
        old, lost = self.answers, max(1 / (independent or len(new)) - 1 / len(new), 0)
        rows = 1 / (1 / self.effective_rows + lost)  # The tests add the two variances, so either side can bear this.
        weights = shift.label_weights(self.truth, old.predicted, new.predicted, rows)

        def mean_weight(share: np.ndarray) -> np.ndarray:
            totals, counts = (np.bincount(old.predicted, each, labels) for each in (weights * share, share))
            return (totals + 1) / (counts + 1)

        offsets = np.log(mean_weight(self.credit) / mean_weight(1 - self.credit))
        familiarity = (old.familiarity, new.familiarity) if self.comparable_familiarity else None
        errors = 1 - (self.credit + old.confidence) / 2  # Confidence fills in where there are few real mistakes.
        scores, rows = (_log_odds(old, offsets), _log_odds(new, offsets)), rows / (weights**2).mean()
        return Shift(weights, offsets, shift.novel_texts(scores, familiarity, errors, weights, rows))

    def adjustment(self, new: Answers, labels: int, threshold: float, precision: float) -> Adjustment | None:
        """Thresholds that reach the precision on the new texts, or None if `threshold` already does.

        The precision of the reweighted rows above each candidate threshold is lowered by the share of novel texts that
        are expected above it.
        """
        old, found = self.answers, self.shift_to(new, labels)
        weights, offsets, novel, inflation = found.weights, found.offsets, found.novel, found.inflation
        scores, label_shift = _log_odds(old, offsets), bool(np.ptp(weights))
        order = np.argsort(-scores, kind="stable")
        passing = (weights * (old.confidence >= threshold))[order]
        if not (novel.clear or label_shift) or not passing.any():
            return None

        steps = np.arange(1, _CANDIDATE_THRESHOLDS + 1) / _CANDIDATE_THRESHOLDS
        ends = np.unique(np.ceil(steps * (np.flatnonzero(passing)[-1] + 1)).astype(int)) - 1
        answered = np.maximum(np.cumsum(passing)[ends], 1e-9)
        expected = np.cumsum(passing * self.credit[order])[ends] / answered
        if novel.clear:
            expected *= 1 - novel.share_among(np.cumsum(weights[order])[ends] / len(order))
        if expected[-1] >= precision:
            return None
        variance = precision * (1 - precision) * max(inflation - 1, 0) * len(order) / (answered * self.effective_rows)
        reached = ends[expected - _MARGIN * np.sqrt(variance) >= precision]
        thresholds = 1 / (1 + np.exp(offsets - scores[order[reached[-1]]])) if len(reached) else np.full(labels, np.inf)
        return Adjustment(np.maximum(thresholds, threshold), novel.share if novel.clear else 0.0, label_shift)


def _log_odds(answers: Answers, offsets: np.ndarray) -> np.ndarray:
    inside = np.clip(answers.confidence.astype(np.float64), 1e-9, 1 - 1e-9)
    return np.log(inside / (1 - inside)) + offsets[answers.predicted]
