import os
from contextlib import suppress
from pathlib import Path

import click

import wordprint
from wordprint.cli import terminal
from wordprint.errors import UnavailableError

_EXTRA = ("starlette", "uvicorn", "httptools")


def _token(path: str | None) -> str | None:
    """Never from a flag: every user of the machine can see a command line."""
    if path is None:
        return os.environ.get("WORDPRINT_TOKEN", "").strip() or None
    from wordprint.text.decode import decode

    raw = Path(path).read_bytes()
    return decode(raw, path).strip() if raw else ""


@click.command("serve")
@click.argument("model_path", metavar="MODEL")
@click.option("--host", default="127.0.0.1", metavar="H", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="P", show_default=True, help="0 takes a free one."
)
@click.option(
    "--token-file", metavar="FILE", help="Holds the token that clients must send.  [default: WORDPRINT_TOKEN]"
)
def command(model_path: str, host: str, port: int, token_file: str | None) -> None:
    """Label texts over HTTP, with a page to try them on.

    POST {"texts": ["..."]} to /predict, or {"text": "..."} to /explain. /openapi.json describes both.
    Any address but loopback needs a token, from --token-file or the environment variable WORDPRINT_TOKEN.
    """
    from importlib.util import find_spec

    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise UnavailableError(f'serve needs {", ".join(missing)}. In a clone of wordprint: pip install ".[serve]"')
    from wordprint.serve import serve

    token = _token(token_file)

    def ready(url: str) -> None:
        terminal.note(f"Serving {model_path} at {url} {'with a token ' if token else ''}(Ctrl-C stops it)")

    with terminal.showing_progress():
        model = wordprint.load(model_path)
        with suppress(KeyboardInterrupt):  # This is how a server is meant to end.
            serve(model, host, port, token=token, ready=ready)
