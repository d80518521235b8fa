"""Surveys with further header rows below the first: Qualtrics, SurveyMonkey, and any with codes over questions."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.io import column_names
from wordprint.io.tables.raw import Batch, RawTable
from wordprint.runtime.wording import counted

HEADER_KEYS = frozenset({"respondentid", "responseid"})
"""These mark the first header row, which could otherwise pass for a title or for data."""

_BOOKKEEPING = re.compile(
    r"(start|end|recorded)date|date(created|modified)|status|response(type|set|id)|ipaddress|progress|duration.*|"
    r"finished|recipient.*|external(data)?reference|location(latitude|longitude|accuracy)|distributionchannel|"
    r"userlanguage|(respondent|collector)id|emailaddress|(first|last)name|custom(data)?\d*|v\d|v10"
)
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/+TZ-]*\d[\d\s.,:/+TZ-]*([AP]M)?")
_CODE = re.compile(r"(?:Q|QID|V|VAR)\d[\w.]*", re.IGNORECASE)
# No tuning of these constants is recorded, so take them as judgements.
_SAMPLE_ROWS = 50  # Further header rows are recognised by how they differ from these first rows.
_ENOUGH_ROWS = 5  # Fewer values than this say too little of what a column holds.


def adapt(table: RawTable) -> RawTable:
    keys = {column_names.key(name): name for name in table.schema.names}
    monkey = {"respondentid", "collectorid"} <= keys.keys()
    if (
        monkey
        or {"startdate", "enddate", "responseid"} <= keys.keys()
        or {"distributionchannel", "userlanguage"} <= keys.keys()
    ):
        table = replace(table, bookkeeping=frozenset(keys[key] for key in keys if _BOOKKEEPING.fullmatch(key)))
    if monkey:
        first = next((row for batch, _ in table.batches() for row in batch.slice(0, 1).to_pylist()), None)
        if first and not first[keys["respondentid"]]:
            return _without_headers(table, _with_choices(first), 1)
    return _without_headers(table, table.schema.names)


def _with_choices(second_row: dict[str, str | None]) -> list[str]:
    """SurveyMonkey names a question above its first column only, and each of its choices in the second row."""
    names, question = [], ""
    for column, choice in second_row.items():
        question = question if column_names.is_index(column) else column
        names.append(
            f"{question}: {choice}" if choice and choice not in ("Response", "Open-Ended Response") else question
        )
    return column_names.distinct(names)


def _without_headers(table: RawTable, names: list[str], count: int = 0) -> RawTable:
    """Pass over `count` rows, or as many as look like headers. They are judged as the first batch goes by."""

    def batches() -> Iterator[Batch]:
        for number, (batch, rows) in enumerate(table.batches()):
            if number == 0 and (extra := count or _extra_headers(batch.slice(0, _SAMPLE_ROWS))):
                batch, rows = batch.slice(extra), None if rows is None else rows[extra:]
                note = f"{table.name}: passed over {counted(extra, 'further header row')} below the columns' names."
                table.notes.extend({note} - set(table.notes))
            yield Batch(batch.rename_columns(names) if count else batch, rows)

    return replace(table, schema=pa.schema(zip(names, table.schema.types, strict=True)), batches=batches)


def _extra_headers(sample: pa.Table) -> int:
    if sample.num_columns < 2 or arrays.TEXT_LIST in sample.schema.types:
        return 0
    for at, cell in enumerate(sample.column(0).slice(0, 2).to_pylist()):
        if _IMPORT_ID.match(cell or ""):
            return at + 1
    return next((count for count in (2, 1) if all(_is_header(sample, at, count) for at in range(count))), 0)


def _is_header(sample: pa.Table, at: int, data_from: int) -> bool:
    """Whether a row is unlike the data in two ways or more, and like it in none.

    A header has words above numbers or dates, a column's own name, or a question above answers that repeat.
    """
    # Where a column is named `text`, the names are no codes, and a word above numbers stands for a missing value.
    signs, named = 0, "text" in map(column_names.key, sample.column_names)
    for name, column in zip(sample.column_names, sample.columns, strict=True):
        if not (cell := (column[at].as_py() or "").strip() if at < len(column) else ""):
            continue
        if len(cell) > 1000 or _NUMBER_OR_DATE.fullmatch(cell):
            return False
        values = [value for value in column.slice(data_from).to_pylist() if value]
        if cell in values:
            return False
        if column_names.key(cell) == column_names.key(name):
            signs += 1
        elif len(values) >= _ENOUGH_ROWS and cell.casefold() not in ("na", "n/a", "nan", "null", "none", "unknown"):
            signs += not named and any(map(str.isalpha, cell)) and all(map(_NUMBER_OR_DATE.fullmatch, values))
            question = cell.endswith("?") and " " in cell and "?" not in "".join(values)
            prompt = bool(_CODE.fullmatch(name)) and cell.count(" ") > 1 + max(value.count(" ") for value in values)
            answers = column_names.key(name) != "text" and 3 * len(set(values)) <= len(values)
            signs += 2 * (answers and (question or prompt))
    return signs >= 2
