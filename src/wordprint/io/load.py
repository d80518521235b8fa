"""Any input as a Corpus: whole, or in batches that need little memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus, selections_in
from wordprint.corpus.labels import settle_labels
from wordprint.corpus.spilling import SpilledTables
from wordprint.errors import DataError, SettingError
from wordprint.io.exports.adapters import adapt_in_memory, open_adapted, open_own_format
from wordprint.io.memory import NAME, open_memory, with_sequences
from wordprint.io.options import NO_SEQUENCE, ReadOptions, read_options
from wordprint.io.paths import STANDARD_INPUT, name_of, names_files, opening, shards
from wordprint.io.roles.assign import assign_roles
from wordprint.io.roles.find import wanted_keys
from wordprint.io.roles.groups import settle_group
from wordprint.io.tables.detect import FORMATS, Format, find_format
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.lines import open_whole
from wordprint.io.tables.raw import RawTable, batches_of
from wordprint.runtime import progress
from wordprint.runtime.wording import listed, option
from wordprint.text import buffers

_MOST_NOTES = 20


def read(data: Any, labels: Any = None, **reading: Any) -> Corpus:
    """Read texts and their labels. Columns that are not named are found, where the choice is clear.

    Args:
        data: A file, a folder, a pattern or list of paths for shards, a frame, a list of texts, or a Corpus.
        labels: For texts in memory, a label or a list of labels for each text, or a matrix of 0 and 1.
        **reading: The command line's flags: `text`, `label`, `group`, `id`, `time`, `encoding`, `unit`, `names`,
            `metadata`, `multi_label` and `answers`. `group` is a column's name, or a sequence with a value for each
            text. `answers` is a file, a frame or a mapping from ids to labels, or a list of those.

    >>> read(["my card broke", "where is my parcel?"], ["cards", "shipping"]).labels
    ['cards', 'shipping']
    """
    return load_corpus(data, read_options(**reading), labels, reading.get("group"))


def load_corpus(data: Any, options: ReadOptions, labels: Any = None, groups: Any = None) -> Corpus:
    """The whole input, mapped from disk if it would not fit the memory budget.

    `labels` and `groups` are sequences that go with texts in memory. A `groups` that names a column is passed over.
    """
    check_suited(data, options)
    if options.answers:
        from wordprint.io.answers import with_answers  # It loads Arrow's compute functions, which is slow.

        return with_answers(load_corpus(data, replace(options, answers=(), labelled=None), labels, groups), options)
    groups = None if options.group else groups
    if labels is not None or groups is not None:
        return _stored(_scan_with_sequences(data, labels, groups, options))
    if isinstance(data, Corpus) and options.unit in (None, data.origin.unit):
        return _reassigned(data, options)
    if isinstance(data, Corpus) and data.picked is not None and not data.has("chosen"):
        raise SettingError("Cutting this Corpus would lose which rows were picked. Give unit= together with answers=.")
    return _stored(scan(data, options))


def scan(data: Any, options: ReadOptions | None = None) -> Iterator[Corpus]:
    """The input in order, as one or more batches of a few MB with one schema. Labels are as typed until `gather`."""
    options = options or ReadOptions()
    if options.group_sequence:
        raise SettingError(NO_SEQUENCE)
    if options.answers:
        raise SettingError(
            f"{option('answers')} needs the whole of the data on one machine, and has no part in predicting. "
            "Leave it out, or first write the labelled rows with export."
        )
    check_suited(data, options)
    if isinstance(data, Corpus):
        data = _reassigned(data, options)
        batches = [Corpus(x.table, data.origin, x.rows) for x in batches_of(data.table, data.sheet_rows())] or [data]
        yield from batches if options.unit == data.origin.unit else _cut(batches, options)
    elif not names_files(data):
        table = adapt_in_memory(open_memory(data, wanted_keys(options)), options)
        yield from _cut(assign_roles(NAME, [table], options), options)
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
    origin = replace(parts[0].origin, notes=tuple(notes))
    return settle_group(settle_labels(Corpus(table, origin, sheet_rows, selections_in(table))))


def _stored(batches: Iterable[Corpus]) -> Corpus:
    """`gather` the batches, while their texts and attributes move to disk if memory is short."""
    rest, origins, sheet_rows = SpilledTables(), [], []

    def texts() -> Iterator[pa.Array]:
        rows = 0
        for batch in batches:
            rest.put(batch.table.drop_columns("text"))
            origins.append(batch.origin)
            sheet_rows.append(batch.sheet_rows())
            if not batch.origin.documents:  # Their reader knows the total, and reports for itself.
                progress.advance("Reading rows", rows := rows + len(batch))
            yield from batch.table["text"].chunks

    stored = buffers.stored(texts())
    corpus = gather(map(Corpus, rest.tables(), origins, sheet_rows))
    pa.default_memory_pool().release_unused()
    return replace(corpus, table=corpus.table.add_column(0, "text", stored))


def _scan_with_sequences(data: Any, labels: Any, groups: Any, options: ReadOptions) -> Iterator[Corpus]:
    if names_files(data) or isinstance(data, Corpus):
        if isinstance(data, str):
            shards(data)  # This raises a clearer error if the string is a text and not a path.
        raise SettingError(
            "A list of labels or groups goes with a list of texts. For a file or a Corpus, name a column: label='...'."
        )
    table, options = with_sequences(open_memory(data, wanted_keys(options)), labels, groups, options)
    return _cut(assign_roles(NAME, [table], options), options)


def _reassigned(corpus: Corpus, options: ReadOptions) -> Corpus:
    if not (options.text or options.label or options.id or options.group or options.time or options.multi_label):
        return corpus
    from wordprint.io.roles.reassign import reassign  # It loads Arrow's compute functions, which is slow.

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


def files_note(paths: Sequence[Path]) -> str:
    return f"Read {len(paths):,} files as one table: {listed([path.name for path in paths], 4)}."


def _scan_files(name: str, sources: list[TableFile], options: ReadOptions) -> Iterator[Corpus]:
    wanted = wanted_keys(options)
    kinds = [open_own_format(source, options) or _format(source, options, wanted) for source in sources]
    if not any(kinds):
        yield from _scan_documents(sources, options)
        return
    if options.names or options.metadata:
        raise SettingError(
            f"{name} is a table, but {option('names')} and {option('metadata')} describe a folder of documents."
        )
    tables: list[RawTable] = []
    for source, kind in zip(sources, kinds, strict=True):
        if isinstance(kind, RawTable):
            tables.append(kind)
            continue
        if kind is None:
            raise DataError(f"{source.name} is no table, unlike other files of {name}. Name files of one kind.")
        if kind == "lines" and options.labelled:
            problem = "is empty" if not source.opening else "is plain text with no labels"
            raise DataError(f"{source.name} {problem}. Give a table, fastText's __label__ lines or a folder a label.")
        whole = kind == "lines" and options.unit
        tables.append(open_whole(source) if whole else open_adapted(source, kind, wanted, options, len(sources) == 1))
        if kind not in ("excel", "parquet"):
            tables[-1].notes.extend(source.notes)
    if len(sources) > 1:
        tables[0].notes.insert(0, files_note([source.path for source in sources]))
    if all(kind == "lines" for kind in kinds) and len(options.text) == 1:
        options = replace(options, text=())
    yield from _cut(assign_roles(name, tables, options), options)


def _format(source: TableFile, options: ReadOptions, wanted: frozenset[str]) -> Format | None:
    """The format of a table, or None if the source holds documents."""
    if source.name == STANDARD_INPUT:
        if source.start(5) == b"From ":
            from wordprint.io.documents.mailboxes import is_mail

            if is_mail(source.path):
                return None
        return find_format(source, wanted, options.labelled)
    if source.path.is_dir() or source.extension not in {*FORMATS, ".txt"}:
        from wordprint.io.documents.scan import is_documents

        if is_documents(source.path):
            return None
    as_documents = options.unit or options.names or options.metadata or (options.like and options.like.documents)
    kind = find_format(source, wanted, False if as_documents and not options.label else options.labelled)
    return None if kind == "lines" and as_documents else kind


def _scan_documents(sources: list[TableFile], options: ReadOptions) -> Iterator[Corpus]:
    from wordprint.io.documents.scan import scan_documents

    if len(sources) > 1 and (options.labelled is not False or options.unit):
        raise DataError(f"{sources[0].name} and the files named with it are documents. Name their folder instead.")
    for source in sources:
        folder = source.path.is_dir()
        for batch in scan_documents(source.path, options):
            if not folder:  # The members of an archive that was cut would only be left out as unreadable.
                source.check_unchanged()
            table = batch.table if len(sources) == 1 else batch.table.select(["text", "id"])
            yield Corpus(table, replace(batch.origin, documents=True))


def _cut(batches: Iterable[Corpus], options: ReadOptions) -> Iterator[Corpus]:
    if options.unit is None:
        return iter(batches)
    from wordprint.corpus.segment import cut_batches

    return cut_batches(batches, options.unit, options.like)
