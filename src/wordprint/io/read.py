"""Any input as a Corpus: whole, or in batches that need little memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError, SettingError
from wordprint.io import names
from wordprint.io.assemble import assemble
from wordprint.io.beside import open_beside
from wordprint.io.columns import wanted_keys
from wordprint.io.groups import settle_group
from wordprint.io.inputs import STANDARD_INPUT, name_of, names_files, opening, shards
from wordprint.io.labels import settle_labels
from wordprint.io.options import ReadOptions
from wordprint.io.tables.lines import open_whole
from wordprint.io.tables.memory import NAME, open_memory
from wordprint.io.tables.raw import RawTable, batches_of
from wordprint.io.tables.read import FORMATS, Format, find_format, open_table
from wordprint.io.tables.source import Source

__all__ = ["check_suited", "gather", "load", "read", "read_options", "scan", "shards"]

_MOST_NOTES = 20
_NO_SEQUENCE = "Here group must name a column. For a sequence, pass wordprint.read(texts, group=...)."


def read(data: Any, labels: Any = None, **reading: Any) -> Corpus:
    """Read a file, a folder, shards, a frame or a list of texts. Columns that are not named are found where clear.

    `labels` has a label, or a list of labels, for each text. The keywords are the command line's flags: `text`,
    `label`, `group`, `id`, `time`, `encoding`, `unit`, `names`, `metadata` and `multi_label`. `group` is a column's
    name, or has a value for each text.

    >>> read(["my card broke", "where is my parcel?"], ["cards", "shipping"]).labels
    ['cards', 'shipping']
    """
    options = read_options(**reading)
    check_suited(data, options)
    return load(data, options, labels=labels, groups=None if options.group else reading.get("group"))


def take_reading(keywords: dict[str, Any]) -> ReadOptions:
    """Remove the keywords of `read` from a call's, which may have others."""
    if not isinstance(keywords.get("group"), str | None):
        raise SettingError(_NO_SEQUENCE)
    return read_options(**{name: keywords.pop(name) for name in ReadOptions().keywords() if name in keywords})


def read_options(
    *,
    text: str | Sequence[str] = (),
    label: str | None = None,
    group: Any = None,
    id: str | None = None,
    time: str | None = None,
    encoding: str | None = None,
    unit: str | int | None = None,
    names: str | None = None,
    metadata: Any = None,
    multi_label: str | bool | None = None,
) -> ReadOptions:
    """From the keywords of `read`."""
    for keyword, value in (("label", label), ("id", id), ("time", time)):
        if isinstance(value, Iterable) and not isinstance(value, str):
            raise SettingError(f"{keyword} must be the name of a column. Put the values in a frame beside the texts.")
    return ReadOptions(
        text=tuple(map(str, [text] if isinstance(text, str | int) else text or ())),
        label=None if label is None else str(label),
        group=str(group) if isinstance(group, str | int) else None,
        id=None if id is None else str(id),
        time=None if time is None else str(time),
        encoding=encoding,
        unit=None if unit is None else str(unit),
        names=names,
        metadata=None if metadata is None else str(metadata),
        multi_label="|" if multi_label is True else "none" if multi_label is False else multi_label,
        group_sequence=not isinstance(group, str | int | None),
    )


def load(data: Any, options: ReadOptions | None = None, *, labels: Any = None, groups: Any = None) -> Corpus:
    """The whole input. `labels` and `groups` are sequences that go with data in memory.

    An `encoding` may be meant for another input of the same call. A call with one input uses `check_suited` first.
    """
    options = replace(options or ReadOptions(), group_sequence=False)
    options = options if names_files(data) else replace(options, encoding=None)
    check_suited(data, options)
    if labels is None and groups is None:
        return (
            _reassigned(data, options) if isinstance(data, Corpus) and not options.unit else gather(scan(data, options))
        )
    if names_files(data) or isinstance(data, Corpus):
        if isinstance(data, str):
            shards(data)  # A bare text has a message of its own.
        raise SettingError(
            "A list of labels or groups goes with a list of texts. For a file or a Corpus, name a column: label='...'."
        )
    raw, options = open_beside(open_memory(data, wanted_keys(options)), labels, groups, options)
    return gather(_cut(assemble(NAME, [raw], options), options.unit))


def scan(data: Any, options: ReadOptions | None = None) -> Iterator[Corpus]:
    """The input in order, as one or more batches of a few MB with one schema. Labels are as typed until `gather`."""
    options = options or ReadOptions()
    if options.group_sequence:
        raise SettingError(_NO_SEQUENCE)
    check_suited(data, options)
    if isinstance(data, Corpus):
        data = _reassigned(data, options)
        batches = [Corpus(x.table, data.origin, x.rows) for x in batches_of(data.table, data.sheet_rows())] or [data]
        yield from _cut(batches, None if options.unit == data.origin.unit else options.unit)
    elif not names_files(data):
        yield from _cut(assemble(NAME, [open_memory(data, wanted_keys(options))], options), options.unit)
    else:
        with opening(data, options.encoding) as sources:
            yield from _scan_files(name_of(data), sources, options)


