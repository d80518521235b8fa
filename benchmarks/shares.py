"""How often the intervals of `shares` hold the truth, and how wide they are: python -m benchmarks.shares DATA_DIR

The features of a set are found once. Every draw then takes the steps of `wordprint.shares`: it trains on the labelled
rows, cross-fits, tests the sample, and estimates.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from ppi_py import ppi_mean_ci

import wordprint
from benchmarks import pages
from benchmarks.sets import percent, rows
from wordprint.analysis.shares import NoRandomSampleError, Share
from wordprint.analysis.shares.cross_fitting import cross_fit
from wordprint.analysis.shares.estimator import ScoredRows
from wordprint.analysis.shares.randomness import ModelScores, TextTraits, column_traits
from wordprint.analysis.shares.sampling import Labelling, Sampling
from wordprint.analysis.shares.subgroups import Subgroups
from wordprint.analysis.shares.summary import Summariser, parts_of
from wordprint.corpus.targets import Targets
from wordprint.features.encoders.catalogue import MINILM_ONNX
from wordprint.metrics.intervals import wilson
from wordprint.runtime.limits import limits
from wordprint.training.pool import Pool
from wordprint.training.training import Method

SETS = ("questions", "goemotions", "spooky")
MOST_ROWS, LABELLED = 5000, 400
QUICK = "fast + encoder"
DRAWS, DRAWS_OF_DEFAULT = 200, 20  # The default recipe takes five times as long, and runs on the first set only.
RARE, SMALL = 0.01, 0.03  # A rare label has under this share of the rows, and the small subgroup has this share.


@dataclass(frozen=True, eq=False)
class Population:
    name: str
    corpus: wordprint.Corpus

    @staticmethod
    def of(data: Path, name: str) -> "Population":
        table = rows(data / name / "train.csv")
        chosen = np.random.default_rng(0).permutation(len(table.texts))[:MOST_ROWS].tolist()
        labels = [table.labels[row].split("|") if name == "goemotions" else table.labels[row] for row in chosen]
        return Population(name, wordprint.read([table.texts[row] for row in chosen], labels))

    @cached_property
    def targets(self) -> Targets:
        return Targets.of(self.corpus.table["label"])

    @cached_property
    def truth(self) -> np.ndarray:
        return self.targets.has(np.arange(len(self.targets.labels)))

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.corpus)

    @cached_property
    def texts(self) -> TextTraits:
        return TextTraits(self.corpus)

    @cached_property
    def column(self) -> Subgroups:
        """Rows of the second commonest label are twice as likely as the others to fall into the planted subgroup."""
        random, marked = np.random.default_rng(1), self.truth[:, np.argsort(-self.targets.counts())[1]]
        planted = random.random(len(marked)) < np.where(marked, 0.6, 0.3)
        numbers = np.where(random.random(len(marked)) < SMALL, 2, ~planted)
        return Subgroups("subgroup", ["planted", "other", "small"], numbers)

    def sample(self, draw: int) -> np.ndarray:
        return np.random.default_rng([2, draw]).permutation(len(self.corpus)) < LABELLED


def probabilities_of(population: Population, recipe: str, draw: int) -> np.ndarray:
    """A label that the sample lacks gets probabilities of 0."""
    sample, names = population.sample(draw), population.targets.labels
    method = Method.of("fast", encoder=MINILM_ONNX.name) if recipe == QUICK else Method.of(recipe)
    labels = [label if taken else None for label, taken in zip(population.corpus.labels, sample, strict=True)]
    task, found = population.pool.task(labels), np.zeros(population.truth.shape, np.float32)
    found[:, np.isin(names, task.targets.labels)] = cross_fit(method.validate(task).validation, task, draw)
    return found


def refused(population: Population, sample: np.ndarray, probabilities: np.ndarray, draw: int) -> bool:
    every, none = np.arange(len(sample)), np.zeros_like(sample)
    labelling, column, targets = (
        Labelling(population.corpus, ~none, none, none, sample),
        population.column,
        population.targets,
    )
    scores = ModelScores(targets.labels, population.truth, probabilities, targets.kind.exclusive)
    try:
        Sampling(labelling, every, population.texts, column.numbers, draw).designs(
            [*column_traits(column, every)], scores
        )
    except NoRandomSampleError:
        return True
    return False


def trial(population: Population, recipe: str, draw: int) -> dict[str, list]:
    """For each kind of interval, whether it held the truth, or its width."""
    sample, probabilities = population.sample(draw), probabilities_of(population, recipe, draw)
    truth, column, names = population.truth, population.column, population.targets.labels
    size, exclusive = len(sample), population.targets.kind.exclusive
    evidence = ScoredRows(
        truth & sample[:, None], probabilities, sample, sample, np.zeros(size, bool), np.ones(size), None, exclusive
    )
    summariser = Summariser([evidence], names, size)
    overall, (subgroups, differences) = (
        summariser.listed(summariser.overall),
        summariser.compare(column, parts_of(column, np.arange(size))),
    )
    parts = {value: truth[column.numbers == place] for place, value in enumerate(column.values)} | {"": truth}
    true = {value: dict(zip(names, part.mean(axis=0).tolist(), strict=True)) for value, part in parts.items()}

    def held(value: str, shares: tuple[Share, ...]) -> list[bool]:
        return [it.low - 1e-9 <= true[value][it.label] <= it.high + 1e-9 for it in shares]

    with np.errstate(invalid="ignore"):  # Its power is 0 / 0 for a label that the sample lacks.
        peer = np.nan_to_num(
            [
                np.ravel(ppi_mean_ci(y[sample].astype(float), f[sample], f[~sample], alpha=0.05))
                for y, f in zip(truth.T, probabilities.T.astype(float), strict=True)
            ]
        )
    found = {it.value: held(it.value, it.shares) for it in subgroups}
    return {
        "all": held("", overall),
        "subgroups": found["planted"] + found["other"],
        "small": found["small"],
        "rare": held("", tuple(it for it in overall if true[""][it.label] < RARE)),
        "differences": [
            it.low - 1e-9 <= true[it.first][it.label] - true[it.second][it.label] <= it.high + 1e-9
            for it in differences
        ],
        "peer": ((peer[:, 0] <= truth.mean(axis=0)) & (truth.mean(axis=0) <= peer[:, 1])).tolist(),
        "width": [it.high - it.low for it in overall],
        "alone": (summariser.alone.high - summariser.alone.low).tolist(),
        "wilson": [np.ptp(wilson(share, LABELLED)) for share in truth[sample].mean(axis=0)],
        "peer width": (peer[:, 1] - peer[:, 0]).tolist(),
        "refused": [refused(population, sample, probabilities, draw)],
    }


def main(data: Path) -> None:
    coverage, widths = [], []
    for name in SETS:
        population = Population.of(data, name)
        for recipe, draws in [(QUICK, DRAWS), ("auto", DRAWS_OF_DEFAULT)][: 1 + (name == SETS[0])]:
            found = defaultdict(list)
            for draw in range(draws):
                for kind, values in trial(population, recipe, draw).items():
                    found[kind] += values
            width = np.mean(found["width"])
            ratios = [f"{width / np.mean(found[kind]):.2f}" for kind in ("alone", "wilson", "peer width")]
            widths.append([name, recipe, draws, percent(width), *ratios])
            kinds = ("all", "subgroups", "small", "rare", "differences", "peer")
            held = [percent(np.mean(found[kind])) if found[kind] else "" for kind in kinds]
            if recipe == QUICK:
                coverage.append([name, f"{len(population.corpus):,}", *held, sum(found["refused"])])
    header = ["Set", "Rows", "All rows", "Subgroups", "Small subgroup", "Rare labels", "Differences", "ppi-python"]
    pages.fill("shares", "coverage", [*header, "Draws refused"], coverage)
    header = ["Set", "Recipe", "Draws", "Width, points", "Over labelled rows alone", "Over Wilson's", "Over ppi-python"]
    pages.fill("shares", "width", header, widths)


if __name__ == "__main__":
    with limits(1, None):
        main(Path(sys.argv[1]))
