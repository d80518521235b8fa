"""The text that a reader sees in HTML or Markdown."""

import re

from lxml import etree

from wordprint.errors import DataError
from wordprint.io.documents.formats.flow import Flow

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
)
# XHTML may write <title/>, after which an HTML parser takes the whole page for the title.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(?s:.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)")


def html_text(page: str, name: str) -> str:
    """The page's `<main>` if it has one, without scripts, menus and whatever is hidden."""
    if not page.strip():
        return ""
    parser = etree.HTMLParser(target=_Page(), encoding="utf-8", huge_tree=True, no_network=True)
    text: str = etree.fromstring(_SELF_CLOSED.sub("", page).encode(errors="replace"), parser)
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
    kinds = attributes.get("epub:type", "").split() + [
        kind for kind in attributes.get("class", "").split() if kind == "pagenum"
    ]
    return "hidden" in attributes or not _APPARATUS.isdisjoint(kinds)
