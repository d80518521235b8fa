"""The result of a comparison: each recipe's scores, and which gaps between them are real."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from wordprint.analysis.compare.timed_runs import TimedRun
from wordprint.learners.network.layers import History
from wordprint.metrics import intervals
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.recipe import Recipe
from wordprint.model.summary import SplitKind
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL


@dataclass(frozen=True)
class Gap:
    """A paired comparison of one recipe's score with another's."""

    against: str
    """The best recipe or, in an ablation, the whole recipe."""
    ablation: bool
    change: float
    interval: tuple[float, float]
    """The 95% interval of the change, with no correction for the other comparisons."""
    p_value: float
    """Corrected by Holm's method for all of the comparison's `tests`."""
    real: bool


@dataclass(frozen=True)
class Standing:
    name: str
    score: float
    """What is ranked and tested: accuracy or, with several labels a text, the mean of each row's F1."""
    interval: tuple[float, float]
    """The 95% interval of the score."""
    accuracy: float
    training_accuracy: float
    """The accuracy on up to 5,000 of the rows that the model learnt from."""
    macro_f1: float
    micro_f1: float
    features: int
    seconds: float
    """The time to validate and train it alone. Features that it shared with other recipes count in full."""
    shared_seconds: float
    """The part of `seconds` that was spent once, for an earlier recipe."""
    gap: Gap | None
    """How far it is behind. The best recipe has None."""
    recipe: Recipe = field(metadata=DETAIL, repr=False, compare=False)
    outcomes: Outcomes = field(metadata=DETAIL, repr=False, compare=False)
    histories: dict[str, History] = field(metadata=DETAIL, repr=False, compare=False)
    """The training history of each network in the model, by the learner's name."""


@dataclass(frozen=True)
class Comparison(Displayed):
    ranking: tuple[Standing, ...]
    """The recipes, the best first."""
    rows: int
    """The number of rows that were trained on."""
    n: int
    """The number of rows that were scored."""
    split: SplitKind | Literal["test"]
    folds: int
    """The number of folds, which is 0 with a test set."""
    multi_label: bool
    baseline: float
    """The score of always answering the commonest label: accuracy or, with several labels a text, micro-F1."""
    tests: int
    """How many comparisons the p-values are corrected for."""
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> Standing:
        return {standing.name: standing for standing in self.ranking}[name]


def holm(p_values: Sequence[float], tests: int) -> list[float]:
    """Holm's step-down correction (1979). Tests that are counted but not listed are taken to have p = 1."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values, float)[order] * (tests - np.arange(len(order))))
    return np.minimum(corrected, 1).tolist()


def find_gaps(
    runs: dict[str, TimedRun], wholes: dict[str, str], resampling_group: np.ndarray | None, inflation: float
) -> tuple[dict[str, Gap], int]:
    """The best is picked after the fact, so every pair of whole recipes counts as a test."""
    scores = {name: run.outcomes.row_scores for name, run in runs.items()}
    complete = [name for name in runs if name not in wholes]
    best = max(complete, key=lambda name: scores[name].mean())
    pairs = {name: wholes.get(name, best) for name in runs if name != best}
    tests = len(complete) * (len(complete) - 1) // 2 + len(wholes)
    found = [
        intervals.paired(scores[name], scores[other], resampling_group, inflation) for name, other in pairs.items()
    ]
    corrected = holm([difference.p_value for difference in found], tests)
    return {
        name: Gap(other, name in wholes, difference.change, difference.interval, p, replace(difference, p_value=p).real)
        for (name, other), difference, p in zip(pairs.items(), found, corrected, strict=True)
    }, tests


def standing_of(run: TimedRun, gap: Gap | None, resampling_group: np.ndarray | None, inflation: float) -> Standing:
    outcomes, scores = run.outcomes, run.outcomes.row_scores
    if outcomes.truth.multi_label:
        interval = intervals.score_interval(scores, np.ones(len(scores)), resampling_group, inflation)
    else:
        interval = intervals.share_interval(outcomes.right, resampling_group, inflation)
    return Standing(
        name=run.recipe.name,
        score=float(scores.mean()),
        interval=interval,
        accuracy=outcomes.accuracy,
        training_accuracy=run.on_training.accuracy,
        macro_f1=run.macro_f1,
        micro_f1=outcomes.micro_f1,
        features=run.features,
        seconds=run.seconds,
        shared_seconds=run.shared_seconds,
        gap=gap,
        recipe=run.recipe,
        outcomes=outcomes,
        histories=run.histories,
    )
