"""Giving roles to the attributes of documents. Only the guesses differ from those for a table's columns."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.documents.attributes import Attributes
from wordprint.io.documents.listing import File
from wordprint.io.options import ReadOptions
from wordprint.io.roles.find import RoleFinder
from wordprint.io.roles.label_cells import label_lists
from wordprint.io.roles.times import TimeColumn
from wordprint.runtime.wording import listed, option


def describe(path: Path, files: list[File], found: Attributes, options: ReadOptions) -> Corpus:
    """A row for each file, with every column but `text`. By default a file's name is its id and its group."""
    table = arrays.string_table(found.columns, pa.string())
    roles = _AttributeRoles(str(path), table, found, replace(options, text=())).roles()
    origin, used = roles.origin, roles.columns()

    def place(at: int) -> str:
        return f"{path}, {files[at].path}"

    def filled(column: str | None, defaults: list[str]) -> pa.Array:
        cells = found.columns[column] if column else defaults
        return arrays.strings([cell or default for cell, default in zip(cells, defaults, strict=True)], pa.string())

    repeats = Counter(file.name for file in files)
    columns = {"id": filled(origin.id, [file.name if repeats[file.name] == 1 else file.path for file in files])}
    if origin.label:
        columns["label"] = label_lists(table, origin, place) if roles.several else table[origin.label]
    if origin.group or not options.group:
        columns["group"] = filled(origin.group, columns["id"].to_pylist())
        origin = replace(origin, group=origin.group or ("blogger" if found.blogs else "document"))
    if origin.time:
        cells = found.columns[origin.time]
        columns["time"] = arrays.numbers(TimeColumn(origin.time, lambda: cells).read(cells, place))
    columns |= {f"{x}_" if x in column_names.RESERVED else x: table[x] for x in found.columns if x not in used}
    return Corpus(arrays.table(columns), replace(origin, documents=True, group_found=False, date_columns=()))


class _AttributeRoles(RoleFinder):
    """Where an attribute came from (a folder, a name or a table) says more about its role than its values do."""

    def __init__(self, name: str, table: pa.Table, found: Attributes, options: ReadOptions) -> None:
        super().__init__(name, table, True, options)
        self.found = found

    def given(self, wanted: str, keyword: str) -> str:
        if column := column_names.match(wanted, self.columns):
            return column
        known = f"The attributes are {listed(self.columns)}." if self.columns else "They have none."
        raise DataError(
            f"{self.name}: {option(keyword, wanted)} is not an attribute of these documents. {known} "
            f"Add attributes with {option('names')} or {option('metadata')}."
        )

    def guess_text(self) -> list[str]:
        return []

    def guess_id(self) -> str | None:
        return column_names.match("id", self.columns)

    def guess_document(self) -> None:
        return None

    def guess_group(self, labels: tuple[str, ...]) -> str | None:
        """An attribute named `group`, unless it has so few values that it is rather a kind of label."""
        group = column_names.match("group", self.columns)
        return None if group and labels and self._distinct(group) <= self._distinct(labels[0]) else group

    def guess_labels(self) -> list[str]:
        candidates = self.found.labels
        clear = candidates if len(candidates) == 1 else []
        trained = self.like.label and column_names.match(self.like.label, self.columns)
        # A model trained on folders may be tested on files that lie in one folder and carry their labels otherwise.
        if trained and not (trained == "folder" and clear and self._distinct(trained) == 1):
            return [trained]
        if clear or not self.options.labelled:
            return clear
        if candidates:
            raise DataError(f"{self.name}: choose the label with {option('label')}, among {listed(candidates)}.")
        raise DataError(
            f"{self.name}: nothing gives these documents a label. Put each label's files in a folder of its own, "
            f"name them Author_Title.txt, or use {option('names')} or {option('metadata')}."
        )

    def _distinct(self, column: str) -> int:
        return len(set(self.found.columns[column]))
