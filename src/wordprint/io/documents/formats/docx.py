"""The body of a Word document, with its tracked changes accepted. Headers, footnotes and comments are other parts."""

from lxml import etree

from wordprint.io.documents.formats.flow import Flow
from wordprint.io.documents.formats.package import Package
from wordprint.io.documents.formats.xml import local_name

# Fallback repeats a text box for older versions of Word.
_NOT_TEXT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"})
# A run can be hidden, and a form field that nobody filled in shows its prompt.
_SWITCHES = {"r": "{*}rPr/{*}vanish", "sdt": "{*}sdtPr/{*}showingPlcHdr"}
_CHARACTERS = {"tab": "\t", "ptab": " ", "noBreakHyphen": "-"}


def docx_text(data: bytes, name: str) -> str:
    package = Package(data, name, "a Word document")
    links = package.xml("_rels/.rels")
    body = next((link.get("Target", "") for link in links if link.get("Type", "").endswith("/officeDocument")), "")
    document = package.xml(body.lstrip("/"))
    if local_name(document) != "document":
        raise package.fault()
    flow = Flow()
    _write(document, flow)
    return flow.text()


def _is_switched_off(element: etree._Element, tag: str) -> bool:
    switch = element.find(_SWITCHES[tag]) if tag in _SWITCHES else None
    return switch is not None and {"0", "false", "off"}.isdisjoint(switch.values())


def _write(element: etree._Element, flow: Flow) -> None:
    tag = local_name(element)
    if tag == "t":
        flow.verbatim(element.text or "")
    elif tag in _CHARACTERS:
        flow.verbatim(_CHARACTERS[tag])
    elif tag in ("br", "cr"):
        flow.add_line_break()
    elif tag not in _NOT_TEXT and not _is_switched_off(element, tag):
        if tag == "p":
            flow.end_paragraph()
        for child in element:
            _write(child, flow)
        if tag == "p":
            flow.end_paragraph()
