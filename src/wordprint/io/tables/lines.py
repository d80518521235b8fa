"""Files of one text a line: plain text, or fastText's format, in which a word starting with `__label__` is a label."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

import numpy as np

from wordprint.errors import DataError
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import Batch, RawTable, from_columns, in_memory, schema_of

PREFIX = "__label__"
_SPACE = " \t\r\n\v\f\0\xa0\u2009\u202f\u3000"  # fastText's own, then those that come with pasted text
_LABEL = re.compile(rf"{PREFIX}(?<![^{_SPACE}]{PREFIX})([^{_SPACE}]*)[{_SPACE}]*")
_TWICE = re.compile(f"{PREFIX}.*{PREFIX}.*".encode())
# A space in a label is written as in a URL. A backslash hides a word of the text that looks like a label.
_ESCAPE = re.compile("|".join(map(quote, _SPACE + "%")))
_UNSAFE = re.compile(rf"[{_SPACE}]|(?={_ESCAPE.pattern})%")
_LOOKALIKE = re.compile(rf"(?<![^{_SPACE}])(?=\\*{PREFIX})")
_GLUED = re.compile(r"([^,;]+)[,;](?!%20)([^,;]+)")
_SAMPLE_LINES = 50
_HIDDEN = re.compile(rf"(?<![^{_SPACE}])\\(?=\\*{PREFIX})")


def open_lines(source: TableFile) -> RawTable:
    """Plain text. A blank line keeps its row."""
    schema = schema_of(source.name, ["text"])

    def batches() -> Iterator[Batch]:
        first = 1
        for lines in source.lines():
            yield Batch(from_columns([lines], schema), np.arange(first, first + len(lines)))
            first += len(lines)

    return RawTable(source.name, schema, batches)


def open_whole(source: TableFile) -> RawTable:
    """All the lines as one text, which is then cut into units."""
    return in_memory(source.name, {"text": ["\n".join(line for lines in source.lines() for line in lines)]})


def is_fasttext(source: TableFile) -> bool:
    lines = source.opening
    return bool(lines) and (
        bool(_LABEL.search(lines[0])) or 2 * sum(bool(_LABEL.search(x)) for x in lines) >= len(lines)
    )


def open_fasttext(source: TableFile) -> RawTable:
    twice = (found[0] for block in source.blocks() for found in _TWICE.finditer(block))
    several = any(len(parse(line.decode(errors="replace"))[1]) > 1 for line in twice)
    schema = schema_of(source.name, ["text", "label"], ["label"] if several else [])

    def batches() -> Iterator[Batch]:
        first = 1
        for lines in source.lines():
            used = [at for at, line in enumerate(lines) if line.strip()]
            if rows := [parse(lines[at]) for at in used]:
                if first == 1:
                    _refuse_glued(source.name, [(1 + at, lines[at]) for at in used[:_SAMPLE_LINES]])
                labels = [(found if several else found[0]) if found else None for _, found in rows]
                yield Batch(from_columns([[text for text, _ in rows], labels], schema), first + np.array(used))
            first += len(lines)

    return RawTable(source.name, schema, batches)


def _refuse_glued(name: str, lines: list[tuple[int, str]]) -> None:
    """Refuse `__label__billing,My card`. A label may hold a comma, but then few different words follow it."""
    labels = [(number, label) for number, line in lines for label in _LABEL.findall(line)]
    stems = {re.split("[,;]", label)[0] for _, label in labels}
    glued = [(number, x) for number, label in labels if (x := _GLUED.match(label)) and x[2] not in stems]
    varied = len({x[0] for _, x in glued}) > max(len(glued) / 3, 1.5 * len({x[1] for _, x in glued}))
    for number, found in glued:
        if varied or found[2].startswith(PREFIX):
            raise DataError(
                f"{name}, line {number}: there is no space after {PREFIX}{found[1]}, so the label would be "
                f"{found[0][:40]!r}. Put a space in place of the {found[0][len(found[1])]!r}."
            )


def parse(line: str) -> tuple[str, list[str]]:
    """The text and the labels of a line."""
    parts = _LABEL.split(line.removeprefix("\ufeff"))
    text = "".join(parts[::2]).strip(_SPACE)
    labels = [_ESCAPE.sub(lambda found: unquote(found[0]), label) for label in parts[1::2] if label]
    return _HIDDEN.sub("", text) if PREFIX in text else text, list(dict.fromkeys(labels))


def format_line(text: str, labels: Sequence[str]) -> str:
    words = [PREFIX + _UNSAFE.sub(lambda found: quote(found[0]), label) for label in labels]
    text = text.replace("\r\n", " ").replace("\n", " ").replace("\r", " ")
    return " ".join([*words, _LOOKALIKE.sub(r"\\", text) if PREFIX in text else text]) + "\n"
