"""The threads and memory that one job may use."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from wordprint.runtime import spill
from wordprint.runtime import threads as _threads
from wordprint.runtime.process_settings import ProcessSetting

_blas_threads = ProcessSetting()


@contextmanager
def limits(threads: int | None = None, memory: str | int | None = None) -> Iterator[None]:
    """None keeps the limit that is already in force, or else the machine's."""
    with _threads.limit(threads), spill.limit(memory):
        yield


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS adds in an order that depends on its thread count. Held to one, it gives the same result on any number."""
    from threadpoolctl import threadpool_limits

    one_thread = partial(threadpool_limits, 1, user_api="blas")
    # OpenBLAS has one limit for the whole process. MKL has one for each thread, so the limit is set on this one too.
    with _blas_threads.changed(one_thread), one_thread():
        yield


def load_scipy_blas() -> None:
    """Load the BLAS that SciPy brings. A `serial_blas` block that is open already then holds that one too."""
    import_module("scipy.linalg")
    with serial_blas():
        pass
