import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import listening, outputs, terminal
from wordprint.cli import options as flags
from wordprint.runtime.wording import counted, option

if TYPE_CHECKING:
    from wordprint.labelling.run import NextRows

_FOR_TRAINING = ("codebook", "encoder", "text", "label", "group", "id", "time", "unit", "names", "metadata", "encoding")


def _next_step(data: tuple[str, ...], settings: dict[str, Any], own: Path | None, *batch: str) -> None:
    from wordprint.labelling.answers_file import in_order

    files = [*map(str, in_order(settings["answers"], own)), *batch]
    given = {name: list(value) if name == "text" else value for name in _FOR_TRAINING if (value := settings[name])}
    given |= {"answers": list(dict.fromkeys(files)), "multi_label": settings["multi_label"]}
    words = " ".join(option(name, value) for name, value in given.items() if value)
    terminal.field("Next", f"wordprint train {shlex.join(data)} {words}", wrap=False)


def _show(batch: "NextRows") -> None:
    terminal.field("Labelled", f"{counted(batch.labelled, 'row')} so far")
    if estimate := batch.estimate:
        low, high = estimate.micro_f1_interval
        score = f"{estimate.micro_f1:.1%} (95% interval {low:.1%} to {high:.1%})"
        terminal.field("Micro-F1" if batch.multi_label else "Accuracy", score)
    elif batch.needed:
        terminal.field("Estimate", f"None yet. It takes about {counted(batch.needed, 'more answer')}.")
    if batch.helping is not None:
        terminal.field(
            "Trend", f"More answers {'are still helping' if batch.helping else 'have stopped helping much'}."
        )


def _write_batch(data: tuple[str, ...], count: int, output: str, as_json: bool, settings: dict[str, Any]) -> None:
    from wordprint.labelling.answers_file import beside
    from wordprint.labelling.run import check_unanswered

    own = [str(path)] if (path := beside(flags.source(data))) and path.exists() else []
    outputs.check([output], data, settings["codebook"], settings["metadata"], *own, json=as_json)
    check_unanswered(output)
    batch = wordprint.next_rows(flags.source(data), count, **settings)
    outputs.write_table([batch.table], output)
    if as_json:
        terminal.print_json(batch)
    elif output != "-":
        _show(batch)
        terminal.field("To do", f"Fill in the column label of {output}." if batch.rows else "No row is left to offer.")
        _next_step(data, settings, path, output)


@click.command("label")
@flags.data
@click.option("--codebook", metavar="FILE", help="The labels: a table of label and description, or one name a line.")
@click.option("--review", is_flag=True, help="Go through the labelled rows that the audit doubts.")
@click.option("--next", "count", type=click.IntRange(1), metavar="N", help="Write the next N rows, and open no page.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=lambda _context, _flag, path: outputs.check_table(path),
    help="The table for --next, or the page's answers file.  [default: DATA's name, as .answers.csv]",
)
@listening.address(8001)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@flags.encoder
@flags.reading()
@flags.seed
@flags.resources
@flags.as_json
def command(
    data: tuple[str, ...],
    count: int | None,
    output: str | None,
    host: str,
    port: int,
    token_file: str | None,
    no_browser: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Label the texts that teach the most, on a page or as a table.

    DATA is as for train, and needs no labels. It is never changed. The page adds each answer to a file beside it, and
    the same command resumes. Give that file, or a filled-in table from --next, to train as --answers.
    """
    if count:
        _write_batch(data, count, output or "-", as_json, settings)
        return
    settings |= {"host": host, "port": port, "token": listening.token(token_file)}
    saved = wordprint.label(flags.source(data), output=output, browser=not no_browser, **settings)
    if as_json:
        terminal.print_json(saved)
    elif saved.answers:
        terminal.field("Saved", f"{counted(saved.answers, 'answer')} in {saved.path}", wrap=False)
        _next_step(data, settings, Path(saved.path))
