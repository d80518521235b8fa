"""Each member's scores on the rows that it did not learn from. They choose its regularisation and calibrate it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordprint.corpus.folds import Split
from wordprint.corpus.targets import Targets
from wordprint.features.block import Extraction
from wordprint.features.store import RowFeatures
from wordprint.learners.learner import Scorer
from wordprint.learners.linear.scorer import Linear
from wordprint.runtime import spill, threads
from wordprint.training.calibration.blend import Calibration, calibrate
from wordprint.training.members import FeatureMember, FittedMember, MemberSpec
from wordprint.training.splits import SplitPlan
from wordprint.training.task import Task

BYTES_A_SCORE = 60
"""The memory that fitting to held-out scores takes for each of them, in working copies."""
# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
# All choices of regularisation are tried on splits until these hold out this many rows, or until the bytes of text
# times the labels times the splits reach this much work. The remaining splits get only the best choice.
_TUNING_ROWS, _TUNING_WORK = 1900, 300_000_000
# Sparse members are tuned on half of the labels, or on this many at most, if that leaves this many held-out rows.
# These are judgements, not tuned.
_TUNING_LABELS, _FEWEST_TUNING_ROWS = 128, 400
_KEPT_BYTES = 40_000_000  # A member's linear fits on the last split are kept if together they take no more memory.


@dataclass(frozen=True, eq=False)
class OutOfFoldScores:
    spec: MemberSpec
    extractions: list[Extraction]
    """The shared features that the member reads."""
    choice: int
    """Which of the learner's choices did best."""
    calibration: Calibration
    logits: np.ndarray
    """The calibrated scores of the plan's held-out rows."""
    unseen_logits: np.ndarray
    """The same for its rows with unseen labels."""
    kept: tuple[np.ndarray, FittedMember] | None = None
    """The training rows of the last split and the fit on them, if that is costly to repeat or cheap to keep."""

    def refit(self, task: Task, rows: np.ndarray | None) -> FittedMember:
        """The member with its chosen regularisation and its calibration, fitted on these rows or on all."""
        if self.kept and rows is None:
            features, (scorer,) = self.spec.fit_all(task, self.kept[1], self.choice)
        elif self.kept and rows is not None and np.array_equal(rows, self.kept[0]):
            return self.kept[1]
        else:
            features, (scorer,) = self.spec.fit(task, rows, [self.choice])
        return FittedMember(features, scorer, self.calibration)


class _SplitScores(NamedTuple):
    """The lists have an entry for each choice that was tried."""

    held: list[np.ndarray]
    unseen: list[np.ndarray]
    kept: tuple[RowFeatures, list[Scorer]] | None


def _worth_keeping(scorer: Scorer, choices: int) -> bool:
    """The fit on every row can start from it, and quantising is judged on it. Sparse weights are slow to fit again."""
    if not isinstance(scorer, Linear):
        return False
    if not isinstance(scorer.weights, np.ndarray):
        return choices == 1
    return choices * (scorer.weights.nbytes + (0 if scorer.duals is None else scorer.duals.nbytes)) <= _KEPT_BYTES


def _score_split(task: Task, plan: SplitPlan, spec: MemberSpec, number: int, choices: Sequence[int]) -> _SplitScores:
    split, unseen = plan.splits[number], plan.unseen[number]
    rows = np.sort(np.append(split.held, unseen))
    features, scorers = spec.fit(task, split.train, choices)
    fits: list[Scorer] = []

    def keeping() -> Iterator[Scorer]:
        for scorer in scorers:
            if spec.learner.costly or (split is plan.splits[-1] and _worth_keeping(scorer, len(choices))):
                fits.append(scorer)
            yield scorer

    found, seen = features.on_rows(rows, (scorer.scores for scorer in keeping())), ~np.isin(rows, unseen)
    kept = (features, fits) if len(fits) == len(choices) else None
    return _SplitScores([each[seen] for each in found], [each[~seen] for each in found], kept)


def _choose(task: Task, splits: Sequence[Split], scores: Sequence[list[np.ndarray]]) -> tuple[int, list[np.ndarray]]:
    """The choice of least log loss, and each split's scores under the choice that the other splits prefer.

    Those scores are put on the scale of the best choice, so that they can stand in for it.
    """
    if len(scores[0]) == 1:
        return 0, [each[0] for each in scores]
    rows = np.concatenate([split.held for split in splits])
    truth, sample_weight = task.targets.take(rows), task.sample_weight(rows)
    starts = np.cumsum([0, *(len(split.held) for split in splits[:-1])])
    pooled = [np.concatenate(each) for each in zip(*scores, strict=True)]
    fits = [calibrate(each, truth, sample_weight, task.unsampled_labels) for each in pooled]
    by_row = [truth.losses(truth.kind.link(fit(each))) for fit, each in zip(fits, pooled, strict=True)]
    by_split = np.add.reduceat(np.stack(by_row, axis=1) * sample_weight[:, None].astype(float), starts)
    best = int(by_split.sum(axis=0).argmin())
    picks = (by_split.sum(axis=0) - by_split).argmin(axis=1) if len(splits) > 1 else [best]
    return best, [
        each[pick] if pick == best else (fits[pick](each[pick]) - fits[best].offsets) / np.float32(fits[best].scale)
        for each, pick in zip(scores, picks, strict=True)
    ]


