"""What solved cases and a background corpus have in common: each gives a reference and cases to calibrate on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from wordprint.runtime import threads
from wordprint.style.cautions import Caution
from wordprint.style.passages import Passage
from wordprint.style.verification.calibration import ScoredCase
from wordprint.style.verification.scores.profiles import ProfileIndex
from wordprint.style.verification.scores.reference import LEAST_PIECES, Reference
from wordprint.style.verification.sides import LEAST_WORDS, prepare, shorten
from wordprint.style.verification.sizes import CaseSize
from wordprint.style.works.overlap import OverlapIndex

_MOST_ON_TOPIC = 200
"""The most pairs that are built for the topic check."""


@dataclass(frozen=True, eq=False)
class CalibrationCase:
    """A case whose answer is known."""

    id: str
    same: bool
    known: Sequence[Passage]
    questioned: Sequence[Passage]
    authors: tuple[int, int]
    """The authors of the known and of the questioned side."""
    excluded: frozenset[int]
    """The authors who must stay out of the reference when this case is scored."""
    on_topic: bool = False
    """Whether its sides were paired for being close in topic."""


Side = tuple[int, Sequence[Passage]]
"""An author, and texts of theirs that could be the questioned side of a case."""


class CalibrationSource(ABC):
    kind: Literal["solved", "background"]
    name: str
    reference: Reference
    notes: list[str]
    within_works = False
    """Whether each same-author case has to be two halves of one work."""
    authors_inferred = True
    """Whether the source does not say who wrote each text, so that there may be fewer authors than it seems."""
    _overlaps: OverlapIndex
    _text_authors: np.ndarray
    """The author of each text in `_overlaps`."""

    @abstractmethod
    def calibration_sizes(self, case: CaseSize) -> CaseSize:
        """The sizes of the calibration cases, for a case of these."""

    def pooled(self, sizes: CaseSize) -> CaseSize:
        """The same lengths, with as many works as it takes to fill them."""
        return sizes

    @abstractmethod
    def calibration_cases(self, sizes: CaseSize) -> Sequence[CalibrationCase]: ...

    def possible_sides(self, cases: Sequence[CalibrationCase], words: int) -> list[Side]:
        """Texts of about this many words that could take the place of these cases' questioned sides."""
        return list(dict.fromkeys((case.authors[1], tuple(case.questioned)) for case in cases))

    def _on_topic(self, cases: Sequence[CalibrationCase], sizes: CaseSize) -> list[CalibrationCase]:
        """Each known side of a different-author case, against the side by anyone else that is closest to it in topic.

        They are paired by damped counts. Pairs chosen by the check's own measure would overstate their closeness.
        """
        topics, sides = self.reference.topics, self.possible_sides(cases, sizes[1].words)
        index = ProfileIndex([topics.profile(shorten(side, sizes[1].words), damped=True) for _, side in sides])
        authors, built = np.array([author for author, _ in sides]), []
        known_sides = dict.fromkeys((case.authors[0], tuple(case.known)) for case in cases if not case.same)
        for author, known in islice(known_sides, _MOST_ON_TOPIC):
            closeness = index.similarities([topics.profile(shorten(known, sizes[0].words), damped=True)])[0]
            other, questioned = sides[int(np.argmax(np.where(authors == author, -1, closeness)))]
            if other != author:
                pair = author, other
                built.append(CalibrationCase("", False, known, questioned, pair, frozenset(pair), on_topic=True))
        return built

    def caution(self, text: str) -> Caution:
        """A note with this source's name in place of `{source}`."""
        unnamed = "the background" if self.kind == "background" else "the table of solved cases"
        return Caution(text.replace("{source}", self.name), text.replace("{source}", unnamed))

    def authors_named(self, label: str | None) -> frozenset[int]:
        return frozenset()

    def authors_of(self, texts: Sequence[str]) -> frozenset[int]:
        """The source's authors who have a copy or an excerpt of any of these texts."""
        return frozenset(self._text_authors[self._overlaps.find(texts)].tolist())

    def scored(self, sizes: CaseSize) -> list[ScoredCase]:
        def score(case: CalibrationCase) -> ScoredCase | None:
            sides = prepare(case.known, case.questioned, (sizes[0].words, sizes[1].words))
            if min(sides.words) < LEAST_WORDS or self.reference.usable(case.excluded).sum() < LEAST_PIECES:
                return None
            found = self.reference.compare(sides, case.excluded)
            atypicality = None if case.on_topic else self.reference.atypicality(sides, case.excluded)
            measures = found.scores, atypicality, found.wording_gap, found.topic
            return ScoredCase(case.id, case.same, case.authors, sides.words, *measures, case.on_topic)

        cases = self.calibration_cases(sizes)
        return [each for each in threads.run(score, [*cases, *self._on_topic(cases, sizes)], "Calibrating") if each]
