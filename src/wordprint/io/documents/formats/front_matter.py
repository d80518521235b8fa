"""Finding where a book's text begins, after its title page, byline, dedication and contents list.

When in doubt it keeps a paragraph: a stray heading does less harm than a lost page.
"""

import re
from collections import Counter

_CONTENTS = re.compile(
    r"\W*(?:(?:table of )?contents(?: of [\w .]{1,30})?|(?:list of )?illustrations|table des matières"
    r"|inhalt(?:sverzeichnis)?|[ií]ndice|inhoud|содержание|оглавление|目\s*[录錄次])\W*(?:\n|$)",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"[\W_]*(?i:by|par|von|por|di)[\W_]+(?:(?:[A-ZÀ-Þ]\S*|de|van|von|and)\s*){1,6}")
_IMPRINT = re.compile(
    r"[\W_]*(?:(?:produced|prepared|transcribed|scanned|translated|illustrated|edited|printed|published) (?:by|from|in)"
    r"|(?:first|originally) published|copyright|all rights reserved|entered according to act|author of"
    r"|(?:title|author|language|release date|credits|note):)",
    re.IGNORECASE,
)
_DIVISION = r"(?i:chapter|chapitre|kapitel|cap[ií]tulo|capitolo|book|part|act|canto|letter|stave)"
_NUMBERED = re.compile(rf"\s*(?:{_DIVISION} +(?:\d+|[IVXLC]+\b|[A-Z])|\d+\W|[IVXLC]+(?:[.:)]|  | [A-Z]|$))")
_FIRST_CHAPTER = re.compile(rf"\s*{_DIVISION} +(?i:1|I|one|the first)\b")
_STOPS = tuple(".!?:;,…—-\"'”’»)_。！？」』।؟")
# No tuning of these constants is recorded, so take them as judgements.
_SHORT_PREFACE = 1500  # Up to this many characters of prose may stand before a byline or a contents list.
_FRONT = 40_000  # Front matter is looked for in this many characters.
_SURE = 120  # Prose of this length is taken for the book's text, and not for a subtitle.


def without_front_matter(blocks: list[str], surname: str | None) -> list[str]:
    """A book's paragraphs, from the first that is the author's."""
    return _without_contents(blocks[_start(blocks, surname) :])


def _start(blocks: list[str], surname: str | None) -> int:
    front = _front(blocks)
    reads = _reading(front, _margin(blocks))
    after = _last_landmark(front, reads)
    start = _first_run(front, reads, after)
    if start is None:
        return next((at for at, block in enumerate(front) if not _is_title_page(block)), 0)
    chapter = next((at for at in range(start, len(front)) if _FIRST_CHAPTER.match(front[at])), None)
    if surname and chapter is not None:
        # An introduction that keeps naming the author is by somebody else.
        preface = " ".join(front[start:chapter])
        if len(re.findall(rf"\b{re.escape(surname)}\b", preface)) >= 3 and len(preface) * 5 < sum(map(len, blocks)):
            return _first_run(front, reads, chapter) or start
    return start


def _without_contents(blocks: list[str]) -> list[str]:
    """Drop a contents list that comes after a long preface."""
    front = _front(blocks)
    reads = _reading(front, _margin(blocks))
    for at, block in enumerate(front):
        if _CONTENTS.match(block) and (resumes := _first_run(front, reads, at)):
            return blocks[:at] + blocks[resumes:]
    return blocks


def _front(blocks: list[str]) -> list[str]:
    size = 0
    for at, block in enumerate(blocks):
        if size > _FRONT:
            return blocks[:at]
        size += len(block)
    return blocks


def _indent(block: str) -> int:
    return min(len(line) - len(line.lstrip()) for line in block.split("\n"))


def _margin(blocks: list[str]) -> int:
    """How far most of the book is indented. Blurbs and epigraphs stand further in."""
    sizes: Counter[int] = Counter()
    for block in blocks[:: len(blocks) // 200 + 1]:
        sizes[_indent(block)] += len(block)
    return max(sizes, key=sizes.__getitem__, default=0)


def _is_title_page(block: str) -> bool:
    return len(block) < 400 and bool(_IMPRINT.match(block) or _is_byline(block))


def _is_byline(block: str) -> bool:
    return len(block) < 80 and bool(_BYLINE.fullmatch(block.strip()))


def _reading(blocks: list[str], margin: int) -> list[bool]:
    """Whether each paragraph reads as text. Under a contents heading, numbered lines and the first entry do not."""
    reads: list[bool] = []
    listing = False
    for at, block in enumerate(blocks):
        lines = block.strip().split("\n")
        numbered = sum(bool(_NUMBERED.match(line) or line.rstrip()[-1:].isdigit()) for line in lines)
        first_entry = at > 0 and bool(_CONTENTS.fullmatch(blocks[at - 1])) and not block.rstrip().endswith(_STOPS)
        entry = first_entry or (
            listing and (2 * numbered >= len(lines) or block.count("--") + block.count("—") > len(lines))
        )
        heading = bool(_CONTENTS.match(block)) or (len(lines) == 1 and len(block) < 60 and numbered == 1)
        inset = "\n" in block and _indent(block) > margin
        reads.append(not (entry or heading or inset or _is_title_page(block)) and _is_sentences(block.strip()))
        listing = bool(_CONTENTS.match(block)) or (listing and not (reads[-1] and len(block) > _SURE))
    return reads


def _is_sentences(block: str) -> bool:
    """Titles are in capitals or title case, and have no stop."""
    words = re.findall(r"[^\W\d_]+(?:['’]\w+)?", block)
    stopped = block.endswith(_STOPS)
    if stopped and block[0] in '"“«' and not block[-2:-1].isalnum():
        return True
    if not words or block.isupper() or not (stopped or (len(words) > 8 and re.search(r"[,.;!?，。]\s", block))):
        return False
    return sum(not word[0].isupper() for word in words[1:]) >= 0.45 * (len(words) - 1)


def _last_landmark(blocks: list[str], reads: list[bool]) -> int:
    """The last byline or contents list that has only a few lines of text before it, and some after it."""
    found = size = 0
    last = max((at for at, text in enumerate(reads) if text), default=0)
    for at, block in enumerate(blocks[:last]):
        size += len(block) * reads[at]
        if size > _SHORT_PREFACE:
            break
        if _CONTENTS.match(block) or _is_byline(block):
            found = at
    return found


def _first_run(blocks: list[str], reads: list[bool], after: int) -> int | None:
    """The start of the first unbroken run of text that is more than a line, or else the first text at all."""
    start, size = after, 0
    for at in range(after, len(blocks)):
        if not reads[at]:
            start, size = at + 1, 0
            continue
        size += len(blocks[at].encode(errors="replace"))
        if size >= _SURE or "\n" in blocks[at] or _FIRST_CHAPTER.match(blocks[start - 1]):
            return start
    return next((at for at in range(after, len(blocks)) if reads[at]), None)
