"""The last step of training: fitting the chosen members on every row, and putting the model together."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.folds import Split
from wordprint.features.store import View
from wordprint.metrics import intervals
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.ensemble import Ensemble, FittedBlock, FittedExtractor, Member
from wordprint.model.familiarity import ClosenessScale
from wordprint.model.held_out import Answers, HeldOutAnswers
from wordprint.model.model import Model
from wordprint.model.pooling import DocumentPooling
from wordprint.runtime import threads
from wordprint.runtime.limits import serial_blas
from wordprint.text.buffers import to_numpy
from wordprint.training.calibration.closeness import fit_closeness
from wordprint.training.calibration.pooling import fit_pooling
from wordprint.training.estimate import precision_curve, summary_of
from wordprint.training.languages import with_transfer
from wordprint.training.members import FeatureMember, FittedMember
from wordprint.training.out_of_fold import OutOfFoldScores
from wordprint.training.size.merging import Part, as_saved, merged
from wordprint.training.size.quantising import quantised_if_free
from wordprint.training.splits import random_split
from wordprint.training.strongest import strongest
from wordprint.training.validation import Validation, assess_rows, extractions, outcomes_of

# No tuning of these constants is recorded, so take them as judgements.
_HELD_OUT_ROWS_KEPT = 10_000  # The most held-out answers that a model keeps, for declining and drift.
_MOSTLY_ALONE = 0.7  # If this share of rows has no duplicate and no group, those rows can stand for all of them.


def _ensemble(validation: Validation, parts: list[Part]) -> Ensemble:
    parts, shared = as_saved(validation.task, parts, validation.noise), extractions(validation.watching)
    scales = fit_closeness([each.features for each in shared], validation.task.duplicates.sets)
    scale_of = {id(each.extractor): scale for each, scale in zip(shared, scales, strict=True)}
    inputs = {id(pair[1]): pair for part in parts for pair in part.member.features.inputs}
    for spec in (each.spec for each in validation.watching[len(validation.used) :]):
        assert isinstance(spec, FeatureMember)
        found = ((block.clean or (), validation.task.store.extraction(block).extractor) for block in spec.blocks)
        inputs |= {id(pair[1]): pair for pair in found}
    extractors = tuple(FittedExtractor(*pair, scale_of.get(key, ClosenessScale())) for key, pair in inputs.items())

    def member(part: Part) -> Member:
        features, calibration = part.member.features, part.member.calibration
        names = validation.recipe.block_names(part.learners[0]) if isinstance(features, View) else part.learners[:1]
        places = [list(inputs).index(id(extractor)) for _, extractor in features.inputs]
        blocks = tuple(map(FittedBlock, names, places, features.transforms))
        return Member(part.learners, blocks, part.member.scorer, calibration.scale, calibration.offsets)

    blend = replace(validation.blend, weights=np.array([part.weight for part in parts], np.float32))
    if again := validation.recalibration:
        blend = replace(blend, weights=np.float32(again.scale) * blend.weights, bias=again(blend.bias))
    return with_transfer(validation.task, validation.recipe, Ensemble(extractors, tuple(map(member, parts)), blend))


def _documents(validation: Validation) -> np.ndarray:
    """The document of which each held-out row is a piece."""
    return to_numpy(validation.task.corpus.table["document"], np.int64)[validation.plan.rows]


def _pooling(validation: Validation) -> DocumentPooling | None:
    task, truth = validation.task, validation.outcomes.truth
    if not task.corpus.origin.unit or not task.corpus.has("document"):
        return None
    return fit_pooling(task.corpus.origin.unit, validation.logits, truth, _documents(validation), task.targets.counts())


def _held_out(
    validation: Validation, places: np.ndarray, outcomes: Outcomes, probabilities: np.ndarray, familiar: np.ndarray
) -> HeldOutAnswers | None:
    """A sample of the outcomes. `places` says where each stands among the judged rows, which `familiar` follows."""
    if not len(outcomes):
        return None
    task, plan = validation.task, validation.plan
    truth, predicted = (
        task.targets.kind.first(each.values, probabilities) for each in (outcomes.truth, outcomes.chosen)
    )
    alone = (np.bincount(task.split_groups)[task.split_groups] == 1)[plan.judged[places]]
    comparable = plan.kind != "time" and bool(alone.mean() >= _MOSTLY_ALONE)
    rows = np.random.default_rng(task.seed).permutation(np.flatnonzero(alone) if comparable else len(alone))
    rows = rows[:_HELD_OUT_ROWS_KEPT]
    confidence, familiarity = outcomes.confidence.astype(np.float32), familiar[places].astype(np.float32)
    answers, credit = Answers(predicted.astype(np.int16), confidence, familiarity).take(rows), outcomes.credit[rows]
    effective_rows = len(rows) / intervals.design_effect(credit, plan.resampling_group[places[rows]])
    return HeldOutAnswers(answers, truth[rows].astype(np.int16), credit.astype(np.float32), effective_rows, comparable)


def _with_held_out(model: Model, validation: Validation, familiar: np.ndarray) -> Model:
    """Add the answers for the held-out rows and, if those are pieces, for their whole documents."""
    rows = _held_out(validation, np.arange(len(familiar)), validation.judged, validation.probabilities, familiar)
    if not (rows and model.pooling):
        return replace(model, held_out=rows)
    documents = _documents(validation)
    order = np.argsort(documents, kind="stable")
    starts = np.unique(documents[order], return_index=True)[1]
    pooled = model.pool_probabilities(validation.logits[order], validation.trust[validation.plan.rows[order]], starts)
    outcomes = outcomes_of(validation.outcomes.truth.take(order[starts]), pooled, model.decision)
    whole = _held_out(validation, order[starts], outcomes, pooled, familiar)
    return replace(model, held_out=rows, held_out_documents=whole)


@dataclass(frozen=True, eq=False)
class FinalFit:
    """The members fitted on every row, before their weights are made small."""

    parts: list[Part]
    random_score: float | None
    strongest: dict[str, tuple[str, ...]]


def fit_all(validation: Validation, contrast: bool = True) -> FinalFit:
    """With `contrast`, further fits on the same threads tell what a random split would claim."""
    task, score = validation.task, None
    contrast = contrast and validation.plan.kind in ("grouped", "time") and not validation.costly
    split = random_split(task) if contrast else None

    def work(job: tuple[OutOfFoldScores, Split | None]) -> FittedMember | np.ndarray:
        member, split = job
        return member.refit(task, split.train).logits(split.held) if split else member.refit(task, None)

    jobs = [(member, each) for member in validation.used.values() for each in ([None, split] if split else [None])]
    with serial_blas():  # A costly member gets all the threads, so the others do not run beside it.
        done = list(map(work, jobs)) if validation.costly else threads.run(work, jobs, "Training on every row")
    parts = merged(validation, [each for each in done if isinstance(each, FittedMember)])
    if split:
        probabilities = validation.blended([each for each in done if isinstance(each, np.ndarray)], split.held)
        score = outcomes_of(task.targets.take(split.held), probabilities, validation.decision).micro_f1
    del done
    return FinalFit(parts, score, strongest(task, [part.member for part in parts]))


def assemble(validation: Validation, fit: FinalFit) -> Model:
    task, plan = validation.task, validation.plan
    familiar = assess_rows(task, validation.watching)[0][plan.judged]
    model = Model(
        labels=task.targets.labels,
        recipe=validation.recipe,
        seed=task.seed,
        origin=replace(task.corpus.origin, name="data", notes=()),
        summary=summary_of(validation, familiar, fit.random_score, fit.strongest),
        ensemble=_ensemble(validation, fit.parts),
        decision=validation.decision,
        pooling=_pooling(validation),
        curve=precision_curve(validation),
        fingerprints=np.unique(task.duplicates.fingerprints),
        seen_label_rate=validation.seen_label_rate,
    )
    return _with_held_out(model, validation, familiar)


def finish(validation: Validation, contrast: bool = True) -> Model:
    """The model of a validated recipe."""
    fit = fit_all(validation, contrast)
    return assemble(quantised_if_free(validation, fit.parts), fit)


def ensemble_on(validation: Validation, rows: np.ndarray | None) -> Ensemble:
    """The members that the blend uses, fitted on these rows or on all."""
    return _ensemble(validation, merged(validation, validation.refit(rows)))


def fold_model(model: Model, validation: Validation, split: Split) -> Model:
    """The final model, fitted again on one split's training rows, so that it can explain a held-out answer."""
    return replace(model, ensemble=ensemble_on(validation, split.train), pooling=None)
