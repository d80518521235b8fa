import click

from wordprint.errors import UnavailableError


@click.command("serve")
@click.argument("model_path", metavar="MODEL")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
def command(model_path: str, host: str, port: int) -> None:
    """Answer over HTTP."""
    from importlib.util import find_spec

    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise UnavailableError('serve needs starlette and uvicorn. In a clone of wordprint: pip install ".[serve]"')
    from wordprint.model.file import load
    from wordprint.serve.server import serve

    serve(load(model_path), host, port)
