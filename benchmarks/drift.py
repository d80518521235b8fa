"""Whether drift finds what is new, and only that: python -m benchmarks.drift DATA_DIR"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import wordprint
from benchmarks import pages
from benchmarks.sets import Rows, percent, rows
from wordprint.analysis.drift.results import Drift

TEXTS, NEW, INTENTS, MANY = 500, 50, 40, 50_000
DRAWS, SCATTERED = 20, 100
RECIPES = ("auto", "ngrams", "fast")


def _take(table: Rows, chosen: np.ndarray) -> Rows:
    return Rows([table.texts[row] for row in chosen], [table.labels[row] for row in chosen])


def _other_mix(test: Rows, random: np.random.Generator) -> Rows:
    """Texts drawn, with replacement, under label shares from a flat Dirichlet distribution."""
    _, numbers, counts = np.unique(test.labels, return_inverse=True, return_counts=True)
    return _take(test, random.choice(len(numbers), TEXTS, p=(random.dirichlet(np.ones(len(counts))) / counts)[numbers]))


class Tally:
    def __init__(self) -> None:
        self.values: dict[str, list[float]] = defaultdict(list)

    def run(self, case: str, model: wordprint.Model, new: Rows) -> Drift:
        result = wordprint.drift(model, new.texts)
        self.values[f"{case} drifted"].append(result.drifted)
        self.values[f"{case} topic"].append(bool(result.topics))
        if not model.multi_label:
            real, (low, high) = new.accuracy(model.predict(new.texts).labels), result.accuracy.interval
            self.values[f"{case} error"].append(abs(result.accuracy.now - real))
            self.values[f"{case} stale"].append(abs(result.accuracy.then - real))
            self.values[f"{case} held"].append(low <= real <= high)
        return result

    def alike_and_shifted(self, model: wordprint.Model, test: Rows, random: np.random.Generator) -> None:
        for _ in range(DRAWS):
            self.run("alike", model, _take(test, random.permutation(len(test.texts))[:TEXTS]))
        for _ in range(0 if model.multi_label else DRAWS // 2):
            self.run("mix", model, _other_mix(test, random))

    def count(self, name: str) -> str:
        return f"{int(sum(self.values[name]))} of {len(self.values[name])}" if self.values[name] else "-"

    def mean(self, name: str) -> str:
        return percent(float(np.mean(self.values[name])))


def banking(data: Path) -> dict[str, Tally]:
    train, test = rows(data / "banking77/train.csv"), rows(data / "banking77/test.csv")
    both, tallies = Rows(test.texts + train.texts, test.labels + train.labels), defaultdict(Tally)
    intents = np.random.default_rng(0).permutation(sorted(set(train.labels)))
    old, known = (_take(it, np.flatnonzero(np.isin(it.labels, intents[:INTENTS]))) for it in (train, test))
    for recipe in RECIPES:
        model, tally = wordprint.train(old.texts, old.labels, recipe=recipe), tallies[recipe]
        tally.alike_and_shifted(model, known, random := np.random.default_rng(0))
        for intent in intents[INTENTS:]:
            novel = _take(both, np.flatnonzero(np.array(both.labels) == intent)[:NEW])
            usual = _take(known, random.permutation(len(known.texts))[: TEXTS - NEW])
            topics = tally.run("new", model, Rows(novel.texts + usual.texts, novel.labels + usual.labels)).topics
            ours = [int(each.id) <= NEW for each in topics[0].examples] if topics else []
            tally.values["first"].append(2 * sum(ours) > len(ours))
            tally.values["size"] += [topics[0].size] if topics else []
        unknown = np.flatnonzero(~np.isin(test.labels, intents[:INTENTS]))
        for _ in range(DRAWS // 2):
            novel = _take(test, random.permutation(unknown)[:SCATTERED])
            usual = _take(known, random.permutation(len(known.texts))[: TEXTS - SCATTERED])
            tally.run("scattered", model, Rows(novel.texts + usual.texts, novel.labels + usual.labels))
    return tallies


def large(data: Path) -> list[list[str]]:
    """Each draw trains a model on other rows of the same file."""
    table = []
    for name, draws in (("scifi_sentences", 15), ("blog_posts", 5)):
        train, test = (rows(data / name / f"{part}.csv") for part in ("train", "test"))
        every, alarms = Rows(train.texts + test.texts, train.labels + test.labels), 0
        for seed in range(draws):
            order = np.random.default_rng(seed).permutation(len(every.texts))
            old = _take(every, order[MANY : MANY + 5000])
            model = wordprint.train(old.texts, old.labels, recipe="fast")
            alarms += wordprint.drift(model, _take(every, order[:MANY]).texts).drifted
        table.append([name, "fast", f"{MANY:,}", f"{alarms} of {draws}", "-"])
    return table


def main(data: Path) -> None:
    tallies = {("banking77", recipe): tally for recipe, tally in banking(data).items()}
    found = [
        [recipe, it.count("new drifted"), it.count("first"), f"{np.median(it.values['size']):.0f}"]
        for (_, recipe), it in tallies.items()
    ]
    pages.fill("drift", "topic", ["Recipe", "Drifted", "The intent is the first topic", "Its median size"], found)
    for name, recipe in (("questions", "auto"), ("sst2", "ngrams"), ("spooky", "fast"), ("goemotions", "fast")):
        model = wordprint.train(data / name / "train.csv", recipe=recipe, multi_label=name == "goemotions")
        tallies[name, recipe] = Tally()
        tallies[name, recipe].alike_and_shifted(model, rows(data / name / "test.csv"), np.random.default_rng(0))
    errors = [
        [*key, title, it.mean(f"{case} error"), it.mean(f"{case} stale"), it.count(f"{case} held")]
        for case, title in (("new", "A new topic"), ("scattered", "Scattered new intents"), ("mix", "A new label mix"))
        for key, it in tallies.items()
        if it.values[f"{case} error"]
    ]
    header = ["Set", "Recipe", "Change", "Error", "Error of training's estimate", "In the interval"]
    pages.fill("drift", "accuracy", header, errors)
    alarms = [[*key, str(TEXTS), it.count("alike drifted"), it.count("mix topic")] for key, it in tallies.items()]
    header = ["Set", "Recipe", "Texts", "False alarms", "False topics under a new label mix"]
    pages.fill("drift", "alarms", header, alarms + large(data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
