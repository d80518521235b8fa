import math
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal

if TYPE_CHECKING:
    import pyarrow as pa

    from wordprint.corpus.options import ReadOptions
    from wordprint.model.model import Model

_ALIGNED_ROWS = 1000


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


def _out_of_reach(model: "Model", precision: float) -> str:
    lower = (points / 100 for points in range(math.ceil(100 * precision) - 1, 0, -1))
    most = next((each for each in lower if math.isfinite(model.threshold(each))), None)
    way_out = f"The most that they show is --min-precision {most:g}." if most else "Train on more rows."
    return f"The held-out rows cannot show {100 * precision:g}% precision, so every text is declined. {way_out}"


def _show(table: "pa.Table") -> None:
    def cell(value: object) -> str:
        return f"{value:.2f}" if isinstance(value, float) else terminal.clip(value or "-", 60)

    terminal.table(table.column_names, [[cell(value) for value in row.values()] for row in table.to_pylist()])


@click.command("predict")
@click.argument("model_path", metavar="MODEL")
@flags.data
@outputs.table("the answers")
@click.option("--top", type=click.IntRange(1), default=1, metavar="K", help="Give the K likeliest labels.")
@click.option(
    "--min-precision", type=float, metavar="P", help="Answer only where this share will be right, as in 0.95."
)
@click.option("--columns", metavar="NAME=COL,...", help="Choose and rename the output, as in Id=id,Category=label.")
@flags.reading("time")
@flags.cluster
@flags.resources
@flags.as_json
def command(
    model_path: str,
    data: tuple[str, ...],
    output: str | None,
    top: int,
    min_precision: float | None,
    columns: str | None,
    options: "ReadOptions",
    cluster: str | None,
    as_json: bool,
) -> None:
    """Label new texts.

    DATA is a table, a folder or archive of documents, a file with a text on each line, or - for standard input.
    The result has id, label and confidence for each input row, in order. On a pipe it is CSV.
    """
    from itertools import chain

    from wordprint.corpus import arrays
    from wordprint.model.file import load
    from wordprint.runtime import progress

    model = load(model_path)
    outputs.check([output], data, model_path, options.metadata, json=as_json)
    chosen = _chosen_columns(columns, model.predict([]).table(top).column_names)
    if min_precision is not None and math.isinf(model.threshold(min_precision)):
        terminal.note(_out_of_reach(model, min_precision))
    rows, declined, notes = 0, 0, set()

    def tables() -> Iterator["pa.Table"]:
        nonlocal rows, declined
        if cluster is None:
            predictions = model.predict_batches(flags.source(data), options, min_precision)
        else:
            from wordprint.cluster.prediction import predict_batches

            predictions = predict_batches(model, flags.source(data), cluster, options, min_precision)
            click.get_current_context().call_on_close(predictions.close)  # Stops local workers if the output fails.
        for prediction in predictions:
            for note in prediction.notes:
                if note not in notes:
                    notes.add(note)
                    terminal.note(note)
            rows, declined = rows + len(prediction), declined + prediction.labels.count(None)
            if output or not sys.stdout.isatty():
                progress.advance("Labelling texts", rows)
            table = prediction.table(top)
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
