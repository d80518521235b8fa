"""Taking from a Project Gutenberg book what its author did not write. Text with no Gutenberg marker is not touched."""

import re

from wordprint.io.documents.formats.front_matter import without_front_matter

# No tuning of these constants is recorded, so take them as judgements.
_REACH = 60_000  # The longest header or licence is about half of this.
_FLAGS = re.IGNORECASE | re.MULTILINE
_START = re.compile(
    r"^[ \t]*+(?:\*{3} ?START OF [^*]{0,30}PROJECT GUTENBERG(?:[^*]{0,300}+\*+|.*)"
    r"|.{0,3}END\W{1,3}THE SMALL PRINT.*"
    r"|To contact Project Gutenberg of Australia.*)",
    _FLAGS,
)
_END = re.compile(
    r"^[ \t*]*+(?:(?:The )?End of (?:th(?:e|is) )?(?:copyrighted |e-?text of )?Project Gutenberg"
    r"|(?<=[* ])START:? (?:THE )?FULL LICEN[CS]E|START\*+THE SMALL PRINT)",
    _FLAGS,
)
_AUTHOR = (re.compile(r"^Author: *(.+)", _FLAGS), re.compile(r"Gutenberg.{0,200}?\sby\s+([^*\n]+(?:\n\w.*)?)", _FLAGS))

_INSIDE = r"(?>(?:[^\[\]]++|\[[^\[\]]*+\]){0,100})"
_ADDED = re.compile(
    rf"\[[_*]?(?:Illustration|Frontispiece|Picture|Decoration|Transcriber|Redactor|Pg \d|Page \d|Blank Page){_INSIDE}\]"
    r"|</?(?:i|b|sc|tb)>",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(rf"\[Footnote(?: \w+)?: ?({_INSIDE})\]")
_NOTE = re.compile(r"transcriber['’]?s?['’]? (?:note|comment|change)|note (?:from|by) the transcriber", re.IGNORECASE)
_CREDIT = re.compile(r"project\s+gutenberg|\be-?text\b|distributed\s+proofread|pgdp\.net", re.IGNORECASE)
_RULE = re.compile(r"[\s*_=+~.\-]*")
_LAST_WORDS = re.compile(r"\W*(?:(?:the )?end|finis|fin|ende|end of [\w ]{1,40})\W*", re.IGNORECASE)
_GAP = re.compile(r"(\n(?:[ \t]*+\n)+)")
_LONGEST_NOTE = 20_000  # Characters. Credits and closing notes are looked for only this near an end of the book.


def strip_gutenberg(text: str) -> str:
    if not any(spelling in part for part in (text[:_REACH], text[-_REACH:]) for spelling in ("Gutenberg", "GUTENBERG")):
        return text
    start, end = _bounds(text)
    if (start, end) == (0, len(text)):
        return text
    surname = _surname(text[:start] or text[end:])
    body = _FOOTNOTE.sub(r"\1", _ADDED.sub("", text[start:end]))
    blocks = _without_notes(body)
    if start or _CREDIT.search(text[:500]):
        blocks = without_front_matter(blocks, surname)
    blocks = [block for block in blocks if not _is_signature(block, surname)]
    while len(blocks) > 1 and _LAST_WORDS.fullmatch(blocks[-1]):
        blocks.pop()
    return "\n\n".join(blocks)


def _bounds(text: str) -> tuple[int, int]:
    """Where the book begins and ends. The oldest files have their small print before the book, and some after it."""
    starts = [found for found in _START.finditer(text, 0, _REACH) if text[found.end() : found.end() + 2000].strip()]
    closed = next((found.start() for found in _END.finditer(text, 0, _REACH) if "SMALL" not in found[0].upper()), None)
    start = max((found.end() for found in starts if closed is None or found.start() < closed), default=0)
    end = _END.search(text, max(start, len(text) - _REACH))
    return start, end.start() if end else len(text)


def _surname(boilerplate: str) -> str | None:
    for pattern in _AUTHOR:
        if found := pattern.search(boilerplate[:5000]):
            name = re.split(r"[,(\[]", found[1])[0]
            words = [word for word in re.findall(r"[^\W\d_]{2,}", name) if word not in ("Jr", "Sr")]
            return words[-1] if words else None
    return None


def _without_notes(body: str) -> list[str]:
    """The paragraphs, less rules, volunteers' credits and transcribers' notes."""
    parts = _GAP.split(body.strip("\n"))
    blocks, gaps = parts[::2], [*(gap.count("\n") - 1 for gap in parts[1::2]), 9]
    kept: list[str] = []
    at = passed = 0
    while at < len(blocks):
        block = blocks[at]
        last = at
        if _NOTE.search(block[:300]):
            if passed > len(body) / 2 and len(body) - passed < _LONGEST_NOTE:
                break
            if len(block.split()) < 5:
                # Under a bare heading, the note runs to a wide gap if one comes soon, or else is one paragraph.
                last = next((end for end in range(at + 1, min(at + 8, len(blocks) - 1)) if gaps[end] > 2), at + 1)
        elif not _RULE.fullmatch(block) and not _is_credit(block, passed, len(body)):
            kept.append(block)
        passed += sum(map(len, blocks[at : last + 1])) + 2
        at = last + 1
    return kept


def _is_credit(block: str, position: int, length: int) -> bool:
    return min(position, length - position) < _LONGEST_NOTE and len(block) < 1500 and bool(_CREDIT.search(block))


def _is_signature(block: str, surname: str | None) -> bool:
    """Whether a paragraph is only the author's name, with or without a `by`. A surname alone may be a character's."""
    if not surname or len(block) > 100:
        return False
    words = re.findall(r"[^\W_]+", block)
    named = 2 <= len(words) <= 5 and words[-1].casefold() == surname.casefold()
    return named and not re.search('["“”‘!?]', block) and all(word[0].isupper() or word == "by" for word in words)
