"""Two Dask workers against one process, and what larger jobs would cost.

python -m benchmarks.cluster DATA_DIR [accuracy | times | rates]
"""

import math
import os
import signal
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.csv
from distributed import get_task_stream

import wordprint
from benchmarks import pages
from benchmarks.measure import timed
from wordprint import cluster
from wordprint.cluster import intake, shards
from wordprint.cluster.svm import STAGE
from wordprint.io.options import ReadOptions
from wordprint.runtime import progress
from wordprint.runtime.limits import limits
from wordprint.training.splits import plan_splits

SHARDS, SHORT_ROWS, SMALL_PIECE_BYTES = 6, 400_000, 10**6
JOBS = (("100 GB", 100e9, 8), ("1 TB", 1e12, 64))  # With so many workers.
CORES, LINK_BYTES_A_SECOND, FULL_VOCABULARY = 8, 1.25e9, 1_000_000


class Rounds:
    """Counts rounds, and kills a worker in the fifth if given one."""

    def __init__(self, victim: int | None = None) -> None:
        self.victim, self.count = victim, 0

    def advance(self, stage: str, done: int, total: int | None) -> None:
        if stage == STAGE:
            self.count += 1
            if self.victim and self.count == 5:
                os.kill(self.victim, signal.SIGKILL)

    def announce(self, message: str) -> None:
        pass


@dataclass(frozen=True)
class Rates:
    """Seconds are of one core. The first five are for a byte of input."""

    reading: float
    solving: float
    """In one round."""
    predicting: float
    matrix: float
    rows: float
    rounds: int
    """With the input cut into this many `pieces`."""
    pieces: float
    weights: float
    """The bytes of the weights in a mean round, at a full vocabulary."""
    census: float
    client_task: float
    client_row: float
    client_row_bytes: float


def totals(stream) -> tuple[Counter, Counter]:
    """Seconds and bytes of results, by the name of the task."""
    seconds, sizes = Counter(), Counter()
    for task in stream.data:
        name = task["key"].split("-")[0].removeprefix("wordprint_")
        seconds[name] += sum(each["stop"] - each["start"] for each in task["startstops"] if each["action"] == "compute")
        sizes[name] += task["nbytes"]
    return seconds, sizes


