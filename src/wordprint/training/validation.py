"""Judging a recipe on held-out rows. The blend and the thresholds that answer a row were fitted without it."""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Targets
from wordprint.features.block import Extraction
from wordprint.features.encoders.block import EncoderBlock
from wordprint.metrics.outcomes import Outcomes, joined
from wordprint.model import familiarity
from wordprint.model.decision import Decision
from wordprint.model.ensemble import Blend
from wordprint.model.recipe import Recipe
from wordprint.runtime import spill, threads
from wordprint.runtime.limits import serial_blas
from wordprint.training.calibration.blend import fit_blend, shrink_toward_member
from wordprint.training.calibration.closeness import fit_closeness
from wordprint.training.calibration.decision import fit_decision, label_weights
from wordprint.training.members import BYTES_A_SCORE, OutOfFoldScores, trials
from wordprint.training.splits import SplitPlan, plan_splits
from wordprint.training.task import Task


@dataclass(frozen=True, eq=False)
class Validation:
    """Rows follow `plan.rows`, which are positions in the task."""

    task: Task
    recipe: Recipe
    plan: SplitPlan
    members: dict[str, OutOfFoldScores]
    blend: Blend
    """Fitted on every held-out row, for the model. So is `decision`."""
    decision: Decision
    logits: np.ndarray
    probabilities: np.ndarray
    outcomes: Outcomes
    judged: Outcomes
    """What to report: `outcomes` and the mistakes on unseen labels. Its rows follow `plan.judged`."""
    known: float
    """The model's `seen_label_rate`. Only `judged` allows for it."""


def extractions(task: Task, members: list[OutOfFoldScores]) -> list[Extraction]:
    """The distinct sources that these members read."""
    return list(dict.fromkeys(task.store.extraction(block) for trial in members for block in trial.spec.blocks))


def trust_in_rows(task: Task, members: list[OutOfFoldScores]) -> np.ndarray:
    """For every row of the task, as if it were new."""
    found = [extraction.features for extraction in extractions(task, members)]
    return familiarity.familiarity_and_trust(found, fit_closeness(found, task.duplicates.sets))[1]


def _pretrained(members: list[OutOfFoldScores]) -> int | None:
    """The place of the first member that reads a sentence encoder."""
    reading = (any(isinstance(block, EncoderBlock) for block in trial.spec.blocks) for trial in members)
    return next((place for place, reads in enumerate(reading) if reads), None)


def _mistakes(truth: Targets, logits: np.ndarray, trusted: np.ndarray, decision: Decision) -> Outcomes:
    """What a model that lacks each row's label answers, and how sure it is."""
    own = truth.has(np.arange(len(truth.labels)))
    probabilities = familiarity.probabilities(np.where(own, -np.inf, logits), trusted, False) * ~own
    chosen, confidence = decision.choose(probabilities)
    return Outcomes(truth, Targets(truth.labels, chosen), confidence, np.full(len(truth), np.nan))


def validate(task: Task, recipe: Recipe) -> Validation:
    with serial_blas():
        plan = plan_splits(task, recipe.folds)
        members = trials(task, recipe, plan)
        truth, counts = task.targets.take(plan.rows), task.targets.counts()
        trusted, trusted_unseen = np.split(trust_in_rows(task, list(members.values()))[plan.judged], [len(truth)])
        pretrained, never_empty = _pretrained(list(members.values())), task.targets.never_empty
        weights = label_weights(recipe, task.examples())

        # Where new letters cannot be told, a fitted blend keeps only the prior, and would mislabel known letters too.
        combine = "average" if recipe.combine == "blend" and task.few_letters else recipe.combine

        def fit_without(part: int) -> tuple[Blend, Decision, np.ndarray]:
            rows = np.flatnonzero(plan.parts != part)
            scores = [trial.logits for trial in members.values()]
            worth = task.sample_weight(plan.rows[rows])
            evidence = [each[rows] for each in scores], truth.take(rows), worth
            blend = fit_blend(*evidence, counts, combine)
            if pretrained is not None and combine == "blend":
                blend = shrink_toward_member(pretrained, blend, *evidence)
            logits = blend.logits(scores)
            fitted = familiarity.probabilities(logits[rows], trusted[rows], truth.multi_label, never_empty)
            decision = fit_decision(fitted, truth.take(rows), task.targets, recipe.optimize, weights)
            return blend, decision, logits[plan.parts == part]

        parts = np.unique(plan.parts).tolist()
        with spill.threads_that_fit(BYTES_A_SCORE * len(truth) * len(counts)):
            (blend, decision, _), *others = threads.run(fit_without, [-1, *parts], "Blending")

    logits = np.zeros((len(truth), len(counts)), np.float32)
    for part, (_, _, found) in zip(parts, others, strict=True):
        logits[plan.parts == part] = found

    def answers(known: float) -> tuple[np.ndarray, Outcomes, Outcomes]:
        probabilities, chosen, confidence = np.zeros(logits.shape), np.zeros_like(truth.values), np.zeros(len(truth))
        for part, (_, rule, found) in zip(parts, others, strict=True):
            rows = plan.parts == part
            trust = known * trusted[rows]
            probabilities[rows] = familiarity.probabilities(found, trust, truth.multi_label, never_empty)
            chosen[rows], confidence[rows] = rule.choose(probabilities[rows])
        outcomes = Outcomes(truth, Targets(truth.labels, chosen), confidence, truth.losses(probabilities))
        if not len(trusted_unseen):
            return probabilities, outcomes, outcomes
        unseen = task.targets.take(plan.judged[len(truth) :])
        guesses = blend.logits([trial.unseen_logits for trial in members.values()])
        return probabilities, outcomes, joined([outcomes, _mistakes(unseen, guesses, known * trusted_unseen, decision)])

    probabilities, outcomes, judged = answers(1.0)
    known = 1.0
    if len(trusted_unseen):
        # The blend is calibrated on rows of known labels. Take off its excess, as far as the other rows explain it.
        known = min(float(max(judged.right.sum(), outcomes.confidence.sum()) / judged.confidence.sum()), 1.0)
        judged = answers(known)[2]
    return Validation(task, recipe, plan, members, blend, decision, logits, probabilities, outcomes, judged, known)
