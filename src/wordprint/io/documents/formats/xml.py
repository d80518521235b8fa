"""The text of a TEI edition, or of any other XML."""

import re
from html.entities import name2codepoint

from lxml import etree

from wordprint.errors import DataError
from wordprint.io.documents.formats.flow import Flow

_TEI = ("TEI", "TEI.2", "teiCorpus")
_PARAGRAPHS = frozenset({"p", "head", "lg", "ab", "sp", "div", "div1", "div2", "div3", "list", "table", "text", "u"})
_LINES = frozenset({"l", "item", "row", "speaker", "stage", "salute", "signed", "dateline", "trailer"})
_NOT_THE_AUTHORS = frozenset(
    {"teiHeader", "facsimile", "standOff", "titlePage", "byline", "docAuthor", "docImprint", "fw", "figure", "note"}
    | {"del", "rdg", "gap"}
)
_FRONT = frozenset({"contents", "toc", "titlepage", "imprint"})
_SUPERSEDED = frozenset({"sic", "orig", "abbr"})
_ENTITY = re.compile(r"&(\w{2,10});")


def parse(source: bytes, name: str, encoding: str | None = None) -> etree._Element:
    """Never reads another file or the network. libxml2 refuses runaway entities and nesting past 256 levels."""
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(source, parser)
    except etree.XMLSyntaxError as error:
        cause = re.split(r", (?:line|use|see|try) ", str(error.msg))[0].strip()
        raise DataError(f"{name}, line {error.lineno}: cannot be read as XML ({cause}).") from None


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def xml_text(source: str, name: str) -> str:
    # Older editions take &mdash; and its like from a DTD that is not at hand.
    source = _ENTITY.sub(lambda found: f"&#{code};" if (code := name2codepoint.get(found[1])) else found[0], source)
    root = parse(source.lstrip().encode(errors="replace"), name, "utf-8")
    flow = Flow()
    (_write_tei if local_name(root) in _TEI else _write_any)(root, flow)
    return flow.text()


def _write_tei(element: etree._Element, flow: Flow) -> None:
    tag = local_name(element)
    if tag in _NOT_THE_AUTHORS or (tag.startswith("div") and element.get("type", "").lower() in _FRONT):
        return
    if tag == "choice":
        for child in [child for child in element if local_name(child) not in _SUPERSEDED][:1] or element[:1]:
            _write_tei(child, flow)
        return
    _tei_edge(tag, flow)
    flow.write(element.text)
    for child in element:
        if child.get("break") == "no":
            flow.join()
            flow.write((child.tail or "").lstrip())
        else:
            _write_tei(child, flow)
            flow.write(child.tail)
    _tei_edge(tag, flow)


def _tei_edge(tag: str, flow: Flow) -> None:
    if tag in _PARAGRAPHS:
        flow.end_paragraph()
    elif tag in _LINES:
        flow.end_line()
    elif tag in ("lb", "cell"):
        flow.write(" ")


def _write_any(element: etree._Element, flow: Flow) -> None:
    """With no schema to go by, an element in the midst of text is inline, and any other is a paragraph."""
    mixed = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
    flow.write(element.text)
    for child in element:
        if not mixed or local_name(child) == "p":
            flow.end_paragraph()
        elif not child.text and not len(child):
            flow.write(" ")
        _write_any(child, flow)
        flow.write(child.tail)
