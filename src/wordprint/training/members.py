"""Fitting a recipe's learners: on each fold for held-out scores, and on all rows for the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordprint.corpus.folds import Split
from wordprint.errors import SettingError
from wordprint.features.block import Block
from wordprint.features.store import View
from wordprint.learners.learner import Learner, Scorer
from wordprint.model.recipe import Recipe
from wordprint.runtime import spill, threads
from wordprint.training.calibration.blend import Calibration, calibrate
from wordprint.training.splits import SplitPlan
from wordprint.training.task import Task

MAX_WEIGHTS = 250_000_000
BYTES_A_SCORE = 60
"""What fitting to held-out scores takes for each of them, in working copies."""
_TUNING_ROWS = 1900
_QUICK_FIT = 300_000_000  # Bytes of text times labels.


@dataclass(frozen=True)
class MemberSpec:
    """A learner and its blocks: all that its held-out scores depend on, besides the plan."""

    learner: Learner
    blocks: tuple[Block, ...]


@dataclass(frozen=True, eq=False)
class OutOfFoldScores:
    spec: MemberSpec
    choice: int
    """Which of the learner's choices did best."""
    calibration: Calibration
    logits: np.ndarray
    """Calibrated scores of the plan's held-out rows."""
    unseen_logits: np.ndarray
    """Likewise, of its rows with unseen labels."""


def fit(task: Task, spec: MemberSpec, rows: np.ndarray | None, choices: Sequence[int]) -> tuple[View, Iterator[Scorer]]:
    """Learn from these rows, or from all."""
    examples = task.examples(rows)
    view = task.store.view(spec.blocks, examples)
    features, labels = view.matrix.shape[1], len(task.targets.labels)
    if features * labels > MAX_WEIGHTS:
        raise SettingError(
            f"{features:,} features by {labels:,} labels is over the limit of {MAX_WEIGHTS:,} weights. "
            "Lower max_features in the recipe, or use --recipe auto."
        )
    weights, worth = examples.weights.copy(), task.sample_weight(examples.rows)
    weights[examples.rows] = worth / worth.mean()
    return view, spec.learner.fit(view.matrix, spec.learner.weighted(replace(examples, weights=weights)), choices)


def held_out_scores(task: Task, spec: MemberSpec, split: Split, choices: Sequence[int]) -> list[np.ndarray]:
    view, scorers = fit(task, spec, split.train, choices)
    return view.on_rows(split.held, (scorer.scores for scorer in scorers))


class _Scores(NamedTuple):
    """One split's, for each choice that was tried."""

    held: list[np.ndarray]
    unseen: list[np.ndarray]


def _scores(task: Task, plan: SplitPlan, spec: MemberSpec, number: int, choices: Sequence[int]) -> _Scores:
    split, unseen = plan.splits[number], plan.unseen[number]
    rows = np.sort(np.append(split.held, unseen))
    found, known = held_out_scores(task, spec, Split(split.train, rows), choices), ~np.isin(rows, unseen)
    return _Scores([each[known] for each in found], [each[~known] for each in found])


def _choose(task: Task, splits: Sequence[Split], scores: Sequence[list[np.ndarray]]) -> tuple[int, list[np.ndarray]]:
    """The choice of least log loss, and each split's scores under the choice that the other splits prefer.

    Those scores are put on the scale of the best choice, so that they can stand in for it.
    """
    if len(scores[0]) == 1:
        return 0, [each[0] for each in scores]
    rows = np.concatenate([split.held for split in splits])
    truth, worth = task.targets.take(rows), task.sample_weight(rows)
    starts = np.cumsum([0, *(len(split.held) for split in splits[:-1])])
    pooled = [np.concatenate(each) for each in zip(*scores, strict=True)]
    fits = [calibrate(each, truth, worth) for each in pooled]
    by_row = [truth.losses(truth.kind.link(fit(each))) for fit, each in zip(fits, pooled, strict=True)]
    by_split = np.add.reduceat(np.stack(by_row, axis=1) * worth[:, None].astype(float), starts)
    best = int(by_split.sum(axis=0).argmin())
    picks = (by_split.sum(axis=0) - by_split).argmin(axis=1) if len(splits) > 1 else [best]
    return best, [
        each[pick] if pick == best else (fits[pick](each[pick]) - fits[best].offsets) / np.float32(fits[best].scale)
        for each, pick in zip(scores, picks, strict=True)
    ]


def _try(task: Task, plan: SplitPlan, specs: list[MemberSpec]) -> list[OutOfFoldScores]:
    labels = len(task.targets.labels)
    if not plan.splits:
        untested, none = Calibration(1.0, np.zeros(labels, np.float32)), np.zeros((0, labels), np.float32)
        return [OutOfFoldScores(each, len(each.learner.choices) // 2, untested, none, none) for each in specs]
    # Every choice is tried on as many splits as it takes to tell them apart; the other splits get only the best.
    tuned = int(np.searchsorted(np.cumsum([len(split.held) for split in plan.splits]), _TUNING_ROWS)) + 1
    tuned = min(tuned, max(_QUICK_FIT // (int(task.sizes.sum()) * labels), 1))
    first, rest = range(len(plan.splits))[:tuned], range(len(plan.splits))[tuned:]

    def on_splits(numbers: range, choices: list[Sequence[int]], stage: str) -> list[list[_Scores]]:
        jobs = [(spec, number, some) for spec, some in zip(specs, choices, strict=True) for number in numbers]
        done = iter(threads.run(lambda job: _scores(task, plan, *job), jobs, stage))
        return [[next(done) for _ in numbers] for _ in specs]

    tuning = on_splits(first, [range(len(each.learner.choices)) for each in specs], "Tuning")
    working = BYTES_A_SCORE * len(plan.rows) * labels
    with spill.threads_that_fit(working):
        chosen = threads.run(lambda found: _choose(task, plan.splits[:tuned], [each.held for each in found]), tuning)
    later = on_splits(rest, [[choice] for choice, _ in chosen], "Cross-validating")

    def conclude(place: int) -> OutOfFoldScores:
        choice, early = chosen[place]
        scores = np.concatenate([*early, *(each.held[0] for each in later[place])])
        unseen = [*(each.unseen[choice] for each in tuning[place]), *(each.unseen[0] for each in later[place])]
        calibration = calibrate(scores, task.targets.take(plan.rows), task.sample_weight(plan.rows))
        return OutOfFoldScores(
            specs[place], choice, calibration, calibration(scores), calibration(np.concatenate(unseen))
        )

    with spill.threads_that_fit(working):
        return threads.run(conclude, range(len(specs)))


def trials(task: Task, recipe: Recipe, plan: SplitPlan) -> dict[str, OutOfFoldScores]:
    """Each learner's held-out scores, computed once for a task however many recipes ask."""
    specs = {name: MemberSpec(learner, recipe.blocks(name)) for name, learner in recipe.learners.items()}
    new = [spec for spec in dict.fromkeys(specs.values()) if (plan, spec) not in task.memo]
    for spec in new:
        task.store.prepare(spec.blocks, task.examples())
    task.memo.update({(plan, trial.spec): trial for trial in _try(task, plan, new)})
    return {name: task.memo[plan, spec] for name, spec in specs.items()}
