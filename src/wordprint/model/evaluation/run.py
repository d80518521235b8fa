"""Scoring a model on labelled data, alone or against another model."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordprint.corpus import mail
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.folds import group_numbers
from wordprint.corpus.labels import find_joined, fold_label
from wordprint.corpus.spilling import keep
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError, SettingError
from wordprint.io.load import load_corpus
from wordprint.io.options import read_options
from wordprint.metrics import calibration, intervals
from wordprint.metrics.outcomes import Outcomes, majority_score
from wordprint.model.evaluation.results import Against, Evaluation, LabelChange, Overlap, Scores
from wordprint.model.storage.file import load
from wordprint.runtime import progress, spill
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.runtime.wording import counted, option
from wordprint.text import buffers
from wordprint.text.mail.messages import survey

if TYPE_CHECKING:
    from wordprint.model.model import Model


def _refuse_other_separator(unseen: list[str], known: Collection[str], name: str) -> None:
    if found := find_joined(unseen, known):
        label, separator, _ = found
        raise DataError(
            f"{name}: {label!r} is not a label of the model, but its parts are. "
            f"Split such cells with {option('multi_label', separator)}."
        )


def _label_numbers(model: Model) -> dict[str, int]:
    """The number of each folded label. Of two spellings of one label, the last stands for both."""
    return {fold_label(label): number for number, label in enumerate(model.labels)}


def _merge_spellings(model: Model, probabilities: np.ndarray) -> np.ndarray:
    """A model of format 1 may have learnt `1` and `1.0` as two labels. They are scored as one."""
    numbers = _label_numbers(model)
    for number, label in enumerate(model.labels):
        if (kept := numbers[fold_label(label)]) != number:
            probabilities[:, kept] = np.minimum(probabilities[:, kept] + probabilities[:, number], 1)
            probabilities[:, number] = 0
    return probabilities


def _truth(model: Model, corpus: Corpus) -> Targets:
    """The corpus's labels, numbered as the model numbers them. Labels that the model lacks come after its own."""
    if corpus.multi_label and not model.multi_label:
        raise DataError(
            f"{corpus.origin.name} has several labels a text, but the model gives one. Train one on such data."
        )
    found = Targets.of(corpus.table["label"])
    known = _label_numbers(model)
    unseen = [label for label in found.labels if fold_label(label) not in known]
    if model.multi_label:
        _refuse_other_separator(unseen, known, corpus.origin.name)
    known |= {fold_label(label): number for number, label in enumerate(unseen, len(model.labels))}
    numbers = np.array([known[fold_label(label)] for label in found.labels], np.int32)
    labels, (starts, given) = (*model.labels, *unseen), found.lists()
    return Targets(labels, model.decision.kind.from_lists(starts, numbers[given], len(labels)))


def outcomes_of(model: Model, corpus: Corpus) -> Outcomes:
    """The model's answers beside the true labels, for a corpus in which every row has a label."""
    truth, done = _truth(model, corpus), 0
    chosen, confidence, loss = np.zeros_like(truth.values), np.empty(len(truth)), np.empty(len(truth))
    for batch in model.batches(corpus):
        progress.advance("Scoring", done, len(corpus))
        probabilities = _merge_spellings(model, model.probabilities(batch.table["text"], corpus.origin.unit))
        rows = np.arange(done, done := done + len(batch))
        answers, confidence[rows] = model.decision.choose(probabilities)
        chosen[rows] = truth.kind.from_lists(*truth.kind.lists(answers), len(truth.labels))
        loss[rows] = truth.take(rows).losses(probabilities)
    return Outcomes(truth, Targets(truth.labels, chosen), confidence, loss)


def _unchecked(model: Model) -> list[str]:
    if not model.summary.size_limit or len(model.fingerprints):
        return []
    return ["To fit its size, the model has no fingerprints of its training texts. Any that are here go unnoticed."]


def _trained_on(model: Model, corpus: Corpus) -> np.ndarray:
    """Whether each text, or most of its pieces, was in the training data."""
    if not len(model.fingerprints):
        return np.zeros(len(corpus), bool)
    is_mail = bool(survey(corpus.table["text"]))

    def known(chunk: pa.Array) -> np.ndarray:
        cut, starts = model.pieces(chunk, corpus.origin.unit)
        prints = mail.fingerprints(cut, is_mail)
        found = model.fingerprints[np.searchsorted(model.fingerprints, prints) % len(model.fingerprints)] == prints
        spill.release()
        return np.add.reduceat(found.any(axis=0).astype(int), starts) > np.diff(starts, append=len(cut)) / 2

    return np.concatenate([known(chunk) for chunk in buffers.chunks(corpus.table["text"])])


def _against(
    new: Outcomes, old: Outcomes, resampling_group: np.ndarray | None, other: Model, name: str | None
) -> Against:
    difference = intervals.paired(new.row_scores, old.row_scores, resampling_group)
    before = {fold_label(label): score.f1 for label, score in old.per_label().items()}
    changes = [
        LabelChange(label, score.support, score.f1, before.get(fold_label(label), 0.0))
        for label, score in new.per_label().items()
        if score.support
    ]
    changes.sort(key=lambda change: -abs(change.f1 - change.old_f1))
    return Against(
        n=len(new),
        score=float(new.row_scores.mean()),
        old_score=float(old.row_scores.mean()),
        change=difference.change,
        interval=difference.interval,
        p_value=difference.p_value,
        worse=difference.real and difference.change < 0,
        better=difference.real and difference.change > 0,
        gained=tuple(change for change in changes if change.f1 > change.old_f1),
        lost=tuple(change for change in changes if change.f1 < change.old_f1),
        model=other,
        model_name=name,
    )


