import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from wordprint import read, train
from wordprint.errors import DataError, SettingError
from wordprint.io import limits
from wordprint.io.load import gather, scan
from wordprint.io.writers.output import write

TEXTS, LABELS = ["my card broke", "where is it?", "NA"], ["1", "2", None]
COLUMNS = {"text": TEXTS, "label": [1, 2, None]}
RECORDS = [{"text": TEXTS[0], "label": 1}, {"label": 2.0, "text": TEXTS[1]}, {"text": TEXTS[2]}]


@pytest.fixture(scope="module")
def model():
    return train({"Anliegen": ["my card", "a card", "my parcel", "a parcel"], "label": list("aabb")}, recipe="majority")


def texts_for(model, data):
    """The texts that the model is asked about."""
    kept = model.predict(data, keep="all").kept
    return (kept["text"] if "text" in kept.column_names else kept["Anliegen"]).to_pylist()


def pipe(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    return "-"


@pytest.mark.parametrize(
    "arguments",
    [
        (TEXTS, [1, 2, None]),
        (np.array(TEXTS), np.array([1.0, 2.0, np.nan])),
        (pd.Series(TEXTS, index=[7, 8, 9]), pd.Series([1, 2, None], dtype="Int64")),
        (pl.Series(TEXTS), pl.Series([1.0, 2.0, float("nan")])),
        (iter(TEXTS), pa.array([1, 2, None])),
        (pd.DataFrame({"text": TEXTS}), pd.Categorical(LABELS)),
        (pd.DataFrame(COLUMNS),),
        (pl.DataFrame(COLUMNS),),
        (pl.LazyFrame(COLUMNS),),
        (pa.table(COLUMNS),),
        (COLUMNS,),
        (RECORDS,),
    ],
)
def test_data_in_memory(arguments):
    corpus = read(*arguments)
    assert (corpus.texts, corpus.labels, corpus.ids) == (TEXTS, LABELS, ["1", "2", "3"])
    assert corpus.table.schema.types == [pa.large_string(), pa.string(), pa.string()]


def test_groups_beside_texts_and_a_corpus_passed_through():
    corpus = read([*TEXTS[:2], float("nan")], ["a", "b", "a"], group=np.array([1, 2, 1]))
    assert (corpus.texts[2], corpus.groups) == ("", ["1", "2", "1"])
    assert read(corpus) is corpus
    assert read(corpus, unit=1).texts[:3] == ["my", "card", "broke"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("my card broke",), "put it in a list"),
        (("long text " * 999,), "put it in a list"),
        (("missing.csv",), "missing.csv: no such file"),
        (("",), "no such file"),
        ((TEXTS, ["a"]), "3 texts but 1 labels"),
        ((TEXTS, "abc"), "label="),
        ((TEXTS, np.eye(3) / 2), "is a matrix"),
        ((None,), "must be a list"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises((DataError, SettingError), match=message):
        read(*arguments)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.json.gz"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=1),
        json.dumps(RECORDS),
        json.dumps({"count": 3, "tickets": RECORDS}),
        json.dumps(COLUMNS),
        "\n\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        *(pd.DataFrame(COLUMNS).to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
    ],
)
def test_shapes_of_json(tmp_path, name, content):
    (tmp_path / name).write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    corpus = read(tmp_path / name)
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)


