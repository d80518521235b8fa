"""Estimating, with no labels, how new texts differ from the held-out rows of training.

Two changes are told apart. In a label shift the labels have other shares, but each label's texts look as they did.
Novel texts belong to no label of the model, so every answer to them is wrong.
"""

from dataclasses import dataclass

import numpy as np

_SIGNIFICANCE = 0.01  # The p-value below which the predicted labels count as changed. It is a customary level.
_EM_ROUNDS = 200  # The rounds of expectation maximisation in `label_counts`.

# The constants below were chosen on parts of the training files of ten sets of intents, topics, sentiment and authors,
# with labels left out or another set's texts mixed in. benchmarks/declining.py measures them on the test files.

# Two samples of like texts never quite follow the mixture, so a comparison counts as at most this many rows.
_MOST_ROWS = 600
_LEAST_BAYES_FACTOR = 30  # Novel texts are clearly there if the scores favour them this many times over.
_CAUTION = 0.7  # The share of novel texts among the answers is taken at this quantile of its posterior.
# A model is about as unsure of novel texts as of its own held-out mistakes, so they may lie at most this many standard
# deviations above those. Without the bound, later articles by known authors, which all score a little lower, pass for
# novel texts. It was chosen on banking77's training file, the example tickets and both files of c50.
_MOST_ABOVE_ERRORS = 0.45
# The quantiles of the held-out scores at which the new ones are binned.
_BIN_EDGES = (0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85)

# The grid on which the mixture is fitted. Its points are equally likely beforehand, except for the drift.
_NOVEL_SHARES = np.append(0, np.geomspace(0.02, 1, 40))
_DISTANCES = np.arange(0.5, 4.6, 0.25)
_SPREADS = np.array([0.7, 1.0, 1.4])
_DRIFT_STEPS = np.linspace(-2.5, 2.5, 11)

# The mean and standard deviation of the drift's prior. The final model is a little surer than the models that scored
# the held-out rows, which had four fifths of the data. Its least sure texts, this far below the median, stay unsure.
_CONFIDENCE_DRIFT, _FAMILIARITY_DRIFT = (0.2, 0.2), (0.0, 0.12)
_UNMOVED_BY_DRIFT = 2.5


def label_counts(truth: np.ndarray, predicted: np.ndarray, rows: np.ndarray, new: np.ndarray) -> np.ndarray:
    """How many of the new texts have each label, as an array of cases by labels.

    `truth` and `predicted` name the cells of the held-out confusion matrix, `rows` has their counts as cases by cells,
    and `new` has how often each label is predicted for the new texts, as cases by labels. The result is the counts
    under which that matrix best explains the predictions. They are found by expectation maximisation, in which each
    round leans on the old shares by one text a label.
    """
    starts = np.arange(len(new))[:, None] * new.shape[1]
    labels, truth, predicted = len(np.unique(truth)), (starts + truth).ravel(), (starts + predicted).ravel()
    shares = (rows / rows.sum(axis=1, keepdims=True)).ravel()
    counts = old = np.bincount(truth, shares, new.size)
    rates, seen = shares / old[truth], new.ravel()[predicted]
    for _ in range(_EM_ROUNDS):
        expected = (counts + labels * old)[truth] * rates
        explained = expected * seen / np.bincount(predicted, expected)[predicted]
        counts = np.bincount(truth, explained, new.size)
    return counts.reshape(new.shape)


def label_weights(
    truth: np.ndarray, predicted: np.ndarray, new_predicted: np.ndarray, effective_rows: float
) -> np.ndarray:
    """A weight for each held-out row, with a mean of 1, that gives those rows the `label_counts` of the new texts.

    All weights are 1 unless a chi-square test finds that the predicted labels have changed. `effective_rows` is the
    effective sample size of the held-out rows.
    """
    from scipy.special import chdtrc

    size = max(truth.max(), predicted.max(), new_predicted.max()) + 1
    old, new = np.bincount(predicted, minlength=size), np.bincount(new_predicted, minlength=size)
    pooled = (old + new) / (old.sum() + new.sum())
    distance = ((old / old.sum() - new / new.sum())[pooled > 0] ** 2 / pooled[pooled > 0]).sum()
    if not chdtrc(np.count_nonzero(pooled) - 1, distance / (1 / effective_rows + 1 / new.sum())) < _SIGNIFICANCE:
        return np.ones(len(truth))
    cells, rows = np.unique([truth, predicted], axis=1, return_counts=True)
    counts, held = label_counts(cells[0], cells[1], rows[None], new[None])[0], np.bincount(truth)
    weights = counts[truth] / held[truth] + np.count_nonzero(held) / len(truth)
    return weights / weights.mean()


