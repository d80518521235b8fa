"""Ranking rows by how little a model that never saw them believes their label.

With one label a text, score = 1 - p(label). If errors fall on labels at random, no other order finds more of them. With
several, it is the root mean square of 1 - p of the least likely label given, and p of the likeliest one missing.
"""

from dataclasses import dataclass, fields

import numpy as np

from wordprint.training.held_out import held_out
from wordprint.training.validation import Validation

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
_LEAST_ODDS, _MOST_ODDS = 5, 20  # The bounds of the odds that `_odds` fits to the data.
_FEWEST_TEXTS = 5  # A label with fewer different texts is too poorly learnt for its rows to be called wrong.


@dataclass(frozen=True, eq=False)
class Ranking:
    rows: np.ndarray
    """Positions in the task."""
    scores: np.ndarray
    suggested: np.ndarray
    """The held-out answer, as the values of `Targets`."""
    confidence: np.ndarray
    likely_wrong: np.ndarray


def _odds(validation: Validation) -> float:
    """How much likelier than a label its rival must be, for the label to count as likely wrong.

    Calibration on noisy labels caps confidence, so a fixed bar would flag least where most is wrong. This one is a
    third of the odds that the model's surest tenth of answers reach.
    """
    probabilities = validation.probabilities
    if not len(probabilities):
        return _MOST_ODDS
    second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
    odds = best / np.maximum(second if validation.decision.kind.exclusive else 1 - best, 1e-9)
    return float(np.clip(np.quantile(odds, 0.9) / 3, _LEAST_ODDS, _MOST_ODDS))


def _one_label(
    validation: Validation, rows: np.ndarray, probabilities: np.ndarray, judged: np.ndarray, odds: float
) -> Ranking:
    labels = validation.task.targets.values[rows]
    own, best = probabilities[np.arange(len(rows)), labels], probabilities.max(axis=1, initial=0)
    suggested = np.where(own < best, probabilities.argmax(axis=1), labels)
    # A label that is barely learnt is always unlikely, so there only the case for another label counts.
    scores = np.where(judged[labels], 1 - own, best - own)
    return Ranking(rows, scores, suggested, best, judged[labels] & (best >= 0.5) & (best >= odds * own))


def _several(
    validation: Validation, rows: np.ndarray, probabilities: np.ndarray, judged: np.ndarray, odds: float
) -> Ranking:
    given = validation.task.targets.values[rows]
    suggested, confidence = validation.decision.choose(probabilities)
    unwarranted = ((1 - probabilities) * (given & judged)).max(axis=1)
    missing = (probabilities * ~given).max(axis=1)
    sure = odds / (odds + 1)
    likely = (missing >= sure) | ((unwarranted >= sure) & (missing >= _LEAST_ODDS / (_LEAST_ODDS + 1)))
    likely &= (suggested != given).any(axis=1)
    return Ranking(rows, np.hypot(unwarranted, missing) / np.sqrt(2), suggested, confidence, likely)


def rank(validation: Validation) -> Ranking:
    """The rows that have an out-of-fold answer, the most suspect first."""
    targets = validation.task.targets
    different = np.unique(validation.task.duplicates.sets, return_index=True)[1]
    judged = targets.take(different).counts() >= _FEWEST_TEXTS
    odds = _odds(validation)
    ranking = _one_label if targets.kind.exclusive else _several
    blocks = [ranking(validation, *block, judged, odds) for block in held_out(validation, every_row=True)]
    columns = [np.concatenate([getattr(block, each.name) for block in blocks]) for each in fields(Ranking)]
    order = np.lexsort((columns[0], -columns[1]))
    return Ranking(*(column[order] for column in columns))
