"""Judging a recipe on held-out rows. The blend and the thresholds that answer a row were fitted without it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordprint.corpus.targets import Targets
from wordprint.features.block import Extraction
from wordprint.features.encoders.block import EncoderBlock
from wordprint.learners.finetune.learner import FineTune
from wordprint.metrics.outcomes import Outcomes, joined
from wordprint.model import familiarity
from wordprint.model.decision import Decision
from wordprint.model.ensemble import Blend
from wordprint.model.recipe import Recipe
from wordprint.runtime import spill, threads
from wordprint.runtime.limits import serial_blas
from wordprint.training.calibration.blend import Calibration, fit_blend, shrink_toward_members
from wordprint.training.calibration.closeness import fit_closeness
from wordprint.training.calibration.decision import fit_decision, label_weights
from wordprint.training.members import FeatureMember, FittedMember, member_specs
from wordprint.training.out_of_fold import BYTES_A_SCORE, OutOfFoldScores, cross_validate
from wordprint.training.splits import SplitPlan, plan_splits
from wordprint.training.task import Task


@dataclass(frozen=True, eq=False)
class _Judge:
    """What turns the held-out rows' logits into answers, and those into results."""

    task: Task
    plan: SplitPlan
    trust: np.ndarray
    rules: tuple[Decision, ...]
    """For each part of the plan, the thresholds that were fitted without it."""
    decision: Decision
    guesses: np.ndarray
    """The logits of the rows with unseen labels."""

    def _answers(self, logits: np.ndarray, rate: float) -> tuple[np.ndarray, Outcomes, Outcomes]:
        task, plan, truth = self.task, self.plan, self.task.targets.take(self.plan.rows)
        probabilities, chosen, confidence = np.zeros(logits.shape), np.zeros_like(truth.values), np.zeros(len(truth))
        for part, rule in zip(np.unique(plan.parts), self.rules, strict=True):
            rows = plan.parts == part
            probabilities[rows] = found = _probabilities(task, logits[rows], rate * self.trust[plan.rows[rows]])
            chosen[rows], confidence[rows] = rule.choose(found)
        outcomes = Outcomes(truth, Targets(truth.labels, chosen), confidence, truth.losses(probabilities))
        if not len(unseen := plan.judged[len(truth) :]):
            return probabilities, outcomes, outcomes
        mistakes = _mistakes(task, unseen, self.guesses, rate * self.trust[unseen], self.decision)
        return probabilities, outcomes, joined([outcomes, mistakes])

    def results(self, logits: np.ndarray) -> dict[str, Any]:
        """The fields of `Validation` that follow from the logits."""
        (found, outcomes, judged), rate = self._answers(logits, 1.0), 1.0
        if len(self.guesses):
            # The blend is calibrated on rows of seen labels, so it is too sure on the whole. Confidence is scaled down
            # to the number of right answers, but by no more than the rows with unseen labels account for.
            rate = min(float(max(judged.right.sum(), outcomes.confidence.sum()) / judged.confidence.sum()), 1.0)
            judged = self._answers(logits, rate)[2]
        return {
            "logits": logits,
            "probabilities": found,
            "outcomes": outcomes,
            "judged": judged,
            "seen_label_rate": rate,
        }


