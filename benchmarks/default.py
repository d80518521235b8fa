"""The default recipe, unknown intents, and the blend on small data: python -m benchmarks.default DATA_DIR [times]"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import timed
from benchmarks.sets import Rows, percent, rows
from wordprint.features.encoders import catalogue
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.encoders.files import DEFAULT_ENCODER, locate
from wordprint.model.evaluation.results import Evaluation
from wordprint.model.recipe import Recipe
from wordprint.training.choice.auto import with_encoder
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
    "tweets/arabic/train.csv",
    "tweets/french/train.csv",
    "tweets/german/train.csv",
)
HEADER = ["Set", "`ngrams`", "Default", "Calibration error", "Encoders kept", "Training, CPU s"]
SHORT_NAMES = {
    catalogue.MINILM_ONNX.name: "MiniLM",
    catalogue.E5_SMALL.name: "E5",
    catalogue.MULTILINGUAL.name: "multilingual",
}
SMALL = (("questions", 5), ("questions", 20), ("banking77", 5), ("sst2", 5), ("sst2", 100), ("spooky", 50))
LEFT_OUT, DRAWS = 15, 3


def _score(result: Evaluation, name: str) -> str:
    if name.startswith("goemotions"):
        return f"{percent(result.micro_f1)}, {percent(result.macro_f1)}"
    return percent(result.macro_f1 if name.startswith("tweets") else result.accuracy)


def default_row(data: Path, name: str) -> tuple[list[str], wordprint.Model]:
    """One set's row of the main table, and the default's model."""
    train, test, multi = data / name, (data / name).with_name("test.csv"), name.startswith("goemotions")
    fit = partial(wordprint.train, train, multi_label=multi or None, threads=peers.THREADS)
    start, model = time.process_time(), fit()
    seconds, result = time.process_time() - start, model.evaluate(test)
    # Without an encoder, auto has made the very model that ngrams would.
    plain = result if model.recipe == wordprint.load_recipe("ngrams") else fit(recipe="ngrams").evaluate(test)
    encoders = [
        "middle layers" if block.layers == "middle" else SHORT_NAMES[block.model]
        for block in model.recipe.features.values()
        if isinstance(block, EncoderBlock)
    ]
    measure = " (micro-, macro-F1)" * multi + " (macro-F1)" * name.startswith("tweets")
    title = name.removesuffix(".csv").removesuffix("/train") + measure
    scores = [_score(plain, name), f"**{_score(result, name)}**", f"{result.ece:.3f}"]
    return [title, *scores, ", ".join(encoders) or "none", f"{seconds:.0f}"], model


def other_languages(data: Path, models: dict[str, wordprint.Model]) -> None:
    """Each language's model of tweets on the test files of the other two, by the language that it was trained in."""
    table = []
    for trained, model in models.items():
        for asked in (each for each in models if each != trained):
            result = model.evaluate(data / "tweets" / asked / "test.csv")
            table.append([trained.title(), asked.title(), percent(result.macro_f1), f"{result.ece:.3f}"])
    pages.fill("accuracy", "languages", ["Trained in", "Asked in", "Macro-F1", "Calibration error"], table)


def default_recipe(data: Path) -> None:
    table, tweets = [], {}
    for name in SETS:
        row, model = default_row(data, name)
        table.append(row)
        if name.startswith("tweets"):
            tweets[Path(name).parent.name] = model
    pages.fill("accuracy", "default", HEADER, table)
    other_languages(data, tweets)
    theirs = peers.scikit_learn_multi(*(rows(data / "goemotions" / name) for name in ("train.csv", "test.csv")))
    pages.fill("accuracy", "multi-peer", ["Set", "Micro-F1", "Macro-F1"], [["goemotions", *map(percent, theirs)]])


def wall_times(data: Path) -> None:
    """The slowest of the sets that should train within 90 seconds on two idle cores."""
    table = []
    for name in ("sst2", "banking77"):
        start = time.process_time()
        seconds, _ = timed(partial(wordprint.train, data / name / "train.csv", threads=peers.THREADS))
        table.append([name, f"{seconds:.0f}", f"{time.process_time() - start:.0f}"])
    pages.fill("accuracy", "times", ["Set", "Training, s", "Training, CPU s"], table)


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


def main(data: Path, only_times: bool) -> None:
    for name in SHORT_NAMES:
        locate(name)  # Download it now, or fail: auto would go on without it.
    wall_times(data)
    if only_times:
        return
    default_recipe(data)
    unknown_intents(data / "banking77")
    small_data(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["times"])
