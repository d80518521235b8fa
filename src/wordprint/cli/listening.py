"""The flags of the commands that listen on a port."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from wordprint.cli.options import Command


def address(port: int) -> Callable[[Command], Command]:
    """--host, --port with this default, and --token-file."""
    flags = (
        click.option("--host", default="127.0.0.1", metavar="H", show_default=True, help="The address to listen on."),
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            default=port,
            metavar="P",
            show_default=True,
            help="The port to listen on. 0 takes a free one.",
        ),
        click.option(
            "--token-file",
            metavar="FILE",
            help="A file with the token that clients must send.  [default: the variable WORDPRINT_TOKEN]",
        ),
    )
    return lambda command: flags[0](flags[1](flags[2](command)))


def token(path: str | None) -> str | None:
    """Never from a flag: every user of the machine can see a command line."""
    if path is None:
        return os.environ.get("WORDPRINT_TOKEN", "").strip() or None
    from wordprint.text.decode import decode

    raw = Path(path).read_bytes()
    return decode(raw, path).strip() if raw else ""