@dataclass(frozen=True, eq=False)
class Validation:
    """A recipe's held-out results. Rows follow `plan.rows`, which are positions in the task."""

    task: Task
    recipe: Recipe
    plan: SplitPlan
    members: dict[str, OutOfFoldScores]
    blend: Blend
    """This and `decision` are fitted on every held-out row, for the model."""
    decision: Decision
    trust: np.ndarray
    """For every row of the task, the trust that its text would get if it were new."""
    judge: _Judge
    logits: np.ndarray
    probabilities: np.ndarray
    outcomes: Outcomes
    judged: Outcomes
    """What to report: `outcomes` and the mistakes on unseen labels. Its rows follow `plan.judged`."""
    seen_label_rate: float
    """The share of new texts whose label occurs in training. Of the results here, only `judged` allows for it."""
    noise: float | None = None
    """How coarsely the model's linear weights are quantised, if they are. See `size/merging.py`."""
    recalibration: Calibration | None = None
    """What is applied after the blend, to make up for coarse weights. The results here allow for both."""

    def with_logits(self, logits: np.ndarray) -> "Validation":
        return replace(self, **self.judge.results(logits))

    @property
    def used(self) -> dict[str, OutOfFoldScores]:
        """The members to which the blend gives some weight."""
        return {name: self.members[name] for name, on in zip(self.members, self.blend.weights > 0, strict=True) if on}

    @property
    def watching(self) -> list[OutOfFoldScores]:
        """The members whose features tell how familiar a text is: the `used` ones, and another if those cannot."""
        used = list(self.used.values())
        return used if extractions(used) else used + [each for each in self.members.values() if each.extractions][:1]

    @property
    def used_blend(self) -> Blend:
        return replace(self.blend, weights=self.blend.weights[self.blend.weights > 0])

    @property
    def costly(self) -> bool:
        """Whether the blend uses a member that is too costly to fit on further splits."""
        return any(member.spec.learner.costly for member in self.used.values())

    def refit(self, rows: np.ndarray | None) -> list[FittedMember]:
        """The `used` members, fitted on these rows or on all."""
        with serial_blas():
            return threads.run(lambda member: member.refit(self.task, rows), self.used.values())

    def blended(self, logits: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
        """The probabilities of these rows, from the logits that the `used` members give them."""
        return _probabilities(self.task, self.used_blend.logits(logits), self.trust[rows])


def outcomes_of(truth: Targets, probabilities: np.ndarray, decision: Decision) -> Outcomes:
    chosen, confidence = decision.choose(probabilities)
    return Outcomes(truth, Targets(truth.labels, chosen), confidence, truth.losses(probabilities))


def extractions(members: Iterable[OutOfFoldScores]) -> list[Extraction]:
    """The distinct shared features that these members read."""
    return list(dict.fromkeys(each for member in members for each in member.extractions))


def assess_rows(task: Task, members: Iterable[OutOfFoldScores]) -> tuple[np.ndarray, np.ndarray]:
    """The familiarity and the trust that each row of the task would get from these members if it were new."""
    if not (found := [each.features for each in extractions(members)]):
        return np.ones(len(task)), np.ones(len(task))
    return familiarity.familiarity_and_trust(found, fit_closeness(found, task.duplicates.sets))


def _probabilities(task: Task, logits: np.ndarray, trust: np.ndarray) -> np.ndarray:
    return familiarity.probabilities(logits, trust, task.targets.kind, task.targets.never_empty)


def _pretrained(members: Iterable[OutOfFoldScores]) -> list[int]:
    """The places of the first member that reads a sentence encoder's block, and of any that fine-tunes an encoder."""
    specs = [member.spec for member in members]
    frozen = [
        place
        for place, spec in enumerate(specs)
        if isinstance(spec, FeatureMember) and any(isinstance(block, EncoderBlock) for block in spec.blocks)
    ]
    return frozen[:1] + [place for place, spec in enumerate(specs) if isinstance(spec.learner, FineTune)]


def _mistakes(task: Task, rows: np.ndarray, logits: np.ndarray, trust: np.ndarray, decision: Decision) -> Outcomes:
    """What a model that lacks each row's label answers, and how sure it is."""
    truth = task.targets.take(rows)
    own = truth.has(np.arange(len(truth.labels)))
    probabilities = _probabilities(task, np.where(own, -np.inf, logits), trust) * ~own
    return replace(outcomes_of(truth, probabilities, decision), loss=np.full(len(truth), np.nan))


def validate(task: Task, recipe: Recipe) -> Validation:
    """Each member's held-out scores are computed once for a task, however many recipes ask for them.

    If one member is costly, all are judged on a single split, so that they share their held-out rows.
    """
    specs = member_specs(recipe)
    plan = plan_splits(task, recipe.folds, one_split=any(spec.learner.costly for spec in specs.values()))
    new = [spec for spec in dict.fromkeys(specs.values()) if (plan, spec) not in task.cache]
    cheap = [spec for spec in new if not spec.learner.costly]
    with serial_blas():
        for some in (cheap, *([spec] for spec in new if spec.learner.costly)):  # A costly one gets all the threads.
            task.cache.update({(plan, scores.spec): scores for scores in cross_validate(task, plan, some)})
    return combine(task, recipe, plan, {name: task.cache[plan, spec] for name, spec in specs.items()})


def blend_on(
    task: Task, recipe: Recipe, plan: SplitPlan, members: dict[str, OutOfFoldScores], places: np.ndarray
) -> Blend:
    """The members' blend, fitted to the held-out rows at these places of `plan.rows`."""
    # Where new letters cannot be told, a fitted blend keeps only the prior, and would mislabel known letters too.
    method = "average" if recipe.combine == "blend" and task.few_letters else recipe.combine
    rows, pretrained = plan.rows[places], _pretrained(members.values())
    evidence = [each.logits[places] for each in members.values()], task.targets.take(rows), task.sample_weight(rows)
    blend = fit_blend(*evidence, task.targets.counts(), method, task.unsampled_labels)
    return shrink_toward_members(pretrained, blend, *evidence) if pretrained and method == "blend" else blend


def combine(task: Task, recipe: Recipe, plan: SplitPlan, members: dict[str, OutOfFoldScores]) -> Validation:
    """Fit the blend and the thresholds to these members' held-out scores, and cross-fit both for the estimate."""
    recipe = replace(recipe, learners={name: recipe.learners[name] for name in members})
    truth, counts, trust = task.targets.take(plan.rows), task.targets.counts(), assess_rows(task, members.values())[1]
    scores, weights = [member.logits for member in members.values()], label_weights(recipe, task.examples())

    def fit_without(part: int) -> tuple[Blend, Decision, np.ndarray]:
        rows = np.flatnonzero(plan.parts != part)
        blend = blend_on(task, recipe, plan, members, rows)
        logits = blend.logits(scores)
        fitted = _probabilities(task, logits[rows], trust[plan.rows[rows]])
        decision = fit_decision(fitted, truth.take(rows), task.targets, recipe.optimize, weights)
        return blend, decision, logits[plan.parts == part]

    parts = np.unique(plan.parts).tolist()
    with serial_blas(), spill.threads_that_fit(BYTES_A_SCORE * len(truth) * len(counts)):
        (blend, decision, _), *others = threads.run(fit_without, [-1, *parts], "Blending")
    logits = np.zeros((len(truth), len(counts)), np.float32)
    for part, (_, _, found) in zip(parts, others, strict=True):
        logits[plan.parts == part] = found
    guesses = blend.logits([member.unseen_logits for member in members.values()])
    judge = _Judge(task, plan, trust, tuple(rule for _, rule, _ in others), decision, guesses)
    return Validation(task, recipe, plan, members, blend, decision, trust, judge, **judge.results(logits))
