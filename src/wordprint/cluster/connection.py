"""Reaching a Dask cluster, running tasks on it, and putting its failures in plain words.

Every task is a pure function of files and of values that the scheduler keeps. Nothing is scattered and nothing is
changed in place, so Dask can compute again whatever a lost worker held.
"""

import logging
import os
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from wordprint.errors import SettingError, UnavailableError
from wordprint.runtime import progress, spill, threads
from wordprint.runtime.process_settings import ProcessSetting
from wordprint.runtime.wording import at_command_line, names_flags, option

Future = Any
"""A `distributed.Future`: a value on a worker."""

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 5, 60
_LEAST_WORKER_MEMORY = 500 * 10**6

_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "100GB"}  # Weights go through the scheduler by design.
_LOCAL_SETTINGS = {
    # Dask's servers always open a port for HTTP. With no routes it answers nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # A worker over its budget spills to disk. Pausing it would stall the job for good.
    "distributed.worker.memory.pause": False,
    "distributed.worker.memory.terminate": False,
    "distributed.worker.profile.enabled": False,
    # No dashboard reads what these measure, and at Dask's own intervals they take a share of every core.
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "10s",
    # Dask has glibc hand freed memory straight back, and every round would then fault its arrays in again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
    "distributed.nanny.pre-spawn-environ.MALLOC_ARENA_MAX": 1,
}
# Ctrl-C reaches every process of the terminal. The client stops the workers, which would each print a traceback.
_LEAVE_INTERRUPTS = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"

_dask_settings = ProcessSetting()


