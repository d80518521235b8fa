"""The input's own columns, carried through reading so that they can be given back beside the answers."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.io import column_names

# A table's kept columns travel in the corpus under this prefix, since a role renames, joins or drops its column.
_PREFIX = "\0kept "


def chosen(keep: Sequence[str], columns: Iterable[str], source: str) -> list[str]:
    """The columns that `keep` names. An entry may be `all`, or several names with commas between them."""
    columns = list(columns)
    if list(keep) == ["all"]:
        return columns
    names = [name for entry in keep for name in ([entry] if column_names.match(entry, columns) else entry.split(","))]
    return list(dict.fromkeys(column_names.require(name.strip(), columns, source, "keep") for name in names))


def carried(name: str) -> str:
    return _PREFIX + name


def kept_columns(corpus: Corpus, keep: Sequence[str]) -> pa.Table | None:
    """Documents, and a Corpus that was read earlier, have no columns but the corpus's own."""
    if not keep:
        return None
    table, origin = corpus.table, corpus.origin
    columns = {name.removeprefix(_PREFIX): table[name] for name in table.column_names if name.startswith(_PREFIX)}
    if not columns:
        columns = {name: table[name] for name in chosen(keep, table.column_names, origin.name)}
    if origin.id == "id" or origin.documents:
        columns.pop("id", None)  # The answers start with it.
    # A column of text that was cut into pieces is carried empty, and each row gets its own piece.
    return arrays.table({name: table["text"] if it.type == pa.null() else it for name, it in columns.items()})