def cut(data: Path, folder: Path, by_label: bool = False) -> Path:
    table = wordprint.read(data / "blog_posts" / "train.csv").table.select(["text", "label", "group"])
    table = table.sort_by("label") if by_label else table
    size = -(-len(table) // SHARDS)
    folder.mkdir()
    for at in range(SHARDS):
        pyarrow.csv.write_csv(table.slice(at * size, size), folder / f"{at}.csv")
    return folder


def client_costs(workers: cluster.Cluster, path: Path) -> tuple[float, float, float]:
    """The client's seconds for a task and for a row, and its peak bytes for a row, on rows of six random words."""
    start = time.process_time()
    workers.client.gather([workers.submit(abs, number) for number in range(300)])
    a_task = (time.process_time() - start) / 300
    letters = np.random.default_rng(0).integers(97, 123, (SHORT_ROWS, 30), np.uint8)
    letters[:, 4::5] = 32
    writers = np.arange(SHORT_ROWS) // 35
    columns = {"text": letters.view("S30")[:, 0].astype(str), "label": writers % 2, "group": 10**7 + writers}
    pyarrow.csv.write_csv(pa.table(columns), path)
    tracemalloc.start()
    start = time.thread_time()
    with limits(threads=1):
        plan_splits(intake.prepare(workers, path, ReadOptions(), 0, lambda _: wordprint.load_recipe("fast")), 1)
    seconds, peak = time.thread_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return a_task, seconds / SHORT_ROWS, peak / SHORT_ROWS


def _minutes(seconds: float) -> str:
    return f"{seconds / 60:,.0f} min" if seconds >= 60 else "under 1 min"


def estimate(rates: Rates, size: float, workers: int) -> dict[str, str]:
    cores, rows, pieces = workers * CORES, rates.rows * size, size / shards.PIECE_BYTES
    rounds = rates.rounds * (pieces / rates.pieces) ** (1 / 3)
    # Weights fan out by doubling, and each level of the tree of sums takes in seven.
    network = rounds * rates.weights * (math.log2(workers) + 7 * math.ceil(math.log(workers, 8))) / LINK_BYTES_A_SECOND
    tasks = 13 * pieces + rounds * (pieces / 8 * (2 + 1 / 7) + workers)
    seconds = {
        "Read, hash and count": rates.reading * size / cores + rates.census,
        "Passes": rounds * rates.solving * size / cores,
        "Network": network,
        "Client: duplicates and folds": rates.client_row * rows,
        "Scheduling": rates.client_task * tasks,
    }
    total = sum(seconds.values())
    return {
        "Workers": f"{workers} of {CORES} cores",
        "Rows": f"{rows / 1e6:,.0f} million",
        "Rounds": f"{rounds:,.0f}",
        **{name: _minutes(value) for name, value in seconds.items()},
        "**Training**": f"**{total / 60:,.0f} min, {total * cores / 3600:,.0f} core-hours**",
        "Sent in a round, mean": f"{2 * workers * rates.weights / 1e9:.1f} GB",
        "Matrix on each worker": f"{rates.matrix * size / workers / 1e9:,.0f} GB",
        "Client memory, by the row limit": f"{intake.CLIENT_BYTES_A_ROW * rows / 1e9:,.0f} GB",
        "Predicting as much, workers' time": _minutes(rates.predicting * size / cores),
    }


def trained(folder: Path, workers: cluster.Cluster, victim: int | None = None) -> tuple[wordprint.Model, int]:
    """The model, and the rounds of its three fits together."""
    with progress.listening(rounds := Rounds(victim)):
        return cluster.train(folder, workers, recipe="fast"), rounds.count


def in_small_pieces(folder: Path, workers: cluster.Cluster) -> tuple[wordprint.Model, int]:
    with mock.patch.object(shards, "PIECE_BYTES", SMALL_PIECE_BYTES):
        return trained(folder, workers)


def accuracy(data: Path, scratch: Path, workers: cluster.Cluster) -> None:
    folder, by_label = cut(data, scratch / "shards"), cut(data, scratch / "sorted", by_label=True)
    runs = {
        "One process": (wordprint.train(folder, recipe="fast"), ""),
        "2 workers": trained(folder, workers),
        "2 workers, shards sorted by label": trained(by_label, workers),
        "2 workers, pieces of 1 MB": in_small_pieces(folder, workers),
        "2 workers, one killed": trained(folder, workers, min(workers.client.run(os.getpid).values())),
    }
    test = wordprint.read(data / "blog_posts" / "test.csv")
    first, calm, *_, killed = answers = [model.predict(test) for model, _ in runs.values()]
    rows = [
        [
            name,
            f"{100 * np.mean(np.array(test.labels) == found.labels):.2f}",
            f"{np.mean(np.array(first.labels) == found.labels):.1%}",
            f"{100 * model.summary.estimate.accuracy:.2f}",
            model.summary.members[0].setting,
            rounds,
        ]
        for (name, (model, rounds)), found in zip(runs.items(), answers, strict=True)
    ]
    rows[-1][0] += f" ({'the same' if np.array_equal(calm.probabilities, killed.probabilities) else 'other'} scores)"
    header = ["Run", "Test accuracy", "Answers as one process", "Hold-out estimate", "Chosen", "Rounds"]
    pages.fill("cluster", "accuracy", header, rows)


def times(data: Path, scratch: Path, workers: cluster.Cluster) -> None:
    folder, by_label = cut(data, scratch / "shards"), cut(data, scratch / "sorted", by_label=True)
    calls = {
        "One process, 2 threads": lambda: wordprint.train(folder, recipe="fast"),
        "2 workers": lambda: trained(folder, workers),
        "2 workers, shards sorted by label": lambda: trained(by_label, workers),
    }
    first, *_ = seconds = [timed(call, 5)[0] for call in calls.values()]
    rows = [[name, f"{each:.1f}", f"{each / first:.1f}"] for name, each in zip(calls, seconds, strict=True)]
    pages.fill("cluster", "times", ["Run", "Seconds", "Times one process"], rows)


def rates(data: Path, scratch: Path, workers: cluster.Cluster) -> None:
    folder = cut(data, scratch / "shards")
    size, many_rounds = sum(path.stat().st_size for path in folder.iterdir()), in_small_pieces(folder, workers)[1]
    with get_task_stream(workers.client) as training:
        model, rounds = trained(folder, workers)
    with get_task_stream(workers.client) as predicting:
        list(cluster.predict_batches(model, folder, workers))
    (seconds, sizes), (a_task, a_row, row_bytes) = totals(training), client_costs(workers, scratch / "short.csv")
    per_text = ("read", "usable_texts", "outline", "clean", "count", "weigh", "squares", "scale")
    growth = FULL_VOCABULARY / len(model.ensemble.extractors[0].extractor.keys)
    found = Rates(
        reading=sum(seconds[name] for name in per_text) / size,
        solving=seconds["pass"] / size / rounds,
        predicting=sum(totals(predicting)[0].values()) / size,
        matrix=sizes["weigh"] / size,
        rows=model.summary.rows / size,
        rounds=many_rounds,
        pieces=size / SMALL_PIECE_BYTES,
        weights=sizes["getitem"] / len(workers.workers()) * growth / rounds,
        census=seconds["census"],
        client_task=a_task,
        client_row=a_row,
        client_row_bytes=row_bytes,
    )
    measured = {
        "Read, hash, clean, count and weigh": f"{1e-6 / found.reading:.1f} MB a second a core",
        "Choose the vocabulary": f"{found.census:.1f} s",
        "The pass of a round, mean": f"{1e-6 / found.solving:.0f} MB a second a core",
        "Weights in a round, mean": f"{found.weights / growth / 1e6:.1f} MB",
        "Feature matrix": f"{found.matrix:.1f} bytes for each byte of input",
        "Predict": f"{1e-6 / found.predicting:.1f} MB a second a core",
        "Client and scheduler, a task": f"{1e3 * found.client_task:.1f} ms",
        "Client, a row": f"{1e6 * found.client_row:.1f} µs, {found.client_row_bytes:.0f} bytes at the peak",
    }
    pages.fill("cluster", "rates", ["Step", "Measured"], list(measured.items()))
    jobs = [estimate(found, total, count) for _, total, count in JOBS]
    lines = [[name, *(job[name] for job in jobs)] for name in jobs[0]]
    pages.fill("cluster", "estimate", ["Estimate", *(name for name, *_ in JOBS)], lines)


if __name__ == "__main__":
    for table in (accuracy, times, rates):
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as path, limits(threads=2), cluster.connect("local") as local:
                table(Path(sys.argv[1]), Path(path), local)
