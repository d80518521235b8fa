"""Laying out marked-up text as plain text: a blank line between paragraphs, a line break between lines of verse."""

import re

_SPACES = re.compile(r"[ \t\r\n\f]+")


class Flow:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._gap = ""

    def write(self, text: str | None) -> None:
        """Add text in which, as in HTML, any run of white space is one space."""
        text = _SPACES.sub(" ", text or "")
        if text.startswith(" "):
            self._gap = self._gap or " "
        self.verbatim(text.strip(" "))
        if text.endswith(" "):
            self._gap = self._gap or " "

    def verbatim(self, text: str) -> None:
        if text:
            self._parts += (self._gap, text)
            self._gap = ""

    def join(self) -> None:
        """Let the next text continue the last word."""
        self._gap = ""

    def end_word(self) -> None:
        """Let the next text start a word, unless an opening mark, a hyphen or an apostrophe stands before it."""
        if self._parts and not self._parts[-1].endswith(tuple("([“‘-’'")):
            self._gap = self._gap or " "

    def drop_space(self) -> None:
        self._gap = self._gap.strip(" ")

    def end_line(self) -> None:
        self._gap = "\n\n" if self._gap == "\n\n" else "\n"

    def add_line_break(self) -> None:
        """Two in a row end the paragraph."""
        self._gap = "\n\n" if "\n" in self._gap else "\n"

    def end_paragraph(self) -> None:
        self._gap = "\n\n"

    def text(self) -> str:
        return "".join(self._parts).strip()
