"""Reading cases: from a table, or from known and questioned texts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions
from wordprint.io.paths import shards
from wordprint.io.tables.detect import FORMATS
from wordprint.io.tables.file import extension
from wordprint.style.reading import load_input
from wordprint.style.works.titles import work_titles

_IS_KNOWN = {"known": True, "unknown": False, "questioned": False}
IS_SAME = dict.fromkeys(("y", "yes", "true", "1", "same"), True) | dict.fromkeys(
    ("n", "no", "false", "0", "different"), False
)


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    known: tuple[str, ...]
    questioned: tuple[str, ...]
    same: bool | None = None
    """The answer, in a solved case."""
    candidate: str | None = None
    """The label of the known texts, if they have one."""
    works: tuple[Hashable, ...] = ()
    """The work that each known text is a part of. A text with none is a work of its own."""
    authors: tuple[str, ...] = ()
    """Who wrote the known and the questioned side of a solved case, if that is given."""


def _options_for(data: Any, options: ReadOptions) -> ReadOptions:
    """One call may mix tables and documents, and documents have no text column to name."""
    return options if all(extension(path.name) in FORMATS for path in shards(data)) else replace(options, text=())


def read_background(data: Any, options: ReadOptions) -> Corpus:
    return load_input(data, _options_for(data, options))


def read_side(data: Any, options: ReadOptions, labelled: bool | None, id_: str | None = None) -> Corpus:
    """Read the known or the questioned texts, with each file as one text."""
    own = ReadOptions(text=options.text, id=id_, encoding=options.encoding, unit="document", labelled=labelled)
    corpus = load_input(data, _options_for(data, own))
    if not len(corpus):
        raise DataError(f"{corpus.origin.name} has no texts.")
    return corpus


def pair_up(known: Corpus, questioned: Corpus, pool: bool) -> list[Case]:
    """A case for each questioned text or, to `pool` them, one for all."""
    labels = candidates(known)
    texts, candidate = tuple(known.texts), labels[0] if len(labels) == 1 else None
    works = tuple(title or group for title, group in zip(named_works(known), known.groups, strict=True))
    if pool:
        return [Case(questioned.origin.name, texts, tuple(questioned.texts), None, candidate, works)]
    return [
        Case(id_, texts, (text,), None, candidate, works)
        for id_, text in zip(questioned.ids, questioned.texts, strict=True)
    ]


def named_works(corpus: Corpus) -> Sequence[Hashable]:
    """For each file that is named as a chapter, its book."""
    by_name = corpus.origin.documents and corpus.origin.group == "document"
    return work_titles(corpus) if by_name else [None] * len(corpus)


def candidates(known: Corpus) -> list[str]:
    return [] if known.multi_label else list(dict.fromkeys(filter(None, known.labels)))


def read_table(data: Any, options: ReadOptions, solved: bool) -> tuple[list[Case], Corpus]:
    """The cases in order of first appearance. Unless they are `solved`, no label is looked at."""
    own = ReadOptions(text=options.text, group=options.group or "group", encoding=options.encoding, labelled=False)
    corpus = load_input(data, replace(own, label=options.label or "label", labelled=True) if solved else own)
    name, role = corpus.origin.name, column_names.match("role", corpus.table.column_names)
    if role is None or not corpus.has("group"):
        raise DataError(
            f"{name} has no column {'group' if role else 'role'}. "
            "A table of cases has text, group (the case) and role (known or unknown)."
        )
    rows: dict[str, list[int]] = {}
    for row, group in enumerate(corpus.groups):
        if not group:
            raise DataError(f"{_place(corpus, row)}: the group is empty. Give the name of the row's case.")
        rows.setdefault(group, []).append(row)
    if not rows:
        raise DataError(f"{name} has no cases.")
    texts, roles = corpus.texts, corpus.table[role].to_pylist()
    known = [_parse_cell(cell, _IS_KNOWN, corpus, row, "role", "known or unknown") for row, cell in enumerate(roles)]
    answers = corpus.labels if solved else []
    cases = []
    for group, members in rows.items():
        sides = [tuple(texts[row] for row in members if known[row] == wanted) for wanted in (True, False)]
        if not all(sides):
            raise DataError(
                f"{name}: case {group} has no row whose role is {'unknown' if sides[0] else 'known'}. Add one."
            )
        cases.append(Case(group, sides[0], sides[1], _answer(answers, members, corpus, group) if solved else None))
    return cases, corpus


def _place(corpus: Corpus, row: int) -> str:
    """The row as a spreadsheet numbers it or, if the input has no such numbers, its position from 1."""
    sheet_rows = corpus.sheet_rows()
    return f"{corpus.origin.name}, row {row + 1 if sheet_rows is None else sheet_rows[row]:,}"


def _parse_cell(cell: Any, meanings: dict[str, bool], corpus: Corpus, row: int, column: str, wanted: str) -> bool:
    spelling = str(cell or "").strip()
    if spelling.lower() not in meanings:
        raise DataError(f"{_place(corpus, row)}: the {column} is {spelling[:40]!r}. It must be {wanted}.")
    return meanings[spelling.lower()]


def _answer(labels: Sequence[Any], rows: list[int], corpus: Corpus, group: str) -> bool:
    """Whether a solved case has one author. It is enough for one of its rows to be labelled."""
    wanted = "Y (one author) or N (two)"
    given = {_parse_cell(labels[row], IS_SAME, corpus, row, "label", wanted) for row in rows if labels[row]}
    if len(given) != 1:
        raise DataError(
            f"{corpus.origin.name}: case {group} has {'both labels' if given else 'no label'}. It must be {wanted}."
        )
    return given.pop()
