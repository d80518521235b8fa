import numpy as np
import pytest
import xlsxwriter

import wordprint
from wordprint.corpus.spilling import keep
from wordprint.errors import DataError
from wordprint.io import limits

SHEET = 'Tickets of May\n\ntext,label\nMy card. It broke.,a\n\n"two\n\nlines",b\n,\ntext,label\nlast,a\n'


def saved(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("t.csv", "text,label\none,a\ntwo,b\n", [2, 3]),
        ("t.csv", SHEET, [4, 6, 9]),
        ("t.csv", SHEET.replace("\n", "\r\n"), [4, 6, 9]),
        ("t.csv", SHEET.replace("last", 'a 5" nail'), [4, 6, 9]),
        ("t.csv", "sep=;\ntext;label\none;a\n", [2]),
        ("t.csv", "text,label\r\r\none,a\r\r\ntwo,b\r\r\n", [3, 5]),
        ("t.csv", "text\r\r\none\r\r\ntwo\r\r\n", [3, 5]),
        ("t.csv", "text\none\n\ntwo\n", [2, 3, 4]),
        ("t.jsonl", '{"text": "one"}\n\n{"text": "two"}\n', [1, 3]),
        ("t.txt", "one\n\ntwo\n", [1, 2, 3]),
        ("t.txt", "__label__a one\n\n__label__b two\n", [1, 3]),
    ],
)
def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path, name, content, rows):
    corpus = wordprint.read(saved(tmp_path, content, name))
    assert corpus.sheet_rows().tolist() == rows
    assert corpus.ids == [str(position + 1) for position in range(len(rows))]
    assert set(corpus.table.column_names) <= {"text", "id", "label"}


def test_a_workbook_that_starts_lower_down(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in {3: ["Tickets"], 5: ["text", "label"], 6: ["one", "a"], 9: ["two", "b"]}.items():
            sheet.write_row(f"B{row}", cells)
    assert wordprint.read(tmp_path / "t.xlsx").sheet_rows().tolist() == [6, 9]


def test_numbers_run_on_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 64)
    shapes = ["row {},a\n", "\n", '"row {}\nand more",b\n', 'row {} of 5" nails,a\n', ",\n"]
    chosen = np.random.default_rng(0).choice(shapes, 200)
    lines = [shape.format(row) for row, shape in enumerate(chosen, 2)]
    corpus = wordprint.read(saved(tmp_path, "text,label\n" + "".join(lines)))
    assert len(corpus) > 100
    assert corpus.sheet_rows().tolist() == [int(text.split()[1]) for text in corpus.texts]


def test_numbers_survive_dropping_and_cutting(tmp_path):
    path = saved(tmp_path, SHEET)
    corpus = wordprint.read(path)
    assert corpus.take(np.array([2, 0])).sheet_rows().tolist() == [9, 4]
    assert keep(corpus, np.array([True, False, True])).sheet_rows().tolist() == [4, 9]
    for data in (path, corpus):
        assert wordprint.read(data, unit="sentence").sheet_rows().tolist() == [4, 4, 6, 6, 9]


def test_inputs_without_one_sheet_have_no_numbers(tmp_path):
    files = [saved(tmp_path, SHEET, name) for name in ("a.csv", "b.csv")]
    for data in (files, ["one", "two"], saved(tmp_path, '[{"text": "one"}]', "t.json")):
        assert wordprint.read(data).sheet_rows() is None


def test_messages_give_the_row_of_the_spreadsheet_and_the_id(tmp_path):
    start = 'id,text,when\nT1,"two\nlines",2024-01-01\n\n'
    with pytest.raises(DataError, match=r"t.csv, row 4 \(id T2\): 'soon'"):
        wordprint.read(saved(tmp_path, start + "T2,one,soon\n"), time="when")
    with pytest.raises(DataError, match=r"line 5 \(row 4 in a spreadsheet\): 4 cells"):
        wordprint.read(saved(tmp_path, start + "T2,one,two,soon\n"))


def test_a_fault_in_a_table_of_cases_cites_the_row_of_the_sheet(tmp_path):
    cases = saved(tmp_path, "text,group,role\none,A,known\n\ntwo,A,suspect\n")
    with pytest.raises(DataError, match="row 4: the role is 'suspect'"):
        wordprint.verify(cases=cases, background=["three"])
