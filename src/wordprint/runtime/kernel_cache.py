"""Keeping compiled kernels on disk. The cache only saves time, so no fault in it may stop a command.

This module extends private classes of Numba, which is why pyproject.toml bounds Numba's version.
The public `cache=True` has three faults and no hook for mending them: it imports the whole compiler before a load,
which is a third of a short command's time; it raises when a file is damaged or cannot be written; and it runs machine
code without checking that the code is intact.
"""

import pickle
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from wordprint.runtime import progress


class _WithChecksum(CompileResultCacheImpl):
    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        payload = dumps(super().reduce(compiled))
        return zlib.crc32(payload), payload

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, payload = stored
        if zlib.crc32(payload) != checksum:
            raise ValueError("wrong checksum")
        return super().rebuild(context, pickle.loads(payload))


class _Cache(FunctionCache):
    _impl_class = _WithChecksum

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Returning None makes Numba compile the kernel and save it again."""
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()  # Saving reads the index first, so a damaged one must go.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:  # The disk is full, or the index is damaged and could not be replaced.
            tell_not_kept()


def keep_on_disk(dispatcher: Any) -> None:
    """Do what `cache=True` does for a function that Numba compiles."""
    with suppress(RuntimeError):  # No folder can be written, as in a read-only container.
        dispatcher._cache = _Cache(dispatcher.py_func)


@cache
def tell_not_kept() -> None:
    """Tell the user, once in a process, that compiled code cannot be saved."""
    progress.announce(
        "Compiled code cannot be saved, so every run will compile it again. "
        "Set NUMBA_CACHE_DIR to a folder that can be written and has room."
    )
