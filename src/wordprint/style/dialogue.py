"""Taking direct speech out of a text, by the marks that its edition uses.

Speech stands between quotation marks, or in a paragraph that opens with a dash. A quotation that is never closed ends
with its paragraph, as when a speech runs on into the next one.
"""

import regex

_WRAP_COLUMNS, _WRAPPED_SHARE = 100, 0.95
"""A text's lines were wrapped if this share of them is no longer than this. Otherwise each line is a paragraph."""

_BLANK_LINE = regex.compile(r"(\n\s*\n)")
_NEWLINE = regex.compile(r"(\n)")
_DASH = r"[^\S\n]*(?:[—–―‒]|--|-\s)"
_DASHED_PARAGRAPH = regex.compile(rf"(?s)(?:\A\n?|(?<=[.!?:…][^\S\n]*)\n){_DASH}.*")
_DASHED_LINE = regex.compile(rf"(?:\A|(?<=[.!?:…][^\S\n]*)\n){_DASH}.*(?:\n{_DASH}.*)*")

# A straight mark opens where a word could begin, and the next mark that opens also ends a quotation left unclosed.
_OPENS = r"(?<=\A|[\s(\[—–―-])"
_STRAIGHT = rf'(?<!\w)"(?=\S)[^"]*+(?:(?!{_OPENS}"[\w\'])"|(?=")|\Z)'
# A single mark may be an apostrophe, as in 'em and boys'. So it must open a sentence or a clause, and it closes after
# punctuation if it can.
_SINGLE_OPENS = r"(?:‘|'(?<=(?:\A|[.,;:!?…(—–―-])\s*')|(?<=\s)'(?=\p{Lu}))(?=\S)"
_INSIDE = r"(?:(?!\s(?:‘|'\p{Lu})).)*?"
_SINGLE = (
    rf"{_OPENS}{_SINGLE_OPENS}(?:{_INSIDE}(?<=[.,;:!?…—–―\"”-])['’](?!\w)|{_INSIDE}(?<=\S)['’](?!\w))"
    r"|\A\s*['‘](?=\p{Lu}).*"
)
_PAIRS = (("“", "”"), ("„", "“”"), ("«", "»"), ("»", "«»"), ("”", "”"), ("‹", "›"), ("「", "」"), ("『", "』"))
_CURLED = "|".join(rf"{left}[^{left}{right}]*+[{right}]?" for left, right in _PAIRS if left not in "»”")
# These two also close quotations, so they open one only before a word.
_REVERSED = "|".join(rf"{_OPENS}{left}(?=\w)[^{right}]*+[{right}]?" for left, right in _PAIRS if left in "»”")
_QUOTED = regex.compile(rf"(?s)(?=[\"'‘“”„«»‹「『]|\A)(?:{_CURLED}|{_REVERSED}|{_STRAIGHT}|{_SINGLE})")


def narration(text: str) -> str:
    """The text without its direct speech.

    >>> narration('"Come in," she said. “Why?” He stayed.').split()
    ['she', 'said.', 'He', 'stayed.']
    """
    lengths = [len(line) for line in text.split("\n") if line]
    wrapped = sum(length <= _WRAP_COLUMNS for length in lengths) >= _WRAPPED_SHARE * len(lengths)
    paragraphs = (_BLANK_LINE if wrapped else _NEWLINE).split(text)
    dashed = _DASHED_PARAGRAPH if len(paragraphs) > 1 else _DASHED_LINE
    return "".join(_QUOTED.sub(" ", dashed.sub("", paragraph)) for paragraph in paragraphs)
