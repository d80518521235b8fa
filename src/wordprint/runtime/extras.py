"""Saying which extra to install, before any work is done."""

from importlib.util import find_spec

from wordprint.errors import UnavailableError


def require_serve(user: str) -> None:
    """`user` is what needs the web server, for the message."""
    if missing := [name for name in ("starlette", "uvicorn", "httptools") if not find_spec(name)]:
        raise UnavailableError(f'{user} needs {", ".join(missing)}. In a clone of wordprint: pip install ".[serve]"')