def test_json_fields_may_be_nested_late_or_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 40)
    (tmp_path / "a.jsonl").write_text(
        '{"text": "cut \\ud83d"}\n' * 9 + '{"text": "b", "label": ["x"], "by": {"age": 3}}'
    )
    corpus = read(tmp_path / "a.jsonl")
    assert (corpus.texts[0], corpus.labels[-1], corpus.table["by.age"][-1].as_py()) == ("cut \ufffd", ["x"], "3")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b"\n', "line 3: not valid JSON"),
        ("a.json", '[{"text": "a"},\n{"text": }]', "line 2: not valid JSON"),
        ("a.json", '[{"text": "a", "text": "b"}]', "two values"),
        ("a.json", "[" * 100_000, "limit of 100 levels"),
        ("a.jsonl", '{"a":' * 200 + "1" + "}" * 200, "limit of 100 levels"),
        ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), "several lists of records: train, test"),
        ("a.parquet", "text,label", "cannot be read as Parquet"),
        ("a.xlsx", "text,label", "cannot be read as a workbook"),
        ("a.xlsx", "", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_files(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(DataError, match=message):
        read(tmp_path / name)


def test_a_workbook_with_a_cover_a_title_and_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Exported in March")
        sheet = book.add_worksheet("Tickets")
        sheet.write(1, 1, "All tickets")
        for row, cells in enumerate([("Text", "Label"), (TEXTS[0], 1), (), (TEXTS[1], 2), (TEXTS[2],)], 3):
            sheet.write_row(row, 1, cells)
    corpus = read(tmp_path / "a.xlsx")
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)
    assert "passed over About" in corpus.origin.notes[-1]


def test_a_label_merged_over_rows_is_each_row_s(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(1, 1, ["text", *TEXTS])
        sheet.write_column(1, 2, ["label", "", "", "b"])
        sheet.merge_range(2, 2, 3, 2, "a")
    assert read(tmp_path / "a.xlsx").labels == ["a", "a", "b"]


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(20_000, 16_000, "x")
    with pytest.raises(DataError, match="limit of 50,000,000 cells"):
        read(tmp_path / "a.xlsx")


def test_a_stray_cell_far_below_a_small_table(tmp_path):
    for name, row in (("near.xlsx", 2_000), ("far.xlsx", 1_000_000)):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["text", "one"])
            sheet.write(row - 1, 48, 0)
    assert read(tmp_path / "near.xlsx").sheet_rows().tolist() == [2, 2_000]
    with pytest.raises(DataError, match=r"row 1,000,000 and column 49 is past the limit of 5,000,000 cells"):
        read(tmp_path / "far.xlsx")


def open_document(path, *rows):
    """Each row is a count and its cells, and each cell a count and its text."""
    value = ' office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cell = '<table:table-cell table:number-columns-repeated="{}"{}'
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">'
        + "".join(cell.format(count, value.format(text) if text else "/>") for count, text in cells)
        + "</table:table-row>"
        for repeats, *cells in rows
    )
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr("content.xml", f'<office:body><table:table table:name="s">{body}</table:table></office:body>')
    return path


def test_repeated_cells_of_an_opendocument_sheet(tmp_path):
    path, header = tmp_path / "a.ods", (1, (1, "text"), (1, "label"), (16_382, ""))
    corpus = read(open_document(path, header, (1, (16_384, "")), (2, (2, "yes")), (1_048_000, (16_384, ""))))
    assert (corpus.texts, corpus.labels, corpus.sheet_rows().tolist()) == (["yes"] * 2, ["yes"] * 2, [3, 4])
    for rows in ([(1_000_000, (90, "hello"))], [(5_000, (1, "long " * 6_000))]):
        with pytest.raises(DataError, match="repeated cells is past the limit of 64 MB"):
            read(open_document(path, header, *rows))
    with pytest.raises(DataError, match="row 1,000,002 and column 41"):
        read(open_document(path, header, (1_000_000, (1, "")), (1, (40, ""), (1, "stray"))))


def test_parquet_types(tmp_path):
    when = pa.array([datetime.datetime(1970, 1, 2)] * 2, pa.timestamp("ns", "UTC"))
    table = pa.table({"text": pa.array(["a", None]).dictionary_encode(), "label": [[1, 2], []], "at": when})
    pq.write_table(table.append_column("by", [[{"age": 3}, None]]), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", time="at").table.to_pylist() == [
        {"text": "a", "id": "1", "label": ["1", "2"], "time": 86400, "by.age": "3"},
        {"text": "", "id": "2", "label": [], "time": 86400, "by.age": None},
    ]


def test_fasttext_labels_may_stand_anywhere(tmp_path):
    (tmp_path / "a.train").write_text("__label__a one, two\n\nthree __label__b four\t__label__a\nx__label__c\n")
    corpus = read(tmp_path / "a.train")
    assert (corpus.texts, corpus.labels) == (["one, two", "three four", "x__label__c"], [["a"], ["b", "a"], None])


