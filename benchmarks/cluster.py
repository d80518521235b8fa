"""Two Dask workers against one process, and what larger jobs would cost: python -m benchmarks.cluster DATA_DIR"""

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

import numpy as np
import psutil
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

SHARDS, SHORT_ROWS = 6, 400_000
JOBS = (("100 GB", 100e9, 8), ("1 TB", 1e12, 64))  # With so many workers.
CORES, LINK_BYTES_A_SECOND, FULL_VOCABULARY = 8, 1.25e9, 1_000_000


class Rounds:
    """Counts rounds and the bytes on loopback during them, and kills a worker if given one."""

    def __init__(self, victim: int | None = None) -> None:
        self.victim, self.count, self.sent, self._before = victim, 0, [], 0

    def advance(self, stage: str, done: int, total: int | None) -> None:
        if stage == STAGE:
            now = next(it for name, it in psutil.net_io_counters(True).items() if name.startswith("lo")).bytes_sent
            self.sent += [now - self._before] * (done > 1)
            self._before, self.count = now, self.count + 1
            if self.victim and self.count == 10:
                os.kill(self.victim, signal.SIGKILL)

    def announce(self, message: str) -> None:
        pass


@dataclass(frozen=True)
class Rates:
    """Seconds are of one core. The first five are for a byte of input."""

    reading: float
    solving: float
    predicting: float
    matrix: float
    rows: float
    rounds: int
    weights: float
    """The bytes of one copy of the weights, summed over the rounds, at a full vocabulary."""
    census: float
    client_round: float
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


def cut(source: Path, folder: Path) -> Path:
    table = wordprint.read(source).table.select(["text", "label", "group"])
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
        plan_splits(intake.prepare(workers, path, ReadOptions(), 0), 1)
    seconds, peak = time.thread_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return a_task, seconds / SHORT_ROWS, peak / SHORT_ROWS


def estimate(rates: Rates, size: float, workers: int) -> dict[str, str]:
    cores, rows, pieces = workers * CORES, rates.rows * size, size / shards.PIECE_BYTES
    # Weights fan out by doubling. Sums are twice their size, and each level of the tree takes in seven.
    network = rates.weights * (2 + math.log2(workers) + 14 * math.ceil(math.log(workers, 8))) / LINK_BYTES_A_SECOND
    tasks = 12 * pieces + rates.rounds * (pieces / 8 + workers) * 8 / 7
    seconds = {
        "Read, hash and count": rates.reading * size / cores + rates.census,
        "Gradients": rates.solving * size / cores,
        "Network": network,
        "Client: duplicates and folds": rates.client_row * rows,
        "Client: steps and scheduling": rates.client_round * rates.rounds + rates.client_task * tasks,
    }
    total = sum(seconds.values())
    return {
        "Workers": f"{workers} of {CORES} cores",
        "Rows": f"{rows / 1e6:,.0f} million",
        **{name: f"{value / 60:,.0f} min" for name, value in seconds.items()},
        "**Training**": f"**{total / 60:,.0f} min, {total * cores / 3600:,.0f} core-hours**",
        "Sent in a round, mean": f"{3 * workers * rates.weights / rates.rounds / 1e9:.1f} GB",
        "Matrix on each worker": f"{rates.matrix * size / workers / 1e9:,.0f} GB",
        "Client memory, by the row limit": f"{intake.CLIENT_BYTES_A_ROW * rows / 1e9:,.0f} GB",
        "Predicting as much, workers' time": f"{rates.predicting * size / cores / 60:,.0f} min",
    }


def main(data: Path) -> None:
    test = data / "blog_posts" / "test.csv"
    with tempfile.TemporaryDirectory() as scratch, limits(threads=2):
        folder = cut(data / "blog_posts" / "train.csv", Path(scratch, "shards"))
        size = sum(path.stat().st_size for path in folder.iterdir())
        runs = {"In memory, 2 threads": timed(lambda: wordprint.train(folder, recipe="fast"))}
        with cluster.connect("local") as workers:
            start = time.thread_time()
            with get_task_stream(workers.client) as training, progress.listening(rounds := Rounds()):
                runs["2 workers"] = _, model = timed(lambda: cluster.train(folder, workers, recipe="fast"))
            client = time.thread_time() - start
            with get_task_stream(workers.client) as predicting:
                list(cluster.predict_batches(model, folder, workers))
            a_task, a_row, row_bytes = client_costs(workers, Path(scratch, "short.csv"))
            with progress.listening(Rounds(victim=min(workers.client.run(os.getpid).values()))):
                runs["2 workers, one killed"] = timed(lambda: cluster.train(folder, workers, recipe="fast"))

    answers = {name: each.predict(test) for name, (_, each) in runs.items()}
    truth, (first, calm, killed) = np.array(wordprint.read(test).labels), answers.values()
    rows = [
        [
            name,
            f"{100 * np.mean(truth == answers[name].labels):.2f}",
            f"{np.mean(np.array(first.labels) == answers[name].labels):.1%}",
            f"{100 * each.summary.estimate.accuracy:.2f}",
            each.summary.members[0].setting,
            f"{seconds:.0f}",
        ]
        for name, (seconds, each) in runs.items()
    ]
    rows[-1][0] += f" ({'the same' if np.array_equal(calm.probabilities, killed.probabilities) else 'other'} scores)"
    header = ["Run", "Test accuracy", "Answers as in memory", "Hold-out estimate", "Chosen", "Seconds"]
    pages.fill("cluster", "accuracy", header, rows)

    seconds, sizes = totals(training)
    per_text = ("read", "usable_texts", "outline", "clean", "count", "weigh")
    growth = FULL_VOCABULARY / len(model.ensemble.extractors[0].extractor.keys)
    rates = Rates(
        reading=sum(seconds[name] for name in per_text) / size,
        solving=(seconds["add_blocks"] + seconds["on_rows"]) / size,
        predicting=sum(totals(predicting)[0].values()) / size,
        matrix=sizes["weigh"] / size,
        rows=model.summary.rows / size,
        rounds=rounds.count,
        weights=sizes["add_last"] * growth,
        census=seconds["census"],
        client_round=client / rounds.count,
        client_task=a_task,
        client_row=a_row,
        client_row_bytes=row_bytes,
    )
    measured = {
        "Read, hash, clean, count and weigh": f"{1e-6 / rates.reading:.1f} MB a second a core",
        "Choose the vocabulary": f"{rates.census:.1f} s",
        "Rounds, in the three fits": rates.rounds,
        "Gradients, all rounds together": f"{1e-6 / rates.solving:.1f} MB a second a core",
        "Weights in a round, mean": f"{rates.weights / growth / rates.rounds / 1e6:.1f} MB",
        "Sent over loopback in a round, mean": f"{np.mean(rounds.sent) / 1e6:.0f} MB",
        "Feature matrix": f"{rates.matrix:.1f} bytes for each byte of input",
        "Predict": f"{1e-6 / rates.predicting:.1f} MB a second a core",
        "Client, a round": f"{1e3 * rates.client_round:.0f} ms",
        "Client and scheduler, a task": f"{1e3 * rates.client_task:.1f} ms",
        "Client, a row": f"{1e6 * rates.client_row:.1f} µs, {rates.client_row_bytes:.0f} bytes at the peak",
    }
    pages.fill("cluster", "rates", ["Step", "Measured"], list(measured.items()))
    jobs = [estimate(rates, total, count) for _, total, count in JOBS]
    lines = [[name, *(job[name] for job in jobs)] for name in jobs[0]]
    pages.fill("cluster", "estimate", ["Estimate", *(name for name, *_ in JOBS)], lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
