"""Fitting the thresholds that turn probabilities into answers."""

from dataclasses import replace

import numpy as np

from wordprint.corpus.targets import Examples, Targets
from wordprint.learners.imbalance import odds_ratios
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.decision import Decision
from wordprint.model.recipe import Objective, Recipe

# No tuning of these constants is recorded, so take them as judgements.
_POWERS = np.arange(0, 1.01, 0.1)  # Probabilities are divided by a power of the labels' shares. 1 balances the labels.
_ITERATIONS = 6  # The rounds in which `_independent` refines the thresholds.
_POOLED_ROWS = 4  # Each label's F1 is smoothed toward the micro-F1, as if by this many true or given labels.


def label_weights(recipe: Recipe, examples: Examples) -> np.ndarray | None:
    """What `class_weights` and `oversample` ask for each label, where calibration has taken it out of the scores.

    A blend fits a bias for each label, and so does every recipe with several labels a text. The decision puts the
    weights back, and the probabilities stay calibrated. Learners that differ get the geometric mean of their weights.
    """
    weighted = [each.weighted(examples) for each in recipe.learners.values() if each.class_weights or each.oversample]
    if not weighted or (examples.targets.kind.exclusive and recipe.combine != "blend"):
        return None
    return np.exp(np.mean([np.log(odds_ratios(examples, each)) for each in weighted], axis=0))


def fit_decision(
    probabilities: np.ndarray,
    truth: Targets,
    training: Targets,
    objective: Objective,
    weights: np.ndarray | None = None,
) -> Decision:
    """Fit thresholds to held-out probabilities. `weights` multiply the labels' odds before they compete."""
    fit = _competing if training.kind.exclusive else _independent
    return fit(probabilities, truth, training, objective, np.ones(len(training.labels)) if weights is None else weights)


def _competing(
    probabilities: np.ndarray, truth: Targets, training: Targets, objective: Objective, weights: np.ndarray
) -> Decision:
    """Thresholds for labels that exclude each other. Accuracy needs none, and macro-F1 favours the rare labels."""
    base = 1 / weights
    shares = np.maximum(training.counts(), 1) / max(len(training), 1)  # A described label may have no rows.
    if objective == "accuracy" or not len(truth):
        return Decision(base)

    def macro_f1(decision: Decision) -> float:
        chosen, confidence = decision.choose(probabilities)
        return Outcomes(truth, Targets(truth.labels, chosen), confidence, confidence).macro_f1

    # One number, how far to discount common labels, can be tuned on little data; a threshold for each label cannot.
    return max((Decision(base * shares**power) for power in _POWERS), key=macro_f1)


def _independent(
    probabilities: np.ndarray, truth: Targets, training: Targets, objective: Objective, weights: np.ndarray
) -> Decision:
    """Thresholds for macro-F1, or by default for the sum of micro- and macro-F1.

    With F = 2 hits / D and D = true + given, giving one more label of probability p moves F by (2p - F) / D.
    A label's threshold is the p at which the objective stays level, found by iteration. For a single F that is F / 2
    (Lipton et al., 2014).
    """
    labels, never_empty = len(truth.labels), training.never_empty
    decision = Decision(np.full(labels, 0.3 if len(truth) else 0.5), True, never_empty)
    for _ in range(_ITERATIONS if len(truth) else 0):
        chosen, _confidence = decision.choose(probabilities)
        hits, sizes = 2.0 * (chosen & truth.values).sum(axis=0), chosen.sum(axis=0) + truth.values.sum(axis=0)
        micro = hits.sum() / max(sizes.sum(), 1)
        own = (hits + _POOLED_ROWS * micro) / (sizes + _POOLED_ROWS)
        micro_slope, label_slope = (
            (objective == "accuracy") / max(sizes.sum(), 1),
            1 / (labels * (sizes + _POOLED_ROWS)),
        )
        thresholds = (micro * micro_slope + own * label_slope) / (2 * (micro_slope + label_slope))
        decision = Decision(np.maximum(thresholds, 0.02), True, never_empty)
    even = decision.thresholds
    return replace(decision, thresholds=even / (even + weights * (1 - even)))
