"""`--recipe fast` beside fastText and scikit-learn, and start-up times: python -m benchmarks.speed DATA_DIR"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import WORDPRINT, process, timed
from benchmarks.sets import percent, rows

RUNS = 5
TICKETS = Path(__file__).parent.parent / "examples" / "tickets.csv"


def race(folder: Path, scratch: Path) -> None:
    train, test = rows(folder / "train.csv"), rows(folder / "test.csv")
    names, lines = peers.fasttext_file(train, scratch / "train.txt"), [peers.fasttext_line(text) for text in test.texts]
    wordprint.train(TICKETS, recipe="fast")  # Imports and kernels.

    fitting, model = timed(lambda: wordprint.train(folder / "train.csv", recipe="fast", threads=peers.THREADS), RUNS)
    labelling, prediction = timed(lambda: model.predict(test.texts, threads=peers.THREADS), RUNS)
    results = {"wordprint": (fitting, labelling, prediction.labels)}

    seconds, fasttext = timed(lambda: peers.fasttext(scratch / "train.txt", peers.FASTTEXT_QUICK), RUNS)
    predicting, answers = timed(lambda: fasttext.predict(lines), RUNS)
    results["fastText"] = seconds, predicting, peers.fasttext_labels(answers, names)

    seconds, svm = timed(lambda: peers.scikit_learn(rows(folder / "train.csv"), characters=False), RUNS)
    predicting, answers = timed(lambda: svm.predict(test.texts), RUNS)
    results["scikit-learn"] = seconds, predicting, list(answers)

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
    pages.fill(
        "speed",
        "fast",
        ["", "Accuracy", "Training, s", "Against wordprint", "Predicting, s", "Against wordprint"],
        table,
    )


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
