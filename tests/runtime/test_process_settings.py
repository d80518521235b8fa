"""Jobs leave the caller's process as they found it, even when they overlap on threads."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import wordprint
from wordprint.runtime import progress, spill, threads


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture
def two_blas_threads(tickets):
    wordprint.train(tickets.path, recipe="fast")  # Loads every BLAS that training uses.
    with ThreadPoolExecutor(1) as pool:  # threadpoolctl reserves the setting for a thread for as long as that lives.
        limiter = pool.submit(threadpool_limits, 2, "blas").result()
    yield
    with limiter:
        pass


def test_overlapping_trainings_keep_their_own_limits_and_restore_blas(tickets, two_blas_threads):
    first_in, second_in, first_out = Event(), Event(), Event()
    seen = {}

    def train(memory, inside, go_on):
        def advance(stage, done, total):
            if stage == "Cross-validating" and not inside.is_set():
                inside.set()
                assert go_on.wait(60)
                seen[memory] = blas_threads(), spill.budget()

        with progress.listening(SimpleNamespace(advance=advance, announce=print)):
            wordprint.train(tickets.path, recipe="fast", threads=1, memory=memory)

    budget = spill.budget()
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(train, "1GB", first_in, second_in)
        assert first_in.wait(60)
        second = pool.submit(train, "2GB", second_in, first_out)
        first.result()
        first_out.set()
        second.result()
    assert seen == {"1GB": ({1}, 10**9), "2GB": ({1}, 2 * 10**9)}
    assert (blas_threads(), spill.budget()) == ({2}, budget)


def test_the_thread_count_keeps_to_what_joblib_allows(monkeypatch):
    """joblib reads a container's CPU quota. A test cannot set one, but this variable lowers the same figure."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert threads.count() == 1
    with threads.limit(3):
        assert threads.count() == 3


LOCAL_CLUSTER = """
import os, dask, distributed  # Importing distributed adds its defaults to Dask's settings.
from wordprint.cluster import connect
from wordprint.runtime.limits import limits

def state():
    names = ("OMP_NUM_THREADS", "PYTHONHASHSEED", "MALLOC_TRIM_THRESHOLD_")
    settings = ("temporary-directory", "distributed.worker.memory.pause")
    return [os.getenv(name) for name in names], [dask.config.get(name) for name in settings]

before = state()
with limits(1, None), connect("local") as cluster:
    print(cluster.submit(os.getenv, "OMP_NUM_THREADS").result())
print(state() == before)
"""


def test_a_local_cluster_leaves_the_environment_and_dask_as_they_were(monkeypatch):
    """It runs in a process of its own, since the cluster of other tests may still be open in this one."""
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    ran = subprocess.run([sys.executable, "-c", LOCAL_CLUSTER], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["1", "True"]
