"""Estimating shares: reading, checking the sample, training, and correcting the model on the sample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from wordprint.analysis.shares.cross_fitting import FOLDS, cross_fit
from wordprint.analysis.shares.estimator import ScoredRows
from wordprint.analysis.shares.randomness import ModelScores, TextTraits, column_traits
from wordprint.analysis.shares.results import Shares
from wordprint.analysis.shares.sampling import (
    Design,
    Labelling,
    NoRandomSampleError,
    Sampling,
    read_labelling,
)
from wordprint.analysis.shares.subgroups import Subgroups, subgroups_of
from wordprint.analysis.shares.summary import Summariser, parts_of, table_of
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.options import read_options
from wordprint.io.roles.kept import carried, kept_columns
from wordprint.model.recipe import Recipe
from wordprint.model.summary import FEWEST_RANDOM_ROWS
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.runtime.wording import counted, listed, option
from wordprint.training.pool import Pool
from wordprint.training.task import check_labels, check_seed, prepare
from wordprint.training.training import Method

# No tuning of these constants is recorded, so take them as judgements.
# This many unlabelled rows are scored, or this many for each labelled one if that is more. Their chance error is part
# of the interval, and adds at most a tenth of the variance that the model removes.
_SCORED, _SCORED_A_LABELLED_ROW = 10_000, 10
_MOST_SHARES = 100_000  # Subgroups times labels.
_ONE_VALUE = 0.99  # A column in which this share of the unlabelled rows agree only records the labelling itself.


def _check_sample(labelling: Labelling) -> None:
    corpus, labelled = labelling.corpus, labelling.labelled
    name, sample = corpus.origin.name, labelling.drawn | labelling.unmarked
    if not labelling.has_text.any():
        raise DataError(f"{name}: no row has a text.")
    if not labelled.any():
        named = f" If it has labels, name their column with {option('label')}." * (not corpus.has("label"))
        raise NoRandomSampleError(f"{name}: no row has a label, and shares need a random sample that has.{named}")
    if not sample.any() and labelled.sum() < labelling.has_text.sum():
        raise NoRandomSampleError(f"{name}: every labelled row was picked, and shares need rows drawn at random.")


def _scored_rows(labelling: Labelling, seed: int) -> np.ndarray:
    """A mask of the labelled rows, and all or a random part of the others."""
    wanted = labelling.labelled
    others = np.random.default_rng([seed, 1]).permutation(np.flatnonzero(labelling.has_text & ~wanted))
    wanted[others[: max(_SCORED, _SCORED_A_LABELLED_ROW * int(wanted.sum()))]] = True
    return wanted


def _by_column(corpus: Corpus, by: str) -> Subgroups:
    kept, origin = kept_columns(corpus, (by,)), corpus.origin
    if kept is None or kept.num_columns != 1:
        raise SettingError(f"{origin.name}: {option('by')} takes one column that rows share, such as a region or date.")
    if (name := kept.column_names[0]) == origin.label or name in origin.text:
        raise SettingError(f"{origin.name}: {name} is the text or the label. Choose another column as {option('by')}.")
    return subgroups_of(corpus, name, kept[0])


def _other_columns(scored: Corpus, labelled: np.ndarray, by: str | None) -> Iterator[Subgroups]:
    """The columns by which a sample may have been chosen. One with too many values or broken dates is passed over."""
    names = set(scored.table.column_names) - (column_names.RESERVED - {"time"}) - {"chosen", by, carried(by or "")}
    for name in sorted(names) if not labelled.all() else ():
        with suppress(DataError):
            column = subgroups_of(scored, (scored.origin.time or name) if name == "time" else name, scored.table[name])
            cells = (column.numbers if column.times is None else column.times)[~labelled]
            if np.unique(cells, return_counts=True)[1].max() < _ONE_VALUE * len(cells):
                yield column


def _targets(scored: Corpus, labelling: Labelling, labelled: np.ndarray) -> Targets:
    rows = keep(scored, labelled)
    targets = Targets.of(rows.table["label"])
    if not targets.labels:
        raise DataError(f"{scored.origin.name}: every labelled row has an empty list of labels.")
    if len(targets.labels) > 1 and len(rows) >= FEWEST_RANDOM_ROWS:
        check_labels(rows)
    if len(targets.labels) == 1 and targets.kind.exclusive and not (labelling.drawn.any() or labelled.all()):
        raise NoRandomSampleError(
            f"{scored.origin.name}: every labelled row has the label {listed(targets.labels)}, so they do not look "
            "like the random sample that shares need."
        )
    return targets


def _probabilities(
    scored: Corpus, labelled: np.ndarray, whole_groups: bool, method: Method, seed: int
) -> tuple[np.ndarray, Recipe]:
    """The recipe is settled on the labelled rows alone, so that only the features that it keeps are found for all."""
    columns = ["text", "id", "label", *["group"] * whole_groups]
    corpus = replace(scored, table=scored.table.select(columns), selections=None)
    validation = method.validate(prepare(keep(corpus, labelled), seed)).validation
    task = Pool(corpus, seed).task(corpus.labels, multi_label=corpus.multi_label)
    used = {name: validation.recipe.learners[name] for name in validation.used}
    return cross_fit(validation, task, seed), replace(validation.recipe, learners=used)


def _keeps_groups(scored: Corpus, design: Design) -> bool:
    """A few large groups cannot fill the folds. If rows were drawn one by one, nothing is lost by splitting them."""
    if not scored.has("group"):
        return False
    return design.clusters is not None or len(set(keep(scored, design.sample).groups)) >= 2 * FOLDS


def _notes(labelling: Labelling, sampling: Sampling, groups: int | None, weighted: bool) -> Iterator[str]:
    if empty := int((~labelling.has_text).sum()):
        yield f"Left out {counted(empty, 'row')} with no text."
    if labelling.labelled.sum() == labelling.has_text.sum():
        return
    if picked := int(labelling.picked.sum()):
        yield f"{counted(picked, 'labelled row was', 'labelled rows were')} picked, and cannot correct the model."
    if sampling.set_aside:
        yield (
            f"The {counted(int(labelling.unmarked.sum()), 'labelled row')} with no mark in the column chosen are no "
            f"random sample: {sampling.set_aside}. They train the model, and count only for themselves."
        )
    elif labelling.unmarked.any() and not labelling.drawn.any():
        yield "The labelled rows are taken to be a random sample. If they were chosen, the intervals do not hold."
    if weighted:
        yield "The subgroups were sampled at different rates, so the shares of all rows weight each by its size."
    if groups:
        yield f"The sample is bunched in {groups:,} groups or sets of copies, and the intervals allow for that."


def _shares(labelling: Labelling, by: str | None, method: Method, seed: int) -> Shares:
    corpus, has_text = labelling.corpus, labelling.has_text
    column = None if by is None else _by_column(keep(corpus, has_text), by)
    _check_sample(labelling)
    wanted = _scored_rows(labelling, seed)
    scored, labelled, size = keep(corpus, wanted), labelling.labelled[wanted], int(has_text.sum())
    targets, places = _targets(scored, labelling, labelled), np.flatnonzero(wanted[has_text])
    if column and len(column.values) * len(targets.labels) > _MOST_SHARES:
        raise DataError(
            f"{corpus.origin.name}: {len(column.values):,} subgroups by {len(targets.labels):,} labels is over the "
            f"limit of {_MOST_SHARES:,} shares. Merge some values of {column.column}, or some labels."
        )
    truth = np.zeros((len(scored), len(targets.labels)), bool)
    truth[labelled] = targets.has(np.arange(len(targets.labels)))

    progress.advance("Checking that the labelled rows are random")
    numbers = column.numbers[places] if column else None
    sampling = Sampling(labelling, np.flatnonzero(wanted), TextTraits(scored), numbers, seed)
    traits = list(column_traits(column, places)) if column else []
    for other in _other_columns(scored, labelled, column.column if column else None):
        traits += column_traits(other, np.arange(len(scored)))
    designs = [Design(labelled, ~labelled, None)] if labelled.all() else sampling.designs(traits)

    probabilities, recipe, whole_groups = np.zeros(truth.shape, np.float32), None, _keeps_groups(scored, designs[0])
    if len(targets.labels) > 1 and len(targets) >= FEWEST_RANDOM_ROWS and not labelled.all():
        probabilities, recipe = _probabilities(scored, labelled, whole_groups, method, seed)
        designs = sampling.designs(traits, ModelScores(targets.labels, truth, probabilities, targets.kind.exclusive))

    weights = np.where(labelled, 1, (size - len(targets)) / max(len(scored) - len(targets), 1))
    readings = [
        ScoredRows(truth, probabilities, labelled, it.sample, it.counted, weights, it.clusters, targets.kind.exclusive)
        for it in designs
    ]
    design, parts = designs[0], parts_of(column, places) if column else []
    weighted = any(it.strata is not None for it in designs)
    summariser = Summariser(readings, targets.labels, size, parts if weighted else ())
    overall = summariser.listed(summariser.overall)
    subgroups, differences = summariser.compare(column, parts) if column else ((), ())
    groups = None if design.clusters is None else len(np.unique(design.clusters[design.sample]))
    return Shares(
        rows=size,
        labelled=len(targets),
        random_rows=int(design.sample.sum()),
        picked=int(labelling.picked.sum()),
        scored=len(scored) if recipe else 0,
        sampled_groups=groups,
        stratified=weighted,
        multi_label=targets.multi_label,
        label_column=corpus.origin.label,
        shares=overall,
        by=column.column if column else None,
        by_month=bool(column and column.by_month),
        subgroups=subgroups,
        differences=differences,
        power=summariser.overall.power,
        effective_rows=summariser.effective_rows(),
        answers_to_halve=summariser.answers_to_halve(),
        recipe=recipe.name if recipe else None,
        notes=tuple(_notes(labelling, sampling, groups, weighted)),
        alone=summariser.listed(summariser.alone),
        trained=recipe,
        whole_groups=whole_groups,
        seed=seed,
        table=table_of(column.column if column else None, overall, subgroups),
    )


def shares(
    data: Any,
    labels: Any = None,
    *,
    by: str | None = None,
    recipe: Recipe | PathLike = "auto",
    encoder: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Shares:
    """Estimate each label's share of all rows, with a 95% interval, from a random sample that is labelled.

    Args:
        data: A Corpus, or anything that `wordprint.read` takes.
        labels: A label or None for each text, if `data` is a list of texts.
        by: A column whose values, or months if it holds dates, are estimated and compared too.
        recipe: The recipe of the model. A better one gives narrower intervals, and any gives valid ones.
        encoder: A sentence encoder's name on the Hugging Face hub, or its folder.
        seed: The seed of the folds and of every other random choice.
        threads: The most threads to use. By default there is one for each core.
        memory: A memory budget, such as "2GB".
        **reading: The keywords of `wordprint.read`, among them `answers`.
    """
    if not isinstance(by, str | None):
        raise SettingError("by must be the name of a column. Put the values in a frame beside the texts.")
    check_seed(seed)
    method, options = Method.of(recipe, encoder=encoder), read_options(**reading)
    with limits(threads, memory):
        labelling = read_labelling(data, options, by, labels, reading.get("group"))
        for note in labelling.corpus.origin.notes:
            progress.announce(note)
        return _shares(labelling, by or None, method, seed)
