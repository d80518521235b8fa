"""Telling the new message from the earlier ones that it quotes, and from its signature.

Each rule looks at a bounded number of lines of bounded length, so time is linear in the text.
"""

import re
from itertools import groupby, pairwise, takewhile

from wordprint.text.decode import with_newlines
from wordprint.text.mail import phrases
from wordprint.text.mail.html import Line, html_lines, is_html

# These sizes are judgements of how mail programs and people lay out mail. They were not tuned on real mail.
HEADER_LINES = 8  # A quoted header has its date and subject within this many lines of its sender.
_SIGNATURE_LINES = 20  # The most lines that a signature has, with its legal notice.
_CARD_LINES, _CARD_WIDTH = 8, 80  # The size of a signature that only its look gives away: a name, then contact details.
_NAME_WORDS = 4  # The most words in the name that opens a signature.
_LONGEST_REPLY = 10_000  # After this many characters, a header with no `>` below it is more likely part of a story.

# Some exports run the lines of a body together. These are where its history starts.
_RUN_ON = re.compile(
    r"(?<=[^\s>-]) +(-{3,10} ?(?:Original Message|Forwarded message) ?-{3,10}"
    r"|On (?=[^\n]{0,40}\d:\d\d)(?:[A-Z][a-z]{2,8},? ){0,2}\d[^\n]{8,150}? wrote:"
    r"|From: (?=[^\n]{3,100} Sent: [^\n]{3,300} Subject: ))"
)
_SENTENCE = re.compile(r"(?: [a-z']++){3}|\?$")
_NOT_A_QUOTE = re.compile(r">(?:[^\s>]| ?[\d$€£=.-]|>> ?\S)")  # As in `>:(`, `> 5 days` and `>>> import this`.


def split(body: str) -> list[Line]:
    """The body as lines of plain text, each with its part. Quoted lines lose their `>`."""
    body = with_newlines(body)
    if is_html(body):
        lines = marked_lines(body)
    else:
        if "wrote:" in body or "---" in body or " Sent: " in body:
            body = _RUN_ON.sub(_on_its_own_line, body)
        lines = [Line(text) for text in body.split("\n")]
    filled = [line for line in lines if line.text.strip()]
    after_gap = {id(line) for above, line in pairwise(lines) if not above.text.strip()}
    _mark_quotes(filled, after_gap)
    for new, run in groupby(filled, lambda line: line.part == "new"):
        if new:
            _mark_signature(list(run), after_gap)
    for line in filled:
        if line.part == "quote":
            line.text = line.text.lstrip("> \t")
    return lines


def marked_lines(html: str) -> list[Line]:
    """The lines of an HTML body. A message that was typed inside the client's signature element is still new."""
    lines = html_lines(html)
    subject = not html.lstrip().startswith("<")
    filled = [line for line in lines if line.text.strip()][subject:]
    opening = list(takewhile(lambda line: line.part == "signature", filled))
    if opening and _opens_message(opening):
        for line in opening:
            line.part = "new"
    return lines


def _opens_message(lines: list[Line]) -> bool:
    """Whether the lines start with a sentence, perhaps below a greeting, and not as a signature does."""
    first = lines[0].text
    if phrases.CLOSING.match(_short(lines[0])) or phrases.SENT_FROM.match(_short(lines[0])) or _is_notice(lines[0]):
        return False
    if first.endswith(",") and len(lines) > 1:
        first = lines[1].text
    return bool(_SENTENCE.search(first)) and not _is_name(first)


def _on_its_own_line(found: re.Match[str]) -> str:
    return "\n-----Original Message-----\nFrom: " if found[1] == "From: " else f"\n{found[1]}\n"


def _short(line: Line) -> str:
    """The line as the patterns take it, or nothing if it is too long to be one of their phrases."""
    return line.text.strip() if len(line.text) <= phrases.LONGEST_LINE else ""


def _is_quoted(line: Line) -> bool:
    return line.part == "quote" or line.text.lstrip(" ").startswith(">")


def _mark_quotes(lines: list[Line], after_gap: set[int]) -> None:
    """`lines` has no empty ones, and `after_gap` has the ids of those that followed one."""
    texts, attributed, at, above = [_short(line) for line in lines], False, 0, 0
    while at < len(lines):
        end = at + 1
        if _is_quoted(lines[at]):
            end = next((k for k in range(end, len(lines)) if not _is_quoted(lines[k])), len(lines))
            first = [text.lstrip("> ") for text in texts[at : min(end, at + HEADER_LINES)]]
            attributed = attributed or bool(_attribution(first[:3], False) or _opens_history(first))
            apart = (not at or id(lines[at]) in after_gap) and not (at and texts[at - 1].endswith(":"))
            alone = end - at == 1 and end < len(lines)
            if attributed or (apart and not alone and not _NOT_A_QUOTE.match(lines[at].text)):
                _mark(lines[at:end])
        elif size := _attribution_at(lines, texts, at):
            end, attributed = at + size, True
            if end < len(lines) and not _is_quoted(lines[end]) and above <= _LONGEST_REPLY:
                end = len(lines)
            _mark(lines[at:end])
        elif above <= _LONGEST_REPLY and _opens_history(texts[at : at + HEADER_LINES], at == 0):
            end = len(lines)
            _mark(lines[at - bool(at and phrases.RULE.match(texts[at - 1])) :])
        above, at = above + len(lines[at].text), end


