"""Prodigy: each record is a question about a text, with `accept`, `reject` or `ignore` as its answer."""

from collections import Counter, defaultdict
from dataclasses import replace

from wordprint.io.exports.rows import (
    Labels,
    as_cells,
    commonest,
    first_cells,
    from_rows,
    numbered_records,
    objects,
    parsed,
)
from wordprint.io.options import ReadOptions
from wordprint.io.tables.raw import RawTable
from wordprint.io.tables.records import Record


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    columns = set(table.schema.names)
    marked = columns & {"_input_hash", "_task_hash", "_view_id"} or {"accept", "options"} <= columns
    label = options.label or (options.like and options.like.label)
    if options.labelled is False or label == "answer" or not {"text", "answer"} <= columns:
        return None
    if not ((marked or "label" in columns) and _holds_answers(table)):
        return None
    by_text: dict[str, list[Record]] = defaultdict(list)
    numbers: dict[str, int | None] = {}
    for record, number in numbered_records(table):
        by_text[text := str(record["text"])].append(record)
        numbers.setdefault(text, number)
    every = [record for records in by_text.values() for record in records]
    asked = {str(record["label"]) for record in every if record.get("label")}
    # With only one question, to reject it is to give the other class.
    negative = f"not {asked.pop()}" if len(asked) == 1 and "accept" not in columns else None
    labels = [_labels(records, negative) for records in by_text.values()]
    if all(len(each or ()) < 2 for each in labels) and all(x.get("config.choice_style") != "multiple" for x in every):
        labels = [each or None for each in labels]
    rows = [{x: records[0][x] for x in records[0] if x not in ("answer", "accept")} for records in by_text.values()]
    column = "accept" if options.label == "accept" else "label"
    for row, label in zip(rows, as_cells(labels), strict=True):
        row[column] = label
    answers = Counter(record["answer"] for record in every)
    tally = f"{answers['accept']:,} accepted, {answers['reject']:,} rejected and {answers['ignore']:,} ignored"
    rule = f"A rejected text has the label {negative!r}" if negative else "Only accepted answers are labels"
    note = f"{table.name} was read as a Prodigy export, with {tally}. {rule}."
    adapted = from_rows(table, rows, list(numbers.values()), [note])
    only_spans = "spans" in columns and not any(labels)
    return replace(adapted, label_columns=("spans" if only_spans else column,))


def _holds_answers(table: RawTable) -> bool:
    """Whether the first batch's column `answer` has Prodigy's three answers and no others."""
    first = first_cells(table, "answer")
    return any(first) and all(answer in ("accept", "reject", "ignore") for answer in first if answer)


def _labels(records: list[Record], negative: str | None) -> Labels:
    """The options that most annotators chose, or else the labels that were accepted more often than rejected."""
    if chosen := [_chosen(x) for x in records if x["answer"] == "accept" and x.get("accept") not in (None, "")]:
        if not (agreed := commonest(chosen)):
            return agreed
        votes = Counter(agreed)
    else:
        votes = Counter(str(x["label"]) for x in records if x["answer"] == "accept" and x.get("label"))
    votes.subtract(str(x["label"]) for x in records if x["answer"] == "reject" and x.get("label"))
    if negative and sum(votes.values()) < 0:
        return [negative]
    return sorted(+votes) or None


def _chosen(record: Record) -> list[str]:
    """The ids of the chosen options. An id that is a number gives way to the option's text."""
    offered = [option for option in objects(parsed(record.get("options"))) if isinstance(option.get("id"), int)]
    texts = {str(option["id"]): str(option.get("text", option["id"])) for option in offered}
    ids = record["accept"] if isinstance(record["accept"], list) else parsed(record["accept"])
    return [texts.get(str(each), str(each)) for each in (ids if isinstance(ids, list) else [ids])]
