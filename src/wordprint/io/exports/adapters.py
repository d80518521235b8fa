"""The adapters as the common path sees them. An input that none of them recognises passes through unchanged."""

from pathlib import Path

from wordprint.io.exports import (
    dialogflow,
    doccano,
    hive,
    huggingface,
    intents,
    label_studio,
    prodigy,
    rasa,
    spacy,
    surveys,
    unreadable,
)
from wordprint.io.options import ReadOptions
from wordprint.io.tables.detect import Format, open_table
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.json import open_json
from wordprint.io.tables.raw import RawTable

# Each looks only at the names and types of the columns until it is sure, so an ordinary table is not read twice.
_TABLE_ADAPTERS = (label_studio, prodigy, doccano, spacy, huggingface, intents, dialogflow)


def data_files(folder: Path) -> list[Path]:
    """The files that hold the rows, if the folder is an export."""
    return hive.data_files(folder) or dialogflow.data_files(folder) or rasa.data_files(folder)


def open_own_format(source: TableFile, options: ReadOptions) -> RawTable | None:
    """The rows of an export that is in no format for tables. One that is known but is not read is an error."""
    if not source.path.is_file():
        return None
    dialogflow.refuse_archive(source)
    if source.extension not in ("", ".txt", ".arff", *rasa.EXTENSIONS):
        return None
    unreadable.refuse_file(source, options)
    return rasa.open_file(source, options)


def open_adapted(
    source: TableFile, kind: Format, wanted: frozenset[str], options: ReadOptions, alone: bool
) -> RawTable:
    """Open a table, which may be an export. `alone` says whether it is the only file of the input."""
    if kind == "json":
        table = open_json(source, wanted, lambda value: label_studio.unwrap(value) or intents.unwrap(value, wanted))
    else:
        table = open_table(source, kind, wanted | surveys.HEADER_KEYS)
    if kind in ("delimited", "excel"):
        table = surveys.adapt(table)
    if kind == "parquet" or not alone:
        table = hive.with_partitions(table, source.path)
    return _adapted(table, options)


def adapt_in_memory(table: RawTable, options: ReadOptions) -> RawTable:
    """A frame may have been loaded from an export. Its header rows stay for predicting, so that the answers line up."""
    return _adapted(table if options.labelled is False else surveys.adapt(table), options)


def _adapted(table: RawTable, options: ReadOptions) -> RawTable:
    unreadable.refuse_table(table, options)
    return next(filter(None, (adapter.adapt(table, options) for adapter in _TABLE_ADAPTERS)), table)
