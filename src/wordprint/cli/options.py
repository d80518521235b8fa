"""Flags that several commands share."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]


def _separator(_context: click.Context, _flag: click.Parameter, value: str | None) -> str | None:
    """The value is optional, so the flag takes any word that follows it, even DATA."""
    if value and value != "none" and re.search(r"\w", value) and (re.search(r"\.\w", value) or Path(value).exists()):
        raise click.UsageError(f"--multi-label took {value} for its separator. Put the flag after the files.")
    return value


_READING = {
    "text": click.option("--text", metavar="COL", multiple=True, help="The text column. Repeat it to join several."),
    "label": click.option("--label", metavar="COL", help="The label column or attribute."),
    "group": click.option("--group", metavar="COL", help="What to keep on one side of a split, or none."),
    "id": click.option("--id", metavar="COL", help="The column that names each row."),
    "time": click.option(
        "--time", metavar="COL", help="The date column. Accuracy is then estimated on the latest rows."
    ),
    "multi_label": click.option(
        "--multi-label",
        metavar="[SEP]",
        is_flag=False,
        flag_value="|",
        callback=_separator,
        help="A cell holds several labels, with SEP (by default |) between them.",
    ),
    "unit": click.option(
        "--unit", metavar="UNIT", help="What a row is: document, post, paragraph, sentence or a number of words."
    ),
    "names": click.option("--names", metavar="PATTERN", help="Attributes in file names, as in '{id}.{gender}.{age}'."),
    "metadata": click.option("--metadata", metavar="TABLE", help="A table of attributes, matched by file name."),
    "encoding": click.option("--encoding", metavar="NAME", help="The input's encoding, if it is detected wrongly."),
}


def reading(*without: str) -> Callable[[Command], Command]:
    """The flags for reading DATA, less those named. The command gets them as `options`, a ReadOptions."""
    names = [name for name in _READING if name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**flags: Any) -> Any:
            from wordprint.corpus.options import ReadOptions

            return command(options=ReadOptions(**{name: flags.pop(name) for name in names}), **flags)

        for name in reversed(names):
            with_options = _READING[name](with_options)
        return with_options

    return decorate


def resources(command: Command) -> Command:
    """--threads and --memory. The command runs within them, with its progress shown."""

    @click.option("--threads", type=click.IntRange(1), metavar="N", help="Threads to use.  [default: one a core]")
    @click.option("--memory", metavar="SIZE", help="A memory budget, such as 2GB. What does not fit goes to disk.")
    @wraps(command)
    def within_limits(threads: int | None, memory: str | None, **flags: Any) -> Any:
        from wordprint.cli.terminal import showing_progress
        from wordprint.runtime.limits import limits

        with limits(threads, memory), showing_progress():
            return command(**flags)

    return within_limits


seed = click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed of every random choice.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Work on a Dask cluster: its scheduler's address, or local to start one here."
)
data = click.argument("data", nargs=-1, required=True)


def source(data: Sequence[str]) -> str | list[Path]:
    """DATA as the reader takes it."""
    return data[0] if len(data) == 1 else [Path(name) for name in data]


def check_one_result(output: str | None, json: bool) -> None:
    if json and output == "-":
        raise click.UsageError("--json and -o - would both write to standard output. Leave out one.")


def check_outputs(outputs: Sequence[str | None], data: Sequence[str], *other_inputs: str | None) -> None:
    """Refuse, before any work is done, to write over an input or another output."""
    from wordprint.corpus.read import shards
    from wordprint.runtime.files import check_output

    named = [name for name in outputs if name and name != "-"]
    if len({Path(name).resolve() for name in named}) < len(named):
        raise click.UsageError(f"{' and '.join(named)} would be the same file.")
    folders = [Path(name).resolve() for name in (*data, *other_inputs) if name and Path(name).is_dir()]
    for name in named:
        check_output(name, [*shards(source(data)), *filter(None, other_inputs)])
        # A model is never read as a document, so training again may replace it.
        target = Path(name).resolve()
        if target.exists() and target.suffix != ".wordprint" and any(map(target.is_relative_to, folders)):
            raise click.UsageError(f"{name} is also an input, and would be overwritten. Name another file.")
