"""How often the estimate's 95% interval holds the truth: python -m benchmarks.intervals DATA_DIR"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import wordprint
from benchmarks import pages
from benchmarks.sets import Rows, percent, rows
from wordprint.errors import DataError
from wordprint.metrics.intervals import wilson

SMALL, SMALL_RUNS = (20, 50, 100, 200), 30
LARGE, LARGE_RUNS = (1000,), 10
TESTED, INTENTS = 3000, 8
COINS = "coin flips"
SETS = (COINS, "questions", "sst2", "spooky", "banking77", "goemotions")


@dataclass(frozen=True)
class Trial:
    held: bool
    held_by_wilson: bool
    """Whether the interval for independent rows would have held the truth."""
    width: float


def trial(name: str, data: Rows, size: int, seed: int) -> Trial | None:
    """Train on a sample, and score the model on other rows. None if the sample is refused or gives no estimate."""
    random, labels = np.random.default_rng([seed, size]), np.array(data.labels)
    order = random.permutation(len(labels))
    if name == COINS:
        labels = random.choice(["heads", "tails"], len(labels))
    elif name == "banking77" and size in SMALL:
        order = order[np.isin(labels[order], random.choice(np.unique(labels), INTENTS, replace=False))]

    def corpus(chosen: np.ndarray) -> wordprint.Corpus:
        own = [label.split("|") if name == "goemotions" else label for label in labels[chosen].tolist()]
        return wordprint.read([data.texts[row] for row in chosen], own)

    try:
        model = wordprint.train(corpus(order[:size]), recipe="ngrams", seed=seed, threads=1)
    except DataError:
        return None
    if not (estimate := model.summary.estimate):
        return None
    truth = 0.5 if name == COINS else model.evaluate(corpus(order[size : size + TESTED]), threads=1).micro_f1
    (low, high), plain = estimate.micro_f1_interval, wilson(estimate.micro_f1, estimate.n)
    return Trial(low <= truth <= high, plain[0] <= truth <= plain[1], high - low)


def line(name: str, trials: list[Trial]) -> list[object]:
    shares = np.mean([[each.held, each.held_by_wilson, each.width] for each in trials], axis=0)
    return [name, len(trials), *map(percent, shares)]


def main(data: Path) -> None:
    corpora = {name: rows(data / ("sst2" if name == COINS else name) / "train.csv") for name in SETS}
    header = ["Runs", "Held the truth, %", "Wilson's would, %", "Mean width, points"]
    found = {
        (name, size): [each for seed in range(runs) if (each := trial(name, corpus, size, seed))]
        for name, corpus in corpora.items()
        for sizes, runs in ((SMALL, SMALL_RUNS), (LARGE, LARGE_RUNS))
        for size in sizes
    }
    by_set = [line(name, [each for size in SMALL for each in found[name, size]]) for name in SETS]
    pages.fill("intervals", "sets", ["Labels", *header], by_set)
    by_size = [line(f"{size:,}", [each for name in SETS for each in found[name, size]]) for size in (*SMALL, *LARGE)]
    pages.fill("intervals", "sizes", ["Rows", *header], by_size)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