@pytest.mark.parametrize(
    "lines",
    [
        ["my card broke"],
        ["text"],
        [""],
        ['"Hello, it broke', "", "one, two; three", ""],
        ["Hi, question", "Thanks, bye"],
        ["[urgent] card", "{name} wrote"],
        ["Question", "Where is it"],
        ["a\tb", "c\td"],
        ["\x1b[0m ~{ab~} +AGE-"],
    ],
)
def test_plain_lines_are_texts_by_pipe_or_file(tmp_path, monkeypatch, model, lines):
    content = "".join(line + "\n" for line in lines)
    (tmp_path / "a.txt").write_text(content.replace("\n", "\r\n"))
    assert texts_for(model, pipe(monkeypatch, content)) == lines
    assert texts_for(model, tmp_path / "a.txt") == lines
    if lines[-1]:
        assert texts_for(model, pipe(monkeypatch, content[:-1])) == lines


@pytest.mark.parametrize(
    "content",
    ['id,text\n1,"a, b"\n', "text\na, b\n", "Nr;Anliegen\n1;a, b\n", '{"text": "a, b"}', '["a, b"]', "__label__x a, b"],
)
def test_a_piped_table_is_a_table(monkeypatch, model, content):
    assert texts_for(model, pipe(monkeypatch, content)) == ["a, b"]


def test_no_rows_still_give_a_schema(monkeypatch, model):
    for content in ("", "id,text\n"):
        assert model.predict(pipe(monkeypatch, content)).table().to_pydict() == {
            "id": [],
            "label": [],
            "confidence": [],
        }


def test_a_text_file_is_a_document_for_a_model_of_documents(tmp_path):
    (tmp_path / "a.txt").write_text("One line.\nAnother line.\n")
    (tmp_path / "books").mkdir()
    for name in ("Ann_Lake", "Ann_Wood", "Ben_City", "Ben_Port"):
        (tmp_path / "books" / f"{name}.txt").write_text(f"A book about the {name}.")
    model = train(tmp_path / "books", recipe="majority")
    assert model.predict(tmp_path / "a.txt").ids == ["a.txt"]
    (tmp_path / "b.txt").write_text("More.")
    assert model.predict(f"{tmp_path}/*.txt", keep="text").kept["text"].to_pylist()[1:] == ["More."]
    with pytest.raises(DataError, match="plain text with no labels"):
        train(tmp_path / "a.txt")


def test_shards_are_matched_by_name_and_numbered_on(tmp_path):
    (tmp_path / "part-2.csv").write_text("text,label\nfirst,a\n")
    (tmp_path / "part-10.jsonl").write_text('{"Label": "b", "Text": "second", "lang": "en"}\n')
    (tmp_path / "_SUCCESS").touch()
    files = [tmp_path / "part-2.csv", tmp_path / "part-10.jsonl"]
    for data in (tmp_path, f"{tmp_path}/part-*", files):
        table = read(data).table.to_pydict()
        assert table == {"text": ["first", "second"], "id": ["1", "2"], "label": ["a", "b"], "lang": [None, "en"]}
    (tmp_path / "part-11.csv").write_text("text\nthird\n")
    with pytest.raises(DataError, match=r"part-11\.csv lacks the column label"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.jsonl", "a.parquet", "a.txt"])
def test_scanning_gives_small_batches_of_one_schema(tmp_path, monkeypatch, name):
    corpus = read([f"text number {n}" for n in range(999)], ["a"] * 998 + ["b"])
    write([corpus.table], tmp_path / name)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 2000)
    batches = list(scan(tmp_path / name))
    assert max(map(len, batches)) < 400
    assert all(batch.table.schema == corpus.table.schema for batch in batches)
    whole = gather(batches).table
    assert whole.equals(corpus.table)
    assert whole["text"].chunk(0).buffers()[2].address == batches[0].table["text"].chunk(0).buffers()[2].address


def test_reading_and_writing_do_not_import_pandas(tmp_path):
    script = """
import sys
from wordprint import read
from wordprint.io.writers.output import write
table = read(["a", "b"], ["x", "X"], group=[1, 2]).table
for name in ("a.csv", "a.jsonl", "a.parquet", "a.txt", "a.xlsx"):
    write([table], name)
    read(name)
sys.exit("pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 0
