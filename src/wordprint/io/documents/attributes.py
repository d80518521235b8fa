"""What is known about each document before it is opened: from its folders, its name and a metadata table."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from wordprint.errors import DataError, SettingError
from wordprint.io.documents.formats import blogs
from wordprint.io.documents.formats.extract import stem
from wordprint.io.documents.listing import File
from wordprint.io.options import ReadOptions
from wordprint.runtime.wording import counted, listed, option

_Cells = dict[str, list[str | None]]

_SPLIT = re.compile(
    r"(?:.*[ _-])?(?:train(?:ing)?|test(?:ing)?|dev|val(?:id(?:ation)?)?|eval)(?:[ _-]?(?:set|data))?"
    r"|c\d+(?:train|test)|(?:primary|secondary|reference)_set",
    re.IGNORECASE,
)
_STYLO = re.compile(r"(?P<author>(?=[^_]*[^\W\d_])[^_]+)_(?P<title>.+)")


@dataclass
class Attributes:
    columns: _Cells = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    """The columns that could be the label when none is named. One is a clear choice."""
    blogs: bool = False
    notes: list[str] = field(default_factory=list)


def find_attributes(path: Path, files: list[File], options: ReadOptions) -> Attributes:
    """Folders are read first, then names, then metadata. A later source is more deliberate, so its label wins."""
    found = Attributes()
    _add_folders(found, files)
    if all(blogs.NAME.fullmatch(file.name) for file in files):
        found.blogs = True
        found.columns |= _captured(blogs.NAME, [file.name for file in files])
        found.columns["age_band"] = [blogs.age_band(age) for age in found.columns["age"]]
        found.labels = ["gender", "age", "age_band", "industry", "sign"]
    elif not options.names:
        _add_stylo(found, files, options)
    if options.names:
        _add_stated(found, _from_pattern(path, files, options.names, found.notes))
    if options.metadata:
        from wordprint.io.documents.metadata import matched

        _add_stated(found, matched(Path(options.metadata), files, found.notes))
    stated = options.names or options.metadata
    if found.labels in (["folder"], ["author"]) and options.labelled is not False and not stated:
        values = found.columns[found.labels[0]]
        if missed := [file.path for file, value in zip(files, values, strict=True) if value is None]:
            found.notes.append(
                f"No folder or name gives a label to {counted(len(missed), 'file')}: {listed(missed, 5)}."
            )
    return found


def _add_folders(found: Attributes, files: list[File]) -> None:
    """`folder` is the outermost level at which folders differ, leaving aside a split into train and test."""
    levels: list[list[str | None]] = []
    for depth in range(max(len(file.parts) for file in files) - 1):
        level = [file.parts[depth] if depth < len(file.parts) - 1 else None for file in files]
        names = sorted(set(filter(None, level)))
        if levels or not all(map(_SPLIT.fullmatch, names)) or "split" in found.columns:
            levels.append(level)
        elif len(names) > 1:
            found.columns["split"] = level
            found.notes.append(f"Read {' and '.join(names)} together. To keep them apart, give one of those folders.")
    outermost = next((depth for depth, level in enumerate(levels) if len(set(level) - {None}) > 1), 0)
    for number, level in enumerate(levels[outermost:], 1):
        found.columns["folder" if number == 1 else f"folder_{number}"] = level
    if levels:
        found.labels = ["folder"]


def _add_stylo(found: Attributes, files: list[File], options: ReadOptions) -> None:
    """`Author_Title.txt`, unless most files lie in folders that tell them apart."""
    folders = Counter(found.columns.get("folder", [None]))
    by_folder = len(folders.keys() - {None}) > 1 and 2 * folders[None] <= len(files)
    asked = {options.label, options.group, options.like and options.like.label} & {"author", "title"}
    if by_folder and not asked:
        return
    # stylo writes files such as table_with_frequencies.txt beside the folder that holds the corpus.
    loose = 2 * sum(len(file.parts) == 1 for file in files) >= len(files)
    columns = _captured(_STYLO, [stem(file.name) if loose or len(file.parts) > 1 else "" for file in files])
    if 2 * columns["author"].count(None) < len(files):
        found.columns |= columns
        found.labels = found.labels if by_folder else ["author"]


def _add_stated(found: Attributes, columns: _Cells) -> None:
    found.columns |= columns
    candidates = [name for name in columns if name.lower() not in ("id", "group", "time", "title", "date", "year")]
    for usual in ("label", "class", "category", "author"):
        if named := [name for name in candidates if name.lower() == usual]:
            found.labels = named[:1]
            return
    if candidates:
        # Folders that differ may well be the label too, so then the choice is not clear.
        folders = ["folder"] if len(set(found.columns.get("folder", [])) - {None}) > 1 else []
        found.labels = list(dict.fromkeys(candidates + folders))


def _captured(pattern: re.Pattern[str], names: list[str]) -> _Cells:
    matches = [pattern.fullmatch(name) for name in names]
    return {key: [match[key] if match else None for match in matches] for key in pattern.groupindex}


def _from_pattern(path: Path, files: list[File], names: str, notes: list[str]) -> _Cells:
    pattern = _compile(names)
    depth = names.count("/") + 1
    with_extension = stem(names) != names
    subjects = ["/".join((*file.parts[-depth:-1], file.name if with_extension else stem(file.name))) for file in files]
    columns = _captured(pattern, subjects)
    missed = [file.path for file, value in zip(files, next(iter(columns.values())), strict=True) if value is None]
    if len(missed) == len(files):
        raise DataError(f"{path}: {option('names', names)} fits no file. The names are like {listed(missed, 2)}.")
    if missed:
        notes.append(
            f"--names does not fit {counted(len(missed), 'file')}, left without attributes: {listed(missed, 5)}."
        )
    return columns


def _compile(names: str) -> re.Pattern[str]:
    """A field runs to the first place where the text after it follows. `{}` and `*` are fields that are not kept."""
    parts = re.split(r"(\{[^{}]*\}|\*)", names)
    literals, fields = parts[::2], [part.strip("{}*") for part in parts[1::2]]
    kept = list(filter(None, fields))
    if not kept or len(set(kept)) < len(kept) or not all(map(str.isidentifier, kept)) or not all(literals[1:-1]):
        raise SettingError(
            f"{option('names', names)} needs fields in braces, each with a one-word name of its own and "
            "something between them, such as '{author}_{title}'."
        )
    source = re.escape(literals[0])
    for position, (name, after) in enumerate(zip(fields, literals[1:], strict=True), 1):
        step = (f"(?P<{name}>[^/]+?)" if name else "[^/]*?") + re.escape(after)
        source += step if position == len(fields) else f"(?>{step})"
    return re.compile(source)
