"""Whether --min-precision holds on the file that it is handed: python -m benchmarks.declining DATA_DIR"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import wordprint
from benchmarks import pages
from benchmarks.sets import Rows, percent, rows

TICKETS = Path(__file__).parent.parent / "examples" / "tickets.csv"
RECIPES = ("auto", "ngrams")
STRANGE = 500


def _take(table: Rows, chosen: np.ndarray) -> Rows:
    return Rows([table.texts[row] for row in chosen], [table.labels[row] for row in chosen])


def _score(model: wordprint.Model, test: Rows, precision: float) -> list[str]:
    """The share of texts answered, and the share of those answers that are right."""
    given = model.predict(test.texts, min_precision=precision).labels
    right = [one == label for one, label in zip(given, test.labels, strict=True) if one is not None]
    return [percent(len(right) / len(given)), percent(np.mean(right)) if right else "-"]


def _shifted(data: Path) -> Iterator[tuple[str, Rows, Rows, float]]:
    """A name, training rows, test rows and the precision to ask for."""
    train, test = rows(data / "banking77/train.csv"), rows(data / "banking77/test.csv")
    for count in (8, 20, 60):
        random = np.random.default_rng(count)
        intents = random.choice(sorted(set(train.labels)), count, replace=False)
        known = np.isin(test.labels, intents)
        mixed = np.append(np.flatnonzero(known), random.permutation(np.flatnonzero(~known))[: known.sum() // 4])
        some = _take(train, np.flatnonzero(np.isin(train.labels, intents)))
        yield f"banking77, {count} intents; a fifth of the texts have others", some, _take(test, mixed), 0.95
    train, test = rows(data / "sst2/train.csv"), rows(data / "sst2/test.csv")
    negative, positive = (np.flatnonzero(np.array(train.labels) == label) for label in sorted(set(train.labels)))
    rare = np.random.default_rng(0).permutation(negative)[: len(positive) // 9]
    yield "sst2 with 10% negatives; a balanced file", _take(train, np.append(rare, positive)), test, 0.95
    yield "The example tickets; spooky's sentences", rows(TICKETS), rows(data / "spooky/test.csv"), 0.9


def shifted(data: Path) -> None:
    table = []
    for name, train, test, precision in _shifted(data):
        models = [wordprint.train(train.texts, train.labels, recipe=recipe) for recipe in RECIPES]
        table.append([name, precision, *(cell for model in models for cell in _score(model, test, precision))])
    header = ["Training; new texts", "Asked", "Answered", "Right", "Answered by `ngrams`", "Right"]
    pages.fill("declining", "shifted", header, table)


def alike_and_strange(data: Path) -> None:
    random, letters = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwxyz     ")
    gibberish = ["".join(random.choice(letters, 60)) for _ in range(STRANGE)]
    others = [rows(data / name / "test.csv").texts[:STRANGE] for name in ("tweets/french", "questions")]
    alike, strange = [], []
    for name in ("banking77", "sst2", "spooky"):
        models = [wordprint.train(data / name / "train.csv", recipe=recipe) for recipe in RECIPES]
        for recipe, model in {model.recipe.name: model for model in models}.items():
            promised = next(each.answered for each in model.summary.estimate.coverage if each.precision == 0.95)
            alike.append([name, recipe, percent(promised), *_score(model, rows(data / name / "test.csv"), 0.95)])
            singly = [
                np.mean([model.predict([text], min_precision=0.95).labels != [None] for text in texts])
                for texts in (gibberish, *others)
            ]
            as_file = _score(model, Rows(others[-1], [""] * STRANGE), 0.95)[0]
            strange.append([name, recipe, *map(percent, singly), as_file])
    pages.fill("declining", "alike", ["Set", "Recipe", "Promised", "Answered", "Right"], alike)
    kinds = ["Gibberish", "French tweets", "Yahoo! questions", "Those questions as one file"]
    pages.fill("declining", "strange", ["Model", "Recipe", *kinds], strange)


def main(data: Path) -> None:
    shifted(data)
    alike_and_strange(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
