"""Books and blogs as they come, scored on new ones: python -m benchmarks.authors DATA_DIR"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import WORDPRINT, process, timed
from benchmarks.sets import Rows, percent

ROTATIONS = 3


def books(folder: Path) -> None:
    corpus = wordprint.read(folder, unit="sentence")
    owned = sorted(set(zip(corpus.labels, corpus.groups, strict=True)))
    turn = {book: [other for by, other in owned if by == author].index(book) % ROTATIONS for author, book in owned}
    turns, figures = np.array([turn[book] for book in corpus.groups]), []
    for rotation in range(ROTATIONS):
        train, test = (corpus.take(np.flatnonzero(side)) for side in (turns != rotation, turns == rotation))
        model, new = wordprint.train(train), Rows(test.texts, test.labels)
        svm = peers.scikit_learn(Rows(train.texts, train.labels), characters=False)
        estimate, result = model.summary.estimate, model.evaluate(test).accuracy
        theirs = new.accuracy(list(svm.predict(new.texts)))
        figures.append([estimate.random_split, estimate.accuracy, result, abs(estimate.accuracy - result), theirs])
    names = [*range(1, ROTATIONS + 1), "Mean"]
    table = [[name, *map(percent, row)] for name, row in zip(names, [*figures, np.mean(figures, axis=0)], strict=True)]
    header = ["Rotation", "A random split claims", "wordprint's estimate", "Result on new books", "Gap", "scikit-learn"]
    pages.fill("authors", "books", header, table)


def blogs(folder: Path, scratch: Path) -> None:
    table, path = [], scratch / "blogs.wordprint"
    for label in ("gender", "age_band"):
        run = process([*WORDPRINT, "train", folder / "train", "--label", label, "-o", path, "--json", "--threads", 2])
        estimate, result = json.loads(run.output)["estimate"], wordprint.load(path).evaluate(folder / "test")
        scores = map(percent, (result.baseline, estimate["accuracy"], result.accuracy))
        table.append([label, *scores, f"{run.seconds:.0f}", f"{run.peak_bytes / 1e9:.2f}"])
    pages.fill("authors", "blogs", ["Label", "Majority", "Estimate", "Result", "Training, s", "Peak, GB"], table)

    files = [path.read_bytes() for path in (folder / "train").iterdir()]
    seconds, posts = timed(lambda: wordprint.read(folder / "train", unit="post"), 3)
    row = [
        f"{len(files):,}",
        f"{sum(file.count(b'<post>') for file in files):,}",
        f"{len(posts):,}",
        f"{sum(map(len, files)) / seconds / 1e6:.0f}",
    ]
    pages.fill("authors", "reading", ["Files", "`<post>` tags", "Posts read", "MB a second"], [row])


def main(data: Path) -> None:
    books(data / "scifi_books")
    with tempfile.TemporaryDirectory() as scratch:
        blogs(data / "blogs", Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
