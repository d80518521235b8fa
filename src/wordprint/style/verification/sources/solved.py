"""Calibrating on solved cases, whose texts are also the reference."""

from collections.abc import Sequence

import numpy as np

from wordprint.corpus.duplicates import components
from wordprint.errors import DataError
from wordprint.runtime import threads
from wordprint.style.overlap import Overlaps
from wordprint.style.verification import sides as passages
from wordprint.style.verification.calibration import LEAST_CASES
from wordprint.style.verification.cases import Case
from wordprint.style.verification.scores.reference import gather, prepare
from wordprint.style.verification.shapes import LEAST_WORDS, Shape, Size, rung
from wordprint.style.verification.sides import MOST_WORDS, Passage
from wordprint.style.verification.sources.source import CalibrationSource, Exercise

MOST_CASES = 2000
_SHORTER = 0.7


class Solved(CalibrationSource):
    """The table names no authors. Texts are one author's if a chain of known sides, Y cases and copies links them."""

    kind = "solved"

    def __init__(self, cases: Sequence[Case], name: str, seed: int) -> None:
        self.name, self.notes = name, []
        texts = list(dict.fromkeys(text for case in cases for text in (*case.known, *case.questioned) if text.strip()))
        self._numbers = {text: number for number, text in enumerate(texts)}
        if not texts:
            raise DataError(f"{name}: every text is empty. Choose the text column with --text.")
        self._overlaps = Overlaps(texts)
        repeats = self._overlaps.pairs()
        self._copies = set(map(tuple, repeats.tolist()))
        sides = [(self._number(case.known), self._number(case.questioned)) for case in cases]
        links = [
            (known[0], other)
            for case, (known, questioned) in zip(cases, sides, strict=True)
            if known
            for other in known + (questioned if case.same else [])
        ]
        links += [(questioned[0], other) for _, questioned in sides for other in questioned]
        self._owners = components(len(texts), *np.vstack([repeats, np.array(links, np.int64).reshape(-1, 2)]).T)

        chosen = np.sort(np.random.default_rng(seed).permutation(len(cases))[:MOST_CASES]).tolist()
        wanted = sorted({number for at in chosen for side in sides[at] for number in side})
        tokens = dict(zip(wanted, threads.run(passages.tokenize, [texts[at] for at in wanted]), strict=True))
        self._exercises, sizes = [], []
        for at in chosen:
            exercise = self._exercise(cases[at], sides[at][0], sides[at][1], tokens)
            if exercise and min(words := prepare(exercise.known, exercise.questioned).words) >= LEAST_WORDS:
                self._exercises.append(exercise)
                sizes.append(words)
        self._check(len(cases), len(chosen))
        self._short = np.percentile(sizes, 10, axis=0)

        by_author: dict[int, list[Passage]] = {}
        for number in np.setdiff1d(wanted, repeats[:, 0]).tolist():
            by_author.setdefault(int(self._owners[number]), []).append(tokens[number])
        self.reference = gather(by_author, seed)

    def _number(self, texts: Sequence[str]) -> list[int]:
        return list(dict.fromkeys(self._numbers[text] for text in texts if text in self._numbers))

    def _exercise(
        self, case: Case, known: list[int], questioned: list[int], tokens: dict[int, Passage]
    ) -> Exercise | None:
        known = [at for at in known if not any((max(at, x), min(at, x)) in self._copies or at == x for x in questioned)]
        if not known or not questioned:
            return None
        authors = int(self._owners[known[0]]), int(self._owners[questioned[0]])
        sides = [tokens[at] for at in known], [tokens[at] for at in questioned]
        return Exercise(case.id, bool(case.same), *sides, authors, frozenset(authors))

    def _check(self, given: int, chosen: int) -> None:
        same = sum(exercise.same for exercise in self._exercises)
        different = len(self._exercises) - same
        if min(same, different) < LEAST_CASES:
            raise DataError(
                f"{self.name} has {same} usable cases labelled Y and {different} labelled N. Calibration needs "
                f"{LEAST_CASES} of each, with {LEAST_WORDS} words or more on each side. Add cases, or use --background."
            )
        if chosen < given:
            self.notes.append(self.caution(f"Calibrated on {chosen:,} of the {given:,} solved cases, drawn at random."))
        if lost := chosen - same - different:
            self.notes.append(
                self.caution(
                    f"Left out {lost:,} of the solved cases: a side has under {LEAST_WORDS} words that the other lacks."
                )
            )

    def shape(self, case: Shape) -> Shape:
        """The solved cases serve as they are, unless this one is shorter than nearly all of them."""
        known, questioned = (
            Size(rung(size.words) if size.words < _SHORTER * short else MOST_WORDS)
            for size, short in zip(case, self._short, strict=True)
        )
        return known, questioned

    def exercises(self, shape: Shape) -> Sequence[Exercise]:
        return self._exercises
