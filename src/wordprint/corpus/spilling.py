"""Holding a corpus's columns on disk when they would not fit the memory budget."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.runtime import spill
from wordprint.text import buffers

_IN_MEMORY = ("label", "group", "time", "document")  # These are small, and training reads them whole.


class SpilledTables:
    """Tables whose ids and attributes, which can outweigh the texts, are mapped from disk if memory is short."""

    def __init__(self) -> None:
        self._bytes = spill.Column(np.uint8)
        self._sizes: list[int] = []
        self._in_memory: list[list[tuple[int, str, pa.ChunkedArray]]] = []

    def put(self, table: pa.Table) -> None:
        in_memory = [(place, name, table[name]) for place, name in enumerate(table.column_names) if name in _IN_MEMORY]
        self._in_memory.append(in_memory)
        table, sink = table.drop_columns([name for _, name, _ in in_memory]), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        packed = np.frombuffer(sink.getvalue(), np.uint8).copy()  # The copy frees the sink's spare room.
        self._bytes.append(packed)
        self._sizes.append(len(packed))

    def tables(self) -> Iterator[pa.Table]:
        pieces = self._bytes.finish_in_pieces()
        if len(pieces) < len(self._sizes):
            pieces = np.split(pieces[0], np.cumsum(self._sizes[:-1], dtype=int))
        for packed, in_memory in zip(pieces, self._in_memory, strict=True):
            table = pa.ipc.open_stream(pa.py_buffer(packed)).read_all()
            for column in in_memory:
                table = table.add_column(*column)
            yield table
            spill.release()


def keep(corpus: Corpus, wanted: np.ndarray) -> Corpus:
    """The corpus of the rows that the mask `wanted` marks. It is mapped from disk if memory is short."""
    if wanted.all():
        return corpus
    mask = pa.Array.from_buffers(pa.bool_(), len(wanted), [None, arrays.bits(wanted)])
    chunks = list(buffers.chunks(corpus.table["text"]))
    starts = np.cumsum([0, *map(len, chunks)]).tolist()
    texts = buffers.stored(
        chunk if wanted[start : start + len(chunk)].all() else chunk.filter(mask.slice(start, len(chunk)))
        for start, chunk in zip(starts, chunks, strict=False)
    )
    rest, done = SpilledTables(), 0
    for table in arrays.in_batches(corpus.table.drop_columns("text")):
        rest.put(table.filter(mask.slice(done, len(table))))
        done += len(table)
    table = pa.concat_tables(rest.tables()).add_column(0, "text", texts)
    return Corpus(table, corpus.origin, corpus.sheet_rows_at(wanted), corpus.selection_at(wanted))
