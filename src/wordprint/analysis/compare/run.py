"""Running recipes on the same rows, and telling which differences between them are real."""

import os
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import replace
from typing import Any

import numpy as np

from wordprint.analysis.compare.candidates import DEFAULT_FOLDS, Candidates
from wordprint.analysis.compare.results import Comparison, find_gaps, standing_of
from wordprint.analysis.compare.timed_runs import Bench
from wordprint.corpus import duplicates, folds, mail
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.errors import DataError, WordprintError
from wordprint.io.load import load_corpus
from wordprint.io.options import read_options
from wordprint.metrics.intervals import PAIRED_INSTABILITY
from wordprint.metrics.outcomes import majority_score
from wordprint.model import caveats
from wordprint.model.evaluation.run import without_picked
from wordprint.model.recipe import Recipe
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.runtime.wording import counted, option
from wordprint.text import buffers
from wordprint.training.estimate import baseline, inflation
from wordprint.training.splits import plan_splits
from wordprint.training.task import Task, prepare


def _fresh_rows(task: Task, test: Corpus) -> tuple[Corpus, np.ndarray, list[str]]:
    """The test rows that have a label and were not trained on, what to resample each with, and notes.

    A row that is also in training would favour whichever recipe memorises best.
    """
    test = without_picked(test)
    name, missing = test.origin.name, test.unlabelled()
    found = duplicates.find(test.table["text"], folds.strata(test))
    prints = [mail.fingerprints(chunk, bool(task.mail)) for chunk in buffers.chunks(test.table["text"])]
    seen = np.isin(np.hstack(prints or [found.fingerprints[None]]), task.duplicates.fingerprints).any(axis=0) & ~missing
    wanted = ~(seen | missing)
    if not wanted.any():
        raise DataError(f"{name}: every row lacks a label or is also in the training data. Test on new, labelled rows.")
    reasons = {"with no label": missing.sum(), "that the training data has too": seen.sum()}
    notes = [f"Left out of {name}: {counted(int(n), 'row')} {reason}." for reason, n in reasons.items() if n]
    # A document that is its own group goes by its row number or file name, which another input can have too.
    named = task.groups is not None and test.has("group") and test.origin.group not in (None, "document")
    if named and (both := {*task.corpus.groups} & {*test.groups} - {None}):
        notes.append(
            f"{name} shares {len(both):,} of its groups with the training data, so new groups may score lower."
        )
    resampling_group = folds.split_groups(found.sets, folds.group_numbers(test), buffers.lengths(test.table["text"]))
    return keep(test, wanted), resampling_group[wanted], [*test.origin.notes, *notes]


class _Heading:
    """Puts which recipe is running before each stage of progress."""

    def __init__(self, heading: str) -> None:
        self._heading, self._context = heading, copy_context()

    def advance(self, stage: str, done: int, total: int | None) -> None:
        self._context.copy().run(progress.advance, f"{self._heading}: {stage[:1].lower()}{stage[1:]}", done, total)

    def announce(self, message: str) -> None:
        self._context.copy().run(progress.announce, message)


def _run(task: Task, candidates: Candidates, test: Corpus | None = None) -> Comparison:
    plan, notes = plan_splits(task, candidates.folds or DEFAULT_FOLDS), list(task.corpus.origin.notes)
    if test is not None:
        test, resampling_group, said = _fresh_rows(task, test)
        notes += said
    elif plan.splits:
        resampling_group = plan.resampling_group
        if plan.groups_ignored:
            groups = "form letters" if task.groups is None else "groups"
            notes.append(f"{groups.capitalize()} could not be held out, so these figures hold only for known {groups}.")
        if unseen := len(plan.judged) - len(plan.rows):
            notes.append(caveats.unseen_labels(unseen))
    else:
        rows = "rows" if task.random_sample is None else "rows were drawn at random"
        raise DataError(
            f"{task.corpus.origin.name}: too few {rows} to hold any out. Add data, or give {option('test')}."
        )
    bench, recipes, runs = Bench(task, test), [], {}
    for name, recipe in candidates.recipes.items():
        if recipe is None:
            recipe, reasons = bench.resolve_auto(name)
            notes.append(" ".join(reasons))
        recipes.append(recipe)
    entries = candidates.entries(recipes)
    for number, (recipe, _) in enumerate(entries, 1):
        try:
            with progress.listening(_Heading(f"Recipe {number} of {len(entries)}")):
                runs[recipe.name] = bench.run(recipe)
        except WordprintError as error:
            raise type(error)(f"{recipe.name}: {error}") from error
    wholes = {recipe.name: whole for recipe, whole in entries if whole}
    gaps, tests = find_gaps(runs, wholes, resampling_group, plan.inflation(PAIRED_INSTABILITY) if test is None else 1.0)
    standings = [
        standing_of(
            each, gaps.get(name), resampling_group, inflation(task, plan, each.outcomes) if test is None else 1.0
        )
        for name, each in runs.items()
    ]
    truth = standings[0].outcomes.truth
    return Comparison(
        ranking=tuple(sorted(standings, key=lambda standing: -standing.score)),
        rows=len(task),
        n=len(truth),
        split=plan.kind if test is None else "test",
        folds=len(plan.splits) if test is None else 0,
        multi_label=truth.multi_label,
        baseline=baseline(task, plan) if test is None else majority_score(truth, task.targets.counts()),
        tests=tests,
        notes=tuple(dict.fromkeys(notes)),
    )


def compare(
    data: Any,
    recipes: Sequence[Recipe | PathLike] | Recipe | PathLike = (),
    *,
    labels: Any = None,
    test: Any = None,
    sweep: str | None = None,
    ablate: bool = False,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Comparison:
    """Rank recipes by cross-validation on the same folds, or on `test`.

    Args:
        data: A Corpus, or anything that `wordprint.read` takes.
        recipes: Built-in names, TOML files or Recipes. By default: auto, ngrams, fast and four baselines.
        labels: A label for each text, if `data` is a list of texts.
        test: Labelled data to score on, in place of cross-validation.
        sweep: A setting and the values to try, as in "cost=0.1,1,10".
        ablate: Whether each recipe also runs without each of its feature blocks.
        folds: The number of folds, by default 5. With 1, a fifth of the rows is held out.
        seed, threads, memory: As for `wordprint.fit`.
        **reading: The keywords of `wordprint.read`.
    """
    listed = [recipes] if isinstance(recipes, Recipe | str | os.PathLike) else recipes
    candidates = Candidates.of(listed, sweep, ablate, folds, test is not None)
    with limits(threads, memory):
        options = replace(read_options(**reading), labelled=True)
        corpus = load_corpus(data, options, labels, reading.get("group"))
        # The test rows are read as the training rows were, but need no dates.
        held = None if test is None else load_corpus(test, replace(options, time=None, answers=(), like=corpus.origin))
        return _run(prepare(corpus, seed), candidates, held)
