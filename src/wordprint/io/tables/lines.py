"""Plain text, one text a line. A blank line keeps its row."""

from collections.abc import Iterator

import numpy as np

from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import Batch, RawTable, from_columns, in_memory, schema_of


def open_lines(source: TableFile) -> RawTable:
    schema = schema_of(source.name, ["text"])

    def batches() -> Iterator[Batch]:
        first = 1
        for lines in source.lines():
            yield Batch(from_columns([lines], schema), np.arange(first, first + len(lines)))
            first += len(lines)

    return RawTable(source.name, schema, batches)


def open_whole(source: TableFile) -> RawTable:
    """All the lines as one text, which is then cut into units."""
    return in_memory(source.name, {"text": ["\n".join(line for lines in source.lines() for line in lines)]})
