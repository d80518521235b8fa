"""A label's own name in its texts.

Texts about refunds say "refund", so the name alone proves nothing. It is a give-away when it keeps to a header or a
footer, when it is spelt as only a program would spell it, or when practically every text of the label has it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

import numpy as np

from wordprint.analysis.audit.association import FEWEST_ROWS, Link, stands_out
from wordprint.analysis.audit.edges import Part
from wordprint.corpus.targets import Targets

Where = Literal["header", "footer", "code", "anywhere"]

_OTHER_ROWS = 1000
_LEAST_SHARE, _SENTENCE_SHARE, _KEEPS_TO, _PRACTICALLY_ALL = 0.05, 0.25, 0.9, 0.97
_ENOUGH_FOR_ALL = 30


class _Name:
    def __init__(self, label: str) -> None:
        self.label = label.casefold()
        self.words = re.findall(r"[^\W_]+", self.label) or [self.label]
        spelt = r"[\W_]{0,3}".join(map(re.escape, self.words))
        # Word boundaries by Latin letters only, since some scripts have none.
        self.pattern = re.compile(rf"(?<![a-z0-9À-ž]){spelt}(?![a-z0-9À-ž])")

    def places(self, text: str, parts: list[Part]) -> set[tuple[Where, bool]]:
        """Where it stands in a case-folded text, and whether it is a field there and no part of a sentence."""
        matches = list(self.pattern.finditer(text)) if self.words[0] in text else []
        if not matches:
            return set()
        found: set[tuple[Where, bool]] = {("anywhere", False)}
        if "_" in self.label.strip("_") and self.label in text:
            found.add(("code", True))
        if not any(map(str.isalnum, text[: matches[0].start()])):
            found.add(("header", False))
        if not any(map(str.isalnum, text[matches[-1].end() :])):
            found.add(("footer", False))
        for part in parts:
            if self.pattern.search(part.text.casefold()):
                if self.pattern.fullmatch(part.text.casefold().strip(" .,;#*")):
                    found.add((part.place, True))
                if part.firm or part is parts[-1]:
                    found.add((part.place if part.firm else "footer", False))
        return found


def _telling(tally: Counter[tuple[Where, bool]], rows: int) -> Iterator[tuple[Where, bool]]:
    """The places in which the name is too regular for prose."""
    named = tally["anywhere", False]
    for where in ("footer", "header"):
        if tally[where, True] >= _LEAST_SHARE * rows:
            yield where, True
        if tally[where, False] >= max(_KEEPS_TO * named, _SENTENCE_SHARE * rows):
            yield where, False
    if tally["code", True] >= _LEAST_SHARE * rows:
        yield "code", True
    if named >= max(_PRACTICALLY_ALL * rows, _ENOUGH_FOR_ALL):
        yield "anywhere", False


def own_names(texts: list[str], split: list[list[Part]], targets: Targets) -> Iterator[tuple[Where, Link]]:
    """A link for each label whose name gives it away. `texts` are in random order, and `split` is their `parts`."""
    folded = [text.casefold() for text in texts]
    for number, label in enumerate(targets.labels):
        name, has = _Name(label), targets.has(np.array([number]))[:, 0]
        own, others = np.flatnonzero(has), np.flatnonzero(~has)[:_OTHER_ROWS].tolist()
        if len(own) < FEWEST_ROWS:
            continue
        places = [name.places(folded[row], split[row]) for row in own.tolist()]
        tally = Counter(place for each in places for place in each)
        for place in _telling(tally, len(own)):
            strays = sum(place in name.places(folded[row], split[row]) for row in others)
            if stands_out(tally[place], len(own), strays, len(others)):
                rows = own[[place in each for each in places]]
                yield place[0], Link((number,), rows, len(rows) / len(own), strays / len(others))
                break
