"""Running kernels on threads. Work is cut by its size, never by the thread count, so results do not depend on it."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from threading import Event
from typing import TypeVar

from wordprint.errors import SettingError
from wordprint.runtime import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def count() -> int:
    """The number of threads that the current job may use: by default, what its affinity and CPU quota allow."""
    if threads := _limit.get():
        return threads
    from joblib import cpu_count

    return cpu_count()


@contextmanager
def limit(threads: int | None) -> Iterator[None]:
    """Use this many threads inside the block. None changes nothing."""
    if threads is not None and threads < 1:
        raise SettingError(f"threads must be 1 or more, not {threads}.")
    token = _limit.set(threads or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def stop_if_abandoned() -> None:
    """For a long task to call now and then. Ctrl-C reaches only the main thread, which waits for its tasks to end."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError


def run_cancellable(function: Callable[[], Result]) -> Result:
    """Run a long job on a thread of its own. Ctrl-C then stops it only where it calls `stop_if_abandoned`."""
    context, abandoned = copy_context(), _abandoned.get() or Event()
    context.run(_abandoned.set, abandoned)
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(context.run, function).result()
        except KeyboardInterrupt:
            abandoned.set()
            raise


def stream(function: Callable[[Item], Result], items: Iterable[Item], ahead: int = 0) -> Generator[Result, None, None]:
    """Yield `function(item)` in order, working `ahead` items ahead of the consumer: by default, two a thread.

    With 1, items are worked on one after another, so that making, working on and using them form a pipeline.

    A task that itself asks for threads runs its work in place, so nesting never oversubscribes the machine.
    """
    # A single item needs no threads, which spares a short command the import that counting them takes.
    rest = iter(items)
    first = [] if _limit.get() == 1 else list(islice(rest, 2))
    workers, items = count() if len(first) == 2 else 1, chain(iter(first), rest)
    del first  # An item may be large, and should be freed when it is done.
    if workers == 1:
        yield from map(function, items)
        return

    def task(item: Item) -> Result:
        _limit.set(1)
        _abandoned.set(abandoned)
        return function(item)

    pool, abandoned = ThreadPoolExecutor(min(workers, ahead or workers)), Event()
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, task, item))
            if len(pending) > (ahead or 2 * workers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def run(function: Callable[[Item], Result], items: Iterable[Item], stage: str | None = None) -> list[Result]:
    """`function(item)` for every item, in order. With `stage`, each finished item is reported as progress."""
    jobs = list(items)
    results = []
    if stage:
        progress.advance(stage, 0, len(jobs))
    for result in stream(function, jobs):
        results.append(result)
        if stage:
            progress.advance(stage, len(results), len(jobs))
    return results
