"""Cutting documents into posts, paragraphs, sentences or runs of N words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.errors import SettingError
from wordprint.runtime.wording import option
from wordprint.text import cleaning
from wordprint.text.decode import with_newlines
from wordprint.text.line_wraps import unwrap
from wordprint.text.unicode import IDEOGRAPHS, UNSPACED_ALPHABETS

UNITS = ("document", "post", "paragraph", "sentence")
MOST_WORDS = 1_000_000  # The longest unit that can be asked for.

# No tuning of these constants is recorded, so take them as judgements.
_MAIL_SHARE = 0.25  # With fewer HTML bodies or replies than this, they may be stories that show a mail.
_MAIL_NOTE = "The texts look like mail, so only each new message was cut, as plain text without quotes or signature."

_BLANK_LINE = re.compile(r"\n\s*\n")
_LINE_AFTER_STOP = re.compile(r"(?<=[.!?:…。！？\"'”’»」』)])[^\S\n]*+\n(?![^\S\n]*+[a-z])")
_LONGEST_VERSE = 100  # A block that has a line of more characters than this is no stanza.

_QUOTES = "\"'`‘’‚‛“”„‟«»‹›「」『』_*"
_GAP = _QUOTES + " \t\n\xa0\u2009\u202f\u3000"
_MARK = re.compile(rf"[{_GAP.replace(' ', '')}…—–―.-](?:(?<=[.…])(?: ?[.…])+|(?<=-)-+|(?<![.-]))")
_BARE_STOP = re.compile(r"[^\s.][.!?] +(?![-—–.…])")
_WINDOW = 10_000  # Sentences are looked for in this many characters at a time.

# A Chinese or Japanese character counts as a word, as in word processors. Thai and its neighbours
# have about four letters a word, and their vowel and tone marks stay with the letter.
_WORD = (
    r"(?>\ [A-Za-z]++,?+(?=\s)"  # The commonest case first, for speed.
    rf"|[\W_]*+(?:[{IDEOGRAPHS}][\u3099\u309a。，、！？；：」』”’）》…]*"
    rf"|(?:(?=\w)[{UNSPACED_ALPHABETS}](?:(?!\w)[{UNSPACED_ALPHABETS}]|[ะาำๆ])*){{1,4}}"
    rf"|\w(?:[^\s\-—–―….{IDEOGRAPHS}{UNSPACED_ALPHABETS}]++|-(?!-)|\.(?!\.))*(?:[^\w\s]++(?!\S))?))"
)


def check_unit(unit: str | int | None) -> str | None:
    """The unit as it is stored: document, post, paragraph, sentence or a number of words in digits."""
    if unit is None:
        return None
    name = str(unit).strip().lower()
    if name.removesuffix("s") in UNITS:
        return name.removesuffix("s")
    if name.isdecimal() and len(name) < 20 and 1 <= int(name) <= MOST_WORDS:
        return str(int(name))
    raise SettingError(
        f"{option('unit')} must be {', '.join(UNITS)} or a number of words from 1 to {MOST_WORDS:,}, not {unit!r}."
    )


def pieces(text: str, unit: str) -> list[str]:
    """The pieces of one document, in order. There is always at least one, if only an empty one."""
    name = check_unit(unit) or "document"
    if name == "document":
        return [text]
    text = with_newlines(text).strip()
    if name == "post":
        found = _BLANK_LINE.split(text)
    elif name == "paragraph":
        found = _paragraphs(text)
    elif name == "sentence":
        found = [sentence for paragraph in _paragraphs(text) for sentence in _sentences(paragraph)]
    else:
        found = _runs(unwrap(text), int(name))
    return [stripped for piece in found if (stripped := piece.strip())] or [""]


def cut_batches(batches: Iterable[Corpus], unit: str, like: Origin | None = None) -> Iterator[Corpus]:
    """A row for each piece of each text. Mail first loses its quotes and markup, which cannot be told in a piece.

    The first batch shows whether the texts are mail, unless they are to be read `like` a model's training data.
    """
    if (name := check_unit(unit) or "document") == "document":
        yield from batches
        return
    documents, is_mail = 0, like.new_messages if like else None
    for batch in batches:
        if is_mail is None:
            is_mail = _is_mail(batch)
        whole = _new_messages(batch) if is_mail else batch
        yield spread(whole, [pieces(text, name) for text in whole.texts], name, documents)
        documents += len(batch)


def _is_mail(batch: Corpus) -> bool:
    from wordprint.text.mail.messages import survey  # Its patterns take a while to compile.

    if batch.origin.documents and batch.origin.text:  # Among documents, only mail has fields.
        return True
    parts = survey(batch.table["text"])
    return max(parts.get("html", 0), parts.get("quote", 0)) >= _MAIL_SHARE


def _new_messages(batch: Corpus) -> Corpus:
    texts = cleaning.clean(batch.table["text"].combine_chunks(), cleaning.NEW_MESSAGE)
    batch = replace(batch, origin=replace(batch.origin, new_messages=True))
    return batch.with_column("text", texts).with_notes(_MAIL_NOTE)


def spread(batch: Corpus, parts: list[list[str]], unit: str, first_document: int = 0) -> Corpus:
    """Replace each row by one for each of its `parts`, which keep its attributes and its group."""
    counts = np.array([len(part) for part in parts], dtype=np.int64)
    rows = np.repeat(np.arange(len(batch)), counts)
    numbers = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    columns = {
        name: batch.table[name].take(arrays.numbers(rows)) for name in batch.table.column_names if name != "text"
    }
    if "document" not in columns or not pa.types.is_integer(columns["document"].type):  # Pieces may be cut again.
        columns["document"] = arrays.numbers(rows + first_document)
    columns["group"] = piece_groups(columns.get("group"), columns["document"])
    columns["id"] = _numbered(columns["id"], "#", arrays.numbers(numbers))
    text = arrays.strings([piece for part in parts for piece in part])
    return Corpus(arrays.table({"text": text, **columns}), replace(batch.origin, unit=unit), batch.sheet_rows_at(rows))


def piece_groups(groups: pa.Array | None, documents: pa.Array) -> pa.Array:
    """The pieces of a document that has no group are a group of their own."""
    import pyarrow.compute as pc

    # Ids can repeat, and can equal the name of a group, so a document's own group is named by its position.
    own = _numbered(arrays.scalar("document", pa.string()), " ", documents)
    return own if groups is None else pc.coalesce(groups, own)


def _numbered(names: pa.Array, separator: str, numbers: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    return pc.binary_join_element_wise(names, numbers.cast(pa.string()), arrays.scalar(separator, pa.string()))


def _paragraphs(text: str) -> list[str]:
    """Blank lines part paragraphs. So does a line break after a stop, except in a stanza."""
    if "\n" not in text:
        return [text]
    blocks = _BLANK_LINE.split(unwrap(text))
    found: list[str] = []
    for block in blocks:
        by_line = "\n" in block and (len(blocks) == 1 or max(map(len, block.split("\n"))) > _LONGEST_VERSE)
        found += _LINE_AFTER_STOP.split(block) if by_line else [block]
    return found


def _sentences(paragraph: str) -> list[str]:
    """sentencex never cuts inside quotation marks, and pairs some kinds better than others.

    So it sees a copy of the same length with no quotation marks, and one form of dash and ellipsis.
    """
    paragraph = paragraph.replace("\n", " ")
    plain = _MARK.sub(_neutral, paragraph)
    starts = [0]
    for start in _sentence_starts(plain):
        opening = _with_opening_marks(paragraph, start)
        # Without its marks, «"Who?" he said» looks like two sentences, as «who? he left» really is.
        small = plain[start : start + 20].lstrip()[:1].islower()
        runs_on = small and not _BARE_STOP.search(paragraph, max(0, opening - 3), opening + 2)
        if not runs_on and any(map(str.isalnum, plain[starts[-1] : opening])):
            starts.append(opening)
    if len(starts) > 1 and not any(map(str.isalnum, plain[starts[-1] :])):
        starts.pop()
    return [paragraph[start:end] for start, end in pairwise([*starts, len(paragraph)])]


def _neutral(match: re.Match[str]) -> str:
    mark, text, start = match[0], match.string, match.start()
    after = text[start + 1 : start + 2]
    if mark in _QUOTES and text[start - 1 : start].isalpha() and (after.isalpha() or after in (".", "!", "?")):
        return "x"  # So that the t of "can't." is no initial, and a stop stays on its word.
    # An ellipsis of four dots holds a full stop.
    dots = mark.count(".") + 3 * mark.count("…")
    return ("." if dots > 3 else "…" if dots else " ").ljust(len(mark))


def _sentence_starts(text: str) -> Iterator[int]:
    """Where each sentence but the first begins. sentencex slows down on long input, so it gets a window at a time."""
    from sentencex import get_sentence_boundaries

    offset = 0
    while True:
        window = text[offset : offset + _WINDOW]
        starts = [offset + found["start_index"] for found in get_sentence_boundaries("en", window)[1:]]
        yield from starts
        if offset + _WINDOW >= len(text):
            return
        offset = max(starts[-1] if starts else 0, offset + _WINDOW // 2)


def _with_opening_marks(text: str, start: int) -> int:
    """Move a sentence's start to before the marks that open it, and after those that close the one before."""
    left = right = start
    while left > 0 and text[left - 1] in _GAP + "-—–―":
        left -= 1
    while right < len(text) and text[right] in _GAP + "-—–―":
        right += 1
    gap = text[left:right]
    if " " not in gap:
        return right - len(gap.lstrip("\"'’”»」』_*"))
    if opening := re.search(r"\s[«‹—–―-]+\s", gap):
        return left + opening.start()
    return left + gap.rindex(" ")


def _runs(text: str, words: int) -> list[str]:
    """Runs of so many words. A remainder of under half a run joins the run before it."""
    run, half = re.compile(f"{_WORD}{{{words}}}"), re.compile(f"{_WORD}{{{(words + 1) // 2}}}")
    starts = [0]
    while match := run.match(text, starts[-1]):
        starts.append(match.end())
    if len(starts) > 1 and not half.match(text, starts[-1]):
        starts.pop()
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]
