"""The benchmark tables, read with the standard library so that every contestant gets the same rows."""

import csv
from dataclasses import dataclass
from pathlib import Path

csv.field_size_limit(1 << 30)


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    labels: list[str]

    def accuracy(self, predicted: list[str]) -> float:
        return sum(given == label for given, label in zip(predicted, self.labels, strict=True)) / len(self.labels)


def rows(path: Path) -> Rows:
    with path.open(newline="", encoding="utf-8") as file:
        table = [(row["text"], row["label"]) for row in csv.DictReader(file)]
    return Rows([text for text, _ in table], [label for _, label in table])


def percent(share: float) -> str:
    return f"{100 * share:.1f}"
