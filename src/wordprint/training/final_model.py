"""The last step of training: fitting the chosen members on every row, and putting the model together."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.target_kinds import target_kind
from wordprint.corpus.targets import Targets
from wordprint.features.store import View
from wordprint.learners.learner import Scorer
from wordprint.learners.linear.scorer import Linear
from wordprint.metrics import intervals
from wordprint.metrics.outcomes import Outcomes
from wordprint.model import familiarity
from wordprint.model.ensemble import Ensemble, FittedBlock, FittedExtractor, Member
from wordprint.model.held_out import Answers, HeldOutAnswers
from wordprint.model.model import Model
from wordprint.model.pooling import Pooling
from wordprint.runtime import threads
from wordprint.runtime.limits import serial_blas
from wordprint.text.buffers import to_numpy
from wordprint.training import members
from wordprint.training.calibration.closeness import fit_closeness
from wordprint.training.calibration.pooling import fit_pooling
from wordprint.training.estimate import precision_curve, summarise
from wordprint.training.splits import naive_split
from wordprint.training.strongest import strongest
from wordprint.training.validation import Validation, extractions

_LARGEST_HALF = 60_000
_HELD_OUT_ROWS_KEPT = 10_000
_MOSTLY_ALONE = 0.7  # If this share of rows has no duplicate and no group, those rows can stand for all of them.


@dataclass(frozen=True, eq=False)
class _Fitted:
    learners: tuple[str, ...]
    view: View
    scorer: Scorer
    scale: float
    offsets: np.ndarray
    weight: float


def _added(parts: list[_Fitted]) -> _Fitted:
    """Linear members on one view as one, in half precision: a smaller file, and one product to predict."""
    total: list[np.ndarray] = []
    for part in parts:
        assert isinstance(part.scorer, Linear)
        terms = [np.float32(part.weight * part.scale) * array for array in (part.scorer.weights, part.scorer.bias)]
        total = [np.add(old, new, out=old) for old, new in zip(total, terms, strict=True)] if total else terms
    weights, bias = total
    if max(weights.max(initial=0), -weights.min(initial=0)) < _LARGEST_HALF:
        weights = weights.astype(np.float16)
    offsets = np.sum([np.float32(part.weight) * part.offsets for part in parts], axis=0)
    return _Fitted(tuple(part.learners[0] for part in parts), parts[0].view, Linear(weights, bias), 1.0, offsets, 1.0)


def _merged(fitted: list[_Fitted], vote: bool) -> list[_Fitted]:
    shared: dict[tuple[View, int], list[_Fitted]] = {}
    rest = []
    for part in fitted:
        if isinstance(part.scorer, Linear) and not vote:
            shared.setdefault((part.view, len(part.scorer.bias)), []).append(part)
        else:
            rest.append(part)
    return [*map(_added, shared.values()), *rest]


def _ensemble(validation: Validation, fitted: list[_Fitted]) -> Ensemble:
    task, recipe, repeats = validation.task, validation.recipe, validation.task.duplicates.sets
    sources = extractions(task, [validation.members[part.learners[0]] for part in fitted])
    steps = {task.store.extraction(block): block.clean or () for part in fitted for block in part.view.blocks}
    levels = fit_closeness([each.features for each in sources], repeats)
    readers = [FittedExtractor(steps[each], each.extractor, level) for each, level in zip(sources, levels, strict=True)]

    def member(part: _Fitted) -> Member:
        inputs = zip(recipe.block_names(part.learners[0]), part.view.blocks, part.view.transforms, strict=True)
        blocks = [FittedBlock(name, sources.index(task.store.extraction(block)), step) for name, block, step in inputs]
        return Member(part.learners, tuple(blocks), part.scorer, part.scale, part.offsets)

    blend = replace(validation.blend, weights=np.array([part.weight for part in fitted], np.float32))
    return Ensemble(tuple(readers), tuple(map(member, fitted)), blend)


def _pooling(validation: Validation) -> Pooling | None:
    task = validation.task
    if not task.corpus.origin.unit or not task.corpus.has("document"):
        return None
    documents = to_numpy(task.corpus.table["document"], np.int64)[validation.plan.rows]
    truth = validation.outcomes.truth
    return fit_pooling(task.corpus.origin.unit, validation.logits, truth, documents, task.targets.counts())


def _held_out(validation: Validation, fitted: list[_Fitted], ensemble: Ensemble) -> HeldOutAnswers | None:
    task, plan, outcomes = validation.task, validation.plan, validation.judged
    if not len(outcomes):
        return None
    sources = extractions(task, [validation.members[part.learners[0]] for part in fitted])
    familiar, _ = familiarity.familiarity_and_trust(
        [each.features for each in sources], [each.closeness for each in ensemble.extractors]
    )
    truth, predicted = outcomes.truth.values, outcomes.chosen.values
    if task.targets.multi_label:
        predicted, likeliest = (
            validation.probabilities.argmax(axis=1),
            (validation.probabilities * truth).argmax(axis=1),
        )
        truth = np.where(truth.any(axis=1), likeliest, len(task.targets.labels))
    alone = (np.bincount(task.split_groups)[task.split_groups] == 1)[plan.judged]
    comparable = plan.kind != "time" and bool(alone.mean() >= _MOSTLY_ALONE)
    rows = np.random.default_rng(task.seed).permutation(np.flatnonzero(alone) if comparable else len(alone))
    rows = rows[:_HELD_OUT_ROWS_KEPT]
    answers = Answers(
        predicted.astype(np.int16), outcomes.confidence.astype(np.float32), familiar[plan.judged].astype(np.float32)
    )
    credit = outcomes.credit[rows]
    evidence = len(rows) / intervals.design_effect(credit, plan.resampling_group[rows])
    return HeldOutAnswers(
        answers.take(rows), truth[rows].astype(np.int16), credit.astype(np.float32), evidence, comparable
    )


def _fit_all(validation: Validation, contrast: bool) -> tuple[list[_Fitted], float | None]:
    """Members that the blend uses, and the score of a random split. The two share the threads."""
    task, blend = validation.task, validation.blend
    used = {name: weight for name, weight in zip(validation.members, blend.weights.tolist(), strict=True) if weight > 0}
    split = naive_split(task) if contrast and validation.plan.kind in ("grouped", "time") else None

    def work(job: tuple[str, bool]) -> _Fitted | np.ndarray:
        name, final = job
        trial = validation.members[name]
        if split and not final:
            return trial.calibration(members.held_out_scores(task, trial.spec, split, [trial.choice])[0])
        view, (scorer,) = members.fit(task, trial.spec, None, [trial.choice])
        return _Fitted((name,), view, scorer, trial.calibration.scale, trial.calibration.offsets, used[name])

    jobs = [(name, final) for name in used for final in ([True, False] if split else [True])]
    done = threads.run(work, jobs, "Training on every row")
    fitted = [each for each in done if isinstance(each, _Fitted)]
    if not split or not len(split.held):
        return fitted, None
    scores = [each for each in done if isinstance(each, np.ndarray)]
    logits = replace(blend, weights=blend.weights[blend.weights > 0]).logits(scores)
    chosen, confidence = validation.decision.choose(target_kind(blend.multi_label).link(logits))
    truth = task.targets.take(split.held)
    return fitted, Outcomes(truth, Targets(truth.labels, chosen), confidence, confidence).micro_f1


def finish(validation: Validation, contrast: bool = True) -> Model:
    """The model of a validated recipe. With `contrast`, its summary also tells what a random split would claim."""
    task = validation.task
    with serial_blas():
        fitted, random_split = _fit_all(validation, contrast)
        fitted = _merged(fitted, validation.blend.vote)
    origin, ensemble = task.corpus.origin, _ensemble(validation, fitted)
    return Model(
        labels=task.targets.labels,
        recipe=validation.recipe,
        seed=task.seed,
        origin=replace(origin, name="data", notes=()),
        summary=summarise(validation, random_split, strongest(task, [(part.view, part.scorer) for part in fitted])),
        ensemble=ensemble,
        decision=validation.decision,
        pooling=_pooling(validation),
        curve=precision_curve(validation),
        fingerprints=np.unique(task.duplicates.fingerprints),
        seen_label_rate=validation.known,
        held_out=_held_out(validation, fitted, ensemble),
    )
