from typing import Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal
from wordprint.runtime.wording import counted


def _export_features(data: tuple[str, ...], output: str, name: str, reading: dict[str, Any], as_json: bool) -> None:
    from wordprint.analysis.feature_export import export_features, paths_for

    if name == "auto":
        raise click.UsageError("auto has no features until it is trained. Name a recipe, such as ngrams.")
    recipe = wordprint.load_recipe(name)
    outputs.check(paths_for(output), data, name, reading["metadata"])
    corpus = wordprint.read(flags.source(data), **reading)
    result = export_features(corpus, recipe, output)
    terminal.notes((*corpus.origin.notes, *result.notes))
    if as_json:
        terminal.print_json(result)
        return
    size = f"{result.rows:,} by {result.columns:,}, {result.entries:,} entries"
    terminal.field("Matrix", f"{result.matrix}: {size}", False)
    terminal.field("Labels", result.labels, False)
    terminal.field("Vocabulary", result.vocabulary, False)
    if result.frequencies:
        terminal.say("\nHow often an n-gram occurs, by decile:")
        header = ["Block", "N-grams", "Least", *(f"{tenth}0%" for tenth in range(1, 10)), "Most"]
        figures = {block: (found.distinct, *found.deciles) for block, found in result.frequencies.items()}
        terminal.table(header, [[block, *(f"{count:,}" for count in row)] for block, row in figures.items()])


@click.command("export")
@flags.data
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    help="Write the corpus, in the format of the extension. - is standard output.",
)
@click.option(
    "--split", metavar="70/15/15", help="Write train, validation and test files; or train and test, as 80/20."
)
@click.option("--recipe", metavar="NAME", help="Write this recipe's features, to a FILE that ends in .npz.")
@flags.reading()
@flags.seed
@flags.resources
@flags.as_json
def command(
    data: tuple[str, ...], output: str, split: str | None, recipe: str | None, seed: int, as_json: bool, **reading: Any
) -> None:
    """Write the corpus as a table, a split or a recipe's features.

    DATA is as for train, and needs no labels.
    FILE may be .csv, .tsv, .jsonl, .json, .parquet, .xlsx or .txt (fastText lines), and may end in .gz.
    A split keeps groups and duplicates on one side, and puts the part's name before the extension.
    With --recipe, FILE is a SciPy sparse matrix, and the labels and the vocabulary are written beside it.
    """
    if recipe and split:
        raise click.UsageError("--recipe writes one matrix, so it cannot go with --split.")
    if not recipe and output.lower().endswith(".npz"):
        raise click.UsageError("An .npz file holds features. Say which with --recipe, such as --recipe fast.")
    if recipe:
        _export_features(data, output, recipe, reading, as_json)
        return
    from wordprint.io.writers.export import Destination, export

    destination = Destination.of(output, split)
    outputs.check(destination.paths, data, reading["metadata"], json=as_json)
    corpus = wordprint.read(flags.source(data), **reading)
    result = export(corpus, destination, seed)
    terminal.notes((*corpus.origin.notes, *result.notes))
    if as_json:
        terminal.print_json(result)
    elif output != "-":
        for path, rows in result.files.items():
            terminal.say(f"Wrote {counted(rows, 'row')} to {path}.")
