from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal

if TYPE_CHECKING:
    from wordprint.io.options import ReadOptions


def _default_name(data: tuple[str, ...]) -> str:
    """tickets.csv.gz gives tickets.wordprint, in the current folder."""
    name = Path(data[0]).resolve().name.removesuffix(".gz")
    stem = name if Path(data[0]).is_dir() else Path(name).stem.removesuffix(".tar")
    return f"{stem if len(data) == 1 and Path(data[0]).exists() and stem else 'model'}.wordprint"


@click.command("train")
@flags.data
@click.option("-o", "--output", metavar="MODEL", help="Where to save the model.  [default: DATA's name, as .wordprint]")
@click.option(
    "--recipe",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="auto, ngrams, fast, another built-in, or a TOML file.",
)
@click.option(
    "--optimize",
    type=click.Choice(["accuracy", "macro-f1"]),
    metavar="GOAL",
    help="accuracy, or macro-f1 to give rare labels equal say.",
)
@flags.encoder
@flags.reading()
@flags.seed
@flags.cluster
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: tuple[str, ...],
    output: str | None,
    recipe: str,
    optimize: str | None,
    encoder: str | None,
    options: "ReadOptions",
    seed: int,
    cluster: str | None,
    as_json: bool,
    report: reporting.Report,
) -> None:
    """Train a classifier, and estimate how well it will do.

    DATA is a table, shards of one, a folder or archive of documents, or - for standard input.
    """
    from wordprint.cli.summary import show_training
    from wordprint.io.load import load_corpus
    from wordprint.io.tables.detect import FORMATS
    from wordprint.io.tables.file import extension
    from wordprint.runtime.plain import plain
    from wordprint.training import training
    from wordprint.training.task import prepare

    output = output or _default_name(data)
    outputs.check([output, report.path], data, recipe, options.metadata)
    if output == "-" or extension(Path(output).name) in {*FORMATS, ".txt"}:
        raise click.UsageError(f"-o names the model's file, such as model.wordprint, and {output} is a name for data.")
    method = training.Method.of(recipe, optimize, encoder)
    if cluster is not None:
        from wordprint.cluster.training import run

        if report.path:
            raise click.UsageError("--report needs texts that --cluster leaves on the workers. Use evaluate --report.")
        model, origin = run(flags.source(data), cluster, method, options, seed)
        for note in origin.notes:
            terminal.note(note)
    else:
        corpus = load_corpus(flags.source(data), replace(options, labelled=True))
        for note in corpus.origin.notes:
            terminal.note(note)
        report.result = trained = training.run(prepare(corpus, seed), method)
        model, origin = trained.model, corpus.origin
    model.save(output)
    if as_json:
        terminal.print_json({"model": output, **plain(model.summary), "costs": model.summary.costs, "read": origin})
    else:
        show_training(model, origin, output)
