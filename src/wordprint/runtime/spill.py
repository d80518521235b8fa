"""Large arrays that move to disk, unasked, when they would not fit the memory budget.

A spilled array is a map of a temporary file that has no name, so the system removes it however the process ends.
Loops over such arrays call `release` as they go, which keeps only the part in use resident.
"""

import ctypes
import mmap
import os
import platform
import re
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import IO

import numpy as np

from wordprint.errors import SettingError, UnavailableError
from wordprint.runtime import progress, threads
from wordprint.runtime.wording import option

SMALLEST_BUDGET = 100 * 10**6
_SHARE_FOR_ARRAYS = 0.25  # The rest is for weights, look-up tables, work in progress and Python itself.
_ALWAYS_IN_MEMORY = 1 << 22  # An array of up to this many bytes is never moved to disk.
_JOINED_AT_ONCE = 100_000_000  # Pieces are joined this many bytes at a time.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass
class _Budget:
    size: int
    quiet_up_to: float
    """The peak past which the user is told. It is never below the peak that the process had before the job."""


_budget: ContextVar[_Budget | None] = ContextVar("memory", default=None)
_lock = RLock()
_maps: "weakref.WeakSet[mmap.mmap]" = weakref.WeakSet()
_held = 0


def bytes_in(size: str | int) -> int | None:
    """From a number or from text such as `2GB`, `500MB` or `1.5GiB`. It is None for anything else."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", str(size).strip().lower())
    return round(float(match[1]) * (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " ")) if match else None


def parse_size(size: str | int) -> int:
    """The bytes of a memory budget."""
    if (amount := bytes_in(size)) is None:
        raise SettingError(f"{size!r} is not an amount of memory. Write it as 2GB or 500MB.")
    if amount < SMALLEST_BUDGET:
        raise SettingError(f"A memory budget of {size} is too small. Give at least 100MB, with its unit.")
    return amount


def spell_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _share(of_machine: float, of_container: float) -> int:
    import psutil

    limits = [psutil.virtual_memory().total * of_machine]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max".
            limits.append(int(Path(path).read_text()) * of_container)
    return int(min(limits))


def budget() -> int:
    """The bytes that the current job may use: by default half the machine's, or four fifths of its container's."""
    return current.size if (current := _budget.get()) else _share(0.5, 0.8)


def capacity() -> int:
    """The bytes past which the system would end the job. A larger budget is taken at its word: there may be swap."""
    return max(_share(1, 1), budget())


def _peak() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _tell_if_over() -> None:
    with _lock:
        if not (current := _budget.get()) or _peak() <= current.quiet_up_to:
            return
        current.quiet_up_to = float("inf")
    progress.announce(
        f"Memory use has passed the budget of {spell_size(current.size)}. Texts and features go to disk, but the "
        "libraries, the weights and the bookkeeping of rows cannot. Fewer rows, labels or threads need less."
    )


@contextmanager
def limit(memory: str | int | None) -> Iterator[None]:
    """Use this budget inside the block. None changes nothing."""
    size = budget() if memory is None else parse_size(memory)
    inherited = _budget.get() if memory is None else None
    token = _budget.set(inherited or _Budget(size, max(size, _peak())))
    try:
        yield
        _tell_if_over()
    finally:
        _budget.reset(token)


def threads_that_fit(bytes_each: int) -> AbstractContextManager[None]:
    """Inside the block, run only as many tasks at once as half the budget has room for."""
    return threads.limit(max(min(threads.count(), budget() // 2 // max(bytes_each, 1)), 1))


def release() -> None:
    """Give the resident pages of spilled arrays back to the system. They are read again when next touched."""
    _tell_if_over()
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


def _fits(size: int) -> bool:
    return _held + size <= budget() * _SHARE_FOR_ARRAYS


def _touched(length: int, dtype: type) -> np.ndarray:
    """An array whose pages the system has handed over. That is slow in a virtual machine, so threads share it."""
    array: np.ndarray = np.empty(length, dtype)
    pages = array.view(np.uint8)[:: mmap.PAGESIZE]
    threads.run(lambda some: some.fill(0), np.array_split(pages, array.nbytes // _ALWAYS_IN_MEMORY + 1))
    return array


def folder() -> str:
    """Left to itself, tempfile passes over a TMPDIR that it cannot use, for a /tmp that may be held in memory."""
    return os.environ.get("TMPDIR") or tempfile.gettempdir()


@contextmanager
def writing(other_way_out: str) -> Iterator[None]:
    """Inside the block, a failure to write to the temporary folder gets a clear error."""
    try:
        yield
    except OSError as error:
        raise UnavailableError(
            f"{folder()}: what does not fit in memory cannot be written to this folder ({error.strerror}). "
            f"Set TMPDIR to a folder with room, or {other_way_out}."
        ) from None


def discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing tries the failed write again.
        file.close()


class Column:
    """A one-dimensional array of unknown length, built piece by piece."""

    def __init__(self, dtype: type, expected: int = 0, side_by_side: int = 2) -> None:
        """`side_by_side` is how many columns of this size are built at the same time.

        If the `expected` length fits the budget, pieces go straight into one array of that length, and need no joining.
        A close guess will do: further pieces are joined as usual.
        """
        self._side_by_side = side_by_side
        self._dtype: np.dtype = np.dtype(dtype)
        self._pieces: list[np.ndarray] = []
        self._file: IO[bytes] | None = None
        self._length = 0
        size = expected * self._dtype.itemsize
        self._room = _touched(expected, dtype) if size > _ALWAYS_IN_MEMORY and _fits(side_by_side * size) else None

    @property
    def _bytes(self) -> int:
        return self._length * self._dtype.itemsize

    def append(self, piece: np.ndarray) -> None:
        piece = np.ascontiguousarray(piece, self._dtype).reshape(-1)
        start, self._length = self._length, self._length + piece.size
        if self._room is not None and self._length <= len(self._room):
            self._room[start : self._length] = piece
            self._pieces = [self._room[: self._length]]
        else:
            self._room = None
            self._pieces.append(piece)
            # Joining the pieces copies them.
            if self._file or (self._bytes > _ALWAYS_IN_MEMORY and not _fits((self._side_by_side + 1) * self._bytes)):
                self._write()
        release()

    def _write(self) -> None:
        with writing(f"raise {option('memory')}"):
            if not self._file:
                self._file = tempfile.TemporaryFile(prefix="wordprint-", dir=folder())  # noqa: SIM115
                weakref.finalize(self, discard, self._file)
            for waiting in self._pieces:
                self._file.write(waiting.data)
            self._file.flush()
        self._pieces.clear()

    def finish(self) -> np.ndarray:
        if self._file:
            pages = mmap.mmap(self._file.fileno(), self._bytes)
            with _lock:
                _maps.add(pages)
            _trim_heap()
            return np.frombuffer(pages, self._dtype)
        if len(self._pieces) != 1:
            whole, starts = np.empty(self._length, self._dtype), np.cumsum([0, *map(len, self._pieces)])

            def move(place: int) -> None:
                whole[starts[place] : starts[place + 1]] = self._pieces[place]
                self._pieces[place] = whole[:0]  # Free each piece as it is copied.

            # A stretch at a time, so that the pieces and the whole are never both all in memory.
            for places in np.array_split(np.arange(len(self._pieces)), self._bytes // _JOINED_AT_ONCE + 1):
                threads.run(move, places.tolist())
                if self._bytes > _JOINED_AT_ONCE:
                    _trim_heap()
            self._pieces = [whole]
        return self._handed_over()[0]

    def finish_in_pieces(self) -> list[np.ndarray]:
        """The pieces as they were appended, which saves joining them; or one piece, if they are together already."""
        return [self.finish()] if self._file else self._handed_over()

    def _handed_over(self) -> list[np.ndarray]:
        """Count the pieces against the budget for as long as they live."""
        pieces, self._pieces = self._pieces, []
        if self._bytes > _ALWAYS_IN_MEMORY:
            _hold(self._bytes)
            weakref.finalize(pieces[0], _hold, -self._bytes)
        return pieces
