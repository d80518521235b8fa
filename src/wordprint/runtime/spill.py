"""Large arrays that move to disk, unasked, when they would not fit the memory budget.

A spilled array is a map of a temporary file that has no name, so the system removes it however the process ends.
Loops over such arrays call `release` as they go, which keeps only the part in use resident.
"""

import ctypes
import mmap
import platform
import re
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from threading import RLock
from typing import IO

import numpy as np

from wordprint.errors import SettingError
from wordprint.runtime import threads

SMALLEST_BUDGET = 100 * 10**6
_SHARE_FOR_ARRAYS = 0.25  # The rest is for weights, look-up tables, work in progress and Python itself.
_ALWAYS_IN_MEMORY = 1 << 22
_JOINED_AT_ONCE = 100_000_000
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

_budget: ContextVar[int | None] = ContextVar("memory", default=None)
_lock = RLock()
_maps: "weakref.WeakSet[mmap.mmap]" = weakref.WeakSet()
_held = 0


def parse_size(size: str | int) -> int:
    """Bytes, from a number or from text such as `2GB`, `500MB` or `1.5GiB`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if not match:
        raise SettingError(f"{size!r} is not an amount of memory. Write it as 2GB or 500MB.")
    amount = int(float(match[1]) * (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " "))
    if amount < SMALLEST_BUDGET:
        raise SettingError(f"A memory budget of {size} is too small. Give at least 100MB, with its unit.")
    return amount


def _default_budget() -> int:
    import psutil

    limits = [psutil.virtual_memory().total // 2]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max".
            limits.append(int(Path(path).read_text()) * 4 // 5)
    return min(limits)


def budget() -> int:
    """The bytes that the current job may use: by default half the machine's, or four fifths of its container's."""
    return _budget.get() or _default_budget()


@contextmanager
def limit(memory: str | int | None) -> Iterator[None]:
    """Use this budget inside the block. None changes nothing."""
    token = _budget.set(budget() if memory is None else parse_size(memory))
    try:
        yield
    finally:
        _budget.reset(token)


def release() -> None:
    """Give the resident pages of spilled arrays back to the system. They are read again when next touched."""
    if _maps and hasattr(mmap, "MADV_DONTNEED"):
        with _lock:
            for pages in _maps:
                pages.madvise(mmap.MADV_DONTNEED)


def _trim_heap() -> None:
    """glibc keeps freed blocks of a few MB unless it is asked for them."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _hold(size: int) -> int:
    global _held
    with _lock:
        _held += size
        return _held


class Column:
    """A one-dimensional array of unknown length, built piece by piece."""

    def __init__(self, dtype: type, rarely_read: bool = False) -> None:
        """A large column that will be rarely read goes to disk even when it would fit."""
        self._rarely_read = rarely_read
        self._dtype: np.dtype = np.dtype(dtype)
        self._pieces: list[np.ndarray] = []
        self._file: IO[bytes] | None = None
        self._sizes: list[int] = []
        self._bytes = 0

    def append(self, piece: np.ndarray) -> None:
        self._pieces.append(np.ascontiguousarray(piece, self._dtype).reshape(-1))
        self._sizes.append(self._pieces[-1].size)
        self._bytes += self._pieces[-1].nbytes
        # Columns are often built two at a time, and joining the pieces copies them.
        crowded = _held + 3 * self._bytes > budget() * _SHARE_FOR_ARRAYS if self._bytes > _ALWAYS_IN_MEMORY else False
        if not self._file and (crowded or (self._rarely_read and self._bytes > _JOINED_AT_ONCE)):
            self._file = tempfile.TemporaryFile(prefix="wordprint-")  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        if self._file:
            for waiting in self._pieces:
                self._file.write(waiting.data)
            self._pieces.clear()
        release()

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    def finish(self) -> np.ndarray:
        if self._file:
            self._file.flush()
            pages = mmap.mmap(self._file.fileno(), self._bytes)
            with _lock:
                _maps.add(pages)
            return np.frombuffer(pages, self._dtype)
        if len(self._pieces) != 1:
            whole, starts = np.empty(sum(self._sizes), self._dtype), np.cumsum([0, *self._sizes])

            def move(place: int) -> None:
                whole[starts[place] : starts[place + 1]] = self._pieces[place]
                self._pieces[place] = whole[:0]  # Free each piece as it is copied.

            # A stretch at a time, so that the pieces and the whole are never both all in memory.
            for places in np.array_split(np.arange(len(self._pieces)), self._bytes // _JOINED_AT_ONCE + 1):
                threads.run(move, places)
                if self._bytes > _JOINED_AT_ONCE:
                    _trim_heap()
            self._pieces = [whole]
        return self._handed_over()[0]

    def finish_in_pieces(self) -> list[np.ndarray]:
        """The pieces as they were appended, which saves joining them; or one piece, if they are on disk."""
        return [self.finish()] if self._file else self._handed_over()

    def _handed_over(self) -> list[np.ndarray]:
        """Count the pieces against the budget for as long as they live."""
        pieces, self._pieces = self._pieces, []
        if self._bytes > _ALWAYS_IN_MEMORY:
            _hold(self._bytes)
            weakref.finalize(pieces[0], _hold, -self._bytes)
        return pieces
