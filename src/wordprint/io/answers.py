"""Answers: tables of `id` and `label` that are laid over DATA, which is never changed."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, RowSelection
from wordprint.corpus.labels import fold_label, lost_zeros, settle_labels
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.answered_rows import RowFinder, copies_of
from wordprint.io.memory import open_memory
from wordprint.io.options import ReadOptions
from wordprint.io.paths import names_files, opening
from wordprint.io.roles.assign import flat
from wordprint.io.roles.find import NO_LABEL_NOTE
from wordprint.io.roles.groups import settle_group
from wordprint.io.roles.label_cells import list_literal
from wordprint.io.roles.reassign import reassign
from wordprint.io.tables.detect import find_format, open_table
from wordprint.io.tables.raw import RawTable, in_memory
from wordprint.runtime.wording import counted, option

RANDOM = "random"
"""In the column `chosen`, a row that was drawn at random and shown with no suggestion."""
REVIEW: Final = "review"
"""In the column `chosen`, a labelled row that the audit doubted."""
_COLUMNS = frozenset({"id", "label", "text", "chosen"})

Label = str | list[str]


@dataclass(frozen=True)
class RowAnswer:
    position: int
    """The row's position in the corpus."""
    label: Label | None
    """None if the cell is empty, which is no answer."""
    chosen: str


def read_answers(source: Any, corpus: Corpus, separator: str | None = None) -> list[RowAnswer]:
    """The lines of one file, frame or mapping from ids to labels, in order, each with its row of `corpus`.

    `separator` is the keyword `multi_label`. An unknown id or a changed text is an error, unless the label is empty.
    """
    separator = separator or corpus.origin.separator or ("|" if corpus.multi_label else None)
    separator = "none" if corpus.origin.whole_labels else separator
    if names_files(source):
        with opening(source, None) as files:
            tables = (open_table(file, find_format(file, _COLUMNS, True), _COLUMNS) for file in files)
            return [answer for table in tables for answer in _from_table(table, corpus, separator)]
    if isinstance(source, Mapping) and not {"id", "label"} <= source.keys():
        source = {"id": list(source), "label": list(source.values())}
    table = in_memory("answers", source) if isinstance(source, Mapping) else open_memory(source, _COLUMNS)
    return _from_table(replace(table, name="answers"), corpus, separator)


def _from_table(table: RawTable, corpus: Corpus, separator: str | None) -> list[RowAnswer]:
    def column(*names: str | None) -> str | None:
        return column_names.first_match(names, table.schema.names)

    origin = corpus.origin
    numbered = not (origin.id or origin.documents or origin.unit)  # Then `row`, which `audit` writes, is the id.
    id_, label = column("id", origin.id, "row" * numbered), column("label", origin.label, "labels")
    if not (id_ and label):
        raise DataError(
            f"{table.name}: no column named {'label' if id_ else 'id'}. Answers are a table of id and label, "
            f"in which id is {'the number of a row, from 1,' if numbered else 'that of a row'} in {origin.name}."
        )
    columns = [id_, column("text", origin.text[0] if len(origin.text) == 1 else None), column("chosen")]
    lines: list[tuple[Any, ...]] = []
    for batch, sheet_rows in table.batches():
        cells = [flat(batch[name]).to_pylist() if name else [None] * len(batch) for name in columns]
        numbers = [None] * len(batch) if sheet_rows is None else sheet_rows.tolist()
        lines += zip(numbers, batch[label].to_pylist(), *cells, strict=True)
    finder, answers = RowFinder(corpus, [(line[2] or "", line[3]) for line in lines]), []
    for number, cell, key, text, chosen in lines:
        answer = _label(cell, separator)
        try:
            rows = finder.find(key or "", text)
        except DataError as error:
            if answer is None:
                continue
            raise DataError(f"{table.name}{f', row {number}' if number else ''}: {error}") from None
        answers += [RowAnswer(row, answer, (chosen or "").strip().casefold()) for row in rows]
    return answers


def _label(cell: Label | None, separator: str | None) -> Label | None:
    """A list such as `["a", "b"]` is several labels with or without a separator, and `[]` is none of the labels."""
    if isinstance(cell, str):
        if not (cell := cell.strip()) or separator == "none":
            return cell or None
        items = list_literal(cell)
        cell = items if items is not None else cell.split(separator) if separator else cell
    return list(dict.fromkeys(filter(None, map(str.strip, cell)))) if isinstance(cell, list) else cell


def label_names(labels: Iterable[Label | None]) -> list[str]:
    """The different names among labels and lists of labels, in the order of their first use."""
    return list(dict.fromkeys(name for label in labels for name in as_list(label) or ()))


def as_list(label: Label | None) -> list[str] | None:
    return [label] if isinstance(label, str) else label


def _renamed(label: Label | None, names: Mapping[str, str]) -> Label | None:
    return names.get(label, label) if isinstance(label, str) else label and [names.get(each, each) for each in label]


def _folded(label: Label | None) -> frozenset[str]:
    return frozenset(map(fold_label, as_list(label) or ()))


