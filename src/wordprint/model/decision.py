"""From probabilities to an answer and its confidence."""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Targets
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.recipe import Objective

_POWERS = np.arange(0, 1.01, 0.1)
_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Decision:
    """With one label a text, the answer is the highest probability / threshold. With several, all that reach theirs."""

    thresholds: np.ndarray
    multi_label: bool = False
    never_empty: bool = True
    """With several labels a text, give the nearest miss if none reaches its threshold."""

    def choose(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of `Targets`, and the confidence: the mean probability of the labels given."""
        rows = np.arange(len(probabilities))
        best = (probabilities / self.thresholds).argmax(axis=1).astype(np.int32)
        if not self.multi_label:
            return best, probabilities[rows, best]
        chosen = probabilities >= self.thresholds
        chosen[rows, best] |= self.never_empty
        given = chosen.sum(axis=1)
        mean = (probabilities * chosen).sum(axis=1) / np.maximum(given, 1)
        return chosen, np.where(given, mean, (1 - probabilities).prod(axis=1))


def fit_decision(probabilities: np.ndarray, truth: Targets, training: Targets, objective: Objective) -> Decision:
    """From held-out probabilities and their rows' labels."""
    if training.multi_label:
        return _for_f1(probabilities, truth, training.never_empty, objective)
    shares = training.counts() / len(training)
    if objective == "accuracy" or not len(truth):
        return Decision(np.ones(len(shares)))

    def macro_f1(decision: Decision) -> float:
        chosen, confidence = decision.choose(probabilities)
        return Outcomes(truth, Targets(truth.labels, chosen), confidence, confidence).macro_f1

    # One number, how far to discount common labels, can be tuned on little data; a threshold for each label cannot.
    return max((Decision(shares**power) for power in _POWERS), key=macro_f1)


def _for_f1(probabilities: np.ndarray, truth: Targets, never_empty: bool, objective: Objective) -> Decision:
    """Thresholds for macro-F1, or by default for the sum of micro- and macro-F1.

    With F = 2 hits / D and D = true + given, giving one more label of probability p moves F by (2p - F) / D.
    A label's threshold is the p at which the objective stays level, found by iteration. For a single F that is F / 2
    (Lipton et al., 2014).
    """
    labels = len(truth.labels)
    decision = Decision(np.full(labels, 0.3 if len(truth) else 0.5), True, never_empty)
    for _ in range(_ROUNDS if len(truth) else 0):
        chosen, _confidence = decision.choose(probabilities)
        hits, sizes = 2.0 * (chosen & truth.values).sum(axis=0), chosen.sum(axis=0) + truth.values.sum(axis=0)
        micro = hits.sum() / max(sizes.sum(), 1)
        own = (hits + 4 * micro) / (sizes + 4)  # A label with few rows leans on the rest.
        pull, own_pull = (objective == "accuracy") / max(sizes.sum(), 1), 1 / (labels * (sizes + 4))
        thresholds = (micro * pull + own * own_pull) / (2 * (pull + own_pull))
        decision = Decision(np.maximum(thresholds, 0.02), True, never_empty)
    return decision
