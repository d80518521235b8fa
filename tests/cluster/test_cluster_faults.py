import socket
import sys
from pathlib import Path

import psutil
import pytest

from wordprint import cluster
from wordprint.cluster import connection, intake
from wordprint.errors import DataError


def refused(ran, *words):
    assert ran.status == 2 and "Traceback" not in ran.err
    assert all(word in ran.err.splitlines()[-1] for word in words), ran.err


def test_a_local_cluster_listens_on_loopback_only_and_keeps_to_its_limits(workers):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in family for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert not workers.cluster.scheduler.http_application.applications[1:]
    found = workers.scheduler_info()["workers"].values()
    assert [(each["nthreads"], each["memory_limit"]) for each in found] == [(1, 10**9)] * 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--recipe", "ngrams"], "is not a plain SVM"),
        (["--recipe", "bayes"], "--recipe fast"),
        (["--unit", "sentence"], "wordprint export"),
        (["--distil"], "Leave out --cluster"),
        (["--report", "a.html"], "evaluate --report"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused(cli, folder, flags, words):
    refused(cli("train", folder, "--cluster", "local", *flags), words)


def test_standard_input_is_refused(cli):
    refused(cli("train", "-", "--cluster", "local"), "must be files")


def test_without_dask_the_install_command_is_named(cli, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused(cli("train", folder, "--cluster", "local"), 'pip install ".[cluster]"')


def test_an_unreachable_scheduler(cli, folder, monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        refused(cli("train", folder, "--cluster", address), f"No Dask scheduler answers at {address}")
    refused(cli("train", folder, "--cluster", "nonsense://127.0.0.1"), "no address")


def test_a_worker_of_another_version(workers, cli, folder, tmp_path):
    (other := tmp_path / "wordprint-9.9.dist-info").mkdir()
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: wordprint\nVersion: 9.9\n")
    one, place = [min(workers.nthreads())], str(tmp_path)
    workers.run(lambda: sys.path.insert(0, place), workers=one)
    try:
        refused(cli("train", folder, "--cluster", workers.scheduler.address), one[0], "has wordprint 9.9")
    finally:
        workers.run(lambda: sys.path.remove(place), workers=one)


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
def test_a_worker_that_cannot_see_the_files(workers, cli, rows, write, tmp_path):
    write(tmp_path / "mine.csv", rows)
    ran = cli("train", "/proc/self/cwd/mine.csv", "--cluster", workers.scheduler.address)
    refused(ran, "cannot open /proc/self/cwd/mine.csv")


def test_a_bad_shard_is_named(workers, cli, rows, write, tmp_path):
    for at in range(2):
        write(tmp_path / "data" / f"{at}.csv", rows)
    call = ("train", "data", "--cluster", workers.scheduler.address)
    write(tmp_path / "data" / "2.csv", [*rows[:500], ("one", "cell", "too", "many")])
    refused(cli(*call), "2.csv, line 502")
    write(tmp_path / "data" / "2.csv", [row[::2] for row in rows], ("text", "group"))
    refused(cli(*call), "2.csv", "label")
    assert not Path("data.wordprint").exists()


def test_more_rows_than_the_client_has_room_for(workers, cli, folder, monkeypatch):
    monkeypatch.setattr(intake, "CLIENT_BYTES_A_ROW", 10**6)
    refused(cli("train", folder, "--cluster", workers.scheduler.address, "--memory", "500MB"), "500 rows", "--memory")


@pytest.mark.parametrize("bad", [3, 590])
def test_a_bad_date_is_cited_by_its_file_and_sheet_row(workers, rows, write, tmp_path, bad):
    """The first two files are read as one pack, and the last in several pieces."""
    dated = [(text, label, "soon" if at == bad else "2024-03-31") for at, (text, label, _) in enumerate(rows[:600])]
    for name, part in {"a": dated[:2], "b": dated[2:5], "c": dated[5:]}.items():
        write(tmp_path / "data" / f"{name}.csv", part, ("text", "label", "sent"))
    with pytest.raises(DataError, match="b.csv, row 3: 'soon'" if bad == 3 else "c.csv, row 587: 'soon'"):
        cluster.train(str(tmp_path / "data" / "*.csv"), workers, time="sent")
