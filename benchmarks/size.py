"""Small models and many labels: python -m benchmarks.size DATA_DIR [PART ...]

The parts are `limited`, `peer`, `default` and `bloggers`.
"""

import csv
import resource
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import WORDPRINT, process
from benchmarks.sets import Rows, percent, rows
from wordprint.runtime.wording import file_size
from wordprint.training.final_model import assemble, fit_all
from wordprint.training.validation import validate

LIMIT = 1_000_000
RECIPES = {"banking77": "ngrams", "blog_posts": "fast"}
BLOGGERS = 1000

_SHORT = {"epoch": 50, "lr": 1.0, "wordNgrams": 2, "bucket": 200_000}
_LONG = {"lr": 0.5, "dim": 4}
FASTTEXT_GRID = {
    "banking77": [
        _SHORT | {"dim": 32},
        _SHORT | {"dim": 64, "lr": 0.5},
        _SHORT | {"dim": 32, "minn": 3, "maxn": 5},
        _SHORT | {"dim": 32, "loss": "ova", "lr": 0.5},
    ],
    "blog_posts": [
        _LONG | {"wordNgrams": 2},
        _LONG | {"wordNgrams": 2, "lr": 0.1},
        _LONG | {"wordNgrams": 1, "lr": 0.1},
    ],
}


def _saved(model: wordprint.Model, scratch: Path) -> tuple[wordprint.Model, str]:
    model.save(scratch / "model")
    return wordprint.load(scratch / "model"), file_size((scratch / "model").stat().st_size)


def _figures(model: wordprint.Model, test: Path, scratch: Path) -> list[str]:
    model, size = _saved(model, scratch)
    result = model.evaluate(test)
    return [size, percent(model.summary.estimate.accuracy), percent(result.accuracy), f"{result.log_loss:.3f}"]


def default(data: Path, scratch: Path) -> None:
    table = []
    for name in ("banking77", "spooky"):
        training = wordprint.fit(data / name / "train.csv", recipe="ngrams")
        validation = validate(training.validation.task, training.validation.recipe)
        for weights, model in (
            ("Half precision", assemble(validation, fit_all(validation))),
            ("Quantised", training.model),
        ):
            table.append([name, weights, *_figures(model, data / name / "test.csv", scratch)])
    pages.fill("size", "default", ["Set", "Weights", "File", "Estimate", "Accuracy", "Log loss"], table)


