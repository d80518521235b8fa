"""`--recipe ngrams` beside scikit-learn and fastText: python -m benchmarks.accuracy DATA_DIR

Every folder in DATA_DIR with a train.csv and a test.csv of one label a text takes part, but for the speed set.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import timed
from benchmarks.sets import percent, rows

ELSEWHERE = ("blog_posts", "goemotions")
RUNS = {"spooky": 5, "banking77": 5}


def main(data: Path) -> None:
    folders = [path.parent for path in sorted(data.glob("*/train.csv")) if (path.parent / "test.csv").exists()]
    folders = [folder for folder in folders if folder.name not in ELSEWHERE]
    wordprint.train(Path(__file__).parent.parent / "examples" / "tickets.csv", recipe="ngrams")  # Imports and kernels.
    accuracy, speed = [], []
    for folder in folders:
        train, test = rows(folder / "train.csv"), rows(folder / "test.csv")
        with tempfile.TemporaryDirectory() as scratch:
            names = peers.fasttext_file(train, Path(scratch, "train.txt"))
            fasttext = peers.fasttext(Path(scratch, "train.txt"), peers.fasttext_accurate(train))
        answers = peers.fasttext_labels(fasttext.predict([peers.fasttext_line(text) for text in test.texts]), names)
        runs = RUNS.get(folder.name, 1)
        theirs, svm = timed(partial(peers.scikit_learn, train), runs)
        ours, model = timed(
            partial(wordprint.train, folder / "train.csv", recipe="ngrams", threads=peers.THREADS), runs
        )
        result, estimate = model.evaluate(folder / "test.csv"), model.summary.estimate
        peer_scores = [percent(test.accuracy(answers)), percent(test.accuracy(list(svm.predict(test.texts))))]
        ours_scores = [
            f"**{percent(result.accuracy)}**",
            percent(estimate.accuracy),
            f"{result.log_loss:.3f}",
            f"{result.ece:.3f}",
        ]
        accuracy.append([folder.name, *peer_scores, *ours_scores, f"{result.overlap.n:,} of {result.n:,}"])
        speed.append([folder.name, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}x", runs])
    header = [
        "Set",
        "fastText",
        "scikit-learn",
        "wordprint",
        "Its estimate",
        "Log loss",
        "Calibration error",
        "Test rows also in training",
    ]
    pages.fill("accuracy", "ngrams", header, accuracy)
    pages.fill("speed", "ngrams", ["Set", "scikit-learn, s", "wordprint, s", "Speed-up", "Runs"], speed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
