"""Writing to the terminal: results on standard output, progress and notes on standard error."""

import json
import re
import shutil
import sys
import textwrap
import threading
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import click

from wordprint.runtime import progress
from wordprint.text.controls import without_controls

_NUMBER = re.compile(r"[-+<>]?[\d.,]+( ?(%|s|x))?|-|")
_WIDEST = 110  # Longer lines are hard to read, however wide the terminal is.


def safe(text: object) -> str:
    """With a space for each control character, and for each tab, which would break the alignment."""
    return without_controls(str(text)).replace("\t", " ")


def cells(text: str) -> int:
    """The width of a text in a terminal, where a Chinese character takes two cells and a combining accent none."""
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)


def clip(text: object, width: int = 40) -> str:
    """The start of a text, on one line of at most `width` cells. Labels and ids take `short_names.shortened`."""
    line = " ".join(safe(text).split())
    if cells(line) <= width:
        return line
    return line[: sum(used < width for used in accumulate(map(cells, line)))] + "…"


def width() -> int:
    return max(min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST), 40)


def say(text: str = "", bold: bool = False) -> None:
    """A line of the result, as it is."""
    _Bar.clear()
    click.secho(safe(text), bold=bold or None)


def field(name: str, text: str, wrap: bool = True) -> None:
    """A named line of the result, wrapped under its own start. Commands to copy should not be wrapped."""
    _Bar.clear()
    lines = textwrap.wrap(safe(text), width() - 12, break_on_hyphens=False) if wrap else [safe(text)]
    click.echo(click.style(f"{safe(name):<11} ", bold=True) + ("\n" + " " * 12).join(lines))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Aligned columns, with those of numbers to the right."""
    body = [[safe(cell).replace("\n", " ") for cell in row] for row in rows]
    columns = list(zip(map(safe, header), *body, strict=True))
    sizes = [max(map(cells, column)) for column in columns]
    numeric = [all(map(_NUMBER.fullmatch, column[1:])) for column in columns]
    for number, row in enumerate(zip(*columns, strict=True)):
        gaps = [" " * (size - cells(cell)) for cell, size in zip(row, sizes, strict=True)]
        padded = [gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True)]
        say(" " * indent + "  ".join(padded).rstrip(), bold=number == 0)


def note(text: str) -> None:
    """A remark that is not part of the result, and so goes to standard error."""
    _Bar.clear()
    click.echo(safe(text), err=True)


def notes(texts: Iterable[str]) -> None:
    for text in texts:
        note(text)


def to_json(value: Any) -> str:
    from wordprint.runtime.plain import plain

    return json.dumps(plain(value), indent=2)


def print_json(value: Any) -> None:
    say(to_json(value))


def print_json_rows(key: str, batches: Iterable[list[dict[str, Any]]]) -> None:
    """One object with one list, written as the rows come. Nothing is written before the first of them."""
    opening = before = f"{{{json.dumps(key)}: [\n"
    for rows in filter(None, batches):
        click.echo(before + ",\n".join(f"  {json.dumps(row)}" for row in rows), nl=False)
        before = ",\n"
    click.echo(f"{opening}]}}" if before == opening else "\n]}")


class _Bar:
    """One line that is redrawn on a terminal. In a log, a line for each stage of a job that is taking a while."""

    _drawn = False
    _lock = threading.Lock()

    def __init__(self) -> None:
        self._started = self._shown = time.monotonic()
        self._stage = ""

    def advance(self, stage: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if not sys.stderr.isatty():
            if stage != self._stage and now - self._shown > 2:
                self._stage, self._shown = stage, now
                note(f"{stage}...")
        elif now - self._started > 0.3 and (stage != self._stage or now - self._shown > 0.1):
            self._stage, self._shown = stage, now
            filled = 24 * min(done, total) // total if total else 0
            state = f"[{'#' * filled:<24}] {done / total:4.0%}" if total else f"{done:,}" if done else "..."
            with _Bar._lock:
                line = f"{clip(stage, 50)} {state}  {now - self._started:.0f} s"[: width() - 1]
                click.echo(f"\r{line}\x1b[K", nl=False, err=True)
                _Bar._drawn = True

    def announce(self, message: str) -> None:
        note(message)

    @classmethod
    def clear(cls) -> None:
        with cls._lock:
            if cls._drawn:
                click.echo("\r\x1b[K", nl=False, err=True)
                cls._drawn = False


@contextmanager
def showing_progress() -> Iterator[None]:
    try:
        with progress.listening(_Bar()):
            yield
    finally:
        _Bar.clear()
