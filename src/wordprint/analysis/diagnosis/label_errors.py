"""The mistakes that concern each label, for a reader who looks one up."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from wordprint.metrics.outcomes import Outcomes

_OTHER_LABELS = 5  # The most labels that are named as confused with one label.
_ALL_EXAMPLES, _MOST_EXAMPLES = 1000, 4  # The most rows cited in all, and for one kind of error of one label.


@dataclass(frozen=True)
class Errors:
    """The false negatives of one label, or its false positives."""

    count: int
    others: tuple[tuple[str, int], ...]
    """The labels that are most often on the other side of these mistakes, with their counts."""
    rows: tuple[int, ...]
    """The positions in the outcomes of a few of these mistakes, the most confident first."""


@dataclass(frozen=True)
class LabelErrors:
    missed: Errors
    wrongly_given: Errors


def errors_by_label(outcomes: Outcomes) -> dict[str, LabelErrors]:
    truth, chosen = outcomes.truth, outcomes.chosen
    taken_for: dict[str, Counter[str]] = defaultdict(Counter)
    given_to: dict[str, Counter[str]] = defaultdict(Counter)
    for each in outcomes.confusions(None):
        taken_for[each.label][each.predicted] = given_to[each.predicted][each.label] = each.count
    wrong = np.flatnonzero(~outcomes.right)
    wrong = wrong[np.argsort(-outcomes.confidence[wrong], kind="stable")]
    true, given = truth.take(wrong), chosen.take(wrong)
    quoted = min(_ALL_EXAMPLES // (2 * len(truth.labels)), _MOST_EXAMPLES)

    def errors(among: np.ndarray, others: Counter[str]) -> Errors:
        rows = wrong[among]
        return Errors(len(rows), tuple(others.most_common(_OTHER_LABELS)), tuple(rows[:quoted].tolist()))

    found = {}
    for number, label in enumerate(truth.labels):
        has, got = (side.has(np.array([number]))[:, 0] for side in (true, given))
        found[label] = LabelErrors(errors(has & ~got, taken_for[label]), errors(got & ~has, given_to[label]))
    return found
