"""Students against their teachers: python -m benchmarks.distil DATA_DIR [accuracy | rates]"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

import wordprint
from benchmarks import pages
from benchmarks.measure import timed
from benchmarks.sets import Rows, percent, rows

LABELLED_ROWS_A_LABEL = {"sst2": 200, "questions": 40}


def partly_labelled(data: Path, name: str) -> tuple[list[str], list[str | None]]:
    """The training file, with the labels of most rows hidden. banking77 keeps those of its 10-shot file."""
    train = rows(data / name / "train.csv")
    if name == "banking77":
        known = rows(data / name / "train_10shot.csv")
        taken = set(known.texts)
        others = [text for text in train.texts if text not in taken]
        return known.texts + others, known.labels + [None] * len(others)
    labels, order = np.array(train.labels), np.random.default_rng(0).permutation(len(train.labels))
    kept = {row for label in set(train.labels) for row in order[labels[order] == label][: LABELLED_ROWS_A_LABEL[name]]}
    return train.texts, [label if row in kept else None for row, label in enumerate(train.labels)]


@cache
def teacher_and_student(data: Path, name: str) -> tuple[wordprint.Model, wordprint.Model]:
    texts, labels = partly_labelled(data, name)
    return wordprint.train(texts, labels, threads=2), wordprint.train(texts, labels, distil=True, threads=2)


def scored(model: wordprint.Model, test: Rows) -> str:
    return percent(test.accuracy(model.predict(test.texts).labels))


def accuracy(data: Path) -> None:
    lines = []
    for name in ("banking77", *LABELLED_ROWS_A_LABEL):
        test, (teacher, student) = rows(data / name / "test.csv"), teacher_and_student(data, name)
        alone, summary = wordprint.train(*partly_labelled(data, name), recipe="ngrams"), student.summary
        low, high = map(percent, summary.estimate.interval)
        lines.append(
            [
                name,
                f"{summary.rows:,} and {summary.unlabelled:,}",
                *(scored(model, test) for model in (alone, teacher, student)),
                percent(summary.teacher.score),
                f"{percent(summary.estimate.accuracy)} ({low} to {high})",
                f"{student.evaluate(test.texts, test.labels).ece:.3f}",
            ]
        )
    header = ["Set", "Labelled and unlabelled rows", "`ngrams` alone", "Teacher", "Student"]
    pages.fill("distil", "accuracy", [*header, "Teacher's estimate", "Student's estimate", "Calibration error"], lines)


def rates(data: Path) -> None:
    """The student is given the texts ten times over, so that its time is long enough to measure."""
    texts, (teacher, student) = rows(data / "banking77" / "test.csv").texts, teacher_and_student(data, "banking77")

    def rate(model: wordprint.Model, texts: list[str]) -> float:
        return len(texts) / timed(lambda: model.predict(texts, threads=2), 5)[0]

    slow, fast = rate(teacher, texts), rate(student, texts * 10)
    line = ["banking77", f"{slow:,.0f}", f"{fast:,.0f}", f"{fast / slow:.0f}"]
    pages.fill("distil", "rates", ["Texts a second", "Teacher", "Student", "Ratio"], [line])


if __name__ == "__main__":
    for table in (accuracy, rates):
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            table(Path(sys.argv[1]))
