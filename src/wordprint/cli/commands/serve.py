from contextlib import suppress

import click

import wordprint
from wordprint.cli import listening, terminal
from wordprint.runtime.extras import require_serve


@click.command("serve")
@click.argument("model_path", metavar="MODEL")
@listening.address(8000)
def command(model_path: str, host: str, port: int, token_file: str | None) -> None:
    """Label texts over HTTP, with a page to try them on.

    POST {"texts": ["..."]} to /predict, or {"text": "..."} to /explain. /openapi.json describes both.
    Any address but loopback needs a token, from --token-file or the environment variable WORDPRINT_TOKEN.
    """
    require_serve("serve")
    from wordprint.serve import serve

    token = listening.token(token_file)

    def ready(url: str) -> None:
        terminal.note(f"Serving {model_path} at {url} {'with a token ' if token else ''}(Ctrl-C stops it)")

    with terminal.showing_progress():
        model = wordprint.load(model_path)
        with suppress(KeyboardInterrupt):  # This is how a server is meant to end.
            serve(model, host, port, token=token, ready=ready)
