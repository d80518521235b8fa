"""The body of a Word document, with its tracked changes accepted. Headers, footnotes and comments are other parts."""

from lxml import etree

from wordprint.io.documents.formats.flow import Flow
from wordprint.io.documents.formats.package import Package
from wordprint.io.documents.formats.xml import local_name

# Fallback repeats a text box for older versions of Word.
_NOT_TEXT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"})
_STYLES = "word/styles.xml"
_STYLE_DEPTH = 20  # A style is based on at most this many others. The bound also ends a loop of styles.
_CHARACTERS = {"tab": "\t", "ptab": " ", "noBreakHyphen": "-"}


def docx_text(data: bytes, name: str) -> str:
    package = Package(data, name, "a Word document")
    links = package.xml("_rels/.rels")
    body = next((link.get("Target", "") for link in links if link.get("Type", "").endswith("/officeDocument")), "")
    document = package.xml(body.lstrip("/"))
    if local_name(document) != "document":
        raise package.fault()
    flow = Flow()
    # Styles are slow to parse, and few hide anything.
    hides = package.has(_STYLES) and b"vanish" in package.read(_STYLES)
    _write(document, flow, _hidden_styles(package.xml(_STYLES)) if hides else set())
    return flow.text()


def _switch(element: etree._Element, path: str) -> bool | None:
    """Whether a setting is on, or None if the element does not have it."""
    found = element.find(path)
    return None if found is None else {"0", "false", "off"}.isdisjoint(found.values())


def _value(element: etree._Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else next(iter(found.values()), None)


def _hidden_styles(styles: etree._Element) -> set[str]:
    """The ids of the styles that hide their text, by themselves or through a style that they are based on."""
    by_id = {value: style for style in styles for key, value in style.items() if key.endswith("styleId")}

    def hides(name: str | None, depth: int = 0) -> bool:
        if name not in by_id or depth > _STYLE_DEPTH:
            return False
        own = _switch(by_id[name], "{*}rPr/{*}vanish")
        return hides(_value(by_id[name], "{*}basedOn"), depth + 1) if own is None else own

    return set(filter(hides, by_id))


def _is_hidden(element: etree._Element, tag: str, hidden_styles: set[str]) -> bool:
    """Whether this is a hidden run, or a form field that nobody filled in, which shows its prompt."""
    if tag != "r":
        return tag == "sdt" and bool(_switch(element, "{*}sdtPr/{*}showingPlcHdr"))
    if (own := _switch(element, "{*}rPr/{*}vanish")) is not None or not hidden_styles:
        return bool(own)
    by_paragraph = _value(next(element.iterancestors("{*}p"), None), "{*}pPr/{*}pStyle") in hidden_styles
    return by_paragraph != (_value(element, "{*}rPr/{*}rStyle") in hidden_styles)  # In Word, two such styles cancel.


def _write(element: etree._Element, flow: Flow, hidden_styles: set[str]) -> None:
    tag = local_name(element)
    if tag == "t":
        flow.verbatim(element.text or "")
    elif tag in _CHARACTERS:
        flow.verbatim(_CHARACTERS[tag])
    elif tag in ("br", "cr"):
        flow.add_line_break()
    elif tag not in _NOT_TEXT and not _is_hidden(element, tag, hidden_styles):
        if tag == "p":
            flow.end_paragraph()
        for child in element:
            _write(child, flow, hidden_styles)
        if tag == "p":
            flow.end_paragraph()
