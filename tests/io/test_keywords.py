"""A reading keyword is applied or refused, whatever the data beside it."""

import csv

import pytest

import wordprint
from wordprint.errors import SettingError

HEADER = ["text", "label", "book", "tone", "tags", "key", "when", "subject", "rude", "spam"]
ROWS = [
    [
        f"The {['red', 'green', 'blue', 'grey'][n % 4]} thing, number {n}. It came late.",
        "ab"[n % 2],
        f"book {n % 8}" if n else "",
        ["calm", "cross", "Calm"][n % 3],
        ["x+y", "x", "y"][n % 3],
        f"K{n}",
        f"2024-03-{n + 1:02}",
        f"Re {n}",
        n % 2,
        int(n % 3 == 0),
    ]
    for n in range(24)
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("keywords") / "t.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *ROWS])
    return path


def contents(corpus):
    origin = corpus.origin
    roles = (origin.text, origin.label, origin.id, origin.group, origin.time, origin.separator, origin.indicators)
    return corpus.table.to_pydict(), roles, corpus.sheet_rows().tolist()


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({}, {"group": "book"}),
        ({}, {"label": "Tone"}),
        ({}, {"label": "rude,spam"}),
        ({}, {"label": "tags", "multi_label": "+"}),
        ({"label": "tags", "multi_label": False}, {"multi_label": "+"}),
        ({"label": "book"}, {"label": "label"}),
        ({}, {"label": "tone", "group": "label"}),
        ({}, {"id": "key", "time": "when"}),
        ({}, {"text": ["subject", "text"]}),
        ({}, {"group": "book", "unit": "sentence"}),
        ({"unit": "sentence"}, {"group": "book"}),
        ({"unit": "sentence", "group": "book"}, {"group": "none"}),
        ({"group": "book"}, {"group": "none"}),
        ({"label": "rude,spam", "text": ["subject", "text"]}, {"label": "rude,spam", "text": ["subject", "text"]}),
    ],
)
def test_beside_a_corpus_a_keyword_does_what_it_does_beside_the_file(path, first, then):
    assert contents(wordprint.read(wordprint.read(path, **first), **then)) == contents(
        wordprint.read(path, **first | then)
    )


def test_every_call_applies_them(path):
    corpus, keywords = wordprint.read(path), {"label": "tone", "group": "book"}
    model = wordprint.train(corpus, recipe="fast", **keywords)
    assert model.labels == ("calm", "cross")
    assert model.origin.group == "book"
    assert model.summary.estimate == wordprint.train(path, recipe="fast", **keywords).summary.estimate
    assert model.predict(corpus, id="key").ids[:2] == ["K0", "K1"]
    assert model.evaluate(corpus, label="tone").accuracy == model.evaluate(path, label="tone").accuracy > 0
    with pytest.raises(SettingError, match="group must name a column"):
        model.predict(["one", "two"], group=["a", "b"])
    for call in (wordprint.train, wordprint.audit, wordprint.compare, wordprint.map_texts, model.predict):
        with pytest.raises(SettingError, match=r"no column 'shelf' among .*book"):
            call(corpus, group="shelf")


@pytest.mark.parametrize("keywords", [{"encoding": "cp1252"}, {"names": "{id}"}, {"metadata": "m.csv"}])
def test_keywords_for_files_are_refused_elsewhere(path, keywords):
    for data in ([wordprint.read(path)], [["one", "two"]], [["one", "two"], ["a", "b"]], [{"text": ["one"]}]):
        with pytest.raises(SettingError, match="says how to read files"):
            wordprint.read(*data, **keywords)
        with pytest.raises(SettingError, match="says how to read files"):
            wordprint.train(*data, **keywords)


@pytest.mark.parametrize(
    ("first", "then", "message"),
    [
        ({"unit": "sentence"}, {"text": "subject"}, "already cut"),
        ({"label": "tags", "multi_label": "+"}, {"multi_label": False}, "already split"),
        ({}, {"time": list(range(24))}, "name of a column"),
    ],
)
def test_what_cannot_be_undone_is_refused(path, first, then, message):
    with pytest.raises(SettingError, match=message):
        wordprint.read(wordprint.read(path, **first), **then)


def test_the_style_calls_refuse_an_encoding_with_no_file():
    data = {"text": ["one", "two"], "label": ["a", "b"]}
    for call, inputs in (
        (wordprint.contrast, [data]),
        (wordprint.map_texts, [data]),
        (wordprint.attribute, [data, data]),
    ):
        with pytest.raises(SettingError, match="says how to read files"):
            call(*inputs, encoding="cp1252")
    with pytest.raises(SettingError, match="says how to read files"):
        wordprint.verify(["one"], ["two"], background=data, encoding="cp1252")


@pytest.mark.parametrize("keywords", [{"text": "subject"}, {"id": "key"}])
def test_a_questioned_corpus_is_subject_to_them(path, keywords):
    with pytest.raises(SettingError, match="data: no column"):
        wordprint.attribute(path, wordprint.read(["one"]), label="tone", **keywords)
