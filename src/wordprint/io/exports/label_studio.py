"""Label Studio: JSON has a task a record, and JSON-MIN and CSV have an annotation a row."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

from wordprint.io import column_names
from wordprint.io.exports.rows import as_cells, commonest, from_rows, holds_lists, numbered_records, objects, parsed
from wordprint.io.options import ReadOptions
from wordprint.io.tables.raw import RawTable, cell
from wordprint.io.tables.records import Record
from wordprint.runtime.wording import counted

Annotation = dict[str, list[str]]
"""One annotator's answers, by the name of the control that took them."""
_Task = tuple[Record, int | None, list[Annotation]]
"""A text's own columns, its row number and its annotations."""

_BOOKKEEPING = frozenset({"annotationid", "annotator", "createdat", "updatedat", "leadtime", "agreement"})
_KINDS = ("choices", "taxonomy", "rating", "number")


def unwrap(document: Any) -> list[Record] | None:
    """The task in a file of its own, as synced storage holds it: around its annotations, or inside one of them."""
    if isinstance(document, dict) and "result" in document and isinstance(document.get("task"), dict):
        document = document["task"] | {"annotations": [document]}
    if not (isinstance(document, dict) and isinstance(document.get("data"), dict)):
        return None
    done = document.get("annotations", document.get("completions"))
    return [document] if isinstance(done, list) and all("result" in each for each in objects(done)) else None


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    columns = table.schema.names
    field = next((name for name in ("annotations", "completions") if holds_lists(table, name)), None)
    if field and any(name.startswith("data.") for name in columns):
        return _from_tasks(table, field, options)
    own = {key: name for name in columns if (key := column_names.key(name)) in _BOOKKEEPING}
    several = any(
        holds_lists(table, name) and name.removesuffix(".choices") in columns
        for name in columns
        if name.endswith(".choices")
    )
    if several or ("leadtime" in own and own.keys() & {"annotator", "annotationid"}):
        return _from_annotations(replace(table, bookkeeping=frozenset(own.values())), options)
    return None


def _answers(value: Any) -> list[str]:
    """The labels in a result's value. A span stays as JSON, to be refused if it is chosen as the label."""
    if isinstance(value, list):
        return [label for item in value for label in _answers(item)]
    if not isinstance(value, dict):
        return [label] if (label := cell(value)) else []
    kind = next((kind for kind in _KINDS if kind in value), None)
    if kind is None or "start" in value:
        return [json.dumps(value, ensure_ascii=False)]
    if kind == "taxonomy" and isinstance(value[kind], list):
        return ["/".join(_answers(path)) for path in value[kind]]
    return _answers(value[kind])


def _from_tasks(table: RawTable, field: str, options: ReadOptions) -> RawTable | None:
    tasks: list[_Task] = []
    classes: dict[str, bool] = {}  # For each control, whether it classifies the whole text.
    for record, number in numbered_records(table):
        every = objects(parsed(record[field]))
        if not all("result" in each for each in every):
            return None
        done = [each for each in every if not (each.get("was_cancelled") or each.get("skipped"))]
        annotations = []
        for each in [each for each in done if each.get("ground_truth")] or done:
            annotation: Annotation = defaultdict(list)
            for result in objects(each["result"]):
                if isinstance(value := result.get("value"), dict):
                    control = str(result.get("from_name", "label")).strip()
                    annotation[control] += _answers(value)
                    classes[control] = "start" not in value and any(kind in value for kind in _KINDS)
            annotations.append(annotation)
        tasks.append(({x: record[x] for x in record if x == "id" or x.startswith("data.")}, number, annotations))
    labels = [control for control in classes if classes[control]] or list(classes)
    asked = {*options.text, options.label, options.id, options.group, options.time}
    names = {x: x if x in asked or x[5:] in {*classes, "id"} else x[5:] for x in table.schema.names if x != "id"}
    tasks = [({names.get(x, x): own[x] for x in own}, number, given) for own, number, given in tasks]
    if options.label == field and len(labels) == 1:
        tasks = [(own, number, [{field: x[labels[0]]} for x in given]) for own, number, given in tasks]
        labels = [field]
    return replace(_merged(table, tasks), label_columns=tuple(labels))


def _from_annotations(table: RawTable, options: ReadOptions) -> RawTable:
    """These forms do not mark the answers. They are the columns that have a result's shape, or vary in a task."""
    by_task: dict[Any, list[tuple[Record, int | None]]] = defaultdict(list)
    controls: dict[str, None] = {}
    task_id = (options.labelled is not False and column_names.match("id", table.schema.names)) or ""
    for at, (record, number) in enumerate(numbered_records(table)):
        for column in [column for column in record if column.endswith(".choices")]:  # JSON-MIN, with several choices
            control, choices = column.removesuffix(".choices"), record.pop(column)
            record[control], controls[control] = choices or record.get(control), None
        rows = by_task[record.get(task_id) or at]
        rows.append((record, number))
        for column in record.keys() - table.bookkeeping:
            value = parsed(record[column])
            shaped = any(item and item.keys() <= {*_KINDS} for item in objects([value]) + objects(value))
            if shaped or record[column] != rows[0][0][column]:
                controls[column] = None
    tasks = [
        (*rows[0], [{control: _answers(parsed(record[control])) for control in controls} for record, _ in rows])
        for rows in by_task.values()
    ]
    return _merged(table, tasks)


def _merged(table: RawTable, tasks: list[_Task]) -> RawTable:
    """A row for each task, with the answer that most of its annotators gave to each control."""
    rows, notes = [own for own, _, _ in tasks], []
    for control in sorted({control for _, _, given in tasks for annotation in given for control in annotation}):
        votes = [[annotation[control] for annotation in given if annotation.get(control)] for _, _, given in tasks]
        answers = [commonest(each) for each in votes]
        for row, answer in zip(rows, as_cells(answers), strict=True):
            row[control] = answer
        if ties := sum(bool(each) and answer is None for each, answer in zip(votes, answers, strict=True)):
            notes.append(f"{table.name}: {control} is left blank for {counted(ties, 'task')} whose annotators tie.")
    if len(rows) > 1:  # A folder with a file for each task would otherwise get a note for each.
        notes.insert(0, f"{table.name} was read as a Label Studio export of {len(rows):,} tasks.")
    return from_rows(table, rows, [number for _, number, _ in tasks], notes, table.schema.names)
