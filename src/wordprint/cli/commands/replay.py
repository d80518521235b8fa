import shlex
import tempfile
from contextlib import chdir
from pathlib import Path

import click

from wordprint.cli import terminal
from wordprint.errors import DataError
from wordprint.runtime.wording import listed

_REPLAYED = ("attribute", "verify", "map", "contrast")
_READ_FILES = ("truth",)
"""Every other flag that takes a FILE writes it."""


@click.command("replay")
@click.argument("record")
@click.option("--report", "page", metavar="FILE.html", help="Also write the new result as one self-contained page.")
@click.pass_context
def command(context: click.Context, record: str, page: str | None) -> int:
    """Run a recorded case again, and check that the result is the same.

    RECORD is a file that --record wrote. Its inputs are looked for in this folder, and then in the record's. None of
    the recorded command's output files is written. The exit status is 1 if an input or the result differs.
    """
    from wordprint.style.case import replay

    old = replay.read_record(record)
    name, *arguments = old.arguments
    group = context.find_root().command
    assert isinstance(group, click.Group)
    if name not in _REPLAYED or not (original := group.get_command(context, name)):
        raise DataError(f"{record}: {name!r} is not among the commands that keep a record: {listed(_REPLAYED)}.")
    terminal.note(f"Replaying: {shlex.join(['wordprint', *old.arguments])}")
    page = page and str(Path(page).absolute())
    with tempfile.TemporaryDirectory(prefix="wordprint-") as folder, chdir(old.folder):
        values = original.make_context(name, arguments, context.parent).params
        # A record may come from anyone, so it must not choose files to write.
        for flag in original.params:
            if (flag.metavar or "").startswith("FILE") and flag.name not in _READ_FILES:
                values[flag.name or ""] = () if flag.multiple else None
        values |= {"record": str(Path(folder, "record.json")), "page": page, "no_quotes": False}
        context.meta.update(arguments=old.arguments, temporary=values["record"])
        context.invoke(original, **values)
        differences = replay.differences(old, Path(values["record"]))
    terminal.notes(differences or ["The inputs and the result are the same as in the record."])
    return int(bool(differences))
