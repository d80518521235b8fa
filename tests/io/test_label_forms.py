"""The forms that labels take in any table, and faults that would give wrong labels in silence."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import wordprint
from wordprint import read
from wordprint.errors import DataError

TEXTS = [f"{('my card was declined', 'the parcel never came')[n % 2]} on day {n}" for n in range(20)]


def labels_of(labels, **reading):
    return read(TEXTS[: len(labels)], labels, **reading).labels


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        scipy.sparse.csr_array,
        lambda rows: np.array(rows, bool),
        lambda rows: [str(row) for row in rows],
        lambda rows: [str(row) for row in np.array(rows, float)],
    ],
)
def test_lists_of_0_and_1_have_a_place_for_each_label(form):
    assert read(TEXTS[:3], form([[0, 1, 1], [1, 0, 0], [0, 0, 0]])).labels == [["1", "2"], ["0"], []]
    assert read(TEXTS[:2], form([[0, 1], [1, 0]])).labels == ["1", "0"]


def test_lists_of_label_numbers_stay_labels():
    assert labels_of([[0, 1], [1], [0]]) == [["0", "1"], ["1"], ["0"]]


@pytest.mark.parametrize("odd", [[0, 1], [0.2, 0.5, 0.3], [0, "n/a", 1]])
def test_an_odd_list_among_lists_of_0_and_1_is_an_error(odd):
    with pytest.raises(DataError, match=r"row 2: .* lists of 3 values"):
        labels_of([[0, 1, 0], odd, [1, 0, 0]])


def test_a_whole_float_is_its_integer():
    assert labels_of(["1", "1.0", "1", "01", "1.5", "1.50"]) == ["1", "1", "1", "01", "1.5", "1.50"]
    model = wordprint.train(TEXTS, ["0.0", "1.0"] * 10)
    assert wordprint.evaluate(model, TEXTS, ["0", "1"] * 10).accuracy == 1


@pytest.mark.parametrize("separator", ["#", "+", " ", "/", " & ", "::", "_"])
def test_joined_labels_are_refused_whatever_the_separator(separator):
    labels = ["cards", "login", f"cards{separator}login"]
    for multi_label in None, True:
        with pytest.raises(DataError, match="looks like several"):
            labels_of(labels, multi_label=multi_label)
    assert labels_of(labels, multi_label=separator.strip() or " ")[2] == ["cards", "login"]


@pytest.mark.parametrize(
    "labels",
    [
        ["spam", "not spam"],
        ["C", "C++", "C#"],
        ["1", "2", "1-2", "1.2", "-1"],
        ["Science", "Fiction", "Science Fiction", "True Crime", "Young Adult"],
        ["credit", "card", "credit card", "loan", "savings"],
        ["C", "C++", "C/C++", "Java", "Go"],
        ["1.0", "1.1", "1.10"],
        ["[urgent]", "{none}"],
        ["[0, 18)", "[18, 65)"],
    ],
)
def test_names_that_hold_separators_are_kept(labels):
    assert labels_of(labels) == labels


def test_many_joined_labels_are_refused_though_most_parts_never_stand_alone():
    tags = [*"abcde", *(f"{x} {y}" for x in "abcde" for y in "abcdeuvwxyz" if x < y)]
    with pytest.raises(DataError, match="looks like several"):
        read(tags, tags)


def test_a_list_with_a_new_value_in_each_row_is_not_trained_on():
    with pytest.raises(DataError, match="looks like an id"):
        wordprint.train(TEXTS, [[f"T-{n}"] for n in range(20)])
    with pytest.raises(DataError, match="holds lists or objects"):
        labels_of(["cards", '{"choices": ["cards", "login"]}'])


def test_repeated_columns_hold_a_texts_labels(tmp_path):
    (tmp_path / "1.csv").write_text("Summary,Labels,Labels\nmy card broke,cards,login\nlocked out,login,\nhello,,\n")
    (tmp_path / "2.csv").write_text("Summary,Labels\nno parcel came,parcels\n")
    for reading in {}, {"label": "Labels"}, {"label": "Labels,Labels (2)"}, {"multi_label": True}:
        assert read(tmp_path, **reading).labels == [["cards", "login"], ["login"], None, ["parcels"]]
    assert read(read(tmp_path), label="Labels").labels == read(tmp_path).labels
    assert read(tmp_path, label="Labels", multi_label=False).labels == ["cards", "login", None, "parcels"]


def test_pandas_names_for_repeated_columns_are_repeats_too():
    frame = pd.read_csv(
        io.StringIO("Summary,Labels,Labels,Q2,Q2.1\nmy card broke,cards,login,a,b\nno way in,login,,c,\n")
    )
    for data in frame, read(frame):
        assert read(data).labels == read(data, label="Labels").labels == [["cards", "login"], ["login"]]
    assert read(frame, label="Q2").labels == ["a", "c"]


def test_label_may_be_repeated_with_multi_label(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,main,other\nmy card broke,cards,login\n")
    command = [sys.executable, "-m", "wordprint", "export", path, "-o", "-", "--label", "main", "--label", "other"]
    assert "add --multi-label" in subprocess.run(command, capture_output=True, text=True).stderr
    assert "cards|login" in subprocess.run([*command, "--multi-label"], capture_output=True, text=True).stdout


def test_a_fasttext_label_needs_a_space_after_it(tmp_path):
    (path := tmp_path / "a.txt").write_text("".join(f"__label__cards,{n} cards broke\n" for n in range(9)))
    with pytest.raises(DataError, match="line 1: there is no space after __label__cards"):
        read(path)
    path.write_text("__label__Paris,Texas hot\n__label__Paris,France mild\n" * 9)
    assert set(read(path).labels) == {"Paris,Texas", "Paris,France"}


@pytest.mark.parametrize("layout", ["{text},{label}", "{label},{text}", "{id},{text},{label}"])
@pytest.mark.parametrize("last", [4, 17])
def test_stray_quotes_that_swallow_rows_are_an_error(tmp_path, layout, last):
    texts = ['"two\nlines"', *TEXTS[1:]]
    texts[3], texts[last] = '"' + texts[3], texts[last] + '"'
    lines = [layout.format(id=n, text=text, label=("cards", "parcels")[n % 2]) for n, text in enumerate(texts)]
    (path := tmp_path / "a.csv").write_text("\n".join([layout.format(id="id", text="text", label="label"), *lines]))
    with pytest.raises(DataError, match=rf"line 6 \(row 5 in a spreadsheet\): .* runs over {last - 2} lines"):
        read(path)


@pytest.mark.parametrize(
    "cell", ["Hi Ann,\nwell, it broke\nThanks,\nBo", "item,price\nlamp,30\nsofa,200", "a,b\nc", "so,good\nso,good\nyes"]
)
def test_a_cell_of_several_lines_with_commas_is_kept(tmp_path, cell):
    rows = [f"{text},{('cards', 'parcels')[n % 2]}" for n, text in enumerate([f'"{cell}"', *TEXTS])]
    (path := tmp_path / "a.csv").write_text("\n".join(["text,label", *rows]))
    assert read(path).texts == [cell, *TEXTS]


def test_lines_that_end_in_figures_are_not_rows_with_a_numeric_label(tmp_path):
    cell = "房间不错,价格200元\n早餐一般,要30元\n下次再来"
    (path := tmp_path / "a.csv").write_text("\n".join(["text,label", f'"{cell}",1', *["好,1", "差,0"] * 5]), "utf-8")
    assert read(path).texts[0] == cell
