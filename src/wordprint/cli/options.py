"""Flags that several commands share."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from wordprint.cli.terminal import showing_progress

Command = Callable[..., Any]


def _separator(_context: click.Context, _flag: click.Parameter, value: str | None) -> str | None:
    """The value is optional, so the flag takes any word that follows it, even DATA."""
    if value and value != "none" and re.search(r"\w", value) and (re.search(r"\.\w", value) or Path(value).exists()):
        raise click.UsageError(f"--multi-label took {value} for its separator. Put the flag after the files.")
    return value


_READING = {
    "text": click.option("--text", metavar="COL", multiple=True, help="The text column. Repeat it to join several."),
    "label": click.option(
        "--label",
        metavar="COL",
        multiple=True,
        callback=lambda _context, _flag, names: ",".join(dict.fromkeys(names)) or None,
        help="The label column or attribute.",
    ),
    "answers": click.option(
        "--answers",
        metavar="FILE",
        multiple=True,
        help="A table of id and label to lay over the data. Repeat it for several; the last one wins.",
    ),
    "group": click.option(
        "--group",
        metavar="COL",
        help="Rows that share it, such as a book, stay on one side of a split. none ignores groups.",
    ),
    "id": click.option("--id", metavar="COL", help="The column that names each row."),
    "time": click.option("--time", metavar="COL", help="The date column. The latest rows are then held out."),
    "multi_label": click.option(
        "--multi-label",
        metavar="[SEP]",
        is_flag=False,
        flag_value="|",
        callback=_separator,
        help="A text has several labels: in one cell with SEP (by default |) between them, or in each column of a "
        "repeated --label. none keeps cells whole.",
    ),
    "unit": click.option(
        "--unit", metavar="UNIT", help="What a row is: document, post, paragraph, sentence or a number of words."
    ),
    "names": click.option("--names", metavar="PATTERN", help="Attributes in file names, as in '{id}.{gender}.{age}'."),
    "metadata": click.option("--metadata", metavar="TABLE", help="A table of attributes, matched by file name."),
    "encoding": click.option("--encoding", metavar="NAME", help="The input's encoding, if it is detected wrongly."),
}


def reading(*without: str) -> Callable[[Command], Command]:
    """The flags for reading DATA, less those named. Each has the name of a keyword of `wordprint.read`."""

    def decorate(command: Command) -> Command:
        for name in reversed(_READING):
            command = command if name in without else _READING[name](command)
        return command

    return decorate


def resources(command: Command) -> Command:
    """--threads and --memory. The command runs within them, with its progress shown."""

    @click.option("--threads", type=click.IntRange(1), metavar="N", help="Threads to use.  [default: one a core]")
    @click.option("--memory", metavar="SIZE", help="A memory budget, such as 2GB. What does not fit goes to disk.")
    @wraps(command)
    def within_limits(threads: int | None, memory: str | None, **flags: Any) -> Any:
        from wordprint.runtime.limits import limits

        with showing_progress(), limits(threads, memory):
            return command(**flags)

    return within_limits


seed = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, metavar="N", help="Seed of every random choice."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Work on a Dask cluster: its scheduler's address, or local to start one here."
)
encoder = click.option(
    "--encoder",
    metavar="NAME",
    help="A sentence encoder: multilingual, another built-in, a Hugging Face name or a folder.",
)
typography = click.option(
    "--typography", is_flag=True, help="Count the form of quotation marks and dashes as the writer's own."
)
data = click.argument("data", nargs=-1, required=True)


def source(data: Sequence[str]) -> str | list[Path]:
    """DATA as the reader takes it."""
    return data[0] if len(data) == 1 else [Path(name) for name in data]
