"""Reading keywords that are given beside a Corpus: other columns of it become its text, label, id, group or time."""

from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.labels import settle_labels
from wordprint.corpus.segment import piece_groups
from wordprint.errors import SettingError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions
from wordprint.io.roles.assign import assign_roles, flat
from wordprint.io.roles.find import NO_LABEL_NOTE
from wordprint.io.roles.groups import INSIST, settle_group
from wordprint.io.tables.raw import RawTable, batches_of

Asked = dict[str, tuple[str, ...]]
"""For each role that changes, the input's names of the columns that are to fill it. An empty tuple clears it."""

_ROLES = ("text", "label", "id", "group", "time")


def reassign(corpus: Corpus, options: ReadOptions) -> Corpus:
    """The corpus as if it had been read with these keywords. One that repeats how it was read changes nothing."""
    held = _held(corpus)
    if not (asked := _asked(corpus, options, held)):
        return replace(corpus, origin=replace(corpus.origin, group_found=False)) if options.group else corpus
    origin = corpus.origin
    for role in ("text", "id"):
        if role in asked and origin.unit:
            raise SettingError(f"{origin.name} is already cut into pieces. Give {role}= to wordprint.read instead.")
    fresh = _with_roles(corpus, asked, held, options.multi_label)
    taken = {held[name] for chosen in asked.values() for name in chosen}
    columns = {name: corpus.table[name] for name in corpus.table.column_names if name in _ROLES or name not in taken}
    for role in asked:
        if fresh.has(role):
            columns[role] = fresh.table[role]
        else:
            columns.pop(role, None)
    for name, column in held.items():  # A column that lost its role stays as an attribute.
        if column in asked and column not in taken and column != "time" and name in _named(corpus, column):
            columns[column_names.attribute(name, columns)] = _as_attribute(corpus, column)
    if "group" in asked and origin.unit and corpus.has("document"):
        columns["group"] = piece_groups(columns.get("group"), columns["document"])
    changes: dict[str, Any] = {role: getattr(fresh.origin, role) for role in asked}
    if "label" in asked:
        changes |= {name: getattr(fresh.origin, name) for name in ("separator", "whole_labels", "indicators")}
    outdated = [mark for role, mark in (("label", NO_LABEL_NOTE), ("group", INSIST)) if role in asked]
    notes = tuple(note for note in origin.notes if not any(mark in note for mark in outdated))
    origin = replace(origin, **changes, notes=notes, group_found=origin.group_found and not options.group)
    return settle_group(settle_labels(replace(corpus, table=arrays.table(columns), origin=origin)))


def _as_attribute(corpus: Corpus, role: str) -> pa.ChunkedArray:
    cells, empty = flat(corpus.table[role]).cast(pa.string()), arrays.scalar("", pa.string())
    if role == "group" and corpus.origin.unit and corpus.has("document"):
        cells = pc.if_else(pc.equal(cells, piece_groups(None, corpus.table["document"])), empty, cells)
    return pc.coalesce(cells, empty)


def _named(corpus: Corpus, role: str) -> tuple[str, ...]:
    """The input's names of the columns that filled a role."""
    origin = corpus.origin
    if role == "text":
        return origin.text
    if role == "label" and origin.indicators:
        return origin.indicators
    if role == "group" and origin.documents and origin.group == "document":  # Each file was a group, by no attribute.
        return ()
    return (name,) if (name := getattr(origin, role)) else ()


def _held(corpus: Corpus) -> dict[str, str]:
    """Each name that a keyword may use, with its column in the table. A role's name works too, if unused."""
    held = {_named(corpus, role)[0]: role for role in _ROLES if corpus.has(role) and len(_named(corpus, role)) == 1}
    for column in corpus.table.column_names:
        if column not in column_names.RESERVED:
            typed = column.removesuffix("_") if corpus.origin.documents else column.removeprefix("input_")
            if typed in column_names.RESERVED:
                held.setdefault(typed, column)
            held.setdefault(column, column)
    for role in filter(corpus.has, _ROLES):
        held.setdefault(role, role)
    return held


def _asked(corpus: Corpus, options: ReadOptions, held: dict[str, str]) -> Asked:
    origin, asked = corpus.origin, {}
    for role in _ROLES:
        if not (given := getattr(options, role)):
            continue
        if (
            role == "label"
            and origin.indicators
            and column_names.is_repeat(origin.indicators[-1], origin.indicators[0])
        ):
            given = ",".join(origin.indicators) if column_names.match(given, origin.indicators[:1]) else given
        wanted = given if role == "text" else (given,)
        if role == "label" and column_names.match(given, held) is None:
            wanted = tuple(given.split(","))
        if role != "text" and given.lower() == "none" and given not in held:
            wanted = ()
        elif len(wanted) > 1 and list(map(column_names.key, wanted)) == list(
            map(column_names.key, _named(corpus, role))
        ):
            continue
        chosen = tuple(column_names.require(name, held, origin.name, role) for name in wanted)
        if [held[name] for name in chosen] != [role]:
            asked[role] = chosen
    separator = options.multi_label
    if separator and "label" not in asked and corpus.has("label") and not origin.indicators:
        if origin.separator and separator != origin.separator:
            raise SettingError(
                f"The labels of {origin.name} are already split at {origin.separator!r}. "
                "Give multi_label= to wordprint.read instead."
            )
        if not corpus.multi_label:
            asked["label"] = (origin.label or "label",)
    return asked


def _with_roles(corpus: Corpus, asked: Asked, held: dict[str, str], separator: str | None) -> Corpus:
    """A corpus of only the asked columns, which get their roles just as a file's columns do."""
    text = asked.get("text") or (next((name for name in held if held[name] == "text"), "joined text"),)
    cells = {name: corpus.table[held.get(name, "text")] for chosen in (text, *asked.values()) for name in chosen}
    table = arrays.table({name: x if pa.types.is_list(x.type) else x.cast(arrays.TEXT) for name, x in cells.items()})
    raw = RawTable(corpus.origin.name, table.schema, lambda: batches_of(table, corpus.sheet_rows()))
    label, id_, group, time = (",".join(asked.get(role, ())) or "none" for role in _ROLES[1:])
    options = ReadOptions(text=text, label=label, id=id_, group=group, time=time, multi_label=separator)
    parts = list(assign_roles(raw.name, [raw], options))
    return Corpus(pa.concat_tables([part.table for part in parts]), parts[0].origin)
