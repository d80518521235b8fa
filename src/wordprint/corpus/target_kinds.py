"""The two kinds of target: one label a text, or any number of them.

A kind owns all that differs between the two: how labels are held, the link from logits to probabilities, the loss, what
calibration fits, the decision rule and the terms of the metrics. Below, `values`, `truth` and `chosen` are label
numbers, one a row, for `SingleLabel`, and booleans of rows by labels for `MultiLabel`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

_LOWEST_LOGIT = -60  # Lower logits are raised to this, so that their exponentials stay normal numbers in float32.
_LEAST_PROBABILITY = 1e-7  # This keeps the log loss of one sure mistake finite.
_TIE_BREAK = np.float32(1e-4)  # This is too small for all members' traces together to outweigh one vote.
_FREE_INTERCEPT = 0.05  # A prior of this precision only keeps an absent label's finite. It is a judgement, not tuned.
_CELLS_AT_ONCE = 1 << 23  # This bounds the memory that counting confusions takes.


def _across(operation: np.ufunc, table: np.ndarray) -> np.ndarray:
    """A reduction along the last axis, kept as a column. NumPy's own is very slow on a short axis."""
    if table.shape[-1] > 8:
        return operation.reduce(table, axis=-1, keepdims=True)
    total = table[..., :1].copy()
    for column in range(1, table.shape[-1]):
        operation(total, table[..., column : column + 1], out=total)
    return total


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, _LOWEST_LOGIT)))


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(np.maximum(logits - _across(np.maximum, logits), _LOWEST_LOGIT))
    return raised / _across(np.add, raised)


