"""Changing a library's process-wide setting for the length of a job, when jobs may overlap on threads.

If each job restored what it had found, the first to end would undo the setting under the second, and the second would
then restore the first one's value for good.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Lock
from typing import Any


class ProcessSetting:
    """Changes stay until the last job that made one has ended, and are then undone in reverse order."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._jobs = 0
        self._changes = ExitStack()

    @contextmanager
    def changed(self, change: Callable[[], AbstractContextManager[Any]]) -> Iterator[None]:
        with ExitStack() as job:
            with self._lock:
                if not self._jobs:
                    # One thread makes and undoes every change, since threadpoolctl ignores any other.
                    self._thread = ThreadPoolExecutor(1)
                self._jobs += 1
                job.callback(self._leave)
                self._thread.submit(lambda: self._changes.enter_context(change())).result()
            yield

    def _leave(self) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                with self._thread:
                    self._thread.submit(self._changes.close).result()
