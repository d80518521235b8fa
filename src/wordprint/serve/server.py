"""Listening on a port until a signal says to stop."""

import asyncio
import errno
import gc
import logging
import os
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from wordprint.errors import SettingError
from wordprint.model.model import Model
from wordprint.runtime.wording import option
from wordprint.serve import answers
from wordprint.serve.app import create_app
from wordprint.serve.connection import Connection
from wordprint.serve.guard import check_token
from wordprint.serve.limits import Limits
from wordprint.serve.questions import ToExplain, ToPredict

_BACKLOG, _SECONDS_TO_FINISH = 2048, 10
_FIRST_TEXT = "A first text, with “quotes”."


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple]:
    try:
        found = socket.getaddrinfo(host.removeprefix("[").removesuffix("]"), port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise SettingError(f"The host {host!r} is not an address. Give one such as 127.0.0.1, with no port.") from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, address


def listening(host: str, port: int, token: str | None) -> socket.socket:
    """An open socket. An address that other machines can reach is refused unless there is a token."""
    family, address = _resolve(host, port)
    check_token(address[0], token)
    try:
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        flag = option("port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "host")
        problem = os.strerror(error.errno or 0).lower()
        raise SettingError(
            f"Cannot listen on {address[0]}, port {address[1]}: {problem}. Choose another with {flag}."
        ) from None


def _not_cancelled(record: logging.LogRecord) -> bool:
    """Uvicorn says how many requests it cut off in stopping. A traceback for each adds nothing."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


@contextmanager
def _tuned() -> Iterator[None]:
    """A short request gives up the GIL dozens of times, and by default a long one keeps it for 5 ms each time.

    Freezing spares the collector a walk through the libraries' objects, during which nothing is answered.
    """
    interval, log = sys.getswitchinterval(), logging.getLogger("uvicorn.error")
    sys.setswitchinterval(0.0005)
    gc.freeze()
    log.addFilter(_not_cancelled)
    try:
        yield
    finally:
        log.removeFilter(_not_cancelled)
        gc.unfreeze()
        sys.setswitchinterval(interval)


def serve(
    model: Model,
    host: str = "127.0.0.1",
    port: int = 8000,
    *,
    token: str | None = None,
    limits: Limits | None = None,
    ready: Callable[[str], None] | None = None,
) -> None:
    """Answer until Ctrl-C or SIGTERM, then finish the requests in hand.

    Args:
        model: The model that answers.
        host, port: Where to listen. Port 0 takes a free one.
        token: What clients must send as `Authorization: Bearer TOKEN`. Any address but loopback needs one.
        limits: The bounds on one request, and on all that are held at once.
        ready: It is called with the server's URL once the server is listening.
    """
    with listening(host, port, token) as listener:
        app = create_app(model, host=listener.getsockname()[0], token=token, limits=limits)
        # Kernels and any encoder are loaded now, so that a fault shows at the start and no client waits for them.
        answers.predictions(model, [ToPredict([_FIRST_TEXT], 2, model.declining(0.9))])
        answers.explanation(model, ToExplain(_FIRST_TEXT, None))
        run(app, listener, limits or Limits(), ready)


def run(app: ASGIApp, listener: socket.socket, limits: Limits, ready: Callable[[str], None] | None) -> None:
    """Answer on the socket until Ctrl-C or SIGTERM. `ready` is first called with the URL."""

    class TimedConnection(Connection):
        seconds = limits.seconds

    config = uvicorn.Config(
        app,
        http=TimedConnection,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,  # A mistaken client may put its text in the URL.
        proxy_headers=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    if ready:
        name, port = listener.getsockname()[:2]
        ready(f"http://[{name}]:{port}" if listener.family == socket.AF_INET6 else f"http://{name}:{port}")
    server = uvicorn.Server(config)
    with _tuned():
        if not _in_event_loop():
            server.run([listener])
            return
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(server.run, [listener]).result()
            finally:
                server.should_exit = True


def _in_event_loop() -> bool:
    """Whether this thread already runs a loop, as a notebook's does, and so cannot start the server's."""
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
