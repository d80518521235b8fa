"""The lines of an HTML body, each with the part of the message that the mail client marked it as.

Tags are found by a pattern and not by a parser. A body is often a fragment, or is cut short, or follows its subject in
plain text. Parsers then drop text past their depth limit, or take quadratic time over tags that do not match.
"""

import re
from collections import Counter
from dataclasses import dataclass
from html import unescape
from typing import Literal

MessagePart = Literal["new", "quote", "signature"]


@dataclass(slots=True)
class Line:
    text: str
    part: MessagePart = "new"


_PARAGRAPHS = {"p", "blockquote", "pre", "table", "ul", "ol", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr", "dt", "dd", "center", "section", "article", "header", "footer", "body"}
_CONTAINERS = {"div", "blockquote", "span", "p", "pre", "table"}
_IN_PROSE = re.compile(r"\s[^=]*+")  # What follows the name in `x<y and z>3`: words, but no attribute.

_COMMON = r"(?:html|head|body|meta|style|div|p|br|span|font|table|blockquote|pre|ul|ol|h[1-6]|b|strong|a)"
_OPENING = re.compile(rf"\s*+<(?:!doctype|!--|\?xml|{_COMMON}(?:\s[^<>]*+|/)?>)", re.IGNORECASE)
_MARKUP = re.compile(rf"</{_COMMON}>|<(?:br|p|html|body) ?/?>", re.IGNORECASE)
_LAYOUT = re.compile(
    rf"\S<br ?/?>|<br ?/?>[^\s.,]|</(?:p|div|blockquote)>\s*+<|</{_COMMON}>\s*+\Z|<blockquote\s", re.IGNORECASE
)
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|script|title|xml)(?:\s[^<>]*+)?(?<!/)>.*?(?:</\1\s*+>|\Z)|<[!?][^<>]*+>"
    r"""|<(?P<end>/?)(?P<tag>[a-z][a-z0-9]*+(?::\w++)?)(?P<attributes>\s(?:"[^"<]*+"|[^<>])*+)?/?(?:>|\Z)""",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_NAMES = re.compile(r"""\b(?:class|id|type|name)\s*+=\s*+("[^"]*+"|'[^']*+'|\S++)""")
_QUOTE = re.compile(r"\bcite\b|gmail_attr|(?:\b|_)(?:block)?quote\b|quoted|zmail_extra|moz-forward-container")
_HISTORY_FOLLOWS = re.compile(r"divrplyfwdmsg|stopspelling|olk_src_body_section|reference-message-container")
_SIGNATURE = re.compile(r"signature|\bsig\b")
_HIDDEN = re.compile(r"display\s*+:\s*+none")


def is_html(text: str) -> bool:
    """Whether the text is laid out by tags, and does not merely mention some."""
    if "<" not in text or not _MARKUP.search(text):
        return False
    return bool(_OPENING.match(text) or _OPENING.match(text.partition("\n\n")[2]) or _LAYOUT.search(text))


def html_lines(text: str) -> list[Line]:
    """The visible lines, with an empty one between paragraphs. Line breaks in plain text before any tag are kept."""
    page, done = _Page("<blockquote" in text), 0
    for token in _TOKEN.finditer(text):
        tag, attributes = (token["tag"] or "").lower(), (token["attributes"] or "").lower()
        if attributes.strip(" \n/") and _IN_PROSE.fullmatch(attributes) and tag not in ("td", "th", "hr", "div"):
            continue
        page.write(text[done : token.start()], verbatim=not done)
        done = token.end()
        if token["end"]:
            page.end(tag)
        else:
            page.start(tag, attributes)
    page.write(text[done:], verbatim=not done)
    page.end_line()
    return page.lines


class _Page:
    def __init__(self, has_blockquote: bool) -> None:
        self.lines: list[Line] = []
        self._has_blockquote = has_blockquote
        self._words: list[str] = []
        self._open: dict[str, list[str]] = {tag: [] for tag in _CONTAINERS}  # The role of each open element.
        self._inside: Counter[str] = Counter()

    def write(self, text: str, verbatim: bool) -> None:
        if text and not self._inside["hidden"]:
            first, *others = text.split("\n") if verbatim or self._open["pre"] else [text]
            self._words.append(first)
            for line in others:
                self.end_line(even_if_empty=True)
                self._words.append(line)

    def end_line(self, even_if_empty: bool = False) -> None:
        typed = _ENTITY.sub(lambda found: unescape(found[0]), "".join(self._words))
        text = "-- " if typed.lstrip() in ("-- ", "--\xa0") else " ".join(typed.split())
        self._words.clear()
        if text or even_if_empty:
            part: MessagePart = (
                "quote" if self._inside["quote"] else "signature" if self._inside["signature"] else "new"
            )
            self.lines.append(Line(f"> {text}" if text and self._inside["indent"] and part == "new" else text, part))

    def start(self, tag: str, attributes: str) -> None:
        names = " ".join(_NAMES.findall(attributes))
        role = self._role(tag, names, attributes) if tag in _CONTAINERS else ""
        self._edge(tag, role)
        if _HISTORY_FOLLOWS.search(names):  # Outlook marks where the history starts, but does not enclose it.
            self.end_line()
            self._inside["quote"] += 1
        if tag in _CONTAINERS:
            self._open[tag].append(role)
            self._inside[role] += 1

    def end(self, tag: str) -> None:
        role = self._open[tag].pop() if self._open.get(tag) else ""
        self._edge(tag, role)
        self._inside[role] -= 1

    def _role(self, tag: str, names: str, attributes: str) -> str:
        if tag in ("div", "span") and _HIDDEN.search(attributes):
            return "hidden"
        # A writer can type between the quotes inside Gmail's wrapper, and beside Thunderbird's attribution.
        wrapper = tag == "div" and ("moz-cite-prefix" in names or ("gmail_quote" in names and self._has_blockquote))
        if not wrapper and _QUOTE.search(names):
            return "quote"
        if _SIGNATURE.search(names):
            return "signature"
        return "indent" if tag == "blockquote" else ""

    def _edge(self, tag: str, role: str) -> None:
        if tag in ("td", "th"):
            self._words.append(" ")
        elif tag == "br":
            self.end_line(even_if_empty=True)
        elif tag in _LINES or tag in _PARAGRAPHS or role in ("quote", "signature"):
            self.end_line()
            if tag in _PARAGRAPHS:
                self.end_line(even_if_empty=True)
