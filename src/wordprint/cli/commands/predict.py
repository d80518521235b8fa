import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal
from wordprint.runtime import progress
from wordprint.runtime.short_names import shortened

if TYPE_CHECKING:
    import pyarrow as pa

    from wordprint.model.prediction import Prediction

_ALIGNED_ROWS = 1000  # A terminal gets an aligned table of up to this many rows.


def _chosen_columns(wanted: str | None, available: list[str]) -> dict[str, str]:
    """Each output name and the column behind it, from `Id=id,Category=label` or `id,label`."""
    pairs = [item.rpartition("=")[::2] for item in wanted.split(",")] if wanted else [("", name) for name in available]
    chosen = {(name or column).strip(): column.strip() for name, column in pairs}
    for column in chosen.values():
        if column not in available:
            raise click.UsageError(f"--columns: {column!r} is not among {', '.join(available)}. Write NAME=COLUMN.")
    if len(chosen) < len(pairs):
        raise click.UsageError("--columns gives one name twice.")
    return chosen


def _with_progress(predictions: Iterator["Prediction"]) -> Iterator["Prediction"]:
    rows = 0
    for prediction in predictions:
        progress.advance("Labelling texts", rows := rows + len(prediction))
        yield prediction


def _show(table: "pa.Table") -> None:
    def cells(values: list[Any]) -> list[str]:
        texts = [f"{value:.2f}" if isinstance(value, float) else str(value or "-") for value in values]
        short = shortened(texts, 60)
        return [short[text] for text in texts]

    terminal.table(table.column_names, zip(*map(cells, table.to_pydict().values()), strict=True))


@click.command("predict")
@click.argument("model_path", metavar="MODEL")
@flags.data
@outputs.table("the answers")
@click.option("--top", type=click.IntRange(1), default=1, metavar="K", help="Give the K likeliest labels.")
@click.option(
    "--min-precision", type=float, metavar="P", help="Answer only where this share will be right, as in 0.95."
)
@click.option("--probabilities", is_flag=True, help="Add a column of probabilities for each label.")
@click.option("--keep", metavar="COLS", multiple=True, help="Copy these input columns beside the answers, or all.")
@click.option("--columns", metavar="NAME=COL,...", help="Choose and rename the output, as in Id=id,Category=label.")
@flags.reading("time", "answers")
@flags.cluster
@flags.resources
@flags.as_json
def command(
    model_path: str,
    data: tuple[str, ...],
    output: str | None,
    top: int,
    min_precision: float | None,
    probabilities: bool,
    keep: tuple[str, ...],
    columns: str | None,
    cluster: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Label new texts.

    DATA is a table, a folder or archive of documents, a file with a text on each line, or - for standard input.
    The result has id, label and confidence for each input row, in order. On a pipe it is CSV.
    """
    from wordprint.corpus import arrays
    from wordprint.io.load import read_options

    model, options = wordprint.load(model_path), replace(read_options(**reading), keep=keep)
    outputs.check([output], data, model_path, options.metadata, json=as_json)
    rule = None if min_precision is None else model.declining(min_precision)
    rows, declined, notes = 0, 0, set()

    def tables() -> Iterator["pa.Table"]:
        nonlocal rows, declined
        if cluster is None:
            predictions = model.predict_batches(flags.source(data), options)
        else:
            from wordprint.cluster.prediction import predict_batches

            predictions = predict_batches(model, flags.source(data), cluster, options)
            click.get_current_context().call_on_close(predictions.close)  # Stops local workers if the output fails.
        counted = _with_progress(predictions) if output or rule or not sys.stdout.isatty() else predictions
        for prediction in rule.apply_to_batches(counted) if rule else counted:
            for note in prediction.notes:
                if note not in notes:
                    notes.add(note)
                    terminal.note(note)
            rows, declined = rows + len(prediction), declined + prediction.labels.count(None)
            table = prediction.table(top, probabilities)
            chosen = _chosen_columns(columns, table.column_names)
            yield arrays.table({name: table[column] for name, column in chosen.items()})

    batches = tables()
    if output:
        outputs.write_table(batches, output)
        if as_json:
            terminal.print_json({"output": output, "n": rows, "declined": declined})
    elif as_json:
        terminal.print_json_rows("predictions", (table.to_pylist() for table in batches))
    elif not sys.stdout.isatty():
        outputs.write_table(batches, None)
    elif len(first := next(batches)) <= _ALIGNED_ROWS:
        for table in chain([first], batches):
            _show(table)
    else:
        outputs.write_table(chain([first], batches), None)
    if min_precision and rows:
        terminal.note(f"Answered {rows - declined:,} of {rows:,} ({1 - declined / rows:.0%}).")