def gather(batches: Iterable[Corpus]) -> Corpus:
    """Join batches, with no copy of their texts, and take the steps that need every label and group."""
    parts = list(batches)
    if not parts:
        raise DataError("There is nothing to read.")
    notes = list(dict.fromkeys(note for part in parts for note in part.origin.notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more notes are not shown."]
    table = pa.concat_tables([part.table for part in parts], promote_options="default")
    numbered = [rows for part in parts if (rows := part.sheet_rows()) is not None]
    sheet_rows = np.concatenate(numbered) if len(numbered) == len(parts) else None
    return settle_group(settle_labels(Corpus(table, replace(parts[0].origin, notes=tuple(notes)), sheet_rows)))


def _reassigned(corpus: Corpus, options: ReadOptions) -> Corpus:
    if not (options.text or options.label or options.id or options.group or options.time or options.multi_label):
        return corpus
    from wordprint.io.reassign import reassign  # It loads Arrow's compute functions, which is slow.

    return reassign(corpus, options)


def check_suited(data: Any, options: ReadOptions) -> None:
    """Refuse the keywords that this kind of input could only ignore."""
    for keyword in () if names_files(data) else ("encoding", "names", "metadata"):
        if getattr(options, keyword):
            kind = "a Corpus that is already read" if isinstance(data, Corpus) else "data in memory"
            raise SettingError(
                f"{keyword} says how to read files, so it cannot apply to {kind}. "
                f"Give it with the files: wordprint.read(path, {keyword}=...)."
            )


def _scan_files(name: str, sources: list[Source], options: ReadOptions) -> Iterator[Corpus]:
    wanted = wanted_keys(options)
    kinds = [_format(source, options, wanted) for source in sources]
    if not any(kinds):
        yield from _scan_documents(sources, options)
        return
    if options.names or options.metadata:
        raise SettingError(f"{name} is a table, but --names and --metadata describe a folder of documents.")
    tables: list[RawTable] = []
    for source, kind in zip(sources, kinds, strict=True):
        if kind is None:
            raise DataError(f"{source.name} is no table, unlike other files of {name}. Name files of one kind.")
        if kind == "lines" and options.labelled:
            problem = "is empty" if not source.opening else "is plain text with no labels"
            raise DataError(f"{source.name} {problem}. Give a table, fastText's __label__ lines or a folder a label.")
        tables.append(open_whole(source) if kind == "lines" and options.unit else open_table(source, kind, wanted))
        if kind not in ("excel", "parquet"):
            tables[-1].notes.extend(source.notes)
    if len(sources) > 1:
        tables[0].notes.insert(
            0, f"Read {len(sources):,} files as one table: {names.listed([x.path.name for x in sources], 4)}."
        )
    if set(kinds) == {"lines"} and len(options.text) == 1:
        options = replace(options, text=())
    yield from _cut(assemble(name, tables, options), options.unit)


def _format(source: Source, options: ReadOptions, wanted: frozenset[str]) -> Format | None:
    """None for documents."""
    if source.name == STANDARD_INPUT:
        return find_format(source, wanted, options.labelled)
    if source.path.is_dir() or source.extension not in {*FORMATS, ".txt"}:
        from wordprint.io.documents.read import is_documents

        if is_documents(source.path):
            return None
    as_documents = options.unit or options.names or options.metadata or (options.like and options.like.documents)
    kind = find_format(source, wanted, False if as_documents and not options.label else options.labelled)
    return None if kind == "lines" and as_documents else kind


def _scan_documents(sources: list[Source], options: ReadOptions) -> Iterator[Corpus]:
    from wordprint.io.documents.read import scan_documents

    if len(sources) > 1 and (options.labelled is not False or options.unit):
        raise DataError(f"{sources[0].name} and the files named with it are documents. Name their folder instead.")
    for source in sources:
        folder = source.path.is_dir()
        for batch in scan_documents(source.path, options):
            if not folder:  # The members of an archive that was cut would only be left out as unreadable.
                source.check_unchanged()
            table = batch.table if len(sources) == 1 else batch.table.select(["text", "id"])
            yield Corpus(table, replace(batch.origin, documents=True))


def _cut(batches: Iterable[Corpus], unit: str | None) -> Iterator[Corpus]:
    if unit is None:
        yield from batches
        return
    from wordprint.corpus.segment import cut

    documents = 0
    for batch in batches:
        yield cut(batch, unit, documents)
        documents += len(batch)
