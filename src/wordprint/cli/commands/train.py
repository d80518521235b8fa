import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal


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
    help="auto, best, ngrams, fast, another built-in, or a TOML file.",
)
@click.option(
    "--optimize",
    type=click.Choice(["accuracy", "macro-f1"]),
    metavar="GOAL",
    help="accuracy, or macro-f1 to give rare labels equal say.",
)
@flags.encoder
@click.option("--codebook", metavar="FILE", help="The labels' names and descriptions. DATA then needs no labels.")
@click.option("--distil", is_flag=True, help="Let the recipe teach a fast n-gram model on DATA's unlabelled rows.")
@click.option("--max-size", metavar="SIZE", help="The most that the model may take, such as 1MB.")
@flags.reading()
@flags.seed
@flags.cluster
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: tuple[str, ...],
    output: str | None,
    cluster: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Train a classifier, and estimate how well it will do.

    DATA is a table, shards of one, a folder or archive of documents, or - for standard input.
    """
    from wordprint.cli.summary import show_summary
    from wordprint.io.paths import name_of
    from wordprint.runtime.plain import plain

    output, source = output or _default_name(data), flags.source(data)
    outputs.check([output, report.path], data, settings["recipe"], settings["metadata"], settings["codebook"])
    outputs.check_model(output)
    if cluster is None:
        report.result = training = wordprint.fit(source, **settings)
        model = training.model
    elif report.path:
        raise click.UsageError("--report needs texts that --cluster leaves on the workers. Use evaluate --report.")
    elif settings.pop("codebook"):
        raise click.UsageError("--codebook reads only a sample of the rows, on one machine. Leave out --cluster.")
    elif settings.pop("distil"):
        raise click.UsageError("--distil reads only a sample of the rows, on one machine. Leave out --cluster.")
    elif settings.pop("max_size"):
        raise click.UsageError("--max-size needs the data on one machine. Leave out --max-size or --cluster.")
    elif settings.pop("encoder"):
        raise click.UsageError("--cluster trains on n-grams only. Leave out --encoder or --cluster.")
    else:
        from wordprint.cluster import train

        model = train(source, cluster, **settings)
        terminal.notes(model.summary.notes)
    model.save(output)
    if as_json:
        origin = replace(model.origin, name=name_of(source), notes=model.summary.notes)
        measured = {"costs": model.summary.costs, "rates": model.summary.rates}
        terminal.print_json({"model": output, **plain(model.summary), **measured, "read": origin})
    else:
        show_summary(model)
        terminal.field("Saved", output, wrap=False)
        new = "NEW_FOLDER" if model.origin.documents else "NEW.csv"
        terminal.field("Next", f"wordprint predict {shlex.quote(output)} {new}", wrap=False)
