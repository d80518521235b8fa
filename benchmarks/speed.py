"""`--recipe fast` beside its peers, and start-up times: python -m benchmarks.speed DATA_DIR"""

import os
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import WORDPRINT, process, timed
from benchmarks.sets import Rows, percent, rows

RUNS = 5
TICKETS = Path(__file__).parent.parent / "examples" / "tickets.csv"


class Result(NamedTuple):
    training_seconds: float
    predicting_seconds: float
    labels: list[str]


def ours(path: Path, test: Rows, saved: Path) -> Result:
    def train() -> wordprint.Model:
        model = wordprint.train(path, recipe="fast", threads=peers.THREADS)
        model.save(saved)
        return model

    wordprint.train(TICKETS, recipe="fast")  # Imports and kernels.
    fitting, model = timed(train, RUNS)
    predicting, prediction = timed(lambda: model.predict(test.texts, threads=peers.THREADS), RUNS)
    return Result(fitting, predicting, prediction.labels)


def fasttext(path: Path, lines: list[str], names: list[str]) -> Result:
    fitting, model = timed(lambda: peers.fasttext(path, peers.FASTTEXT_QUICK), RUNS)
    predicting, answers = timed(lambda: model.predict(lines), RUNS)
    return Result(fitting, predicting, peers.fasttext_labels(answers, names))


def vowpal_wabbit(scratch: Path, settings: str, names: list[str]) -> Result:
    train, test, model, scores = (scratch / name for name in ("train.vw", "test.vw", "model.vw", "scores.txt"))
    fitting, _ = timed(partial(peers.vowpal_wabbit, "-d", train, "-f", model, *settings.split()), RUNS)
    predicting, _ = timed(partial(peers.vowpal_wabbit, "-d", test, "-i", model, "--testonly", "-p", scores), RUNS)
    return Result(fitting, predicting, [names[float(score) > 0] for score in scores.read_text().split()])


def scikit_learn(path: Path, test: Rows) -> Result:
    """It runs once, since it takes longer than all the runs of any other."""
    fitting, model = timed(lambda: peers.scikit_learn(rows(path), characters=False))
    predicting, answers = timed(lambda: model.predict(test.texts))
    return Result(fitting, predicting, list(answers))


def race(folder: Path, scratch: Path) -> None:
    path, test, prepared = folder / "train.csv", rows(folder / "test.csv"), scratch / "train.txt"
    names, lines = peers.fasttext_file(rows(path), prepared), [peers.fasttext_line(text) for text in test.texts]
    with prepared.open(encoding="utf-8") as file:
        peers.vowpal_wabbit_file(file, scratch / "train.vw")
    peers.vowpal_wabbit_file(lines, scratch / "test.vw")

    results = {"wordprint": ours(path, test, scratch / "model"), "fastText": fasttext(prepared, lines, names)}
    for name, settings in peers.VOWPAL_WABBIT.items():
        results[f"Vowpal Wabbit, {name}"] = vowpal_wabbit(scratch, settings, names)
    results["scikit-learn"] = scikit_learn(path, test)

    fitting, labelling, _ = results["wordprint"]
    table = [
        [
            name,
            percent(test.accuracy(labels)),
            f"{fit:.2f}",
            f"{fit / fitting:.1f}x",
            f"{use:.2f}",
            f"{use / labelling:.1f}x",
        ]
        for name, (fit, use, labels) in results.items()
    ]
    header = ["", "Accuracy", "Training, s", "Against wordprint", "Predicting, s", "Against wordprint"]
    pages.fill("speed", "fast", header, table)


def processes(folder: Path, scratch: Path) -> None:
    def median(*arguments: object, stdin: str = "") -> str:
        runs = [process([*WORDPRINT, *arguments], stdin) for _ in range(RUNS)]
        seconds, peak = statistics.median(run.seconds for run in runs), max(run.peak_bytes for run in runs)
        return f"{seconds:.2f} s, {peak / 1e6:,.0f} MB"

    large, small = scratch / "large.wordprint", scratch / "small.wordprint"
    cold = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "kernels")}
    first = process([*WORDPRINT, "train", TICKETS, "--recipe", "ngrams", "-o", small], env=cold)
    table = [
        ["`--help`", median("--help")],
        [
            "`train --recipe fast` on blog_posts",
            median("train", folder / "train.csv", "--recipe", "fast", "-o", large, "--threads", 2),
        ],
        ["`predict` of one line, with that model", median("predict", large, "-", stdin="my parcel is late\n")],
        ["`train --recipe ngrams` on the example tickets", median("train", TICKETS, "--recipe", "ngrams", "-o", small)],
        ["`predict` of one line, with the tickets model", median("predict", small, "-", stdin="my parcel is late\n")],
        [
            "The same training as the first run ever, compiling",
            f"{first.seconds:.1f} s, {first.peak_bytes / 1e6:,.0f} MB",
        ],
    ]
    pages.fill("speed", "processes", ["Command", "Time and peak memory"], table)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        processes(data / "blog_posts", Path(scratch))
        race(data / "blog_posts", Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
