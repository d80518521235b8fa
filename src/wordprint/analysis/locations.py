"""How a result cites a row, so that the reader can find it in the input."""

from dataclasses import dataclass

from wordprint.corpus.corpus import Corpus


@dataclass(frozen=True)
class Location:
    id: str
    sheet_row: int | None
    """The row that a spreadsheet shows, or the line of a file with a text a line. None for other inputs."""


def locate(corpus: Corpus, position: int) -> Location:
    """Of the row at this position in the corpus, from 0."""
    sheet_rows = corpus.sheet_rows()
    return Location(corpus.table["id"][position].as_py(), None if sheet_rows is None else int(sheet_rows[position]))