def _scores(model: Model, outcomes: Outcomes, rows: np.ndarray, resampling_group: np.ndarray | None) -> Scores:
    """`outcomes` and `resampling_group` are of the whole corpus."""
    if len(rows) < len(outcomes):
        outcomes, resampling_group = outcomes.take(rows), None if resampling_group is None else resampling_group[rows]
    per_label, lacking = outcomes.per_label(), outcomes.truth.labels[len(model.labels) :]
    return Scores(
        n=len(outcomes),
        accuracy=outcomes.accuracy,
        interval=intervals.share_interval(outcomes.right, resampling_group),
        baseline=majority_score(outcomes.truth, np.array(list(model.summary.label_counts.values()))),
        macro_f1=outcomes.macro_f1,
        micro_f1=outcomes.micro_f1,
        log_loss=outcomes.log_loss,
        ece=calibration.calibration_error(calibration.reliability(outcomes.confidence, outcomes.credit)),
        per_label=per_label,
        confusions=outcomes.confusions(),
        unseen_labels={label: per_label[label].support for label in lacking if label in per_label},
        rows=rows,
        outcomes=outcomes,
    )


def without_picked(corpus: Corpus) -> Corpus:
    """Rows that were picked for labelling are no sample of the data, so a model is not scored on them."""
    if corpus.picked is None:
        return corpus
    labelled = ~corpus.unlabelled()
    if not (picked := corpus.picked & labelled).any():
        return corpus
    if picked.sum() == labelled.sum():
        raise DataError(
            f"{corpus.origin.name}: every labelled row was picked for labelling, so a score would not hold for other "
            "texts. Label some rows that were drawn at random."
        )
    note = f"The scores leave out {counted(int(picked.sum()), 'row')} picked for labelling, as no sample of the data."
    return keep(corpus.with_notes(note), ~picked)


def _evaluation(model: Model, read: Corpus, against: Model | None, names: tuple[str | None, str | None]) -> Evaluation:
    """`names` are what to call the two models."""
    if against and against.multi_label != model.multi_label:
        raise SettingError("One model gives several labels a text and the other gives one, so they cannot be compared.")
    missing = read.unlabelled()
    if missing.all():
        raise DataError(f"{read.origin.name}: no row has a label. Check {option('label')}, or use predict.")
    corpus = without_picked(keep(read, ~missing))
    outcomes, seen, groups = outcomes_of(model, corpus), _trained_on(model, corpus), group_numbers(corpus)
    resampling_group = (
        None if groups is None else np.where(groups >= 0, groups, groups.max() + 1 + np.arange(len(groups)))
    )
    new_rows = np.flatnonzero(~(seen | _trained_on(against, corpus)) if against else ~seen)
    every_row = _scores(model, outcomes, np.arange(len(outcomes)), resampling_group)
    without_overlap = None
    if len(new_rows):
        without_overlap = (
            every_row if len(new_rows) == len(outcomes) else _scores(model, outcomes, new_rows, resampling_group)
        )
    comparison = None
    if against:
        if without_overlap is None:
            raise DataError(
                f"{corpus.origin.name}: every row was in the training data of one of the models. "
                "Compare them on new rows."
            )
        old, groups = (
            outcomes_of(against, corpus).take(new_rows),
            None if resampling_group is None else resampling_group[new_rows],
        )
        comparison = _against(without_overlap.outcomes, old, groups, against, names[1])
    rest = outcomes.take(~seen) if seen.any() else outcomes
    return Evaluation(
        **vars(every_row),
        multi_label=model.multi_label,
        unlabelled=int(missing.sum()),
        overlap=Overlap(int(seen.sum()), *((rest.accuracy, rest.micro_f1) if len(rest) else (None, None))),
        without_overlap=without_overlap,
        against=comparison,
        notes=(*corpus.origin.notes, *_unchecked(model)),
        corpus=corpus,
        model=model,
        model_name=names[0],
    )


def _open(model: Model | PathLike) -> tuple[Model, str | None]:
    return (load(model), os.fspath(model)) if isinstance(model, str | os.PathLike) else (model, None)


def evaluate(
    model: Model | PathLike,
    data: Any,
    labels: Any = None,
    *,
    against: Model | PathLike | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Evaluation:
    """Score a model on labelled data that is new to it.

    Args:
        model: A model, or its file.
        data: Anything that `wordprint.read` takes. The columns that the model was trained on are preferred.
        labels: A label for each text, if `data` is a list of texts.
        against: Another model, or its file, to compare with row by row.
        threads: The most threads to use. By default there is one for each core.
        memory: The memory to stay within, such as "4GB".
        **reading: The keywords of `wordprint.read`.
    """
    with limits(threads, memory):
        (model, path), (other, other_path) = _open(model), (None, None) if against is None else _open(against)
        # Files are called by their names, or by their paths if only the folders differ.
        names = (path and Path(path).name, other_path and Path(other_path).name)
        options = replace(read_options(**reading), labelled=True, like=model.origin, known_labels=tuple(model.labels))
        corpus = load_corpus(data, options, labels, reading.get("group"))
        return _evaluation(model, corpus, other, (path, other_path) if names[0] == names[1] else names)
