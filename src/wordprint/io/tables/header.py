"""Where a table begins among the first rows of a sheet or a CSV file, and whether its first row is a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wordprint.io import column_names
from wordprint.runtime.wording import counted

Row = Sequence[str]

SAMPLE_ROWS = 300  # The header is judged against this many first rows.
_TITLE_ROWS = 30  # It is sought below up to this many rows of titles.
NUMBER = re.compile(r"\s*[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?\s*")


@dataclass(frozen=True)
class Header:
    row: int
    """The position of the header or, if there is none, of the first row of data."""
    cells: tuple[str, ...] | None

    @property
    def first_data_row(self) -> int:
        return self.row + (self.cells is not None)

    def columns(self, width: int) -> list[str]:
        if self.cells is None:
            return [str(position + 1) for position in range(width)]
        return [*self.cells[:width], *[""] * (width - len(self.cells))]

    def notes(self, name: str, rows: Sequence[Row]) -> list[str]:
        notes = []
        if titles := sum(filled(row) > 0 for row in rows[: self.row]):
            notes.append(f"{name}: passed over {counted(titles, 'title row')} above the table.")
        if self.cells is None:
            notes.append(f"{name} has no header, so its columns are named by number, from 1.")
        elif filled(self.cells) == 1 and not names_roles(self.cells, column_names.ROLES):
            notes.append(f"{name}: took the first row, {''.join(self.cells).strip()[:40]!r}, as the column's name.")
        return notes


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def names_roles(row: Row, wanted: frozenset[str]) -> int:
    """How many cells are the name of a role, or of a column that the caller asked for."""
    keys = {column_names.key(cell) for cell in row if len(cell) < 200}
    return len(keys & (column_names.ROLES | wanted))


def find_header(rows: Sequence[Row], wanted: frozenset[str]) -> Header:
    """`wanted` holds the keys of columns that the caller expects. At least one row must have a value."""
    used = [position for position, row in enumerate(rows) if filled(row)]
    usual = Counter(filled(rows[position]) for position in used).most_common(1)[0][0]
    # A title has fewer cells than the table, or else the header below it names more roles.
    starts = [position for position in used[:_TITLE_ROWS] if filled(rows[position]) >= min(usual, 2)] or used
    named = [position for position in starts if _is_named_header(rows, position, wanted)]
    if named:
        best = max(named, key=lambda position: (names_roles(rows[position], wanted), filled(rows[position])))
        apart = best == starts[0] or not filled(rows[best - 1]) or filled(rows[starts[0]]) < filled(rows[best])
        if apart or names_roles(rows[best], wanted) > 1 or "text" in map(column_names.key, rows[best]):
            return Header(best, tuple(rows[best]))
    start = next((position for position in starts if filled(rows[position]) >= usual - 1), starts[0])
    below = [rows[position] for position in used if position > start]
    if start in named or _is_header(rows[start], below):
        return Header(start, tuple(rows[start]))
    # With no header above them, short rows may be data that lacks a label, unless an empty row sets them apart.
    return Header(starts[0] if starts[0] and not filled(rows[starts[0] - 1]) else used[0], None)


def _is_named_header(rows: Sequence[Row], position: int, wanted: frozenset[str]) -> bool:
    row = rows[position]
    if not names_roles(row, wanted):
        return False
    if all(names_roles([cell], wanted) for cell in row if cell.strip()):
        return True
    # `question` or `review` may as well be a label beside a text.
    others = [other for other in rows if list(other) != list(row)]
    fresh = [cell for column, cell in enumerate(row) if cell not in _column(others, column)]
    return names_roles(fresh, wanted) > 0 and not any(map(NUMBER.fullmatch, set(row) - set(fresh)))


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    cells = [cell for cell in row if cell.strip()]
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:  # pandas' default names
        return True
    below = [other for other in below if list(other) != list(row)]
    stands_out = False
    for position, cell in enumerate(row):
        if not cell.strip() or not (values := _column(below, position)):
            continue
        numeric = all(map(NUMBER.fullmatch, values))
        if values[0] == cell and not NUMBER.fullmatch(cell) and values[5:] and all(map(NUMBER.fullmatch, values[2:])):
            stands_out = True  # A second header row repeats the name of a column of numbers.
            continue
        if cell in values or (numeric and NUMBER.fullmatch(cell)):
            return False
        # In a column whose values nearly all repeat, one that never does is its name.
        stands_out |= numeric or 10 * sum(count == 1 for count in Counter(values).values()) < len(values) >= 20
    if len(cells) == 1 and not stands_out:
        return len(cells[0].split()) == 1 and cells[0].isascii() and len(cells[0]) < 30
    # With little to go by, a header is a row of single words, or of a few words above far longer cells.
    words = max(len(cell.split()) for cell in cells)
    longest_below = max((len(cell.split()) for other in below for cell in other), default=0)
    return stands_out or (max(map(len, cells)) < 30 and (words == 1 or (words <= 3 and longest_below >= 3 * words)))


def _column(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position].strip()]
