"""The text that a reader sees in HTML or Markdown."""

import re

from lxml import etree

from wordprint.errors import DataError
from wordprint.io.documents.formats.flow import Flow
from wordprint.text.decode import decode_document

_PARAGRAPHS = frozenset(
    {"address", "article", "aside", "blockquote", "caption", "center", "dl", "div", "figcaption", "figure", "footer"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "ol", "p", "pre", "section", "table", "ul"}
)
_LINES = frozenset({"li", "tr", "dt", "dd"})
_UNSEEN = frozenset(
    {"title", "script", "style", "template", "noscript", "nav", "svg", "select", "button", "iframe", "rt"}
)
_APPARATUS = frozenset(
    {"toc", "titlepage", "halftitlepage", "copyright-page", "imprint", "colophon", "pagebreak", "pagenum"}
    | {"footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "noteref"}
)
_APPARATUS_CLASSES = frozenset({"pagenum", "footnote", "footnotes", "fnanchor", "footnote-ref"})
# XHTML may write <title/>, after which an HTML parser takes the whole page for the title.
_SELF_CLOSED = re.compile(rb"<(?:title|script|style|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)
_CODE_PAGE = re.compile(rb"""<meta[^<>]*charset\s*=\s*["']?+(?!utf)\w""", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(?s:.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)")


def page_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of an HTML file. The parser gets its bytes if it declares a code page.

    Any other page is decoded as plain text is, since the parser would take one that declares nothing for Latin-1.
    """
    if not encoding and _CODE_PAGE.search(data, 0, 1024) and data.startswith((b"<", b" ", b"\r", b"\n")):
        return _parsed(data, name, None)
    return html_text(decode_document(data, name, encoding), name)


def html_text(page: str, name: str) -> str:
    """The page's `<main>` if it has one, without scripts, menus, footnotes and whatever is hidden."""
    return _parsed(page.encode(errors="replace"), name, "utf-8") if page.strip() else ""


def _parsed(data: bytes, name: str, encoding: str | None) -> str:
    parser = etree.HTMLParser(target=_Page(), encoding=encoding, huge_tree=True, no_network=True)
    text: str = etree.fromstring(_SELF_CLOSED.sub(b"", data), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise DataError(f"{name}, line {fatal[0].line}: too deeply nested, or not HTML.")
    return text


def markdown_text(source: str, name: str) -> str:
    from markdown_it import MarkdownIt

    if header := _FRONT_MATTER.match(source):
        source = source[header.end() :]
    return html_text(MarkdownIt("js-default", {"html": True}).render(source), name)


class _Page:
    """Receives the parser's events, so no tree is built."""

    def __init__(self) -> None:
        self._rest, self._main = Flow(), Flow()
        self._unseen = self._preformatted = self._in_main = 0

    @property
    def _flow(self) -> Flow:
        return self._main if self._in_main else self._rest

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._unseen or tag in _UNSEEN or (attributes and _is_apparatus(attributes)):
            self._unseen += 1
        elif tag == "br":
            self._flow.add_line_break()
        else:
            self._edge(tag, 1)

    def end(self, tag: str) -> None:
        if self._unseen:
            self._unseen -= 1
        else:
            self._edge(tag, -1)

    def _edge(self, tag: str, step: int) -> None:
        if tag in _PARAGRAPHS:
            self._flow.end_paragraph()
        elif tag in _LINES:
            self._flow.end_line()
        elif tag in ("td", "th"):
            self._flow.write(" ")
        self._preformatted += step * (tag == "pre")
        self._in_main += step * (tag == "main")

    def data(self, text: str) -> None:
        if not self._unseen:
            (self._flow.verbatim if self._preformatted else self._flow.write)(text)

    def close(self) -> str:
        return self._main.text() or self._rest.text()


def _is_apparatus(attributes: dict[str, str]) -> bool:
    kinds = attributes.get("epub:type", "").split() + attributes.get("role", "").replace("doc-", "").split()
    classes = attributes.get("class", "").split()
    return "hidden" in attributes or not (_APPARATUS.isdisjoint(kinds) and _APPARATUS_CLASSES.isdisjoint(classes))
