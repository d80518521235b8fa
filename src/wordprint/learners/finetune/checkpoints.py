"""Where an unfinished fine-tuning is kept, so that the same command can take it up again."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import numpy as np

_KEPT_SECONDS = 14 * 24 * 3600  # A run that is not resumed within two weeks is taken to be abandoned.

_in_use: ContextVar[list[Path] | None] = ContextVar("checkpoints", default=None)


def path_for(settings: object, arrays: Iterable[np.ndarray]) -> Path:
    """A file in the user's cache, named for all that a fit depends on, so that a stale one is never found."""
    digest = hashlib.sha256(repr(settings).encode())
    for array in arrays:
        digest.update(repr(array.shape).encode() + array.tobytes())
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "wordprint", "checkpoints")
    with suppress(OSError):  # If the folder cannot be used, that is reported when a checkpoint is first written.
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for old in folder.glob("*.pt"):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                old.unlink()
    path = folder / f"{digest.hexdigest()[:24]}.pt"
    if (paths := _in_use.get()) is not None:
        paths.append(path)
    return path


@contextmanager
def removed_on_success() -> Iterator[None]:
    """Remove the checkpoints of the block's fits if it ends well. Where blocks are nested, the outermost decides."""
    if _in_use.get() is not None:
        yield
        return
    paths: list[Path] = []
    token = _in_use.set(paths)
    try:
        yield
    finally:
        _in_use.reset(token)
    for path in paths:
        with suppress(OSError):
            path.unlink()