def without_other_labels(corpus: Corpus, names: Collection[str], options: ReadOptions) -> Corpus:
    """Make an attribute of a column that was only guessed to be the label, if it holds none of these names.

    Unlabelled data often has a column such as `channel`, which looks like a label to the reader.
    """
    origin = corpus.origin
    if options.label or not (names and origin.label and corpus.has("label")) or origin.documents:
        return corpus
    key, column = column_names.base(origin.label), corpus.table["label"]
    own = pc.unique(pc.list_flatten(column) if corpus.multi_label else column).drop_null().to_pylist()
    if key in column_names.LABEL or not own or _folded(own) & _folded(list(names)):
        return corpus
    if key in column_names.LABEL_SYNONYMS | column_names.LABEL_SUBJECTS or origin.indicators:
        if len(names) == 1:  # One new label is being added to the others.
            return corpus
        raise DataError(
            f"{origin.name}: the column {origin.label} looks like the label, but holds none of the labels given, "
            f"such as {next(iter(names))!r}. Use it too with {option('label', origin.label)}, "
            f"or leave it out with {option('label', 'none')}."
        )
    return reassign(corpus, ReadOptions(label="none"))


def read_all(corpus: Corpus, options: ReadOptions) -> list[list[RowAnswer]]:
    return [read_answers(source, corpus, options.multi_label) for source in options.answers]


def with_answers(corpus: Corpus, options: ReadOptions, files: Sequence[Sequence[RowAnswer]] | None = None) -> Corpus:
    """The corpus with each of `options.answers` laid over it in turn. `files` are those, if they are read already."""
    corpus = lay_over(corpus, read_all(corpus, options) if files is None else files, options)
    if options.labelled and not corpus.has("label"):
        first = options.answers[0]
        name = os.fspath(first) if isinstance(first, str | os.PathLike) else "the answers"
        raise DataError(f"{corpus.origin.name} has no labels, and neither has {name}. Fill in its column label.")
    return corpus


def lay_over(corpus: Corpus, files: Sequence[Sequence[RowAnswer]], options: ReadOptions) -> Corpus:
    """Give the answered rows their labels. The later answer wins.

    A correction also holds for the copies of its text that have the label which it replaces, since they would outvote
    it. A row counts as picked only if that is how it got its first label: were corrected rows left out of the
    estimate, it would lose just those that the model gets wrong.
    """
    files = [[answer for answer in answers if answer.label is not None] for answers in files]
    given = [answer.label for answers in files for answer in answers]
    if not given:
        return corpus
    corpus = without_other_labels(corpus, label_names(given), options)
    before, labels = corpus.labels, corpus.labels
    if zeros := lost_zeros([*label_names(before), *(name for name in label_names(given) if re.match("0[0-9]", name))]):
        files = [[replace(each, label=_renamed(each.label, zeros)) for each in answers] for answers in files]
    selection = np.zeros(len(corpus), np.int8) if corpus.selection is None else corpus.selection.copy()
    for answers in files:
        latest = {answer.position: answer.label for answer in answers}
        changed = [row for row in latest if labels[row] is not None and _folded(labels[row]) != _folded(latest[row])]
        corrections: dict[int, dict[frozenset[str], Label | None]] = defaultdict(dict)
        for row, copies in copies_of(corpus, changed).items():
            for copy in copies:
                corrections[copy][_folded(labels[row])] = latest[row]
        for copy, replaced in corrections.items():
            if copy not in latest and labels[copy] is not None:
                labels[copy] = replaced.get(_folded(labels[copy]), labels[copy])
        for answer in answers:
            # Only a review offers a row that has a label. Any other pick came first, whatever the files' order.
            first = (labels if answer.chosen == REVIEW else before)[answer.position] is None
            if answer.chosen == RANDOM:
                selection[answer.position] = RowSelection.RANDOM
            elif answer.chosen and first and selection[answer.position] != RowSelection.RANDOM:
                selection[answer.position] = RowSelection.PICKED
            labels[answer.position] = answer.label
    answered = {answer.position for answers in files for answer in answers}
    return _labelled(corpus, labels, selection, _note(before, labels, answered), options)


def _note(before: list[Label | None], after: list[Label | None], answered: set[int]) -> str:
    changed = {
        row
        for row, (old, new) in enumerate(zip(before, after, strict=True))
        if old is not None and old != new and _folded(old) != _folded(new)
    }
    note = f"Read answers for {counted(len(answered), 'row')}."
    if changed:
        copies = len(changed - answered)
        note += f" They change {counted(len(changed), 'label')}"
        note += f", {copies:,} of them on copies of a corrected text." if copies else "."
    return note


def _labelled(
    corpus: Corpus, labels: list[Label | None], selection: np.ndarray, note: str, options: ReadOptions
) -> Corpus:
    origin = corpus.origin
    if corpus.multi_label or any(isinstance(label, list) for label in labels):
        column = arrays.string_lists([as_list(label) for label in labels])
    else:
        column = arrays.strings([label if isinstance(label, str) else None for label in labels], pa.string())
    if not corpus.has("label"):
        separator = None if options.multi_label == "none" else options.multi_label
        origin = replace(origin, label="label", separator=separator, indicators=())
    names = corpus.table.column_names
    table = corpus.table.drop_columns(["label"] * corpus.has("label"))
    table = table.add_column(names.index("label") if corpus.has("label") else 2, "label", column)
    origin = replace(origin, notes=(*(each for each in origin.notes if NO_LABEL_NOTE not in each), note))
    return settle_group(settle_labels(replace(corpus, table=table, origin=origin, selections=selection)))
