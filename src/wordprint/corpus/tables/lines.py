"""Plain text, one text a line. A blank line keeps its row."""

from wordprint.corpus.tables.raw import RawTable, from_columns, in_memory, schema_of
from wordprint.corpus.tables.source import Source


def open_lines(source: Source) -> RawTable:
    schema = schema_of(source.name, ["text"])
    return RawTable(source.name, schema, lambda: (from_columns([lines], schema) for lines in source.lines()))


def open_whole(source: Source) -> RawTable:
    """All the lines as one text, which is then cut into units."""
    return in_memory(source.name, {"text": ["\n".join(line for lines in source.lines() for line in lines)]})