def _on_one_thread(flags: bool, function: Callable[..., Any], *arguments: Any) -> Any:
    """Dask runs one task on each thread of a worker. Its messages name flags or keywords, as the client's do."""
    with threads.limit(1), at_command_line(flags):
        return function(*arguments)


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True, eq=False)
class Cluster:
    client: Any
    """The `distributed.Client`."""

    def submit(self, function: Callable[..., Any], *arguments: Any, near: str | None = None) -> Future:
        """Futures among the arguments, or in lists there, arrive as their values. `near` is a worker to prefer."""
        key = f"wordprint_{function.__name__.strip('_')}-{uuid.uuid4().hex}"
        where = {"workers": [near], "allow_other_workers": True} if near else {}
        return self.client.submit(_on_one_thread, names_flags(), function, *arguments, key=key, **where)

    def share(self, value: Any, near: str | None = None) -> Future:
        """A value for many tasks. It is sent once, and workers copy it from each other."""
        return self.submit(_same, value, near=near)

    def results(self, futures: Sequence[Future], stage: str) -> Iterator[Any]:
        """In order, so that of several faults the same one is always reported."""
        for done, future in enumerate(futures):
            progress.advance(stage, done, len(futures))
            yield future.result()

    def workers(self) -> dict[str, dict[str, Any]]:
        """By address, with `nthreads` and `memory_limit` among the keys."""
        return self.client.scheduler_info(n_workers=-1)["workers"]

    def homes(self, futures: Sequence[Future]) -> list[str | None]:
        """A worker for each value, once all are computed: one that holds it, unless that has its share already."""
        from distributed import wait

        with self.client.as_current():
            wait(futures)
        holders, slots = self.client.who_has(futures), self.client.nthreads()
        room = {name: -(-len(futures) * count // sum(slots.values())) for name, count in sorted(slots.items())}
        homes: list[str | None] = [None] * len(futures)
        for anywhere in (False, True):
            for at, future in enumerate(futures):
                able = room if anywhere else [name for name in holders.get(future.key, ()) if room.get(name)]
                if able and not homes[at]:
                    homes[at] = home = max(able, key=room.__getitem__)
                    room[home] -= 1
        return homes


@contextmanager
def connect(cluster: Any) -> Iterator[Cluster]:
    """`cluster` is a scheduler's address, "local" for worker processes on this machine, or a `distributed.Client`.

    A local cluster keeps to the threads and memory in force, and is stopped at the end. Any other is left running.
    """
    try:
        import dask
        import distributed
    except ImportError:
        raise UnavailableError('A cluster needs Dask. In a clone of wordprint, run: pip install ".[cluster]"') from None
    from distributed.comm import CommClosedError

    with ExitStack() as stack:
        stack.enter_context(_dask_settings.changed(lambda: dask.config.set(_SETTINGS)))
        if isinstance(cluster, Cluster | distributed.Client):
            connected = cluster if isinstance(cluster, Cluster) else Cluster(cluster)
        else:
            connected = Cluster(stack.enter_context(_local() if cluster == "local" else _remote(str(cluster))))
        try:
            _check_installations(connected.client)
            yield connected
        except distributed.KilledWorker:
            raise UnavailableError(
                "One task ended several workers in turn, most likely for lack of memory. Give each worker more."
            ) from None
        except Exception as error:
            # Which error a lost scheduler gives depends on the call that notices it.
            if connected.client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise UnavailableError("The connection to the Dask scheduler was lost. See its log, and retry.") from None


@contextmanager
def _environment_restored() -> Iterator[None]:
    """Dask passes variables such as `OMP_NUM_THREADS=1` to its workers by setting them in this process."""
    import dask

    names = ["PYTHONHASHSEED", *dask.config.get("distributed.nanny.pre-spawn-environ")]
    before = {name: os.environ.get(name) for name in names}
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _local() -> Iterator[Any]:
    import dask
    from distributed import Client, LocalCluster

    progress.advance("Starting workers")
    # Half of the budget stays with this process, which holds the weights and the labels.
    memory = spill.budget() // 2
    count = max(min(threads.count(), memory // _LEAST_WORKER_MEMORY), 1)
    with (
        tempfile.TemporaryDirectory(prefix="wordprint-") as folder,
        # Without a temporary directory of its own, Dask leaves a folder of locks behind.
        _dask_settings.changed(lambda: dask.config.set(_LOCAL_SETTINGS | {"temporary-directory": folder})),
        _dask_settings.changed(_environment_restored),
        LocalCluster(
            n_workers=count,
            threads_per_worker=threads.count() // count,
            memory_limit=memory // count,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=folder,
            preload=[_LEAVE_INTERRUPTS],
            silence_logs=logging.CRITICAL,
        ) as local,
        Client(local, set_as_default=False, direct_to_workers=True) as client,
    ):
        yield client


@contextmanager
def _remote(address: str) -> Iterator[Any]:
    from distributed import Client
    from distributed.utils import silence_logging_cmgr

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError):
        raise SettingError(f"{address!r} is no address of a Dask scheduler. Write tcp://HOST:8786, or local.") from None
    except OSError:
        raise UnavailableError(
            f"No Dask scheduler answers at {address}. Run `dask scheduler`, or use {option('cluster', 'local')}."
        ) from None
    with _dask_settings.changed(lambda: silence_logging_cmgr(logging.CRITICAL)), client:
        yield client


def _check_installations(client: Any) -> None:
    """Asked through the standard library, which answers even where wordprint is missing."""
    if not client.nthreads():
        progress.announce("The scheduler has no workers yet. Waiting for one.")
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise UnavailableError(
                f"No worker joined in {_FIRST_WORKER_SECONDS} s. Start one with: dask worker {client.scheduler.address}"
            ) from None
    found = {f"The worker {name}": it for name, it in client.run(version, "wordprint", on_error="return").items()}
    try:
        found["The scheduler"] = client.run_on_scheduler(version, "wordprint")
    except ImportError as error:
        found["The scheduler"] = error
    for who, theirs in found.items():
        if theirs != version("wordprint") and not isinstance(theirs, OSError):  # A worker that has just died.
            has = f"wordprint {theirs}" if isinstance(theirs, str) else "no wordprint"
            raise UnavailableError(f"{who} has {has}, and this is {version('wordprint')}. Install the same one there.")
