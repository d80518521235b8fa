import csv
from contextlib import ExitStack

import numpy as np
import pytest

from wordprint.cluster import connect, shards
from wordprint.runtime.limits import limits

LABELS = ("billing", "login", "parcel")


@pytest.fixture(scope="package")
def workers():
    """Two worker processes, for every test here."""
    with ExitStack() as stack:
        with limits(2, "4GB"):  # The fixture outlives this folder's tests, and its limits must not.
            cluster = stack.enter_context(connect("local"))
        yield cluster.client


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(shards, "PIECE_BYTES", 30_000)


@pytest.fixture(scope="package")
def write():
    def table(path, rows, header=("text", "label", "group")):
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return table


@pytest.fixture(scope="package")
def rows():
    """Invented words, sorted by label. A writer has one label and pet words, so a random split flatters."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bdgklmnprstaeiou"), 5)) for _ in range(900)]

    def text(label, writer):
        drawn = [*random.integers(300, size=9), *random.integers(15, size=2) + 15 * label]
        return " ".join(words[at] for at in [*drawn, *random.integers(300 + 5 * writer, 305 + 5 * writer, size=2)])

    return [
        (text(writer // 20, writer), LABELS[writer // 20], f"writer {writer}")
        for writer in range(60)
        for _ in range(5 + 10 * (writer % 3))
    ]


@pytest.fixture(scope="package")
def folder(tmp_path_factory, rows, write):
    """A shard for each label. One more repeats rows, spells a label differently and has gaps, and one is empty."""
    path = tmp_path_factory.mktemp("shards")
    write(path / "part-0.csv", [])
    for at, label in enumerate(LABELS, 1):
        write(path / f"part-{at}.csv", [row for row in rows if row[1] == label])
    again = [(text, " Billing", "writer 99") for text, *_ in rows[:40]]
    write(path / "part-10.csv", [*again, (" ", "login", ""), ("no label", "", "")] + [("", "login", "x" * 900)] * 30)
    return path
