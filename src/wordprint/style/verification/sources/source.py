"""What solved cases and a background corpus have in common: each gives a reference and cases to calibrate on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.runtime import threads
from wordprint.style.cautions import Caution
from wordprint.style.overlap import OverlapIndex
from wordprint.style.passages import Passage
from wordprint.style.verification.calibration import ScoredCase
from wordprint.style.verification.scores.reference import LEAST_PIECES, Reference
from wordprint.style.verification.shapes import Shape
from wordprint.style.verification.sides import LEAST_WORDS, prepare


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


class CalibrationSource(ABC):
    kind: Literal["solved", "background"]
    name: str
    reference: Reference
    notes: list[str]
    within_works = False
    """Whether each same-author case has to be two halves of one work."""
    _overlaps: OverlapIndex
    _text_authors: np.ndarray
    """The author of each text in `_overlaps`."""

    @abstractmethod
    def shape(self, case: Shape) -> Shape:
        """The shape of the calibration cases, for a case of this one."""

    def pooled(self, shape: Shape) -> Shape:
        """A shape with the same lengths, and as many works as it takes to fill them."""
        return shape

    @abstractmethod
    def calibration_cases(self, shape: Shape) -> Sequence[CalibrationCase]: ...

    def caution(self, text: str) -> Caution:
        """A note with this source's name in place of `{source}`."""
        unnamed = "the background" if self.kind == "background" else "the table of solved cases"
        return Caution(text.replace("{source}", self.name), text.replace("{source}", unnamed))

    def authors_named(self, label: str | None) -> frozenset[int]:
        return frozenset()

    def authors_of(self, texts: Sequence[str]) -> frozenset[int]:
        """The source's authors who have a copy or an excerpt of any of these texts."""
        return frozenset(self._text_authors[self._overlaps.find(texts)].tolist())

    def scored(self, shape: Shape) -> list[ScoredCase]:
        def score(case: CalibrationCase) -> ScoredCase | None:
            sides = prepare(case.known, case.questioned, (shape[0].words, shape[1].words))
            if min(sides.words) < LEAST_WORDS or self.reference.usable(case.excluded).sum() < LEAST_PIECES:
                return None
            found = self.reference.compare(sides, case.excluded)
            measures = found.scores, found.atypicality, found.wording_gap
            return ScoredCase(case.id, case.same, case.authors, sides.words, *measures)

        return [each for each in threads.run(score, self.calibration_cases(shape), "Calibrating") if each]
