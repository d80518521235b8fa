import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from wordprint import read
from wordprint.errors import DataError, SettingError
from wordprint.io.writers.output import write

FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"]
TEXTS = ["=1+1", "'=quoted", "-1", "@ann hi", 'two\n"lines", here', "", "<r>x</r>", " café\t "]


@pytest.mark.parametrize("suffix", FORMATS + [f"{each}.gz" for each in FORMATS if each != "xlsx"])
def test_a_corpus_reads_back_the_same(tmp_path, suffix):
    corpus = read(
        {
            "id": [f"00{n}" for n in range(8)],
            "text": TEXTS,
            "label": ["-1", "+ fine, é"] * 3 + ["-1", None],
            "group": [*list("abcdefg"), None],
            "author": ["Ann", "Bo"] * 4,
        }
    )
    assert write([corpus.table.slice(0, 3), corpus.table.slice(3)], tmp_path / f"a.{suffix}") == 8
    assert read(tmp_path / f"a.{suffix}").table.equals(corpus.table)


def test_pieces_read_back_with_their_documents(tmp_path):
    corpus = read(["one two", "three four", "five six", "seven eight"], list("abab"), unit=1)
    write([corpus.table], tmp_path / "a.csv")
    assert read(tmp_path / "a.csv").table.to_pylist() == corpus.table.to_pylist()


@pytest.mark.parametrize("suffix", [*FORMATS, "txt", "ft.gz"])
def test_several_labels_read_back(tmp_path, suffix):
    corpus = read(["a __label__x b", "\\__label__y"], [["lost card", "100%20"], ["no\xa0fee"]])
    write([corpus.table], tmp_path / f"a.{suffix}")
    assert read(tmp_path / f"a.{suffix}", multi_label="|").table.equals(corpus.table)


def test_formulas_are_guarded_and_numbers_are_not(capsys):
    cells = ["=1+1", "+cmd", "-2+3", "@sum(A1)", " =1", "a;=1", "-1", "+1.5e3", "-", "a-b"]
    write([pa.table({"=name": cells})], None)
    expected = ["'=name", "'=1+1", "'+cmd", "'-2+3", "'@sum(A1)", "' =1", '"a;=1"', "-1", "+1.5e3", "-", "a-b"]
    assert capsys.readouterr().out.splitlines() == expected


def test_numbers_nulls_and_lists(tmp_path):
    table = pa.table({"id": ["=A1", "2"], "p": pa.array([0.9, float("nan")], pa.float32()), "n": [-3, None]})
    table = table.append_column("label", [[["a", "b"], []]])
    for suffix in ("csv", "json", "xlsx"):
        write([table], tmp_path / f"a.{suffix}")
    assert (tmp_path / "a.csv").read_text() == "id,p,n,label\n'=A1,0.9,-3,a|b\n2,,,\n"
    assert json.loads((tmp_path / "a.json").read_text())[1] == {"id": "2", "p": None, "n": None, "label": []}
    assert CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()[
        1
    ] == ["=A1", 0.9, -3, "a|b"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_no_rows_still_give_a_header(tmp_path, suffix):
    assert write([pa.table({"id": ["1"], "label": ["a"]}).slice(0, 0)], tmp_path / f"a.{suffix}") == 0
    path = tmp_path / f"a.{suffix}"
    if suffix == "xlsx":
        header = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()[0]
    else:
        header = pd.read_parquet(path) if suffix == "parquet" else pd.read_csv(path, sep="[,\t]", engine="python")
    assert list(header) == ["id", "label"]


@pytest.mark.parametrize("suffix", [*FORMATS, "txt"])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, suffix):
    def batches():
        yield pa.table({"text": ["a"]})
        raise KeyboardInterrupt

    path = tmp_path / f"a.{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(batches(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(SettingError, match=r"Use one of \.csv"):
        write([], "out.docx")
    with pytest.raises(DataError, match="Excel's limit of 32,767"):
        write([pa.table({"text": ["x" * 40_000]})], tmp_path / "a.xlsx")
    with pytest.raises(SettingError, match="need a text"):
        write([pa.table({"id": ["1"]})], tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


@settings(derandomize=True, max_examples=120, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    texts=st.lists(st.text("a1 é'=-@\",;|\t\n\u2028😀", max_size=8), min_size=1, max_size=6),
    suffix=st.sampled_from(FORMATS),
)
def test_any_texts_read_back(tmp_path, texts, suffix):
    write([read(texts, ["x"] * len(texts)).table], tmp_path / f"a.{suffix}")
    assert read(tmp_path / f"a.{suffix}").texts == texts
