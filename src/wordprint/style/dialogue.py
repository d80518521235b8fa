"""Taking direct speech out of a text, by the marks that its edition uses.

Speech stands between quotation marks, or after a dash that opens a paragraph. A quotation that is never closed ends
with its paragraph, as when a speech runs on into the next one.
"""

import regex

# No tuning of these constants is recorded, so take them as judgements.
_WRAP_COLUMNS, _WRAPPED_SHARE = 100, 0.95
"""A text's lines were wrapped if this share of them is no longer than this. Otherwise each line is a paragraph."""

_BLANK_LINE = regex.compile(r"(\n\s*\n)")
_NEWLINE = regex.compile(r"(\n)")
_DASH = r"[^\S\n]*(?:[—–―‒]|--|-\s)"
_TURN = rf"(?:\A\n?|\n(?<=[.!?:…][^\S\n]*\n)){_DASH}"
_DASHED_PARAGRAPH = regex.compile(rf"(?s){_TURN}.*")
_DASHED_LINES = regex.compile(rf"{_TURN}.*(?:\n{_DASH}.*)*")
_NEXT_TURN = regex.compile(rf"(?:\A|\n){_DASH}")
_INNER_DASH = regex.compile(r"\s(?:[—–―‒]|--|-\s)|(?<=\w)[—–―](?=[\s.,;:])")

# A straight mark opens where a word could begin, and the next mark that opens also ends a quotation left unclosed.
_OPENS = r"(?<=\A|[\s(\[—–―-])"
_STRAIGHT = rf'(?<!\w)"(?=\S)[^"]*+(?:(?!{_OPENS}"[\w\'])"|(?=")|\Z)'
# A single mark may be an apostrophe, as in 'em and boys'. So it must open a sentence or a clause, and it closes after
# punctuation if it can.
_SINGLE_OPENS = r"(?:‘|'(?<=(?:\A|[.,;:!?…(—–―-])\s*')|(?<=\s)'(?=\p{Lu}))(?=\S)"
_INSIDE = r"(?:(?!\s(?:‘|'\p{Lu})).)"
_LONGEST_SPEECH = 4000
"""Punctuation before a closing single mark is looked for within this many characters, which keeps the work linear."""
_SINGLE = (
    rf"{_OPENS}{_SINGLE_OPENS}(?:{_INSIDE}{{0,{_LONGEST_SPEECH}}}?(?<=[.,;:!?…—–―\"”-])['’](?!\w)"
    rf"|{_INSIDE}*?(?<=\S)['’](?!\w)|(?<=\A\s*.)\p{{Lu}}.*|{_INSIDE}*+(*SKIP)(*FAIL))"
)
_PAIRS = (("“", "”"), ("„", "“”"), ("«", "»"), ("»", "«»"), ("”", "”"), ("‹", "›"), ("「", "」"), ("『", "』"))
_CURLED = "|".join(rf"{left}[^{left}{right}]*+[{right}]?" for left, right in _PAIRS if left not in "»”")
# These two also close quotations, so they open one only before a word.
_REVERSED = "|".join(rf"{_OPENS}{left}(?=\w)[^{right}]*+[{right}]?" for left, right in _PAIRS if left in "»”")
_QUOTED = regex.compile(rf"(?s)(?=[\"'‘“”„«»‹「『])(?:{_CURLED}|{_REVERSED}|{_STRAIGHT}|{_SINGLE})")


def narration(text: str) -> str:
    """The text without its direct speech.

    >>> narration('"Come in," she said. “Why?” He stayed.').split()
    ['she', 'said.', 'He', 'stayed.']
    """
    lengths = [len(line) for line in text.split("\n") if line]
    wrapped = sum(length <= _WRAP_COLUMNS for length in lengths) >= _WRAPPED_SHARE * len(lengths)
    paragraphs = (_BLANK_LINE if wrapped else _NEWLINE).split(text)
    dashed = _DASHED_PARAGRAPH if len(paragraphs) > 1 else _DASHED_LINES
    return "".join(_QUOTED.sub(" ", dashed.sub(_between_speeches, paragraph)) for paragraph in paragraphs)


def _between_speeches(dashed: regex.Match[str]) -> str:
    """Further dashes pass from speech to narration and back, as in Polish or Spanish: – Yes – he said. – Come in."""
    return "".join(f" {part}" for turn in _NEXT_TURN.split(dashed[0]) for part in _INNER_DASH.split(turn)[1::2])
