"""How a result cites and quotes a row, so that the reader can find it in the input."""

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


def excerpt(text: str, most_bytes: int = 400) -> str:
    """The beginning of a text, on one line. Counting bytes keeps a page's size the same in any script."""
    line = " ".join(text[: 4 * most_bytes].split())
    kept = line.encode()[:most_bytes].decode(errors="ignore")
    return kept if kept == line and len(text) <= 4 * most_bytes else kept.rstrip() + "…"
