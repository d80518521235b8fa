"""Finding a cell that two stray quotes have made of whole rows. Such a file is valid CSV, so no parser objects."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

# No tuning of these constants is recorded, so take them as judgements.
_SAMPLE_ROWS = 2000
_ENOUGH_LINES = 3  # A form of cell fits its column if a known row has it, or this many of the suspect lines do.
_ROW_SHARE = 0.8  # A few of the swallowed rows may be short, or have a label that is found nowhere else.


def find_swallowed(table: pa.Table, position: int, delimiter: str) -> tuple[int, int] | None:
    """The first row whose cell in this column holds other rows, and how many lines it spans."""
    column, width = table.column(position), table.num_columns
    others: dict[int, Counter[str]] = {}
    likely = pc.match_substring_regex(column.cast(pa.large_binary()), _opening(table, position, delimiter))
    for at, text in zip(pc.indices_nonzero(likely).to_pylist(), column.filter(likely).to_pylist(), strict=True):
        if not 0.4 <= text.count(delimiter) / (text.count("\n") * (width - 1)) <= 1.25:
            continue  # Each line of rows brings a full set of delimiters, though blank lines may lie between them.
        record = delimiter.join(each[at].as_py() for each in table.columns)
        lines = [line.rstrip("\r").split(delimiter) for line in record.split("\n") if line.strip()]
        rows, enough = [line for line in lines if len(line) == width], max(2, _ROW_SHARE * len(lines))
        if len(rows) >= enough:
            others = others or {
                other: Counter(table.column(other)[:_SAMPLE_ROWS].to_pylist()) for other in {*range(width)} - {position}
            }
            if _count_like_rows(rows, others) >= enough:
                return at, text.count("\n") + 1
    return None


def _opening(table: pa.Table, position: int, delimiter: str) -> str:
    """A pattern for the start of such a cell, which rules out most prose within a line or two.

    The first line ends with a row's last cell, and so does one of the next two, unless the next is the last.
    In the last column, the second line starts with a row's first cell.
    """
    mark, last = re.escape(delimiter), position == table.num_columns - 1
    longest = pc.max(pc.binary_length(table.column(0 if last else table.num_columns - 1))).as_py()
    cell = rf"[^\n{mark}]" + (f"{{0,{2 * longest + 8}}}" if longest < 16 else "*")  # Larger counts are slow to match.
    if last:
        return rf"^[^\n]*\n[\r\n]*{cell}{mark}"
    row = rf"[^\n]*{mark}[^ \r\n]{cell}\n"
    return rf"^(?:[^\n]*{mark}[\r\n]+)?{row}[\r\n]*(?:[^\n]*$|[^\n]*{mark}[\r\n]|(?:[^\n]*\n+)?{row})"


def _shape(value: str) -> str:
    """The value with each run of digits as 0, so that numbers, dates or ids of one kind are equal."""
    return re.sub(r"\d+", "0", value)


def _count_like_rows(rows: list[list[str]], columns: dict[int, Counter[str]]) -> int:
    """How many of the rows fit each other column whose values, or their shapes, repeat. There must be one."""
    tests = []
    for at, values in columns.items():
        if not any(values):
            continue
        # A value that only these lines have must be in several different ones, since a text may repeat itself.
        new = [row[at] for row in set(map(tuple, rows)) if row[at][:1].strip()]
        for form in str, _shape:
            counts = Counter(map(form, [*filter(None, values)] * _ENOUGH_LINES + new))
            if 2 * len(counts) <= values.total() - values[""] + len(new):
                fits = {value for value, count in counts.items() if count >= _ENOUGH_LINES}
                tests.append([None if not row[at] and "" in values else form(row[at]) in fits for row in rows])
                break
    return sum(False not in results and True in results for results in zip(*tests, strict=True))
