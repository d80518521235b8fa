"""A label's own name in its texts.

Texts about refunds say "refund", so the name alone proves nothing. It is a give-away when it is a field of its own,
when it fills the same slot in the texts of most labels, when it keeps to the very start or end, when it is spelt as
only a program would spell it, or when practically every text of the label has it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordprint.analysis.audit.association import FEWEST_ROWS, Link, stands_out
from wordprint.analysis.audit.edges import EdgePart, Place
from wordprint.corpus.targets import Targets

Sign = tuple[str, ...]
"""How a name stands in a text: one of those below, or a slot, which is two neighbouring words and their sides."""

_FIELD, _CODE, _START, _END, _ANYWHERE = ("field",), ("code",), ("start",), ("end",), ("anywhere",)
# These thresholds were checked on the training files of the sets in docs/benchmarks/reasons.md.
_LEAST_SHARE = 0.05  # This share of a label's texts must have its name as a field, as a code or in a slot.
# At the start or the end, the name must be in this share of the texts, and in this share of those that have it at all.
_EDGE_SHARE, _KEEPS_TO = 0.4, 0.9
_PRACTICALLY_ALL, _ENOUGH_FOR_ALL = 0.97, 30  # In ordinary prose, it must be in this share and this number of texts.
_OTHER_ROWS = 1000  # This many texts of other labels are searched for comparison.
_NEARBY = 60  # The neighbouring words are sought within this many characters.
_WORD = re.compile(r"[^\W_]+")


class Name:
    def __init__(self, label: str) -> None:
        self._label = label.casefold()
        self._words = _WORD.findall(self._label) or [self._label]
        spelt = r"[\W_]{0,3}".join(map(re.escape, self._words))
        # Only Latin letters and digits rule a match out, since some scripts have no word boundaries.
        self.pattern = re.compile(rf"(?<![a-z0-9À-ž]){spelt}(?![a-z0-9À-ž])")

    def signs(self, text: str, parts: list[EdgePart]) -> dict[Sign, float]:
        """The ways in which the name stands in a case-folded text, each with its position from 0 to 1."""
        matches = list(self.pattern.finditer(text)) if self._words[0] in text else []
        found: dict[Sign, float] = {}
        for match in matches[:1] + matches[-1:]:
            before = _WORD.findall(text, max(match.start() - _NEARBY, 0), match.start())[-2:]
            after = _WORD.findall(text, match.end(), match.end() + _NEARBY)[:2]
            signs = [_ANYWHERE, *[_START] * (not before), *[_END] * (not after)]
            signs += [_CODE] * ("_" in self._label and match[0] == self._label)
            slots = [("before", *before), ("after", *after), ("around", *before[-1:], *after[:1])]
            middle = (match.start() + match.end()) / (2 * len(text))
            found |= dict.fromkeys([*signs, *(slot for slot in slots if len(slot) == 3)], middle)
        for part in parts if matches else ():
            folded = part.text.casefold()
            if self.pattern.fullmatch(folded.strip(" .,;#*")):
                found[_FIELD] = float(part.place == "footer")
            if part is parts[-1] and part.firm and 2 * len(folded) < len(text) and self.pattern.search(folded):
                found[_END] = 1.0
        return found


@dataclass(frozen=True, eq=False)
class Named:
    link: Link
    place: Place | None
    """None if the name keeps to neither half of the text."""
    in_prose: bool
    """Whether all that is odd is how many texts have it."""


def _telling(tally: Counter[Sign], rows: int, slots: set[Sign]) -> Iterator[Sign]:
    """The signs that are too regular for prose, commonest first."""
    for sign, count in tally.most_common():
        if sign in (_START, _END):
            if count >= max(_KEEPS_TO * tally[_ANYWHERE], _EDGE_SHARE * rows):
                yield sign
        elif (sign in (_FIELD, _CODE) or sign in slots) and count >= _LEAST_SHARE * rows:
            yield sign
    if tally[_ANYWHERE] >= max(_PRACTICALLY_ALL * rows, _ENOUGH_FOR_ALL):
        yield _ANYWHERE


def own_names(texts: list[str], split: list[list[EdgePart]], targets: Targets) -> Iterator[Named]:
    """For each label whose name gives it away. `texts` are in random order, and `split` is their `parts`."""
    folded, seen = [text.casefold() for text in texts], []
    for number in np.flatnonzero(targets.counts() >= FEWEST_ROWS).tolist():
        name, own = Name(targets.labels[number]), np.flatnonzero(targets.has(np.array([number])))
        signs = [name.signs(folded[row], split[row]) for row in own.tolist()]
        seen.append((number, name, own, signs, Counter(sign for each in signs for sign in each)))
    usual = Counter(
        sign
        for *_, signs, tally in seen
        for sign, count in tally.items()
        if count >= max(2 * _LEAST_SHARE * len(signs), 3)
    )
    slots = {sign for sign, labels in usual.items() if len(sign) > 1 and labels >= max(2, len(seen) / 2)}

    for number, name, own, signs, tally in seen:
        for sign in _telling(tally, len(own), slots):
            others = np.flatnonzero(~targets.has(np.array([number])))[:_OTHER_ROWS].tolist()
            strays = sum(sign in name.signs(folded[row], split[row]) for row in others)
            if stands_out(tally[sign], len(own), strays, len(others)):
                link = Link((number,), own[[sign in it for it in signs]], tally[sign] / len(own), strays / len(others))
                late = np.mean([each[sign] >= 0.5 for each in signs if sign in each])
                yield Named(link, "footer" if late > 0.7 else "header" if late < 0.3 else None, sign == _ANYWHERE)
                break
