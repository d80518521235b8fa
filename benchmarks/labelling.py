"""Starting with no labels: python -m benchmarks.labelling DATA_DIR [accuracy | active | zero-shot | pools]

The training file's labels stand in for the person who answers. `zero-shot` needs the finetune extra, and runs only
when it is named.
"""

import csv
import itertools
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import wordprint
from benchmarks import measure, pages
from benchmarks.sets import Rows, percent, rows
from wordprint.analysis.labelling.session import Answer, Session
from wordprint.features.encoders.block import Encoder
from wordprint.features.encoders.embedding import Embedding
from wordprint.features.encoders.files import DEFAULT_ENCODER

SEEDS = (0, 1, 2)
BATCH = 50  # The session learns after this many answers. The page learns more often.
CATEGORIES = (
    "Business & Finance",
    "Computers & Internet",
    "Entertainment & Music",
    "Family & Relationships",
    "Education & Reference",
    "Health",
    "Science & Mathematics",
)
ZERO_SHOT_PEER, ZERO_SHOT_TEXTS = "facebook/bart-large-mnli", 50
KNOWN_VECTORS: dict[int, dict[str, np.ndarray]] = {}

_SESSION = """
import sys, time
start = time.perf_counter()
import wordprint
from wordprint.analysis.labelling.session import Session
session = Session(wordprint.read(sys.argv[1]), dict.fromkeys(sys.argv[2:], ""))
for step in (session.start, session.learn, session.learn):
    step()
    print(f"{time.perf_counter() - start:.1f}")
"""


@dataclass(frozen=True)
class Problem:
    train: Rows
    test: Rows
    codebook: dict[str, str]

    @staticmethod
    def of(folder: Path, descriptions: Sequence[str] = ()) -> "Problem":
        train = rows(folder / "train.csv")
        codebook = dict(itertools.zip_longest(sorted(set(train.labels)), descriptions, fillvalue=""))
        return Problem(train, rows(folder / "test.csv"), codebook)

    def answers(self, count: int, seed: int) -> dict[int, Answer]:
        """The rows that a session asks for, in order."""
        session, answers = Session(wordprint.read(self.train.texts), self.codebook, seed), {}
        while len(answers) < count:
            for row in session.learn(answers, BATCH, whole=True).rows:
                answers[row.position] = Answer(self.train.labels[row.position], row.chosen)
        return answers

    def random_answers(self, count: int, seed: int) -> dict[int, Answer]:
        drawn = np.random.default_rng(seed).permutation(len(self.train.texts))[:count].tolist()
        return {row: Answer(self.train.labels[row]) for row in drawn}

    def model(self, answers: dict[int, Answer], count: int, seed: int, codebook: bool = True) -> wordprint.Model:
        """What `train` makes of the first so many answers."""
        first = list(answers.items())[:count]
        table = [{"id": row + 1, "label": answer.label, "chosen": answer.chosen} for row, answer in first]
        return wordprint.train(self.train.texts, answers=table, codebook=self.codebook if codebook else None, seed=seed)

    def score(self, model: wordprint.Model) -> float:
        return self.test.accuracy(model.predict(self.test.texts).labels)


@contextmanager
def encoding_once() -> Iterator[None]:
    """Many models are trained on the same texts, and a text's vector does not depend on the others."""
    encode = Embedding.vectors

    def vectors(encoder: Embedding, texts: list[str], *_: object) -> np.ndarray:
        known = KNOWN_VECTORS.setdefault(encoder.graph.size, {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, encode(encoder, new), strict=True))
        return np.array([known[text] for text in texts]) if texts else encode(encoder, texts)

    with mock.patch.object(Embedding, "vectors", vectors):
        yield


def banking(data: Path) -> None:
    problem, table = Problem.of(data / "banking77"), []
    names_only = problem.model({}, 0, 0).predict(problem.test.texts)
    table.append(
        [0, 72, percent(problem.test.accuracy(names_only.labels)), percent(names_only.confidence.mean()), "None", ""]
    )
    sessions = {seed: problem.answers(1000, seed) for seed in SEEDS}
    for count, target in ((300, 83), (500, 87), (1000, 90.5)):
        scores, confidences, intervals = [], [], []
        for seed, answers in sessions.items():
            model = problem.model(answers, count, seed)
            predicted = model.predict(problem.test.texts)
            scores.append(problem.test.accuracy(predicted.labels))
            confidences.append(predicted.confidence.mean())
            intervals.append(model.summary.estimate.interval)
        held = sum(low <= score <= high for score, (low, high) in zip(scores, intervals, strict=True))
        mean_interval = " to ".join(map(percent, np.mean(intervals, axis=0)))
        table.append(
            [
                f"{count:,}",
                target,
                percent(np.mean(scores)),
                percent(np.mean(confidences)),
                mean_interval,
                f"{held} of {len(SEEDS)}",
            ]
        )
    header = [
        "Answers",
        "Target",
        "Test accuracy",
        "Mean confidence",
        "Mean 95% interval",
        "Intervals that hold the test score",
    ]
    pages.fill("labelling", "banking77", header, table)


