"""Progress reports. The library prints nothing: a caller that wants to show progress installs a listener."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Listener(Protocol):
    def advance(self, stage: str, done: int, total: int | None) -> None: ...

    def announce(self, message: str) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send reports to `listener` inside the block; None silences them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def advance(stage: str, done: int = 0, total: int | None = None) -> None:
    """Report that `done` of `total` steps of a stage are finished."""
    if listener := _listener.get():
        listener.advance(stage, done, total)


def announce(message: str) -> None:
    """Say something that cannot wait for the result, such as the start of a download."""
    if listener := _listener.get():
        listener.announce(message)
