"""Auditing a corpus."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.analysis.audit import labels as labelling
from wordprint.analysis.audit import rows as shown
from wordprint.analysis.audit.coders import coders
from wordprint.analysis.audit.give_aways import give_aways
from wordprint.analysis.audit.results import Audit, Coders, Suspect
from wordprint.analysis.audit.suspects import Ranking, rank
from wordprint.corpus import arrays
from wordprint.corpus.targets import Targets
from wordprint.io.answers import read_all, with_answers
from wordprint.io.load import load_corpus
from wordprint.io.options import read_options
from wordprint.model.recipe import Recipe
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.training.task import Task, prepare
from wordprint.training.training import Method
from wordprint.training.validation import Validation

_SUSPECTS = 500  # The most rows that a result lists as likely wrong.
_ADVICE = "Read them from the top, and correct or drop those that are wrong. Some will be the model's own mistakes."


def _table(task: Task, ranking: Ranking) -> pa.Table:
    given, suggested = task.targets.take(ranking.rows), Targets(task.targets.labels, ranking.suggested)
    columns = {
        "row": arrays.numbers(task.positions[ranking.rows] + 1),
        "label": arrays.strings(shown.names(given), pa.string()),
        "suggested": arrays.strings(shown.names(suggested), pa.string()),
        "score": arrays.numbers(ranking.scores.round(6)),
    }
    origin = task.corpus.origin
    if origin.id or origin.documents or origin.unit:  # Otherwise an id only repeats `row`.
        columns["id"] = task.corpus.table["id"].take(arrays.numbers(ranking.rows))
    if (sheet_rows := task.corpus.sheet_rows_at(ranking.rows)) is not None:
        columns["sheet_row"] = arrays.numbers(sheet_rows)
    return arrays.table(columns)


def _suspects(task: Task, ranking: Ranking, table: pa.Table) -> tuple[Suspect, ...]:
    places = np.flatnonzero(ranking.likely_wrong)[:_SUSPECTS]
    rows = ranking.rows[places]
    lines = table.select(["row", "label", "suggested", "score"]).take(arrays.numbers(places)).to_pylist()
    cited = zip(places, lines, shown.locations(task, rows), shown.excerpts(task, rows), strict=True)
    return tuple(
        Suspect(id=at.id, sheet_row=at.sheet_row, confidence=float(ranking.confidence[place]), text=text, **line)
        for place, line, at, text in cited
    )


def _notes(validation: Validation, scored: int, revealed: bool) -> tuple[str, ...]:
    notes, task = [], validation.task
    if not scored:
        notes.append("Labels cannot be checked: that takes two labels with two different texts each.")
    elif scored < len(task):
        notes.append(f"Labels were checked in only the {scored:,} rows that were held out, of {len(task):,}.")
    if revealed and scored:
        notes.append("A give-away can hide wrong labels from the model. Audit again once it is gone.")
    return tuple(notes)


def _audit(validation: Validation, between_coders: Coders | None) -> Audit:
    task, ranking = validation.task, rank(validation)
    progress.advance("Looking for give-aways")
    found, table = give_aways(task, validation.recipe), _table(task, ranking)
    agrees = task.targets.values[ranking.rows] == ranking.suggested
    return Audit(
        rows=len(task),
        scored=len(ranking.rows),
        left_out=task.left_out,
        label_counts=dict(zip(task.targets.labels, task.targets.counts().tolist(), strict=True)),
        multi_label=task.targets.multi_label,
        recipe=validation.recipe.name,
        agreement=float(agrees.reshape(len(agrees), -1).all(axis=1).mean()) if len(agrees) else None,
        likely_wrong=int(ranking.likely_wrong.sum()),
        suspects=_suspects(task, ranking, table),
        advice=_ADVICE,
        conflicts=labelling.conflicts(task),
        rare_labels=labelling.rare_labels(task, ranking),
        pairs=labelling.pairs(validation),
        give_aways=found,
        coders=between_coders,
        notes=_notes(validation, len(ranking.rows), any(each.kind != "typography" for each in found)),
        table=table,
    )


def audit(
    data: Any,
    labels: Any = None,
    *,
    recipe: Recipe | PathLike = "auto",
    encoder: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Audit:
    """Look for wrong labels, conflicting duplicates, rare and alike labels, give-aways, and coders who disagree.

    Args:
        data: A Corpus, or anything that `wordprint.read` takes.
        labels: A label for each text, if `data` is a list of texts.
        recipe: The recipe whose out-of-fold answers check the labels.
        encoder: A sentence encoder's name on the Hugging Face hub, or its folder.
        seed: The seed of the folds and of every other random choice.
        threads: The most threads to use. By default there is one for each core.
        memory: A memory budget, such as "2GB".
        **reading: The keywords of `wordprint.read`. Each of `answers` counts as one coder's.
    """
    method, options = Method.of(recipe, encoder=encoder), replace(read_options(**reading), labelled=True)
    with limits(threads, memory):
        own = replace(options, answers=(), labelled=None) if options.answers else options
        corpus = load_corpus(data, own, labels, reading.get("group"))
        if files := read_all(corpus, options):
            corpus = with_answers(corpus, options, files)
        for note in corpus.origin.notes:
            progress.announce(note)
        if corpus.has("time"):  # Later rows are as good evidence about a label as earlier ones.
            corpus = replace(corpus, table=corpus.table.drop_columns("time"))
        # Picked rows are held out like the others, since an audit checks labels and makes no estimate.
        validation = method.validate(prepare(replace(corpus, selections=None), seed)).validation
        return _audit(validation, coders(corpus, options.answers, files))