class TargetKind(ABC):
    exclusive: bool
    """Whether a text's labels exclude each other, so that their probabilities add up to 1."""
    measure: str
    """The name of the headline score. Accuracy is the micro-F1 of one label a text."""

    @abstractmethod
    def indicators(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Booleans of rows by these label numbers."""

    @abstractmethod
    def lists(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`starts` and `numbers`, such that row i has the labels `numbers[starts[i]:starts[i + 1]]`."""

    @abstractmethod
    def from_lists(self, starts: np.ndarray, numbers: np.ndarray, labels: int) -> np.ndarray:
        """The inverse of `lists`, for a target with this many labels."""

    @abstractmethod
    def names(self, values: np.ndarray, labels: Sequence[str]) -> list[Any]:
        """Each row's label, or its list of labels, by name."""

    @abstractmethod
    def first(self, values: np.ndarray, preference: np.ndarray) -> np.ndarray:
        """The number of each row's own label of highest `preference`, which is positive.

        A row with no label gets the number after the last.
        """

    @abstractmethod
    def link(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities, from logits of rows by labels."""

    @abstractmethod
    def cross_entropy(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's loss against soft targets, as a column, and the probabilities. It may overwrite `logits`."""

    @abstractmethod
    def log_odds(self, logits: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        """For one text's logits, d and c such that the label's log-odds are logits @ d + c."""

    @abstractmethod
    def ballots(self, logits: np.ndarray) -> np.ndarray:
        """A member's votes: 1 for each label that it gives, plus a trace of its logits to break ties."""

    @abstractmethod
    def log_prior(self, counts: np.ndarray, rows: int) -> np.ndarray:
        """The logits of a model that knows only how many of the rows have each label."""

    @abstractmethod
    def intercepts(self, counts: np.ndarray, rows: int) -> np.ndarray:
        """The part of `log_prior` that calibration supplies. A sigmoid has an intercept, and a softmax none."""

    @abstractmethod
    def intercept_precision(self, competing: float) -> float:
        """The precision of the prior on each label's bias, given what it should be where the labels compete."""

    @abstractmethod
    def centred(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores less the part that tells no texts apart, and what this takes from each label's logit."""

    @abstractmethod
    def alternatives(self, labels: int) -> int:
        """Over how many wrong labels the doubt in a right one is spread."""

    @abstractmethod
    def tempering(self, factor: float) -> float:
        """How much of this factor on the logits can be applied, to lower confidence, with no change in the answers."""

    @abstractmethod
    def shrink(self, probabilities: np.ndarray, trust: np.ndarray, never_empty: bool) -> np.ndarray:
        """Move each row toward a guess, as its trust falls from 1 to 0."""

    @abstractmethod
    def losses(self, truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Each row's log loss. `truth` may have further labels, for which `probabilities` has no column."""

    @abstractmethod
    def decide(
        self, probabilities: np.ndarray, thresholds: np.ndarray, never_empty: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The values that are chosen, and the confidence in each row's answer."""

    @abstractmethod
    def hits(self, truth: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the label number of each label that was rightly given."""

    @abstractmethod
    def confusions(self, truth: np.ndarray, chosen: np.ndarray, labels: int) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that occur, as `missed * labels + wrongly_given` in ascending order, and the count of each."""


class SingleLabel(TargetKind):
    exclusive, measure = True, "accuracy"

    def indicators(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return values[:, None] == labels

    def lists(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(len(values) + 1), values

    def from_lists(self, starts: np.ndarray, numbers: np.ndarray, labels: int) -> np.ndarray:
        return numbers

    def names(self, values: np.ndarray, labels: Sequence[str]) -> list[Any]:
        return np.array(labels, object)[values].tolist()

    def first(self, values: np.ndarray, preference: np.ndarray) -> np.ndarray:
        return values

    def link(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits)

    def cross_entropy(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits -= _across(np.maximum, logits)
        probabilities = np.exp(np.maximum(logits, _LOWEST_LOGIT))
        total = _across(np.add, probabilities)
        probabilities /= total
        return np.log(total) - _across(np.add, targets * logits), probabilities

    def log_odds(self, logits: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        others = np.delete(logits, label)
        logs = others - np.logaddexp.reduce(others)
        return np.insert(-np.exp(logs), label, 1.0), float(np.exp(logs) @ logs)

    def ballots(self, logits: np.ndarray) -> np.ndarray:
        behind = logits - logits.max(axis=1, keepdims=True)
        return (behind == 0) + _TIE_BREAK * np.arctan(behind)

    def log_prior(self, counts: np.ndarray, rows: int) -> np.ndarray:
        return np.log(counts + 0.5) - np.log(counts + 0.5).mean()

    def intercepts(self, counts: np.ndarray, rows: int) -> np.ndarray:
        return np.zeros(len(counts))

    def intercept_precision(self, competing: float) -> float:
        return competing

    def centred(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return scores - scores.mean(axis=1, keepdims=True), np.zeros(scores.shape[1], scores.dtype)

    def alternatives(self, labels: int) -> int:
        return max(labels - 1, 1)

    def tempering(self, factor: float) -> float:
        return factor

    def shrink(self, probabilities: np.ndarray, trust: np.ndarray, never_empty: bool) -> np.ndarray:
        return trust[:, None] * probabilities + (1 - trust[:, None]) / probabilities.shape[1]

    def losses(self, truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """It is NaN for a row whose label has no column."""
        known = probabilities.shape[1]
        given = probabilities[np.arange(len(truth)), np.minimum(truth, known - 1)]
        return np.where(truth < known, -np.log(np.maximum(given, _LEAST_PROBABILITY)), np.nan)

    def decide(
        self, probabilities: np.ndarray, thresholds: np.ndarray, never_empty: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The label with the highest ratio of probability to threshold."""
        best = (probabilities / thresholds).argmax(axis=1).astype(np.int32)
        return best, probabilities[np.arange(len(best)), best]

    def hits(self, truth: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(truth == chosen)
        return rows, truth[rows]

    def confusions(self, truth: np.ndarray, chosen: np.ndarray, labels: int) -> tuple[np.ndarray, np.ndarray]:
        return np.unique((truth.astype(np.int64) * labels + chosen)[truth != chosen], return_counts=True)


class MultiLabel(TargetKind):
    exclusive, measure = False, "micro-F1"

    def indicators(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(values[:, labels])

    def lists(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.append(0, np.cumsum(values.sum(axis=1))), np.nonzero(values)[1].astype(np.int32)

    def from_lists(self, starts: np.ndarray, numbers: np.ndarray, labels: int) -> np.ndarray:
        values = np.zeros((len(starts) - 1, labels), bool)
        values[np.repeat(np.arange(len(values)), np.diff(starts)), numbers] = True
        return values

    def names(self, values: np.ndarray, labels: Sequence[str]) -> list[Any]:
        names = np.array(labels, object)
        return [names[row].tolist() for row in values]

    def first(self, values: np.ndarray, preference: np.ndarray) -> np.ndarray:
        return np.where(values.any(axis=1), (values * preference).argmax(axis=1), values.shape[1])

    def link(self, logits: np.ndarray) -> np.ndarray:
        return sigmoid(logits)

    def cross_entropy(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(np.maximum(-np.abs(logits), _LOWEST_LOGIT)))
        probabilities = np.exp(np.maximum(logits - softplus, _LOWEST_LOGIT))
        return _across(np.add, softplus) - _across(np.add, targets * logits), probabilities

    def log_odds(self, logits: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        return (np.arange(len(logits)) == label).astype(float), 0.0

    def ballots(self, logits: np.ndarray) -> np.ndarray:
        return (logits > 0) + _TIE_BREAK * np.arctan(logits)

    def log_prior(self, counts: np.ndarray, rows: int) -> np.ndarray:
        return np.log((counts + 0.5) / (rows - counts + 0.5))

    def intercepts(self, counts: np.ndarray, rows: int) -> np.ndarray:
        return self.log_prior(counts, rows)

    def intercept_precision(self, competing: float) -> float:
        return _FREE_INTERCEPT

    def centred(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = scores.mean(axis=0)
        return scores - means, means

    def alternatives(self, labels: int) -> int:
        return labels

    def tempering(self, factor: float) -> float:
        """None of it, since smaller logits would give more labels."""
        return 1.0

    def shrink(self, probabilities: np.ndarray, trust: np.ndarray, never_empty: bool) -> np.ndarray:
        """All labels become unlikely. Where "no label" is an answer, it and each label get an equal chance."""
        guess = 0 if never_empty else (1 - trust[:, None]) / (probabilities.shape[1] + 1)
        return trust[:, None] * probabilities + guess

    def losses(self, truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """It is the mean over the labels that have a column."""
        given = np.where(truth[:, : probabilities.shape[1]], probabilities, 1 - probabilities)
        return -np.log(np.maximum(given, _LEAST_PROBABILITY)).mean(axis=1)

    def decide(
        self, probabilities: np.ndarray, thresholds: np.ndarray, never_empty: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every label that reaches its threshold, or with `never_empty` at least the nearest miss.

        The confidence is the mean probability of the labels that are given.
        """
        chosen = probabilities >= thresholds
        chosen[np.arange(len(chosen)), (probabilities / thresholds).argmax(axis=1)] |= never_empty
        given = chosen.sum(axis=1)
        mean = (probabilities * chosen).sum(axis=1) / np.maximum(given, 1)
        return chosen, np.where(given, mean, (1 - probabilities).prod(axis=1))

    def hits(self, truth: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, labels = np.nonzero(truth & chosen)
        return rows, labels

    def confusions(self, truth: np.ndarray, chosen: np.ndarray, labels: int) -> tuple[np.ndarray, np.ndarray]:
        table, runs = np.zeros(labels**2), truth.size // _CELLS_AT_ONCE + 1
        for true, given in zip(np.array_split(truth, runs), np.array_split(chosen, runs), strict=True):
            table += ((true & ~given).T.astype(np.float32) @ (given & ~true).astype(np.float32)).ravel()
        pairs = np.flatnonzero(table)
        return pairs, table[pairs].astype(int)


SINGLE_LABEL, MULTI_LABEL = SingleLabel(), MultiLabel()


def target_kind(multi_label: bool) -> TargetKind:
    return MULTI_LABEL if multi_label else SINGLE_LABEL
