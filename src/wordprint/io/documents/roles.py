"""Choosing which attributes of documents serve as label, id, group and time."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.documents.attributes import Attributes
from wordprint.io.documents.listing import File
from wordprint.io.options import ReadOptions
from wordprint.io.roles import label_cells
from wordprint.io.roles.times import TimeColumn
from wordprint.runtime.wording import listed

_RESERVED = ("text", "id", "label", "group", "time", "document")


def describe(path: Path, files: list[File], found: Attributes, options: ReadOptions) -> Corpus:
    """A row for each file, with every column but `text`."""
    label = _label(path, found, options)
    id_ = _asked(path, found, "id", options.id) or column_names.match("id", found.columns)
    ungrouped = (options.group or "").lower() == "none"
    group = None if ungrouped else _asked(path, found, "group", options.group) or _stated_group(found, label)
    time = _asked(path, found, "time", options.time)

    separator = options.multi_label or (options.like.separator if options.like else None)
    separator = separator if label and separator != "none" else None

    repeats = Counter(file.name for file in files)
    ids = _filled(found, id_, [file.name if repeats[file.name] == 1 else file.path for file in files])
    columns = {"id": _strings(ids)}
    if label:
        cells = _strings(found.columns[label])
        columns["label"] = label_cells.several(pa.chunked_array([cells]), separator) if separator else cells
    if not ungrouped:
        columns["group"] = _strings(_filled(found, group, ids))
    if time:
        cells = found.columns[time]
        columns["time"] = arrays.numbers(
            TimeColumn(time, lambda: cells).read(cells, lambda at: f"{path}, {files[at].path}")
        )
    for name, values in found.columns.items():
        if name not in (label, id_, group, time):
            columns[f"{name}_" if name in _RESERVED else name] = _strings(values)
    grouped_by = None if ungrouped else group or ("blogger" if found.blogs else "document")
    origin = Origin(
        name=str(path), label=label, id=id_, group=grouped_by, time=time, separator=separator, documents=True
    )
    return Corpus(arrays.table(columns), origin)


def _strings(values: Sequence[str | None]) -> pa.Array:
    return arrays.strings(values, pa.string())


def _filled(found: Attributes, column: str | None, defaults: list[str]) -> list[str]:
    return (
        [value or default for value, default in zip(found.columns[column], defaults, strict=True)]
        if column
        else defaults
    )


def _asked(path: Path, found: Attributes, flag: str, name: str | None) -> str | None:
    column = name and column_names.match(name, found.columns)
    if name and not column:
        known = f"The attributes are {listed(found.columns)}." if found.columns else "They have none."
        raise DataError(
            f"{path}: --{flag} {name} is not an attribute of these documents. {known} "
            "Add attributes with --names or --metadata."
        )
    return column or None


def _stated_group(found: Attributes, label: str | None) -> str | None:
    """An attribute named `group`, unless it has so few values that it is rather a kind of label."""
    group = column_names.match("group", found.columns)
    if group and label and len(set(found.columns[group])) <= len(set(found.columns[label])):
        return None
    return group


def _label(path: Path, found: Attributes, options: ReadOptions) -> str | None:
    if options.label:
        return _asked(path, found, "label", options.label)
    if options.labelled is False:
        return None
    clear = found.labels[0] if len(found.labels) == 1 else None
    trained = column_names.match(options.like.label, found.columns) if options.like and options.like.label else None
    # A model trained on folders may be tested on files that lie in one folder and carry their labels otherwise.
    if trained and not (trained == "folder" and clear and len(set(found.columns[trained])) == 1):
        return trained
    if clear or not options.labelled:
        return clear
    if found.labels:
        raise DataError(f"{path}: choose the label with --label, among {listed(found.labels)}.")
    raise DataError(
        f"{path}: nothing gives these documents a label. Put each label's files in a folder of its own, "
        "name them Author_Title.txt, or use --names or --metadata."
    )
