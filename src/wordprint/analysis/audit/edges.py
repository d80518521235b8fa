"""Headers and footers: the same words at the start or the end of many texts of a label.

Texts on one subject open and close alike too, so the less a phrase is set off from the rest, the more of a label's
texts must have it: few if it has a line, brackets or a colon; more if it is just a sentence; most if nothing marks it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.analysis.audit.association import FEWEST_ROWS, Link, concentrated, link
from wordprint.corpus.targets import Targets

Place = Literal["header", "footer"]

# These thresholds were checked on the training files of the sets in docs/benchmarks/reasons.md.
# The search covers this many characters and parts at each end of a text, and runs of up to this many words.
_EDGE, _PARTS, _LONGEST_RUN = 400, 5, 6
# The share of a label's texts that must have a phrase which is set off, a sentence, or a long or a short run of words.
_SET_OFF, _SENTENCE, _LONG_RUN, _SHORT_RUN = 0.05, 0.25, 0.6, 0.9
_WORDS_OF_LONG_RUN = 3
# Of the texts that contain a run, this share must have it at the edge. That is estimated from the first rows.
_NOWHERE_ELSE, _SEARCHED_ROWS = 0.9, 5000

_BREAK = re.compile(
    r"(?P<firm>\s*(?:[\n\r\t|\[\]{}<>【】：]|:(?!\S)|(?<!\S)(?:-+|[–~/]|[*=_#]{2,})(?!\S)|--+|—|(?<!\S)#(?=\w))[\s\-]*)"
    r"|(?<=[.!?…])[\"'”’)]*\s+|(?<=[。！？])|\s*[()（）]\s*"
)
_DIGITS = re.compile(r"\d+")
_LETTER = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class EdgePart:
    text: str
    place: Place
    firm: bool
    """Whether more than the end of a sentence sets it off."""


def parts(text: str) -> list[EdgePart]:
    """The first and the last few lines, sentences or fields of a text. A text of only one has none."""
    text = text.strip()
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]} {text[-_EDGE:]}"
    found: list[tuple[str, bool]] = []
    start, after_firm = 0, False
    for gap in [*_BREAK.finditer(text), None]:
        piece, firm = text[start : gap.start() if gap else None], bool(gap and gap["firm"])
        if _LETTER.search(piece):
            found.append((piece.strip(), after_firm or firm))
            after_firm = False
        start, after_firm = gap.end() if gap else start, after_firm or firm
    if len(found) < 2:
        return []
    sizes = np.cumsum([0, *(len(piece) for piece, _ in found)]).tolist()
    return [
        EdgePart(piece, "header" if sizes[at] < sizes[-1] - sizes[at + 1] else "footer", firm)
        for at, (piece, firm) in enumerate(found)
        if min(at, len(found) - 1 - at) < _PARTS
    ]


def _keys(phrase: str) -> set[str]:
    """A phrase, and the same with any numbers, as in a date or a ticket's number."""
    plain = " ".join(phrase.casefold().split()).rstrip(".!?,;。！？ ")
    return {plain, _DIGITS.sub("0", plain)}


@dataclass(frozen=True, eq=False)
class Boilerplate:
    place: Place
    phrase: str
    link: Link


def _phrase(spellings: list[str]) -> str:
    """The commonest, with # for its numbers if they vary."""
    commonest, count = Counter(spellings).most_common(1)[0]
    phrase = " ".join(commonest.split()).lstrip(".,;!? ")
    return _DIGITS.sub("#", phrase) if 3 * count < len(spellings) else phrase


def _set_off(split: list[list[EdgePart]], targets: Targets, counts: np.ndarray) -> Iterator[Boilerplate]:
    seen: dict[str, dict[int, EdgePart]] = defaultdict(dict)
    for row, found in enumerate(split):
        for part in found:
            for key in _keys(part.text):
                seen[key][row] = part
    for having in seen.values():
        if len(having) < FEWEST_ROWS:
            continue
        firm = sum(part.firm for part in having.values()) >= 0.8 * len(having)
        if linked := _link(targets, counts, list(having), _SET_OFF if firm else _SENTENCE):
            own = [having[row] for row in linked.rows.tolist()]
            first = 2 * sum(part.place == "header" for part in own) > len(own)
            yield Boilerplate("header" if first else "footer", _phrase([part.text for part in own]), linked)


def _link(targets: Targets, counts: np.ndarray, rows: list[int], least_share: float) -> Link | None:
    having = np.array(rows)
    return link(targets, having, least_share) if concentrated(targets, having, least_share * counts) else None


def _run_on(texts: list[str], targets: Targets, counts: np.ndarray, place: Place) -> Iterator[Boilerplate]:
    """Words that simply stand before or after the text. Unlike a subject's words, they stand nowhere else in it."""
    step = 1 if place == "header" else -1
    words = [(text[:_EDGE] if step == 1 else text[-_EDGE:]).split()[::step] for text in texts]
    families, searched = [list(range(len(texts)))], [text.casefold() for text in texts[:_SEARCHED_ROWS]]
    for size in range(1, _LONGEST_RUN + 1):
        grown: dict[tuple[int, str], list[int]] = defaultdict(list)
        for family, rows in enumerate(families):
            for row in rows:
                if len(words[row]) > size:
                    word = words[row][size - 1].casefold()
                    grown[family, word if len(word) < 3 else _DIGITS.sub("0", word)].append(row)
        families = [rows for rows in grown.values() if len(rows) >= FEWEST_ROWS]
        for rows in families:
            if not (linked := _link(targets, counts, rows, _LONG_RUN if size >= _WORDS_OF_LONG_RUN else _SHORT_RUN)):
                continue
            spellings = [" ".join(words[row][:size][::step]) for row in linked.rows.tolist()]
            bare, own = spellings[0].casefold().strip(".!?,; "), set(rows)
            strays = sum(bare in text for row, text in enumerate(searched) if row not in own) / len(searched)
            # A code of a letter or two lies inside many words.
            alone = len(bare) < 4 or len(rows) >= _NOWHERE_ELSE * (len(rows) + strays * len(texts))
            if alone and _LETTER.search(bare):
                yield Boilerplate(place, _phrase(spellings), linked)


def boilerplate(texts: list[str], split: list[list[EdgePart]], targets: Targets) -> list[Boilerplate]:
    """`texts` are in random order, and `split` is their `parts`. The surest and most widespread come first."""
    counts = targets.counts()

    run_on = [*_run_on(texts, targets, counts, "header"), *_run_on(texts, targets, counts, "footer")]
    # A longer run says more, and loses only the odd text that has the shorter one by chance.
    run_on.sort(key=lambda found: (-round(found.link.share, 1), -len(found.phrase)))
    set_off = sorted(_set_off(split, targets, counts), key=lambda found: (-len(found.link.rows), -len(found.phrase)))
    return set_off + run_on
