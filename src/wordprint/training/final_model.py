"""The last step of training: fitting the chosen members on every row, and putting the model together."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.folds import Split
from wordprint.features.store import RowFeatures, View
from wordprint.learners.linear.scorer import Linear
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
from wordprint.training.calibration.blend import Calibration
from wordprint.training.calibration.closeness import fit_closeness
from wordprint.training.calibration.pooling import fit_pooling
from wordprint.training.estimate import precision_curve, summary_of
from wordprint.training.languages import fit_transfer
from wordprint.training.members import FeatureMember, FittedMember
from wordprint.training.out_of_fold import OutOfFoldScores
from wordprint.training.splits import random_split
from wordprint.training.strongest import strongest
from wordprint.training.validation import Validation, assess_rows, extractions, outcomes_of

_LARGEST_HALF = 60_000  # Half precision overflows at 65,504.
_HELD_OUT_ROWS_KEPT = 10_000
_MOSTLY_ALONE = 0.7  # If this share of rows has no duplicate and no group, those rows can stand for all of them.


@dataclass(frozen=True, eq=False)
class _Weighted:
    learners: tuple[str, ...]
    member: FittedMember
    weight: float


def _added(parts: list[_Weighted]) -> _Weighted:
    """Linear members on the same features as one, in half precision: a smaller file, and one product to predict."""
    total: list[np.ndarray] = []
    for part in parts:
        scorer, factor = part.member.scorer, np.float32(part.weight * part.member.calibration.scale)
        assert isinstance(scorer, Linear)
        terms = [factor * scorer.weights, factor * scorer.bias]
        total = [np.add(old, new, out=old) for old, new in zip(total, terms, strict=True)] if total else terms
    weights, bias = total
    if max(weights.max(initial=0), -weights.min(initial=0)) < _LARGEST_HALF:
        weights = weights.astype(np.float16)
    offsets = np.sum([np.float32(part.weight) * part.member.calibration.offsets for part in parts], axis=0)
    member = FittedMember(parts[0].member.features, Linear(weights, bias), Calibration(1.0, offsets))
    return _Weighted(tuple(part.learners[0] for part in parts), member, 1.0)


def _merged(validation: Validation, fitted: list[FittedMember]) -> list[_Weighted]:
    shared: dict[tuple[RowFeatures, int], list[_Weighted]] = {}
    rest = []
    for name, member, weight in zip(validation.used, fitted, validation.used_blend.weights.tolist(), strict=True):
        part = _Weighted((name,), member, weight)
        if isinstance(member.scorer, Linear) and not validation.blend.vote:
            shared.setdefault((member.features, len(member.scorer.bias)), []).append(part)
        else:
            rest.append(part)
    return [*map(_added, shared.values()), *rest]


def _ensemble(validation: Validation, parts: list[_Weighted]) -> Ensemble:
    shared = extractions(validation.watching)
    scales = fit_closeness([each.features for each in shared], validation.task.duplicates.sets)
    scale_of = {id(each.extractor): scale for each, scale in zip(shared, scales, strict=True)}
    inputs = {id(pair[1]): pair for part in parts for pair in part.member.features.inputs}
    for spec in (each.spec for each in validation.watching[len(validation.used) :]):
        assert isinstance(spec, FeatureMember)
        found = ((block.clean or (), validation.task.store.extraction(block).extractor) for block in spec.blocks)
        inputs |= {id(pair[1]): pair for pair in found}
    extractors = tuple(FittedExtractor(*pair, scale_of.get(key, ClosenessScale())) for key, pair in inputs.items())

    def member(part: _Weighted) -> Member:
        features, calibration = part.member.features, part.member.calibration
        names = validation.recipe.block_names(part.learners[0]) if isinstance(features, View) else part.learners[:1]
        places = [list(inputs).index(id(extractor)) for _, extractor in features.inputs]
        blocks = tuple(map(FittedBlock, names, places, features.transforms))
        return Member(part.learners, blocks, part.member.scorer, calibration.scale, calibration.offsets)

    blend = replace(validation.blend, weights=np.array([part.weight for part in parts], np.float32))
    members = tuple(map(member, parts))
    return Ensemble(extractors, members, blend, fit_transfer(validation.task, validation.recipe, members))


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


def _fit_all(validation: Validation, split: Split | None) -> tuple[list[_Weighted], float | None]:
    """The members fitted on every row, and their score on a further split. The two jobs share the threads."""
    task = validation.task

    def work(job: tuple[OutOfFoldScores, Split | None]) -> FittedMember | np.ndarray:
        member, split = job
        return member.refit(task, split.train).logits(split.held) if split else member.refit(task, None)

    jobs = [(member, each) for member in validation.used.values() for each in ([None, split] if split else [None])]
    with serial_blas():  # A costly member gets all the threads, so the others do not run beside it.
        done = list(map(work, jobs)) if validation.costly else threads.run(work, jobs, "Training on every row")
    parts = _merged(validation, [each for each in done if isinstance(each, FittedMember)])
    if not split:
        return parts, None
    probabilities = validation.blended([each for each in done if isinstance(each, np.ndarray)], split.held)
    return parts, outcomes_of(task.targets.take(split.held), probabilities, validation.decision).micro_f1


def finish(validation: Validation, contrast: bool = True) -> Model:
    """The model of a validated recipe. With `contrast`, its summary also tells what a random split would claim."""
    task, plan = validation.task, validation.plan
    contrast = contrast and plan.kind in ("grouped", "time") and not validation.costly
    parts, random_score = _fit_all(validation, random_split(task) if contrast else None)
    familiar = assess_rows(task, validation.watching)[0][plan.judged]
    model = Model(
        labels=task.targets.labels,
        recipe=validation.recipe,
        seed=task.seed,
        origin=replace(task.corpus.origin, name="data", notes=()),
        summary=summary_of(validation, familiar, random_score, strongest(task, [part.member for part in parts])),
        ensemble=_ensemble(validation, parts),
        decision=validation.decision,
        pooling=_pooling(validation),
        curve=precision_curve(validation),
        fingerprints=np.unique(task.duplicates.fingerprints),
        seen_label_rate=validation.seen_label_rate,
    )
    return _with_held_out(model, validation, familiar)


def fold_model(model: Model, validation: Validation, split: Split) -> Model:
    """The final model, fitted again on one split's training rows, so that it can explain a held-out answer."""
    parts = _merged(validation, validation.refit(split.train))
    return replace(model, ensemble=_ensemble(validation, parts), pooling=None)
