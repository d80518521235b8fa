"""A whole corpus, with its texts on disk if they would not fit the memory budget."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.corpus.options import ReadOptions
from wordprint.corpus.read import gather, load, scan
from wordprint.runtime import progress
from wordprint.text import buffers


def take_in(data: Any, options: ReadOptions, labels: Any = None, groups: Any = None) -> Corpus:
    """`labels` and `groups` are sequences that go with texts in memory."""
    groups = None if options.group else groups
    if labels is not None or groups is not None or isinstance(data, Corpus):
        return load(data, options, labels=labels, groups=groups)
    rest: list[Corpus] = []

    def texts() -> Iterator[pa.Array]:
        rows = 0
        for batch in scan(data, options):
            rest.append(replace(batch, table=batch.table.drop_columns("text")))
            if not batch.origin.documents:  # Their reader knows the total, and reports for itself.
                progress.advance("Reading rows", rows := rows + len(batch))
            yield from batch.table["text"].chunks

    stored = buffers.stored(texts())
    corpus = gather(rest)
    return replace(corpus, table=corpus.table.add_column(0, "text", stored))


def keep(corpus: Corpus, wanted: np.ndarray) -> Corpus:
    """The rows that a mask marks, with their texts on disk if memory is short."""
    if wanted.all():
        return corpus
    mask = pa.Array.from_buffers(pa.bool_(), len(wanted), [None, pa.py_buffer(np.packbits(wanted, bitorder="little"))])
    chunks = list(buffers.chunks(corpus.table["text"]))
    starts = np.cumsum([0, *map(len, chunks)]).tolist()
    texts = buffers.stored(
        chunk if wanted[start : start + len(chunk)].all() else chunk.filter(mask.slice(start, len(chunk)))
        for start, chunk in zip(starts, chunks, strict=False)
    )
    return replace(corpus, table=corpus.table.drop_columns("text").filter(mask).add_column(0, "text", texts))
