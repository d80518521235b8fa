import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wordprint import read
from wordprint.errors import DataError
from wordprint.io import limits

ROWS = [
    ("My card was declined at the café, twice", "cards"),
    ("Where is my parcel?\nIt’s late; very late", "shipping"),
    ('He said "refund" and hung up', "billing"),
    ("I was charged £5 too much", "billing"),
    ("Please send a new card", "cards"),
]


def table(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *rows] if header else rows)
    return out.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def pairs(corpus):
    return list(zip(corpus.texts, corpus.labels, strict=True))


AS_SAVED = {
    "clean": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "pipes": table(delimiter="|"),
    "bom": table().encode("utf-8-sig"),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "doubled cr": table(lineterminator="\r\r\n"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "utf-16-be": table().encode("utf-16-be"),
    "windows-1252": table().encode("cp1252"),
    "title rows": "Tickets, March\n\nExported:,today\n,\n" + table(),
    "a title that names a role": "Text\n\n" + table(),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "empty rows": table([(), ROWS[0], ("", ""), *ROWS[1:], (" ", ""), ()]),
    "shouted header": table(header=(" TEXT ", "Label")),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "no last newline": table().rstrip(),
    "trailing delimiters": table([(*row, "") for row in ROWS]),
    "joined files": table(ROWS[:2]) + table(ROWS[2:]),
    "pandas index": table([(n, *row) for n, row in enumerate(ROWS)], ("", "text", "label")),
    "no header": table(header=None),
    "gzip": gzip.compress(table().encode()),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, form):
    corpus = read(saved(AS_SAVED[form]))
    assert pairs(corpus) == ROWS
    assert corpus.ids == ["1", "2", "3", "4", "5"]


def test_a_zip_of_one_table_is_that_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("train.csv", table())
        archive.writestr("__MACOSX/._train.csv", "x")
    assert pairs(read(tmp_path / "a.zip")) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "gb18030"])
def test_chinese_in_other_encodings(saved, encoding):
    rows = [("这家酒店的房间很干净，服务也很好", "好评"), ("上网速度太慢了，以后不会再来", "差评")] * 9
    assert pairs(read(saved(table(rows, ("内容", "类别")).encode(encoding)))) == rows


def test_an_accent_after_five_megabytes(saved):
    content = table([("plain words " * 100, "a")] * 4500 + [("the café’s bill", "b")]).encode("cp1252")
    corpus = read(saved(content))
    assert corpus.texts[-1] == "the café’s bill"
    assert "was read as cp1252" in corpus.origin.notes[0]


def test_a_change_of_encoding_far_into_a_file_is_an_error(saved):
    content = table([("café au lait " * 9, "a")] * 2000).encode() + "café noir,b\n".encode("cp1252")
    with pytest.raises(DataError, match="line 2002: not valid utf-8"):
        read(saved(content))


def test_a_novel_in_one_cell(saved):
    novel = 'She said, "Go on."\nHe went.\n\n' * 200_000
    assert pairs(read(saved(table([(novel, "a"), ("short one", "b")])))) == [(novel, "a"), ("short one", "b")]


def test_values_are_kept_as_typed(saved):
    corpus = read(saved("id,text,label\n007,NA,01\n008,null,1\n009,None,NA\n010,,None\n011,x,\n"))
    assert corpus.ids == ["007", "008", "009", "010", "011"]
    assert pairs(corpus) == [("NA", "01"), ("null", "1"), ("None", "NA"), ("", "None"), ("x", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\n"never closed,a\nnext,b\n', "line 2: a quote is never closed"),
        ('text,label\nfine,a\n"never closed,a\nnext,b\n"quoted, rightly",c\n', "line 3: a quote is never closed"),
        ('text,label\nfine,a\nlast,"b', "line 3: a quote is never closed"),
        ('text,"label\nfine,a\nnext,b\n', "line 1: a quote"),
        ('text\nfine\n"never closed\nnext\n', "line 3: a quote is never closed"),
        ('text,label\n"two\nlines",a\none, comma,b\nfine,a\n', r"line 4 \(row 3 in a spreadsheet\): 3 cells"),
        ("text,label\none, comma,b\nand, again,c\n", "line 2: 3 cells"),
        ("text\tlabel\nfine\ta\none\ttab\tb\n", "line 3: 3 cells"),
        ("", "is empty"),
        (gzip.compress(table().encode())[:-9], "damaged or cut short"),
    ],
)
@pytest.mark.parametrize("block", [16, limits.BLOCK_BYTES])
def test_a_broken_file_is_refused_with_its_line(saved, monkeypatch, content, message, block):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block)
    with pytest.raises(DataError, match=rf"data\.csv.*{message}"):
        read(saved(content))


