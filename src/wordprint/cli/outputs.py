"""The files that commands write: their flags, the checks before any work is done, and saying what was written."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from functools import wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from wordprint.cli import terminal
from wordprint.cli.options import Command, source
from wordprint.runtime.wording import counted

if TYPE_CHECKING:
    import pyarrow as pa

_FASTTEXT = (".txt", ".ft")


def table(content: str) -> Callable[[Command], Command]:
    """-o, for a table of results. The name is checked as the flags are read."""
    return click.option(
        "-o",
        "--output",
        metavar="FILE",
        callback=lambda _context, _flag, path: check_table(path),
        help=f"Write {content}, in the format of the extension. - is standard output.",
    )


def check_table(path: str | None) -> str | None:
    if path is not None:
        from wordprint.io.tables.file import extension
        from wordprint.io.writers.output import check_format

        if (ending := extension(Path(path).name)) in _FASTTEXT:
            raise click.UsageError(
                f"{path}: {ending} is for fastText lines, which only export writes. Use .csv or .tsv."
            )
        check_format(path)
    return path


def _check_record(_context: click.Context, _flag: click.Parameter, path: str | None) -> str | None:
    if path is not None and not path.lower().endswith(".json"):
        raise click.UsageError(f"{path}: the record is JSON. Give it a name that ends in .json.")
    return path


def record(command: Command) -> Command:
    """--record. With it, the result's case record holds the command line."""

    @click.option(
        "--record",
        metavar="FILE.json",
        callback=_check_record,
        help="Also write the whole result, with the command and the inputs' hashes, for wordprint replay.",
    )
    @wraps(command)
    def with_record(**flags: Any) -> Any:
        from wordprint.style.case.record import recording

        with recording(click.get_current_context().meta["arguments"]) if flags["record"] else nullcontext():
            return command(**flags)

    return with_record


def check(paths: Sequence[str | None], data: Sequence[str], *other_inputs: str | None, json: bool = False) -> None:
    """Refuse to write over an input or another output. `json` is whether --json takes standard output."""
    from wordprint.runtime.files import check_output

    if paths.count("-") + json > 1:
        both = "--json and -" if json else "Two outputs named -"
        raise click.UsageError(f"{both} would both write to standard output. Name a file instead of -.")
    other_inputs += click.get_current_context().params.get("answers", ())
    named = [name for name in paths if name and name != "-"]
    redirected = _file_behind(sys.stdout)
    if not (named or redirected):
        return
    inputs = [Path(each) for each in other_inputs if each]
    if data:
        from wordprint.io.paths import shards

        inputs += shards(source(data))
    _check_redirection(named, inputs, _file_behind(sys.stdin) if "-" in (*data, *other_inputs) else None, redirected)
    earlier: dict[Path, str] = {}
    for name in named:
        if (target := Path(name).resolve()) in earlier:
            raise click.UsageError(f"{earlier[target]} and {name} would be the same file.")
        earlier[target] = name
        check_output(name, inputs)
        if _is_document_in(inputs, target):
            raise click.UsageError(f"{name} is also an input, and would be overwritten. Name another file.")


def check_model(path: str) -> None:
    """A model is a binary file, which must neither pass for data nor be mixed with what the command prints."""
    from wordprint.io.tables.detect import FORMATS
    from wordprint.io.tables.file import extension

    target, wanted = Path(path), "-o names the model's file, such as model.wordprint"
    if path == "-" or extension(target.name) in {*FORMATS, ".txt"}:
        raise click.UsageError(f"{wanted}, and {path} is a name for data.")
    if target.exists() and not (target.is_char_device() and target.samefile(os.devnull)):
        with suppress(OSError, ValueError):  # Standard output may be closed, or held in memory.
            if target.is_char_device() or os.path.samestat(target.stat(), os.fstat(sys.stdout.fileno())):
                raise click.UsageError(f"{wanted}, and {path} is a terminal or standard output.")


def _file_behind(stream: IO[str]) -> os.stat_result | None:
    """The regular file to which the shell has tied a standard stream, if it has."""
    try:
        status = os.fstat(stream.fileno())
    except (OSError, ValueError, AttributeError):  # The stream is closed, absent, or held in memory.
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _check_redirection(
    outputs: Sequence[str], inputs: Sequence[Path], stdin: os.stat_result | None, stdout: os.stat_result | None
) -> None:
    """Catch `- -o FILE < FILE` and `FILE >> FILE`, where a file is both read and written but is named only once."""

    def is_file(path: str | Path, status: os.stat_result | None) -> bool:
        return status is not None and Path(path).exists() and os.path.samestat(Path(path).stat(), status)

    for name in outputs:
        if is_file(name, stdin):
            raise click.UsageError(f"{name} is also standard input, and would be overwritten. Name another file.")
    for path in inputs:
        if is_file(path, stdout):
            raise click.UsageError(f"Standard output goes to {path}, which is also an input. Send it to another file.")
    if stdin and stdout and os.path.samestat(stdin, stdout):
        raise click.UsageError("Standard output goes to the file that standard input reads. Send it to another file.")


def _is_document_in(inputs: Iterable[Path], target: Path) -> bool:
    """Other kinds of file in a folder are not read, so a model or a table left there by a last run may be replaced."""
    if not (target.exists() and any(each.is_dir() and target.is_relative_to(each.resolve()) for each in inputs)):
        return False
    from wordprint.io.documents.formats.extract import MARKED_UP, PLAIN, extension

    return extension(target.name) in PLAIN + MARKED_UP


def write_table(batches: Iterable["pa.Table"], path: str | None) -> None:
    """With no path, or -, CSV goes to standard output."""
    from wordprint.io.writers.output import write

    rows = write(batches, path)
    if path and path != "-":
        wrote(counted(rows, "row"), path)


def write_text(text: str, content: str, path: str) -> None:
    from wordprint.runtime.files import replacing

    with replacing(path) as draft:
        draft.write_text(text + "\n", "utf-8")
    wrote(content, path)


def wrote(content: str, path: str) -> None:
    context = click.get_current_context(silent=True)
    if not context or path != context.meta.get("temporary"):
        terminal.note(f"Wrote {content} to {path}.")
