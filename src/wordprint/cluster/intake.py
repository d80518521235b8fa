"""A task whose texts stay on the workers. The client gets what folds are made from: labels, groups and hashes."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.cluster import mail
from wordprint.cluster.connection import Cluster
from wordprint.cluster.shards import Piece, pieces_of, place_of, start_reading, survey
from wordprint.cluster.store import ClusterStore
from wordprint.cluster.texts import Pieces, Texts
from wordprint.corpus import arrays, duplicates, signatures
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError
from wordprint.io.load import gather
from wordprint.io.options import ReadOptions
from wordprint.io.roles.times import TimeColumn
from wordprint.model.recipe import Recipe
from wordprint.runtime import progress, spill, threads
from wordprint.runtime.wording import option
from wordprint.text import buffers
from wordprint.text.cleaning import NEW_MESSAGE
from wordprint.training.task import Task, blank, check_labels, task_of, usable_rows

CLIENT_BYTES_A_ROW = 300
"""The client's peak, while it links duplicates. benchmarks/cluster.py measures it."""

_MOST_ROWS = 2**31 - 1  # Groups are numbered in 32 bits.


@dataclass(frozen=True, eq=False)
class _Outline:
    """A piece without its texts. Sizes and sketches are of the usable rows only."""

    corpus: Corpus
    no_text: np.ndarray
    sizes: np.ndarray
    sketches: list[tuple[np.ndarray, np.ndarray]]


def _usable_texts(piece: Piece) -> Texts:
    texts = piece.corpus.table["text"]
    usable = ~(blank(texts) | piece.corpus.unlabelled())
    return Texts(texts if usable.all() else texts.take(arrays.numbers(np.flatnonzero(usable))))


def _outline(piece: Piece, usable: Texts, timed: bool) -> _Outline:
    table, texts = piece.corpus.table, usable.column
    corpus = replace(piece.corpus, table=table.drop_columns(["text"] if timed else ["text", "id"]))
    sketches = threads.run(signatures.sketch, buffers.chunks(texts))
    return _Outline(corpus, blank(table["text"]), buffers.lengths(texts), sketches)


def _sizes(texts: pa.Array) -> np.ndarray:
    return buffers.lengths(pa.chunked_array([texts]))


def _joined(outlines: list[_Outline], origin: Origin, place: Callable[[int], str]) -> Corpus:
    parts = [each.corpus for each in outlines if len(each.corpus)] or [outlines[0].corpus]
    for part in parts:
        if part.multi_label != parts[0].multi_label:
            raise DataError(
                f"{parts[0].origin.name} and {part.origin.name} differ in whether {origin.label} holds lists. "
                f"Read all as lists with {option('multi_label')}."
            )
    corpus = gather(replace(part, origin=replace(origin, notes=origin.notes + part.origin.notes)) for part in parts)
    if not origin.time:
        return corpus
    cells = corpus.table["id"]
    clock = TimeColumn(origin.time, lambda: (cell for chunk in cells.chunks for cell in chunk.to_pylist()))

    def read(chunk: pa.Array, first: int) -> pa.Array:
        return arrays.numbers(clock.read(chunk.to_pylist(), lambda at: place(first + at)))

    column = pa.chunked_array(map(read, cells.chunks, np.cumsum([0, *map(len, cells.chunks)]).tolist()), pa.float64())
    return replace(corpus, table=corpus.table.drop_columns("id").append_column("time", column))


def _check_rows(name: str, rows: int) -> None:
    most = min(spill.budget() // CLIENT_BYTES_A_ROW, _MOST_ROWS)
    if rows > most:
        raise DataError(
            f"{name} has over {most:,} rows, the most whose labels and hashes fit in this process's memory budget at "
            f"{CLIENT_BYTES_A_ROW} bytes a row. Raise {option('memory')}, or train on fewer shards."
        )


def prepare(cluster: Cluster, data: Any, options: ReadOptions, seed: int, expected: Callable[[int], Recipe]) -> Task:
    """The twin of `training.task.prepare`. The task's corpus has no `text` column.

    `expected` gives the recipe for a number of labels. Unless the texts are mail, which may change it, the workers find
    its features while this process links the duplicates.
    """
    found = survey(cluster, data, replace(options, labelled=True))
    # Whether the day or the month comes first is a question for the whole column, so dates travel as typed, as ids.
    found = replace(found, options=replace(found.options, id=found.origin.time or "none", time=None))
    readings, texts, outlines, rows = list(start_reading(cluster, found)), [], [], 0
    pack_starts = []
    for done in range(len(readings)):
        pack_starts.append(rows)
        progress.advance("Reading shards", done, len(found.packs))
        for piece, count in pieces_of(cluster, readings.pop(0)):
            _check_rows(found.origin.name, rows := rows + count)
            texts.append(cluster.submit(_usable_texts, piece))
            outlines.append(cluster.submit(_outline, piece, texts[-1], bool(found.origin.time)))
    outlines = list(cluster.results(outlines, "Finding duplicates"))

    def place(row: int) -> str:
        number = bisect_right(pack_starts, row) - 1
        return cluster.submit(place_of, found.packs[number], found.options, row - pack_starts[number]).result()

    corpus = _joined(outlines, found.origin, place)
    usable, left_out = usable_rows(corpus, np.concatenate([each.no_text for each in outlines]))
    if not usable.all():
        kept = np.flatnonzero(usable)
        corpus = replace(corpus, table=corpus.table.take(arrays.numbers(kept)), selections=corpus.selection_at(kept))
    check_labels(corpus)
    sizes = np.concatenate([each.sizes for each in outlines])
    filled = [(text, len(each.sizes)) for text, each in zip(texts, outlines, strict=True) if len(each.sizes)]
    layout = np.split(np.arange(len(sizes), dtype=np.int32), np.cumsum([count for _, count in filled[:-1]], dtype=int))
    pieces = Pieces(cluster, [text for text, _ in filled], layout)
    find = partial(duplicates.link, [sketch for each in outlines for sketch in each.sketches], visit=pieces.visit)
    size = int(sizes.sum())
    if parts := mail.survey(pieces):
        new = pieces.cleaned(NEW_MESSAGE)
        sizes, find = np.concatenate(new.visit(_sizes, np.arange(len(new)))), partial(mail.find_duplicates, pieces, new)
    targets = Targets.of(corpus.table["label"])
    store, recipe = ClusterStore(pieces.mixed(targets), size), expected(len(targets.labels))
    for block in () if parts else recipe.blocks(next(iter(recipe.learners))):
        store.start(block.clean or (), block.source())
    return replace(task_of(corpus, usable, left_out, sizes, find, seed, store), mail=parts)