def few_labels(data: Path) -> None:
    counts, table = (50, 100, 300, 500), []
    questions, numbers = Problem.of(data / "questions", CATEGORIES), Problem.of(data / "questions")
    for name, problem in (("`questions`", questions), ("German `tweets`", Problem.of(data / "tweets/german"))):
        ways = [("Codebook, chosen rows", problem, Problem.answers, True)]
        ways += [("Names `1` to `7`, random rows", numbers, Problem.random_answers, True)] * (problem is questions)
        ways += [("No codebook, random rows", problem, Problem.random_answers, False)]
        for way, used, choose, codebook in ways:
            runs = {seed: choose(used, max(counts), seed) for seed in SEEDS}
            scores = [
                [used.score(used.model(answers, count, seed, codebook)) for count in counts]
                for seed, answers in runs.items()
            ]
            table.append([name, way, *map(percent, np.mean(scores, axis=0))])
    pages.fill("labelling", "few-labels", ["Set", "Method", *(f"{count} answers" for count in counts)], table)


def accuracy(data: Path) -> None:
    with encoding_once():
        banking(data)
        few_labels(data)


def cpu_seconds(call: Callable[[], Any]) -> tuple[str, Any]:
    start = time.process_time()
    result = call()
    return f"{time.process_time() - start:.0f}", result


def zero_shot(data: Path) -> None:
    """The peer runs a large model once for each text and label, so it gets only a sample of the test file."""
    from transformers import pipeline

    problem, peer = Problem.of(data / "questions", CATEGORIES), pipeline("zero-shot-classification", ZERO_SHOT_PEER)
    drawn = np.random.default_rng(0).permutation(len(problem.test.texts))[:ZERO_SHOT_TEXTS]
    sample = Rows([problem.test.texts[row] for row in drawn], [problem.test.labels[row] for row in drawn])
    label_of = {description: label for label, description in problem.codebook.items()}
    seconds, answers = cpu_seconds(lambda: peer(sample.texts, list(label_of), batch_size=len(label_of)))
    theirs = sample.accuracy([label_of[each["labels"][0]] for each in answers])
    all_texts = problem.train.texts + sample.texts
    own_seconds, labels = cpu_seconds(lambda: problem.model({}, 0, 0).predict(all_texts).labels)
    table = [
        ["wordprint", percent(sample.accuracy(labels[-len(drawn) :])), own_seconds],
        [
            f"`{ZERO_SHOT_PEER}`",
            percent(theirs),
            f"{float(seconds) * len(all_texts) / len(drawn):,.0f}, scaled from {seconds}",
        ],
    ]
    header = ["Method", f"Accuracy on {len(drawn)} test texts", f"CPU seconds to label {len(all_texts):,} texts"]
    pages.fill("labelling", "zero-shot", header, table)


def active(data: Path, count: int = 500) -> None:
    """The peer has the same embeddings, and the time to compute them is left out for both."""
    from small_text import BreakingTies, PoolBasedActiveLearner, SklearnClassifierFactory, SklearnDataset
    from small_text.classifiers import ConfidenceEnhancedLinearSVC

    problem, encoder = Problem.of(data / "banking77"), Encoder(DEFAULT_ENCODER).load()
    names, y = np.unique(problem.train.labels, return_inverse=True)

    def small_text() -> list[str]:
        factory = SklearnClassifierFactory(ConfidenceEnhancedLinearSVC(), len(names))
        learner = PoolBasedActiveLearner(factory, BreakingTies(), SklearnDataset(train, y))
        # It is given one row of each label to start from, as in its own examples.
        order = np.random.default_rng(0).permutation(len(y))
        first = order[np.unique(y[order], return_index=True)[1]]
        learner.initialize_data(first, y[first])
        while (missing := count - len(learner.indices_labeled)) > 0:
            learner.update(y[learner.query(min(BATCH, missing))])
        return names[learner.classifier.predict(SklearnDataset(test, np.zeros(len(test), int)))].tolist()

    def ours() -> list[str]:
        return problem.model(problem.answers(count, 0), count, 0).predict(problem.test.texts).labels

    with encoding_once():
        train, test = (encoder.vectors(each.texts) for each in (problem.train, problem.test))
        runs = {"wordprint": cpu_seconds(ours), "small-text": cpu_seconds(small_text)}
    table = [[name, percent(problem.test.accuracy(labels)), seconds] for name, (seconds, labels) in runs.items()]
    pages.fill("labelling", "active", ["Method", f"Test accuracy after {count} answers", "CPU seconds"], table)


def pools(data: Path) -> None:
    """Wall times, which need an idle machine. Each text of the large pool joins two queries, so that all differ."""
    problem, table = Problem.of(data / "banking77"), []
    texts, random = problem.train.texts, np.random.default_rng(0)
    pairs = (f"{texts[one]} {texts[other]}" for one, other in random.integers(len(texts), size=(1_000_000, 2)))
    for size, pool in ((10_000, texts[:10_000]), (1_000_000, pairs)):
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder) / "pool.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([text] for text in itertools.chain(["text"], pool))
            done = measure.process([sys.executable, "-c", _SESSION, path, *problem.codebook])
        table.append([f"{size:,}", *done.output.split(), f"{done.peak_bytes / 1e6:,.0f}"])
    header = ["Texts", "First text, s", "First suggestions, s", "Whole sample read, s", "Peak memory, MB"]
    pages.fill("labelling", "pools", header, table)


if __name__ == "__main__":
    for part in sys.argv[2:] or ("accuracy", "active", "pools"):
        {"accuracy": accuracy, "active": active, "zero-shot": zero_shot, "pools": pools}[part](Path(sys.argv[1]))
