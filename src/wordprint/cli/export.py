from typing import TYPE_CHECKING

import click

from wordprint.cli import options as flags
from wordprint.cli import terminal

if TYPE_CHECKING:
    from wordprint.corpus.options import ReadOptions


@click.command("export")
@flags.data
@click.option(
    "-o", "--output", metavar="FILE", required=True, help="The table to write, in the format of its extension."
)
@click.option(
    "--split", metavar="70/15/15", help="Write train, validation and test files; or train and test, as 80/20."
)
@flags.reading()
@flags.seed
@flags.resources
@flags.as_json
def command(
    data: tuple[str, ...], output: str, split: str | None, options: "ReadOptions", seed: int, as_json: bool
) -> None:
    """Write the corpus as a table, whole or split.

    FILE may be .csv, .tsv, .jsonl, .json, .parquet, .xlsx or .txt (fastText lines), and may end in .gz.
    A split keeps groups and duplicates on one side, and puts the part's name before the extension.
    """
    from wordprint.corpus.export import Destination, export
    from wordprint.corpus.intake import take_in

    destination = Destination.of(output, split)
    flags.check_outputs(destination.paths, data, options.metadata)
    corpus = take_in(flags.source(data), options)
    result = export(corpus, destination, seed)
    for note in (*corpus.origin.notes, *result.notes):
        terminal.note(note)
    if as_json:
        terminal.print_json(result)
    elif output != "-":
        for path, rows in result.files.items():
            terminal.say(f"Wrote {rows:,} row{'s' * (rows != 1)} to {path}")
