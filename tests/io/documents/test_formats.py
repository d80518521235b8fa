import io
import zipfile

import docx
import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from wordprint.errors import DataError

from .saved import text_of


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def pdf(pages, password=None):
    writer = pypdf.PdfWriter()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    )
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
        stream = DecodedStreamObject()
        stream.set_data(f"BT /F 10 Tf 14 TL 50 750 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def epub(**more):
    index = """<package xmlns="http://www.idpf.org/2007/opf"><manifest>
        <item id="t" href="title.xhtml"/><item id="n" href="nav.xhtml" properties="nav"/>
        <item id="a" href="a.xhtml"/><item id="z" href="text/z%201.xhtml"/></manifest>
        <spine><itemref idref="t"/><itemref idref="n"/><itemref idref="z"/><itemref idref="a"/></spine>
        <guide><reference type="title-page" href="title.xhtml"/>
        <reference type="toc" href="a.xhtml#c"/></guide></package>"""
    page = '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head><body><p>{}</p></body></html>'.format
    container = '<container><rootfiles><rootfile full-path="b/i.opf"/></rootfiles></container>'
    pages = {"title": "By Ada", "nav": "Contents", "a": "Then café.", "text/z 1": "First."}
    parts = {f"b/{name}.xhtml": page(text) for name, text in pages.items()}
    return zipped({"META-INF/container.xml": container, "b/i.opf": index, **parts, **more})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.MD", "a.html"])
def test_any_usual_encoding(name, encoding):
    text = "She said “the café is closed” and went home — naïve as ever."
    assert text_of(f"{text}\r\n".encode(encoding), name) == text


def test_html_gives_what_a_reader_sees():
    page = """<html><head><title>Site</title><style>p {}</style></head><body><nav>Home</nav><!-- no -->
        <h1>Fish &amp; chips</h1><p>Un<b>believ</b>able,
        <i>truly</i>.<script>x = "<p>"</script><p hidden>No<p>One<br>Two<table><tr><td>a<td>b</table>1 < 2"""
    assert text_of(page, "a.html") == "Fish & chips\n\nUnbelievable, truly.\n\nOne\nTwo\n\na b\n\n1 < 2"
    assert text_of("<header>Site</header><main>Story</main><footer>Ada</footer>", "a.htm") == "Story"


def test_html_with_thousands_of_unclosed_tags_loses_nothing():
    assert text_of("<font>word " * 3000 + "</body></html>last", "a.html").split() == ["word"] * 3000 + ["last"]


def test_markdown_loses_its_markup_and_front_matter():
    source = "---\nauthor: Ada\n---\n# Title\n\nSome *fine*\n[words](/x) ![alt](x) in a_b.\n\n- one\n- two"
    assert text_of(source, "a.md") == "Title\n\nSome fine words in a_b.\n\none\ntwo"


def test_tei_gives_the_authors_text():
    source = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE TEI SYSTEM "tei.dtd">
        <TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><author>Ada</author></teiHeader><text>
        <front><titlePage>By Ada</titlePage></front><body><p>A <hi>gr</hi>ey<note>Editor</note> day&mdash;won
        <lb break="no"/>der<!-- x -->ful<lb/>and <choice><sic>wett</sic> <corr>wet</corr></choice> &amp; cold.</p>
        <lg><l>One</l><l>Two</l></lg></body></text></TEI>"""
    assert text_of(source, "a.xml") == "A grey day—wonderful and wet & cold.\n\nOne\nTwo"


def test_other_xml_gives_all_its_text():
    assert text_of("<doc><title>Rain</title><body>It <b>pour</b>ed.</body></doc>", "a.xml") == "Rain\n\nIt poured."


def test_xml_never_reads_another_file(tmp_path):
    (tmp_path / "other").write_text("private")
    with pytest.raises(DataError, match="cannot be read as XML"):
        text_of(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]><a>&x;</a>', "a.xml")


def test_docx_gives_paragraphs_and_tables_in_order():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Ada Marsh"
    paragraph = document.add_paragraph("Un")
    paragraph.add_run("usual ").bold = True
    for change, word in (("del", "night"), ("ins", "day")):
        run = paragraph.add_run(word)._r
        run.addprevious(wrapper := docx.oxml.OxmlElement(f"w:{change}"))
        wrapper.append(run)
    document.add_table(1, 1).cell(0, 0).text = "Cell"
    document.add_paragraph("One\nTwo")
    document.save(buffer := io.BytesIO())
    assert text_of(buffer.getvalue(), "a.docx") == "Unusual day\n\nCell\n\nOne\nTwo"


def test_docx_text_may_be_hidden_by_a_style():
    document, kinds = docx.Document(), docx.enum.style.WD_STYLE_TYPE
    hint = document.styles.add_style("Hint", kinds.CHARACTER)
    hint.font.hidden = document.styles.add_style("Aside", kinds.PARAGRAPH).font.hidden = True
    document.styles.add_style("Red hint", kinds.CHARACTER).base_style = hint
    paragraph = document.add_paragraph("Dear ")
    paragraph.add_run("put the name here", "Red hint")
    paragraph.add_run("Ann", "Hint").font.hidden = False
    document.add_paragraph("Delete this before sending.", "Aside")
    document.save(buffer := io.BytesIO())
    assert text_of(buffer.getvalue(), "a.docx") == "Dear Ann"


def test_epub_gives_its_chapters_in_reading_order():
    assert text_of(epub(), "a.epub") == "First.\n\nThen café."


def test_pdf_loses_running_heads_page_numbers_and_line_breaks():
    def lines(day):
        return [
            f"on {day} the ferry left at dawn and nobody said a word of the wea-",
            f"ther on {day}, though all of them had seen the glass fall that night",
        ]

    days = ["Monday", "Tuesday", "Friday"]
    text = text_of(pdf([["THE FERRY", *lines(day), str(number)] for number, day in enumerate(days)]), "a.pdf")
    assert text == " ".join("".join(lines(day)).replace("-", "") for day in days)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
LOCK = {"META-INF/encryption.xml": '<e><CipherReference URI="b/a.xhtml"/></e>'}


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("scan.pdf", lambda: pdf([[]]), "no text layer"),
        ("locked.pdf", lambda: pdf([["Hello"]], "secret"), "encrypted"),
        ("cut.pdf", lambda: pdf([["Hello"]])[:200], "damaged"),
        ("old.docx", lambda: b"\xd0\xcf\x11\xe0", "not a Word document"),
        ("bomb.docx", lambda: zipped({"_rels/.rels": bytes(65 * 2**20)}), "100 times its size"),
        ("locked.epub", lambda: epub(**LOCK), "DRM"),
        ("other.epub", lambda: zipped({"a": "b"}), "not an EPUB"),
        ("broken.xml", lambda: "<a>\nfish & chips</a>", "line 2"),
        ("deep.xml", lambda: "<a>" * 5000 + "</a>" * 5000, "depth"),
        ("laughs.xml", lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e10;</a>', "cannot be read as XML"),
        ("picture.txt", lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not look like text"),
    ],
)
def test_what_cannot_be_read_says_why(name, make, message, capfd):
    with pytest.raises(DataError, match=f"{name}.*{message}"):
        text_of(make(), name)
    assert capfd.readouterr() == ("", "")
