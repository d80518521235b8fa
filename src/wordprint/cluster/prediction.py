"""Predicting on workers. Only a few pieces are under way at a time, so memory does not grow with the input."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from wordprint.cluster.connection import Future, connect
from wordprint.cluster.shards import Piece, files_of, pieces_of, start_reading, survey
from wordprint.io.options import ReadOptions
from wordprint.model.model import Model
from wordprint.model.prediction import Prediction

Item = TypeVar("Item")

_SCORES_A_TASK = 2_000_000


def _ahead(items: Iterable[Item], count: int) -> Iterator[Item]:
    """The same items, with this many more already asked for."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def _predict(model: Model, piece: Piece, start: int, size: int, keep: tuple[str, ...]) -> Prediction:
    rows = replace(piece.corpus, table=piece.corpus.table.slice(start, size))
    return model.answer_rows(rows, keep)


def predict_batches(
    model: Model, data: Any, cluster: Any, options: ReadOptions | None = None, min_precision: float | None = None
) -> Generator[Prediction, None, None]:
    """What `model.predict_batches` gives, in the same order, from files that the workers read.

    `cluster` is a scheduler's address, "local", or a `distributed.Client`.
    """
    if min_precision is not None:
        yield from model.declining(min_precision).apply_to_batches(predict_batches(model, data, cluster, options))
        return
    size = max(_SCORES_A_TASK // len(model.labels), 1)
    options = replace(options or ReadOptions(), labelled=False, like=model.origin)
    files_of(data, options)
    with connect(cluster) as workers:
        found = survey(workers, data, options)
        # The fingerprints are 8 bytes for each training row, and only `evaluate` needs them.
        shared = workers.share(replace(model, fingerprints=model.fingerprints[:0]))
        slots = max(sum(worker["nthreads"] for worker in workers.workers().values()), 1)

        def tasks() -> Iterator[Future]:
            for reading in _ahead(start_reading(workers, found), slots):
                for piece, rows in pieces_of(workers, reading):
                    for start in range(0, max(rows, 1), size):
                        yield workers.submit(_predict, shared, piece, start, size, options.keep)

        done = 0
        for task in _ahead(tasks(), 2 * slots):
            answers = task.result()
            # A worker numbers rows from the start of its own files.
            ids = answers.ids if found.origin.id else [str(done + row + 1) for row in range(len(answers))]
            yield replace(answers, ids=ids, notes=tuple(dict.fromkeys(found.origin.notes + answers.notes)))
            done += len(answers)