def _choices_on_some_labels(task: Task, plan: SplitPlan, specs: Sequence[MemberSpec]) -> dict[MemberSpec, int]:
    """Among many labels, the sparse members' best choices for a random few, which cost far less to find."""
    kind, labels = task.targets.kind, len(task.targets.labels)
    linear = [each for each in specs if isinstance(each, FeatureMember) and each.learner.is_sparse(task.targets)]
    linear = [each for each in linear if each.unweighted and len(each.learner.choices) > 1]
    if not linear:
        return {}
    # The last new label stands for all the others. Rows that have no label but it are left out.
    count, (starts, given) = min(labels // 2, _TUNING_LABELS), task.targets.lists()
    numbers = np.minimum(np.random.default_rng(task.seed).permutation(labels), count - 1).astype(np.int32)
    some = replace(task, targets=Targets(tuple(map(str, range(count))), kind.from_lists(starts, numbers[given], count)))
    wanted = task.targets.row_sums(numbers < count - 1) > 0
    splits = [Split(each.train[wanted[each.train]], each.held[wanted[each.held]]) for each in plan.splits]
    splits = [each for each in splits if len(each.train) and len(each.held)]
    rows = np.concatenate([plan.rows[:0], *(each.held for each in splits)])
    if len(rows) < _FEWEST_TUNING_ROWS:
        return {}
    fewer = replace(plan, splits=tuple(splits), rows=rows, unseen=(rows[:0],) * len(splits))
    return {each.spec: each.choice for each in _cross_validate(some, fewer, linear, {}, "Tuning")}


def cross_validate(
    task: Task, plan: SplitPlan, specs: Sequence[MemberSpec], choices: Sequence[int] | None = None
) -> list[OutOfFoldScores]:
    """Fit and score each member on each split. `choices` fixes each one's regularisation, which is otherwise tuned."""
    if choices:
        return _cross_validate(task, plan, specs, dict(zip(specs, choices, strict=True)), "Learning curve")
    return _cross_validate(task, plan, specs, _choices_on_some_labels(task, plan, specs), None)


def _cross_validate(
    task: Task, plan: SplitPlan, specs: Sequence[MemberSpec], known: dict[MemberSpec, int], stage: str | None
) -> list[OutOfFoldScores]:
    """Members that are not among the `known` choices are tuned."""
    labels, shared = len(task.targets.labels), [spec.prepare(task) for spec in specs]
    if not plan.splits:
        identity, none = Calibration(1.0, np.zeros(labels, np.float32)), np.zeros((0, labels), np.float32)
        return [
            OutOfFoldScores(spec, extractions, len(spec.learner.choices) // 2, identity, none, none)
            for spec, extractions in zip(specs, shared, strict=True)
        ]
    tried = [[known[spec]] if spec in known else list(range(len(spec.learner.choices))) for spec in specs]
    tuned = int(np.searchsorted(np.cumsum([len(split.held) for split in plan.splits]), _TUNING_ROWS)) + 1
    tuned = min(tuned, max(_TUNING_WORK // (int(task.sizes.sum()) * labels), 1))
    numbers = range(len(plan.splits))

    def on_splits(numbers: range, choices: list[list[int]], stage: str) -> list[list[_SplitScores]]:
        jobs = [(spec, number, some) for spec, some in zip(specs, choices, strict=True) for number in numbers]
        done = iter(threads.run(lambda job: _score_split(task, plan, *job), jobs, stage))
        return [[next(done) for _ in numbers] for _ in specs]

    tuning = on_splits(numbers[:tuned], tried, stage or "Tuning")
    working = BYTES_A_SCORE * len(plan.rows) * labels
    with spill.threads_that_fit(working):
        chosen = threads.run(lambda found: _choose(task, plan.splits[:tuned], [each.held for each in found]), tuning)
    best = [[some[at]] for some, (at, _) in zip(tried, chosen, strict=True)]
    later = on_splits(numbers[tuned:], best, stage or "Cross-validating")

    def conclude(place: int) -> OutOfFoldScores:
        at, early = chosen[place]
        scores = np.concatenate([*early, *(each.held[0] for each in later[place])])
        unseen = [*(each.unseen[at] for each in tuning[place]), *(each.unseen[0] for each in later[place])]
        calibration = calibrate(
            scores, task.targets.take(plan.rows), task.sample_weight(plan.rows), task.unsampled_labels
        )
        logits = calibration(scores), calibration(np.concatenate(unseen))
        fit, at = (later[place][-1].kept, 0) if later[place] else (tuning[place][-1].kept, at)
        kept = (plan.splits[-1].train, FittedMember(fit[0], fit[1][at], calibration)) if fit else None
        return OutOfFoldScores(specs[place], shared[place], best[place][0], calibration, *logits, kept)

    with spill.threads_that_fit(working):
        return threads.run(conclude, range(len(specs)))
