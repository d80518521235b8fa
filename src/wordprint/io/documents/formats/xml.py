"""The text of a TEI edition, or of any other XML."""

import re
from html.entities import name2codepoint

from lxml import etree

from wordprint.errors import DataError
from wordprint.io.documents.formats.flow import Flow
from wordprint.runtime.wording import option
from wordprint.text.decode import decode

_TEI = ("TEI", "TEI.2", "teiCorpus")
_PARAGRAPHS = frozenset({"p", "head", "lg", "ab", "sp", "div", "div1", "div2", "div3", "list", "table", "text", "u"})
_LINES = frozenset({"l", "item", "row", "speaker", "stage", "salute", "signed", "dateline", "trailer"})
_NOT_THE_AUTHORS = frozenset(
    {"teiHeader", "facsimile", "standOff", "titlePage", "byline", "docAuthor", "docImprint", "fw", "figure", "note"}
    | {"del", "gap", "listPerson", "listPlace", "listOrg", "listEvent", "listRelation", "listWit"}
)
_FRONT = frozenset({"contents", "toc", "titlepage", "imprint"})
_SUPERSEDED = frozenset({"sic", "orig", "abbr"})
_CLOSING = tuple(".,;:!?)]”’…")
_ENTITY = re.compile(rb"&(\w{2,10});")


def parse(source: bytes, name: str, encoding: str | None = None) -> etree._Element:
    """Never reads another file or the network. libxml2 refuses runaway entities and nesting past 256 levels."""
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(source, parser)
    except etree.XMLSyntaxError as error:
        cause = re.split(r", (?:line|use|see|try) ", str(error.msg))[0].strip()
        way_out = f" Name its encoding with {option('encoding')}." if "encod" in cause.lower() else ""
        raise DataError(f"{name}, line {error.lineno}: cannot be read as XML ({cause}).{way_out}") from None


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def xml_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """The parser reads the bytes by the encoding that they declare, unless the user names another."""
    if encoding:
        data = decode(data, name, encoding).encode(errors="replace")
    # Older editions take &mdash; and its like from a DTD that is not at hand.
    data = _ENTITY.sub(lambda it: b"&#%d;" % code if (code := name2codepoint.get(it[1].decode())) else it[0], data)
    root = parse(data.lstrip(), name, "utf-8" if encoding else None)
    flow = Flow()
    (_write_tei if local_name(root) in _TEI else _write_any)(root, flow)
    return flow.text()


def _is_editorial(element: etree._Element, tag: str) -> bool:
    if tag in _NOT_THE_AUTHORS or (tag.startswith("div") and element.get("type", "").lower() in _FRONT):
        return True
    if not tag.startswith(("div", "list")) or next(element.iterancestors("{*}back"), None) is None:
        return False
    # In the back matter, a list is the editors', and so is a division that has nothing but headings and lists.
    return all(local_name(child).startswith(("list", "head")) for child in element) or tag.startswith("list")


def _chosen_reading(element: etree._Element, tag: str) -> list[etree._Element]:
    """Of a `choice` the corrected form, and of an `app` the editor's reading or else the first."""
    if tag == "choice":
        return [child for child in element if local_name(child) not in _SUPERSEDED][:1] or element[:1]
    readings = [each for child in element for each in (child if local_name(child) == "rdgGrp" else [child])]
    return [each for kind in ("lem", "rdg") for each in readings if local_name(each) == kind][:1]


def _write_tei(element: etree._Element, flow: Flow) -> None:
    tag = local_name(element)
    if _is_editorial(element, tag):
        return
    if tag in ("choice", "app"):
        for child in _chosen_reading(element, tag):
            _write_tei(child, flow)
        return
    _tei_edge(tag, flow)
    if tag in ("w", "pc") and local_name(element.getparent()) != "w":
        _token_edge(element, tag, flow)
    flow.write(element.text)
    for child in element:
        if child.get("break") == "no":
            flow.join()
            flow.write((child.tail or "").lstrip())
        else:
            _write_tei(child, flow)
            flow.write(child.tail)
    _tei_edge(tag, flow)


def _token_edge(token: etree._Element, tag: str, flow: Flow) -> None:
    """A tokenised edition may put no space between words, and a new line before each comma."""
    before = token.getprevious()
    joined = token.get("join") in ("left", "both") or (before is not None and before.get("join") in ("right", "both"))
    if joined or (tag == "pc" and (token.text or "").startswith(_CLOSING)):
        flow.drop_space()
    elif tag == "w":
        flow.end_word()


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
