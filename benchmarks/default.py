"""The default recipe, unknown intents, and the blend on small data: python -m benchmarks.default DATA_DIR"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import timed
from benchmarks.sets import Rows, percent, rows
from wordprint.features.encoders.files import DEFAULT_ENCODER, locate
from wordprint.model.recipe import Recipe
from wordprint.training.auto import ENCODER, with_encoder
from wordprint.training.final_model import finish
from wordprint.training.task import prepare
from wordprint.training.validation import validate

SETS = (
    "questions/train.csv",
    "banking77/train.csv",
    "banking77/train_10shot.csv",
    "sst2/train.csv",
    "goemotions/train.csv",
    "spooky/train.csv",
    "scifi_sentences/train.csv",
    "c50/train.csv",
    "chnsenticorp/train.csv",
)
SMALL = (("questions", 5), ("questions", 20), ("banking77", 5), ("sst2", 5), ("sst2", 100), ("spooky", 50))
LEFT_OUT, DRAWS = 15, 3


def default_recipe(data: Path) -> None:
    table = []
    for name in SETS:
        train, test, multi = data / name, (data / name).with_name("test.csv"), name.startswith("goemotions")
        fit = partial(wordprint.train, train, multi_label=multi or None, threads=peers.THREADS)
        seconds, model = timed(fit)
        kept = ENCODER in model.recipe.learners
        result = model.evaluate(test)
        # Without the encoder, auto has made the very model that ngrams would.
        ngrams = fit(recipe="ngrams") if model.recipe != wordprint.load_recipe("ngrams") else model
        plain = result if ngrams is model else ngrams.evaluate(test)
        scores = [
            f"{percent(each.micro_f1)}, {percent(each.macro_f1)}" if multi else percent(each.accuracy)
            for each in (plain, result)
        ]
        title = name.removesuffix(".csv").removesuffix("/train") + " (micro-, macro-F1)" * multi
        table.append([title, scores[0], f"**{scores[1]}**", "kept" if kept else "left out", f"{seconds:.0f}"])
        if multi:
            theirs = map(percent, peers.scikit_learn_multi(rows(train), rows(test)))
            pages.fill("accuracy", "multi-peer", ["Set", "Micro-F1", "Macro-F1"], [[train.parent.name, *theirs]])
    pages.fill("accuracy", "default", ["Set", "`ngrams`", "Default", "Encoder", "Training, s"], table)


def unknown_intents(folder: Path) -> None:
    train, test, table = rows(folder / "train.csv"), rows(folder / "test.csv"), []
    for seed in range(DRAWS):
        unknown = set(np.random.default_rng(seed).choice(sorted(set(train.labels)), LEFT_OUT, replace=False))
        kept = [(text, label) for text, label in zip(train.texts, train.labels, strict=True) if label not in unknown]
        confidence = wordprint.train(*map(list, zip(*kept, strict=True))).predict(test.texts).confidence
        table.append(roc_auc_score([label not in unknown for label in test.labels], confidence))
    header = [*(f"Draw {seed + 1}" for seed in range(DRAWS)), "Mean AUC"]
    pages.fill("accuracy", "unknown", header, [[f"{auc:.3f}" for auc in (*table, np.mean(table))]])


def _few(train: Rows, each: int, seed: int) -> Rows:
    order, labels = np.random.default_rng(seed).permutation(len(train.labels)), np.array(train.labels)
    chosen = np.concatenate([order[labels[order] == label][:each] for label in np.unique(labels)])
    return Rows([train.texts[row] for row in chosen], labels[chosen].tolist())


def _alone(recipe: Recipe, name: str) -> Recipe:
    return Recipe(features=recipe.features, learners={name: recipe.learners[name]}, combine="average")


def _blend_and_members(recipe: Recipe, few: Rows, test: Rows) -> list[list[float]]:
    """The accuracy of the blend, its estimate, then each member's accuracy: with the encoder, and without."""
    task, plain = prepare(wordprint.read(few.texts, few.labels)), wordprint.load_recipe("ngrams")
    models = [finish(validate(task, it)) for it in (recipe, plain, *(_alone(recipe, it) for it in recipe.learners))]
    along, without, *members = (test.accuracy(model.predict(test.texts).labels) for model in models)
    return [
        [along, models[0].summary.estimate.accuracy, *members],
        [without, models[1].summary.estimate.accuracy, *members[:-1], 0],
    ]


def small_data(data: Path) -> None:
    """The best member is the one that turns out best on the test rows, which no user could know beforehand."""
    recipe, table = with_encoder(wordprint.load_recipe("ngrams"), DEFAULT_ENCODER), []
    for name, each in SMALL:
        train = rows(data / name / "train.csv")
        test = _few(rows(data / name / "test.csv"), 200 if name != "banking77" else 8, 0)
        draws = [_blend_and_members(recipe, _few(train, each, seed), test) for seed in range(DRAWS)]
        table.append([name, each])
        for blend, promised, *members in np.mean(draws, axis=0):
            best = f"{percent(max(members))} ({list(recipe.learners)[np.argmax(members)]})"
            table[-1] += [best, f"**{percent(blend)}**", percent(promised)]
    header = ["Best member", "Blend", "Its estimate", "Best without the encoder", "Blend", "Its estimate"]
    pages.fill("accuracy", "small", ["Set", "Examples a label", *header], table)


def main(data: Path) -> None:
    locate(DEFAULT_ENCODER)  # Download it now, or fail: auto would quietly do without.
    default_recipe(data)
    unknown_intents(data / "banking77")
    small_data(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
