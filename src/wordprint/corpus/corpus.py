"""The one table that every input becomes."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.errors import DataError
from wordprint.runtime.display import Displayed
from wordprint.runtime.wording import option
from wordprint.text import buffers


@dataclass(frozen=True)
class Origin:
    """Where a corpus came from, and what the reader chose. Column names are the input's own."""

    name: str = "data"
    text: tuple[str, ...] = ()
    label: str | None = None
    id: str | None = None
    group: str | None = None
    time: str | None = None
    unit: str | None = None
    """What a row is, if the input was cut: post, paragraph, sentence or a number of words."""
    new_messages: bool = False
    """Whether the texts were mail, of which only the new messages were cut."""
    separator: str | None = None
    """What stood between the labels in one cell, if they were split."""
    whole_labels: bool = False
    """Whether the caller said that a cell is one label, whatever it holds."""
    indicators: tuple[str, ...] = ()
    """The columns of 0 and 1 that gave the labels, or one column of lists of 0 and 1.

    With a `separator`, they are several columns that each held labels by name.
    """
    group_found: bool = False
    """Whether the reader chose `group` by its name alone, and so may yet drop it."""
    documents: bool = False
    """Whether the rows came from documents, a file each, and not from a table."""
    date_columns: tuple[str, ...] = ()
    """Columns that look like dates, and so could serve as `time`."""
    notes: tuple[str, ...] = ()
    """Sentences for the user about what the reader merged, passed over or could not read."""


class RowSelection(IntEnum):
    """How a row came to be labelled, as the column `chosen` of an answers file tells."""

    UNKNOWN = 0
    RANDOM = 1
    """It was drawn at random, and shown with no suggestion."""
    PICKED = 2
    """It was chosen for what it would teach, so it is no sample of the data."""


_CHOSEN = {"": RowSelection.UNKNOWN, "random": RowSelection.RANDOM} | dict.fromkeys(
    ("picked", "coverage", "uncertain", "review"), RowSelection.PICKED
)


def selections_in(table: pa.Table) -> np.ndarray | None:
    """What the column `chosen` tells, if the table is itself an answers file or an export of labelled rows."""
    if "chosen" not in table.column_names:
        return None
    marks = []
    for chunk in table["chosen"].chunks:
        marks += [_CHOSEN.get((cell or "").strip().casefold()) for cell in chunk.to_pylist()]
        if None in marks[-len(chunk) :]:  # The column is the user's own, and means something else.
            return None
    return np.array(marks, np.int8)


@dataclass(frozen=True, repr=False)
class Corpus(Displayed):
    """Texts and what is known about them, as an Arrow table.

    Always there: `text` (large_string, empty where the input had none) and `id` (string).
    Where known: `label` (string, or a list of strings for several labels a text; null where the input had none),
    `group` (string; null for a row that belongs to no group) and `time` (float64, later is larger).
    Pieces of cut documents have `document` (int64): the position of their document in the input, from 0.
    Any other column is an attribute, held as strings.
    """

    table: pa.Table
    origin: Origin = Origin()
    source_rows: np.ndarray | None = field(default=None, compare=False)
    """What `sheet_rows` gives. It lies beside the table, whose columns are all the user's."""
    selections: np.ndarray | None = field(default=None, compare=False)
    """What `selection` gives. It is never saved in a model."""

    def __len__(self) -> int:
        return self.table.num_rows

    def __repr__(self) -> str:
        return f"Corpus({self.origin.name!r}, {len(self):,} rows, columns: {', '.join(self.table.column_names)})"

    def has(self, column: str) -> bool:
        return column in self.table.column_names

    @property
    def multi_label(self) -> bool:
        return self.has("label") and pa.types.is_list(self.table["label"].type)

    @property
    def texts(self) -> list[str]:
        return self.table["text"].to_pylist()

    @property
    def ids(self) -> list[str]:
        return self.table["id"].to_pylist()

    @property
    def labels(self) -> list[Any]:
        """A string for each row, or a list of strings in a multi-label corpus; None where there is no label."""
        return self.table["label"].to_pylist() if self.has("label") else [None] * len(self)

    @property
    def groups(self) -> list[str | None]:
        return self.table["group"].to_pylist() if self.has("group") else [None] * len(self)

    def unlabelled(self) -> np.ndarray:
        """Whether each row lacks a label. A corpus with no column of labels is an error."""
        if not self.has("label"):
            raise DataError(f"{self.origin.name} has no labels. Name their column with {option('label')}.")
        return buffers.to_numpy(self.table["label"].is_null().cast(pa.int8()), np.int8).astype(bool)

    def sheet_rows(self) -> np.ndarray | None:
        """For each row, the number that a spreadsheet shows beside it: titles, the header and blank rows count.

        For JSON Lines and other files of a text a line, it is the line's number. Pieces have the row that they were cut
        from. None if the input has no such rows (documents, a JSON document, Parquet, data in memory), or is several
        files, where a number alone would not say which.
        """
        rows = self.source_rows
        return rows if rows is not None and len(rows) == len(self) else None  # A caller may have swapped the table.

    def sheet_rows_at(self, positions: np.ndarray | slice) -> np.ndarray | None:
        return None if (rows := self.sheet_rows()) is None else rows[positions]

    @property
    def selection(self) -> np.ndarray | None:
        """Each row's `RowSelection`, if answers were laid over the input, or it has their column `chosen`."""
        marks = self.selections
        return marks if marks is not None and len(marks) == len(self) else None

    @property
    def picked(self) -> np.ndarray | None:
        """Whether each row was picked to be labelled. None if no row was."""
        return self._selected(RowSelection.PICKED)

    @property
    def drawn(self) -> np.ndarray | None:
        """Whether each row was drawn at random to be labelled. None if no row was."""
        return self._selected(RowSelection.RANDOM)

    def _selected(self, way: RowSelection) -> np.ndarray | None:
        return None if self.selection is None or not (rows := self.selection == way).any() else rows

    def selection_at(self, positions: np.ndarray) -> np.ndarray | None:
        return None if (marks := self.selection) is None else marks[positions]

    def with_column(self, name: str, column: pa.Array | pa.ChunkedArray) -> "Corpus":
        """The corpus with other values in one of its columns."""
        return replace(self, table=self.table.set_column(self.table.column_names.index(name), name, column))

    def with_notes(self, *notes: str) -> "Corpus":
        return replace(self, origin=replace(self.origin, notes=(*self.origin.notes, *notes)))

    def take(self, rows: np.ndarray) -> "Corpus":
        """The rows at these positions, in this order."""
        at = np.asarray(rows, np.int64)
        return replace(
            self, table=self.table.take(rows), source_rows=self.sheet_rows_at(at), selections=self.selection_at(at)
        )