def _shares_above(cuts: np.ndarray, drift_prior: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """The shares of all new texts that are known and above each cut, and that are novel and above it.

    Scores are on the scale on which those of the held-out rows are standard normal. A known text's score is normal
    around a small drift, and a novel text's is normal some distance below zero, as in the binormal model of a ROC
    curve. The axes are the novel share, the drift, the distance, the spread of the novel scores, and the cut.
    """
    from scipy.special import ndtr

    share, drift = _NOVEL_SHARES[:, None, None, None, None], drift_prior[0] + drift_prior[1] * _DRIFT_STEPS[:, None]
    known = ndtr((drift - cuts) / (1 + drift / _UNMOVED_BY_DRIFT))[:, None, None]
    novel = ndtr((-_DISTANCES[:, None, None] - cuts) / _SPREADS[:, None])
    return (1 - share) * known, share * novel


def _log_joint(
    old: np.ndarray, new: np.ndarray, weights: np.ndarray, effective_rows: float, drift_prior: tuple[float, float]
) -> np.ndarray:
    """At each point of the grid, the log of the drift's prior times the likelihood of the new texts' binned scores."""
    from scipy.special import ndtri

    edges = np.unique(np.quantile(old, _BIN_EDGES, weights=weights, method="inverted_cdf"))
    below = np.array([weights[old < edge].sum() for edge in edges]) / weights.sum()
    edges, cuts = edges[below > 0], np.concatenate([[-np.inf], ndtri(below[below > 0]), [np.inf]])
    counts = np.bincount(np.searchsorted(edges, new, "right"), minlength=len(edges) + 1) * effective_rows / len(new)
    known, novel = _shares_above(cuts, drift_prior)
    return np.log(np.maximum(-np.diff(known + novel), 1e-12)) @ counts - _DRIFT_STEPS[:, None, None] ** 2 / 2


@dataclass(frozen=True, eq=False)
class NovelTexts:
    """What share of the new texts is novel, and how sure the model is of those texts."""

    posterior: np.ndarray
    """Over the grid of `_shares_above`."""
    chance: float
    """That there are novel texts at all, if that was as likely as not beforehand."""

    @property
    def clear(self) -> bool:
        return self.chance >= _LEAST_BAYES_FACTOR / (_LEAST_BAYES_FACTOR + 1)

    @property
    def share(self) -> float:
        return float(_NOVEL_SHARES @ self.posterior.sum(axis=(1, 2, 3)))

    @property
    def interval(self) -> tuple[float, float]:
        """The central 95% of the share's posterior."""
        weights = self.posterior.sum(axis=(1, 2, 3))
        low, high = np.quantile(_NOVEL_SHARES, [0.025, 0.975], weights=weights, method="inverted_cdf").tolist()
        return low, high

    def share_among(self, answered: np.ndarray) -> np.ndarray:
        """For thresholds that answer these shares of the held-out rows, the share of answers that are novel."""
        from scipy.special import ndtri

        known, novel = _shares_above(-ndtri(np.clip(answered, 1e-6, 1 - 1e-6)), _CONFIDENCE_DRIFT)
        likely = self.posterior > 1e-6
        known, novel = (np.broadcast_to(each, (*likely.shape, len(answered)))[likely] for each in (known, novel))
        shares = novel / np.maximum(known + novel, 1e-300)
        return np.quantile(shares, _CAUTION, axis=0, weights=self.posterior[likely], method="inverted_cdf")


def _distance_of_errors(scores: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> float:
    """How far below zero the mistakes lie, on the scale on which all these scores are standard normal."""
    from scipy.special import ndtri

    order = np.argsort(scores)
    normal = ndtri((np.cumsum(weights[order]) - weights[order] / 2) / weights.sum())
    return -float(np.average(normal, weights=(errors * weights)[order] + 1e-12))


def novel_texts(
    confidence: tuple[np.ndarray, np.ndarray],
    familiarity: tuple[np.ndarray, np.ndarray] | None,
    errors: np.ndarray,
    weights: np.ndarray,
    effective_rows: float,
) -> NovelTexts:
    """Fit a mixture of known and novel texts.

    Each pair has the values of the held-out rows and then those of the new texts. Only their order matters. `errors`
    and `weights` belong to the held-out rows, and `effective_rows` is their effective sample size.
    """
    from scipy.special import expit, logsumexp, softmax

    effective_rows = min(1 / (1 / effective_rows + 1 / len(confidence[1])), _MOST_ROWS)
    log_joint = _log_joint(*confidence, weights, effective_rows, _CONFIDENCE_DRIFT)
    nearest = _distance_of_errors(confidence[0], errors, weights) - _MOST_ABOVE_ERRORS
    log_joint[:, :, : np.searchsorted(_DISTANCES, nearest)] = -np.inf
    if familiarity is not None:
        by_familiarity = _log_joint(*familiarity, weights, effective_rows, _FAMILIARITY_DRIFT)
        log_joint += logsumexp(by_familiarity, axis=(1, 2, 3), keepdims=True)
    none, *some = logsumexp(log_joint, axis=(1, 2, 3))
    return NovelTexts(softmax(log_joint), float(expit(logsumexp(some, b=1 / len(some)) - none)))
