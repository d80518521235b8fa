"""What solved cases and a background corpus have in common: each gives a reference and cases to calibrate on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.runtime import threads
from wordprint.style.cautions import Caution
from wordprint.style.overlap import Overlaps
from wordprint.style.verification.calibration import Scored
from wordprint.style.verification.scores.reference import LEAST_PIECES, Reference, prepare
from wordprint.style.verification.shapes import LEAST_WORDS, Shape
from wordprint.style.verification.sides import Passage


@dataclass(frozen=True, eq=False)
class Exercise:
    """A case whose answer is known."""

    id: str
    same: bool
    known: Sequence[Passage]
    questioned: Sequence[Passage]
    authors: tuple[int, int]
    """Of the known and of the questioned side."""
    barred: frozenset[int]
    """Who must stay out of the reference."""


class CalibrationSource(ABC):
    kind: Literal["solved", "background"]
    name: str
    reference: Reference
    notes: list[str]
    within_works = False
    _overlaps: Overlaps
    _owners: np.ndarray
    """The author of each text in `_overlaps`."""

    @abstractmethod
    def shape(self, case: Shape) -> Shape:
        """The shape of the calibration cases, for a case of this one."""

    def pooled(self, shape: Shape) -> Shape:
        """The same lengths, from as many works as it takes to fill them."""
        return shape

    @abstractmethod
    def exercises(self, shape: Shape) -> Sequence[Exercise]: ...

    def caution(self, text: str) -> Caution:
        """With this source's name in place of `{source}`."""
        unnamed = "the background" if self.kind == "background" else "the table of solved cases"
        return Caution(text.replace("{source}", self.name), text.replace("{source}", unnamed))

    def authors_named(self, label: str | None) -> frozenset[int]:
        return frozenset()

    def authors_of(self, texts: Sequence[str]) -> frozenset[int]:
        """Those who have here a copy or an excerpt of any of these texts."""
        return frozenset(self._owners[self._overlaps.find(texts)].tolist())

    def scored(self, shape: Shape) -> list[Scored]:
        def score(exercise: Exercise) -> Scored | None:
            sides = prepare(exercise.known, exercise.questioned, (shape[0].words, shape[1].words))
            if min(sides.words) < LEAST_WORDS or self.reference.usable(exercise.barred).sum() < LEAST_PIECES:
                return None
            found = self.reference.compare(sides, exercise.barred)
            measures = found.scores, found.strangeness, found.wording
            return Scored(exercise.id, exercise.same, exercise.authors, sides.words, *measures)

        return [each for each in threads.run(score, self.exercises(shape), "Calibrating") if each]
