"""doccano's JSON and JSON Lines, in which an empty list means that nobody has annotated the text yet."""

from dataclasses import replace

from wordprint.io.exports.rows import Labels, holds_lists, parsed, with_labels
from wordprint.io.options import ReadOptions
from wordprint.io.tables.raw import RawTable
from wordprint.runtime.wording import counted

# The fields of older versions, which have no list of `Comments`.
_OLDER = ({"id", "data", "label"}, {"id", "text", "annotation_approver"}, {"doc_id", "text", "username"})


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    columns = set(table.schema.names)
    older = any(fields <= columns for fields in _OLDER)
    column = next((name for name in ("label", "labels", "cats", "annotations") if holds_lists(table, name)), None)
    if options.labelled is False or not (column and (older or holds_lists(table, "Comments"))):
        return None
    if empty := sum(batch[column].to_pylist().count([]) for batch, _ in table.batches()):
        table.notes.append(
            f"{table.name} was read as a doccano export, with {counted(empty, 'row')} not yet annotated."
        )
    adapted = with_labels(table, column, lambda batch: [_labels(cell) for cell in batch[column].to_pylist()])
    return replace(adapted, bookkeeping=frozenset({"Comments"}))


def _labels(cell: list[str] | None) -> Labels:
    """Older versions give an object with the label's number and its annotator. A span stays whole, to be refused."""
    labels = [
        str(value["label"]) if isinstance(value, dict) and "label" in value and "start_offset" not in value else item
        for item in cell or ()
        for value in [parsed(item)]
    ]
    return list(dict.fromkeys(labels)) or None
