"""Choosing which attributes of documents serve as label, id, group and time."""

from collections import Counter
from pathlib import Path

import pyarrow as pa

from wordprint.corpus.corpus import Corpus, Origin
from wordprint.corpus.documents.attributes import Attributes
from wordprint.corpus.documents.listing import File
from wordprint.corpus.options import ReadOptions
from wordprint.errors import DataError

_RESERVED = ("text", "id", "label", "group", "time", "document")


def describe(path: Path, files: list[File], found: Attributes, options: ReadOptions) -> Corpus:
    """A row for each file, with every column but `text`."""
    label = _label(path, found, options)
    id_ = _asked(path, found, "id", options.id) or _find(found, "id")
    ungrouped = (options.group or "").lower() == "none"
    group = None if ungrouped else _asked(path, found, "group", options.group)
    time = _asked(path, found, "time", options.time)

    repeats = Counter(file.name for file in files)
    ids = [file.name if repeats[file.name] == 1 else file.path for file in files]
    if id_:
        ids = [stated or name for stated, name in zip(found.columns[id_], ids, strict=True)]
    columns = {"id": pa.array(ids, pa.string())}
    if label:
        columns["label"] = pa.array(found.columns[label], pa.string())
    if not ungrouped:
        groups = [stated or own for stated, own in zip(found.columns[group], ids, strict=True)] if group else ids
        columns["group"] = pa.array(groups, pa.string())
    for name, values in found.columns.items():
        if name not in (label, id_, group, time):
            columns[f"{name}_" if name in _RESERVED else name] = pa.array(values, pa.string())
    group_name = None if ungrouped else group or ("blogger" if found.blogs else "document")
    origin = Origin(name=str(path), label=label, id=id_, group=group_name, time=time, documents=True)
    return Corpus(pa.table(columns), origin)


def _find(found: Attributes, name: str | None) -> str | None:
    if name in found.columns:
        return name
    return next((column for column in found.columns if name and column.casefold() == name.strip().casefold()), None)


def _asked(path: Path, found: Attributes, flag: str, name: str | None) -> str | None:
    if name and not _find(found, name):
        known = f"The attributes are {', '.join(found.columns)}." if found.columns else "They have none."
        raise DataError(
            f"{path}: --{flag} {name} is not an attribute of these documents. {known} "
            "Add attributes with --names or --metadata."
        )
    return _find(found, name)


def _label(path: Path, found: Attributes, options: ReadOptions) -> str | None:
    if options.label:
        return _asked(path, found, "label", options.label)
    if options.labelled is False:
        return None
    clear = found.labels[0] if len(found.labels) == 1 else None
    trained = _find(found, options.like and options.like.label)
    # A model trained on folders may be tested on files that lie in one folder and carry their labels otherwise.
    if trained and not (trained == "folder" and clear and len(set(found.columns[trained])) == 1):
        return trained
    if clear or not options.labelled:
        return clear
    if found.labels:
        raise DataError(f"{path}: choose the label with --label, among {', '.join(found.labels)}.")
    raise DataError(
        f"{path}: nothing gives these documents a label. Put each label's files in a folder of its own, "
        "name them Author_Title.txt, or use --names or --metadata."
    )