def test_a_short_row_is_kept_and_noted(saved):
    corpus = read(saved("text,label\nfine,a\nno label\n"))
    assert pairs(corpus) == [("fine", "a"), ("no label", None)]
    assert "line 3" in corpus.origin.notes[0]


def test_quotes_that_quote_no_cell_stay_in_the_text(saved):
    corpus = read(saved('text,label\na 5" disk,a\n"Fine" she said,b\n"real, cell",c\n'))
    assert corpus.texts == ['a 5" disk', '"Fine" she said', "real, cell"]


def test_a_space_after_each_comma(saved):
    assert pairs(read(saved('label, text\na, "one, two"\nb, three\n'))) == [("one, two", "a"), ("three", "b")]


@pytest.mark.parametrize("name", ["sms.tsv", "sms.txt", "SMSCollection"])
def test_tabs_with_no_header_and_no_quoting(saved, name):
    rows = [('"See you at six, ok', "ham"), ("Win a prize, call now", "spam"), ('He is 6 foot 2"', "ham")] * 2
    assert pairs(read(saved("".join(f"{label}\t{text}\n" for text, label in rows), name))) == rows


def test_a_label_that_is_also_a_column_name_is_no_header(saved):
    rows = [(f"when do you open on day {n}", ("question", "complaint")[n % 2]) for n in range(6)]
    assert pairs(read(saved(table([row[::-1] for row in rows], None)))) == rows


def test_one_column_keeps_its_commas_and_empty_cells(saved):
    corpus = read(saved('text\nhello, world\n""\n  \n"a, b"\nyes, no\n'))
    assert corpus.texts == ["hello, world", "", "  ", "a, b", "yes, no"]


@pytest.mark.parametrize("block", [8, 1 << 20])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_a_blank_line_in_one_column_is_an_empty_text_unless_it_is_last(saved, monkeypatch, block, end):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block)
    lines = ["text", "", "one", *[""] * 12, "two", '""', "", ""]
    assert read(saved(end.join(lines))).texts == ["", "one", *[""] * 12, "two", ""]


def test_limits_are_named(saved, monkeypatch):
    with pytest.raises(DataError, match="limit of 20,000"):
        read(saved("text," * 20_001 + "\n"))
    monkeypatch.setattr(limits, "BLOCK_BYTES", 1 << 16)
    monkeypatch.setattr(limits, "ROW_BYTES", limits.MB)
    for long_row in ("x" * 2 * limits.MB, '"' + "x\n" * limits.MB):
        with pytest.raises(DataError, match="line 3: a row is past the limit of 1 MB"):
            read(saved(f"text,label\nfine,a\n{long_row},b\n"))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with pytest.raises(DataError, match="unpacked size is past the limit"):
        read(saved(gzip.compress(b"text,label\n" + b"a,b\n" * limits.MB), "bomb.csv.gz"))


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    texts=st.lists(st.text('ab é",;|\n', max_size=12), min_size=1, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    block=st.sampled_from([24, 64, 1 << 20]),
    stray=st.booleans(),
)
def test_any_texts_read_back_at_any_block_size(saved, monkeypatch, texts, delimiter, block, stray):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block)
    rows = [(text, "x") for text in texts]
    content = table(rows, delimiter=delimiter) + f'5" disk{delimiter}y\n' * stray
    assert pairs(read(saved(content))) == rows + [('5" disk', "y")] * stray
