"""Documents and typed tables with the less usual things that real programs write."""

import io
import zipfile

import docx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pypdf
import pytest
import xlsxwriter
from docx.oxml import parse_xml

import wordprint

from .test_formats import epub, pdf, zipped

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
ARABIC = "لم يصل الطرد إلى المنزل حتى الآن وأريد أن أعرف متى سيصل"


@pytest.fixture
def read(tmp_path):
    def call(name, content, **reading):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return wordprint.read(tmp_path / name, **reading)

    return call


def test_a_rare_code_page_is_found(read):
    assert read("a.csv", f"text,label\n{ARABIC},a\n{ARABIC} غدا,b\n".encode("iso8859-6")).texts[0] == ARABIC


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.xml", '<?xml version="1.0" encoding="ISO-8859-15"?><p>Mon cœur, 5 €.</p>'),
        ("a.html", '<html><head><meta charset="iso-8859-15"></head><body><p>Mon cœur, 5 €.</p></body></html>'),
        ("a.xhtml", '<?xml version="1.0" encoding="ISO-8859-15"?><html><body><p>Mon cœur, 5 €.</p></body></html>'),
    ],
)
def test_a_declared_encoding_is_honoured(read, name, source):
    assert read(name, source.encode("iso8859-15")).texts == ["Mon cœur, 5 €."]


def test_xml_in_an_undeclared_code_page_names_the_way_out(read):
    content = "<p>Un café.</p>".encode("cp1252")
    with pytest.raises(wordprint.WordprintError, match="encoding="):
        read("a.xml", content)
    assert read("a.xml", content, encoding="cp1252").texts == ["Un café."]


def test_a_pdf_that_opens_with_no_password_is_read(read):
    writer, saved = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([["The ferry sails."]]))), io.BytesIO()
    writer.encrypt("", "owner", algorithm="AES-256")
    writer.write(saved)
    assert read("a.pdf", saved.getvalue()).texts == ["The ferry sails."]


def test_word_hides_what_a_reader_does_not_see(read):
    document, saved = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("Left")
    paragraph.add_run(" secret").font.hidden = True
    paragraph._p.append(parse_xml(f'<w:r {W}><w:ptab w:alignment="right"/></w:r>'))
    paragraph.add_run("right").font.hidden = False
    prompt = "<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:r><w:t>Click here</w:t></w:r></w:sdtContent>"
    paragraph._p.append(parse_xml(f"<w:sdt {W}>{prompt}</w:sdt>"))
    document.save(saved)
    assert read("a.docx", saved.getvalue()).texts == ["Left right"]


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        ("<body><p><w>We</w><w>sail</w>\n<pc>,</pc><w>Pi<w>lot</w></w><pc>.</pc></p></body>", "We sail, Pilot."),
        ("<body><p>A <app>\n<rdg>red</rdg>\n<rdg>rude</rdg></app> sea</p></body>", "A red sea"),
        ("<body><p>A <app><rdg>red</rdg><lem>calm</lem></app> sea</p></body>", "A calm sea"),
        (
            "<body><list><item>Rope</item></list></body><back><div><head>Names</head><listBibl><bibl>Log</bibl>"
            "</listBibl></div><listPerson><person>Pilot</person></listPerson><div><p>Epilogue</p></div></back>",
            "Rope\n\nEpilogue",
        ),
    ],
)
def test_tei(read, inner, text):
    assert read("a.xml", f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text>{inner}</text></TEI>').texts == [text]


def test_an_epub_loses_its_footnotes(read):
    page = '<p>Then tea<a epub:type="noteref">1</a>.</p><aside epub:type="footnote">1. Or coffee.</aside>'
    assert read("a.epub", epub(**{"b/a.xhtml": page})).texts == ["First.\n\nThen tea."]


def workbook_with_formula(column):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        book.add_worksheet("cover")
        sheet = book.add_worksheet("data")
        for number, row in enumerate([["text", "label", "total"], ["my card broke", "a", 1], ["late parcel", "b", 2]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula(2, column, "=C2", value=12345)
    with zipfile.ZipFile(saved) as archive:
        return zipped({part: archive.read(part).replace(b"<v>12345</v>", b"<v/>") for part in archive.namelist()})


def test_a_formula_with_no_stored_value_is_reported(read):
    with pytest.raises(wordprint.WordprintError, match="row 3, column label: the formula has no stored value"):
        read("a.xlsx", workbook_with_formula(1))
    assert "column total: the formula has no stored value" in read("b.xlsx", workbook_with_formula(2)).origin.notes[-1]


def test_merged_cells_in_an_opendocument_sheet(read):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    rows = [
        cell("label") + cell("text"),
        cell("a", 'table:number-rows-spanned="2"') + cell("my card broke"),
        "<table:covered-table-cell/>" + cell("it was declined"),
        cell("b") + cell("late parcel"),
    ]
    spaces = " ".join(f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text"))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Q &amp; A">'
        f"{table}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    assert read("a.ods", zipped(parts | {"content.xml": content})).labels == ["a", "a", "b"]


ODD_COLUMNS = {
    "nanoseconds": pa.array([1, 2], pa.duration("ns")),
    "time": pa.array([1, 2], pa.time64("ns")),
    "far": pa.array([2**60, 1], pa.timestamp("us")),
    "day": pa.array([2**30, 1], pa.date32()),
    "zone": pa.array([1, 2], pa.timestamp("us", "Moon/Base")),
    "images": pa.array([[b"\x89PNG\r\n\x1a\n" + bytes(range(32))], []]),
    "map": pa.array([[("a", 1), ("a", 2)], []], pa.map_(pa.string(), pa.int8())),
    "nested": pa.array([[{"at": 1}], []], pa.list_(pa.struct([("at", pa.duration("ns"))]))),
    "fixed": pa.array([bytes(range(16))] * 2, pa.binary(16)),
    "half": pa.array(np.array([1, 2], np.float16)),
    "nothing": pa.nulls(2),
}


def test_unused_parquet_columns_do_no_harm_and_a_float32_reads_as_typed(read):
    saved, score = io.BytesIO(), np.array([0.1, 2], np.float32)
    pq.write_table(pa.table({"text": ["my card broke", "late parcel"], "label": score, **ODD_COLUMNS}), saved)
    assert read("a.parquet", saved.getvalue()).labels == ["0.1", "2"]
    assert wordprint.read(pd.DataFrame({"text": ["my card broke", "late parcel"], "label": score})).labels == [
        "0.1",
        "2",
    ]
