import csv
from itertools import count
from pathlib import Path

import pytest

import wordprint
from wordprint import attribute, audit, compare, contrast, map_texts, verify, write_report

from ..style.verification.writers import background, work
from .page import Page, trained

ATTACK = "<script>document.title='pwned'</script><img src=x onerror=alert(1)>"


@pytest.fixture
def page_of(tmp_path):
    numbers = count()

    def write(result, quotes=True):
        path = tmp_path / f"{next(numbers)}.html"
        write_report(result, path, quotes)
        return Page(path)

    return write


@pytest.fixture(scope="session")
def training(tickets):
    return trained(wordprint.read(tickets.path), "ngrams")


def _table(path: Path, ids, texts, labels):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text", "label"), *zip(ids, texts, labels, strict=True)])
    return path


def _later(tickets, folder: Path):
    """Dated texts, of which the last have a new topic."""
    with (tickets.path.parent / "later_tickets.csv").open(encoding="utf-8", newline="") as file:
        new = [f"<script>secret {row['text']}" for row in csv.DictReader(file)]
    rows = [(text, f"2024-0{1 + row % 5}-09") for row, text in enumerate(tickets.texts[150:])]
    with (folder / "secret-later.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "date"), *rows, *((text, "2024-06-09") for text in new)])
    return folder / "secret-later.csv"


@pytest.fixture(scope="session")
def hostile(tickets, tmp_path_factory):
    """A result of each kind, with markup in its texts, labels and ids, and `secret` in all that is private."""
    folder = tmp_path_factory.mktemp("hostile")
    labels = [f"<script>{label}</script>{'_long' * 8}" for label in tickets.labels[:150]]
    texts = [f"{text} {ATTACK} \u202e" for text in tickets.texts[:150]]
    texts = [text + "\nsecret footer here" * ("billing" in label) for text, label in zip(texts, labels, strict=True)]
    texts, labels = [*texts, texts[0]], [*labels, "<b>rare"]
    table = _table(folder / "secret.csv", [f"<script>secret{row}</script>" for row in range(151)], texts, labels)

    others = background()
    essays = [f"{text} <script>" for text in others["text"]]
    essays[:2] = [f"secret {text} secret" for text in essays[:2]]
    ids = [f"<script>secret{row}</script>" for row in range(len(essays))]
    authors = [f"<script>{label}</script>" for label in others["label"]]
    known = _table(folder / "secret-known.csv", ids[:6], essays[:6], authors[:6])
    rest = _table(folder / "secret-rest.csv", ids[2:], essays[2:], authors[2:])
    one = _table(folder / "secret-one.csv", ids[:2], essays[:2], authors[:2])
    asked = _table(folder / "secret-asked.csv", ["<script>secret</script>"], [f"secret {work(0, 5, 700)}"], [""])
    fitted = trained(wordprint.read(table))
    return {
        "training": fitted,
        "model": fitted.model,
        "evaluation": fitted.model.evaluate(texts[:60], labels[1:61]),
        "comparison": compare(table, ["fast", "majority"], folds=2),
        "audit": audit(table, recipe="fast"),
        "shares": wordprint.shares(
            {"text": texts[:150], "label": labels[:25] + [None] * 125, "area": ["<script>a</script>", "b"] * 75},
            by="area",
        ),
        "drift": wordprint.drift(fitted.model, _later(tickets, folder)),
        "attribution": attribute(known, asked, rolling=True, window=300, open_set=False),
        "verification": verify(one, asked, background=rest),
        "map": map_texts(known),
        "contrast": contrast(known, target=authors[0], top=200),
    }


@pytest.fixture(
    params=[
        "training",
        "model",
        "evaluation",
        "comparison",
        "audit",
        "shares",
        "drift",
        "attribution",
        "verification",
        "map",
        "contrast",
    ],
    scope="session",
)
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def hostile_page(hostile, kind, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / f"{kind}.html"
    write_report(hostile[kind], path)
    return path