def limited(data: Path, scratch: Path) -> None:
    table = []
    for name, recipe in RECIPES.items():
        for limit in (LIMIT, LIMIT // 4):
            model = wordprint.train(data / name / "train.csv", recipe=recipe, max_size=limit)
            cut = model.summary.size_limit
            kept = f"{cut.ngrams:,} of {cut.unlimited_ngrams:,}"
            table.append([name, recipe, file_size(limit), kept, *_figures(model, data / name / "test.csv", scratch)])
    header = ["Set", "Recipe", "Limit", "N-grams", "File", "Estimate", "Accuracy", "Log loss"]
    pages.fill("size", "limited", header, table)


def _quantised_fasttext(train: Rows, test: Rows, settings: dict[str, Any], scratch: Path) -> tuple[int, float]:
    """Its file's size and its accuracy, with about as many features as fit in the limit, and retrained on those."""
    import fasttext

    names, lines = peers.fasttext_file(train, scratch / "train.txt"), list(map(peers.fasttext_line, test.texts))
    fasttext.train_supervised(str(scratch / "train.txt"), thread=1, verbose=0, **settings).save_model(
        str(scratch / "whole")
    )
    fixed = 4 * settings["dim"] * (256 + len(names))  # The quantiser's centres, and the output layer.
    cutoff = (LIMIT - fixed) // (settings["dim"] // 2 + (12 if settings["wordNgrams"] > 1 else 21))
    while True:
        model = fasttext.load_model(str(scratch / "whole"))
        again = {key: settings[key] for key in ("lr", "epoch") if key in settings}
        model.quantize(
            str(scratch / "train.txt"), cutoff=cutoff, retrain=True, qnorm=True, thread=1, verbose=0, **again
        )
        model.save_model(str(scratch / "small"))
        if (size := (scratch / "small").stat().st_size) <= LIMIT * 1.02:
            return size, test.accuracy(peers.fasttext_labels(model.predict(lines), names))
        cutoff = int(cutoff * 0.99 * (LIMIT - fixed) / (size - fixed))


def _tuning_sides(path: Path, train: Rows) -> list[Rows]:
    """A fifth is held out: of the groups if there are any, since the test file has new ones, and else of the rows."""
    with path.open(newline="", encoding="utf-8") as file:
        numbers: dict[object, int] = {}
        groups = [numbers.setdefault(row.get("group", at), len(numbers)) for at, row in enumerate(csv.DictReader(file))]
    sides = [[at for at, group in enumerate(groups) if (group % 5 == 4) == held] for held in (False, True)]
    return [Rows([train.texts[at] for at in side], [train.labels[at] for at in side]) for side in sides]


def peer(data: Path, scratch: Path) -> None:
    table = []
    for name, grid in FASTTEXT_GRID.items():
        train, test = rows(data / name / "train.csv"), rows(data / name / "test.csv")
        tried = [
            _quantised_fasttext(*_tuning_sides(data / name / "train.csv", train), settings, scratch)
            for settings in grid
        ]
        print(name, tried, file=sys.stderr)
        best = grid[max(range(len(grid)), key=lambda at: tried[at][1])]
        size, accuracy = _quantised_fasttext(train, test, best, scratch)
        table.append(
            [name, ", ".join(f"{key} {value}" for key, value in best.items()), file_size(size), percent(accuracy)]
        )
    pages.fill("size", "peer", ["Set", "fastText's best settings", "File", "Accuracy"], table)


def _write(path: Path, table: list[tuple[str, str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *table])
    return path


def _blogger_sets(data: Path) -> dict[str, list[list[tuple[str, str]]]]:
    """The training and the test rows of each set."""
    corpus, posts = wordprint.read(data / "blogs" / "train", unit="post"), defaultdict(list)
    for blogger, text in zip(corpus.groups, corpus.texts, strict=True):
        posts[f"b{blogger}"].append(text)
    top = sorted(posts, key=lambda name: (-len(posts[name]), name))[:BLOGGERS]
    every = [(at, text, name) for name in top for at, text in enumerate(posts[name])]
    short = [(at, " ".join(text.split()[:15]), name) for at, text, name in every if at < 5]
    return {
        title: [[(text, name) for at, text, name in table if (at % 5 == 4) == held] for held in (False, True)]
        for title, table in (("Whole posts", every), ("The first 15 words of five posts each", short))
    }


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def bloggers(data: Path, scratch: Path) -> None:
    table, path = [], scratch / "bloggers"
    for (title, (train, test)), recipe in zip(_blogger_sets(data).items(), ("auto", "ngrams"), strict=True):
        source, start = _write(scratch / "train.csv", train), _children_seconds()
        run = process([*WORDPRINT, "train", source, "--recipe", recipe, "-o", path, "--threads", peers.THREADS])
        cost = [f"{_children_seconds() - start:.0f}", f"{run.peak_bytes / 1e9:.1f}"]
        figures = _figures(wordprint.load(path), _write(scratch / "test.csv", test), scratch)
        table.append([title, f"{len(train):,}", recipe, *cost, *figures[:3]])
    header = ["Texts", "Rows", "Recipe", "Core-seconds", "Peak, GB", "File", "Estimate", "Accuracy"]
    pages.fill("size", "bloggers", header, table)


PARTS = {each.__name__: each for each in (default, limited, peer, bloggers)}


def main(data: Path, *parts: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in parts or PARTS:
            PARTS[name](data, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
