"""A body as plain text, whole or in part, and noticing that texts are such bodies."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np
import pyarrow as pa

from wordprint.text.line_wraps import unwrap
from wordprint.text.mail import phrases
from wordprint.text.mail.html import Line, is_html
from wordprint.text.mail.parts import HEADER_LINES, marked_lines, split

# No tuning of these constants is recorded, so take them as judgements.
# Noticing reads the start of each of a sample of texts, and stops after so many characters.
SAMPLE_ROWS, _SAMPLE_CHARACTERS, _START = 300, 300_000, 20_000
_BOOK_BYTES = 100_000  # A longer text that shows a mail is more likely a book than a reply.
_FEWEST = 0.02  # Below this share of bodies, cleaning them could not change accuracy by even a point.
_GAPS = re.compile(r"\n(?:[^\S\n]*+\n){2,}+")


def new_message(body: str) -> str:
    """What the sender has just written, as plain text. If that is nothing, as in a bare forward, it is the whole."""
    lines = split(body)
    if all(line.part == "new" for line in lines):
        return _joined(lines) if is_html(body) else body
    new = _joined(line for line in lines if line.part == "new")
    if not any(map(str.isalnum, new)) or _is_subject_alone(new, lines):
        return _whole(lines) if is_html(body) else body
    return new


def whole_message(body: str) -> str:
    """Everything, as plain text, with an empty line between the new message, each quote and the signature."""
    lines = split(body)
    return _whole(lines) if is_html(body) or any(line.part != "new" for line in lines) else body


def own_words(body: str) -> str:
    """The new message alone, without hard line wraps or a subject that it took over. It may be empty."""
    new = _joined(line for line in split(body) if line.part == "new")
    return unwrap(new.partition("\n")[2].strip() if phrases.REPLY_SUBJECT.match(new[: phrases.LONGEST_LINE]) else new)


def as_plain_mail(html: str) -> str:
    """An HTML body as a client writes it in plain text, with `>` before its quotes and `-- ` above its signature."""
    runs = [(part, _joined(run)) for part, run in groupby(marked_lines(html), lambda line: line.part)]
    marked = {
        "new": lambda text: text,
        "quote": lambda text: ">\n> " + text.replace("\n", "\n> "),
        "signature": lambda text: "-- \n" + text.removeprefix("--").lstrip(),
    }
    return "\n\n".join(marked[part](text) for part, text in runs if text)


def _joined(lines: Iterable[Line]) -> str:
    return _GAPS.sub("\n\n", "\n".join(line.text for line in lines)).strip()


def _whole(lines: list[Line]) -> str:
    def paragraph(line: Line) -> tuple[str, bool]:
        return line.part, line.part == "quote" and line.text.endswith((":", "："))

    return "\n\n".join(filter(None, (_joined(run) for _, run in groupby(lines, paragraph))))


def _is_subject_alone(new: str, lines: list[Line]) -> bool:
    """Whether one line stands above a forward or a quote, and is the mail's subject and not its message."""
    quoted = [line.text[: phrases.LONGEST_LINE].strip() for line in lines if line.part == "quote" and line.text]
    if "\n" in new or not quoted or len(new) > phrases.LONGEST_LINE:
        return False
    forward = any(map(phrases.FORWARD.match, quoted[:2]))
    repeated = any(phrases.SUBJECT.match(text) and text.endswith(f" {new}") for text in quoted[:HEADER_LINES])
    return bool(phrases.REPLY_SUBJECT.match(new)) or repeated or (forward and not new.endswith((".", "!", "?", "。")))


def survey(texts: pa.ChunkedArray) -> dict[str, float]:
    """The share of a sample that has `html`, a `quote` and a `signature`. It is empty unless the texts are mail."""
    rows = np.random.default_rng(0).choice(len(texts), min(len(texts), SAMPLE_ROWS), replace=False)
    found, characters = [], 0
    for row in rows.tolist():
        data = texts[row].as_buffer()
        text, size = data[:_START].to_pybytes().decode(errors="ignore"), len(data)
        lines = split(text) if size <= _BOOK_BYTES else []
        parts = {str(line.part) for line in lines if line.text} - {"new"}
        if size > _START:  # Its end was not reached.
            parts.discard("signature")
        found.append(parts | {"html"} if is_html(text) else parts)
        if (characters := characters + len(text)) > _SAMPLE_CHARACTERS:
            break
    if sum(map(bool, found)) < max(_FEWEST * len(found), 1):
        return {}
    shares = {part: sum(part in each for each in found) / len(found) for part in ("html", "quote", "signature")}
    return {part: share for part, share in shares.items() if share}