def _mark(lines: list[Line]) -> None:
    for line in lines:
        line.part = "quote"


def _attribution_at(lines: list[Line], texts: list[str], at: int) -> int:
    for size in (1, 2):
        if at + size <= len(lines) and texts[at + size - 1].rstrip("- ").endswith((":", "：", "wrote")):
            quote_follows = at + size < len(lines) and _is_quoted(lines[at + size])
            return _attribution(texts[at : at + size], quote_follows)
    return 0


def _attribution(texts: list[str], quote_follows: bool) -> int:
    """How many of these lines make up an "On Monday, Ann wrote:", which may be wrapped once. 0 if they do not."""
    for size in (1, 2):
        text = " ".join(texts[:size]).rstrip("- ")
        if size > len(texts) or not text.endswith((":", "：", "wrote")):
            continue
        # The first of two lines must be the start of the attribution, and not the last line of the message.
        if size == 2 and not (phrases.OPENS_ATTRIBUTION.match(text) and phrases.YEAR.search(texts[0])):
            return 0
        if size == 2 and phrases.YEAR.search(texts[1]):
            return 0
        wrote, address, clock, year = (
            bool(each.search(text)) for each in (phrases.WROTE, phrases.ADDRESS, phrases.CLOCK, phrases.YEAR)
        )
        if quote_follows:
            named = bool(phrases.OPENS_ATTRIBUTION.match(text)) or _is_name(text.rsplit(" ", 1)[0])
            return size * (wrote + address + clock + year >= 2 or (wrote and named))
        return size * (wrote + address + clock + year >= 3 and (wrote or text[:-1].rstrip().endswith(">")))
    return 0


def _opens_history(texts: list[str], at_top: bool = False) -> bool:
    """Whether the first line is a divider, or starts a quoted header. One at the very top may be the mail's own."""
    if phrases.EARLIER.match(texts[0]) or phrases.FORWARD.match(texts[0]):
        return not (at_top and texts[0].startswith("##-"))
    if not phrases.SENDER.match(texts[0]):
        return False
    sent, date, subject = (any(map(each.match, texts)) for each in (phrases.SENT, phrases.DATE, phrases.SUBJECT))
    address = bool(phrases.ADDRESS.search(texts[0]))
    if sent:  # A parcel, too, is from somewhere and was sent.
        return subject or address or any(map(phrases.CLOCK.search, texts))
    return not at_top and subject and (date or address)


def _is_name(text: str) -> bool:
    """Whether the text is a few capitalised words, before any comma or bar that sets off a title."""
    words = re.split(r"[,|(]| [-–—] ", text.lstrip("-–—~* "))[0].split()
    if not 0 < len(words) <= _NAME_WORDS or text.endswith(("?", "!", ":")) or not words[0][0].isalpha():
        return False
    sentence = text.endswith((".", "。", "？", "！")) and len(words[-1]) > 4
    return not (sentence or words[0][0].islower() or words[-1][0].islower() or words[0] == "I")


def _mark_signature(lines: list[Line], after_gap: set[int]) -> None:
    """Mark the signature, if any, at the end of a run of new lines. A postscript below it is still the message."""
    # Thanks that come straight after a greeting open the message.
    greeted = len(lines) > 1 and phrases.GREETING.match(_short(lines[0])) and phrases.CLOSING.match(_short(lines[1]))
    first = max(len(lines) - _SIGNATURE_LINES, 2 if greeted and not _is_card(lines[2:]) else 1)
    start = next((at for at in range(first, len(lines)) if _opens_signature(lines[at:], after_gap)), len(lines))
    for line in lines[start:]:
        if phrases.POSTSCRIPT.match(line.text):
            break
        line.part = "signature"
    for line in lines:
        if phrases.SENT_FROM.match(_short(line)) or line.text == "-- ":
            line.part = "signature"


def _opens_signature(lines: list[Line], after_gap: set[int]) -> bool:
    first, second = _short(lines[0]), _short(lines[1]) if len(lines) > 1 else ""
    if lines[0].text == "-- " or (id(lines[0]) in after_gap and _is_notice(lines[0])):
        return True
    if first in ("--", "—", "__") or phrases.RULE.match(first):
        if len(lines) == 1 or _is_notice(lines[1]) or (first == "--" and _is_name(second)):
            return True
        signed = _is_name(second) or phrases.CLOSING.match(second) or phrases.CONTACT.search(second)
        return bool(signed) and _is_card(lines[1:])
    if closing := phrases.CLOSING.match(first):
        if closing["name"]:
            return len(lines) == 1 and _is_name(closing["name"])
        one_word = len(lines) == 2 and second.isalpha() and second.islower()
        return len(lines) == 1 or one_word or _is_name(second) or bool(phrases.SENT_FROM.match(second))
    if id(lines[0]) not in after_gap or len(lines) == 1 or " " not in first or not _is_name(first):
        return False
    return _is_card(lines) and any(phrases.CONTACT.search(_short(line)) for line in lines)


def _is_card(lines: list[Line]) -> bool:
    """Whether the lines are few and short, and no sentences, but for any legal notice below them."""
    card = [line.text for line in takewhile(lambda line: not _is_notice(line), lines)]
    return len(card) <= _CARD_LINES and not any(len(text) > _CARD_WIDTH or _SENTENCE.search(text) for text in card)


def _is_notice(line: Line) -> bool:
    return bool(phrases.LEGAL_NOTICE.match(line.text[: phrases.LONGEST_LINE]))
