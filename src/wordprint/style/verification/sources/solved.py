"""Calibrating on solved cases, whose texts are also the reference."""

from collections.abc import Sequence

import numpy as np

from wordprint.corpus.duplicates import components
from wordprint.errors import DataError
from wordprint.runtime import threads
from wordprint.runtime.wording import option
from wordprint.style.passages import Passage
from wordprint.style.verification.calibration import LEAST_CASES
from wordprint.style.verification.cases import Case
from wordprint.style.verification.scores.reference import Reference
from wordprint.style.verification.sides import LEAST_WORDS, MOST_WORDS, excerpt, prepare
from wordprint.style.verification.sizes import CaseSize, SideSize, round_length
from wordprint.style.verification.sources.source import CalibrationCase, CalibrationSource
from wordprint.style.works.overlap import OverlapIndex

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
MOST_CASES = 2000
_SHORTER = 0.7
"""The solved cases are cut down for a side that is under this share of the 10th percentile of their lengths."""


class Solved(CalibrationSource):
    """Texts are one author's if a chain of known sides, Y cases, copies and any given names links them."""

    kind = "solved"

    def __init__(self, cases: Sequence[Case], name: str, seed: int) -> None:
        self.name, self.notes = name, []
        texts = list(dict.fromkeys(text for case in cases for text in (*case.known, *case.questioned) if text.strip()))
        self._numbers = {text: number for number, text in enumerate(texts)}
        if not texts:
            raise DataError(f"{name}: every text is empty. Choose the text column with {option('text')}.")
        self._overlaps = OverlapIndex(texts)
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
        first_texts: dict[str, int] = {}
        for case, both in zip(cases, sides, strict=True):
            for author, side in zip(case.authors, both, strict=False):
                links += [(first_texts.setdefault(author, text), text) for text in side]
        self.authors_inferred = not all(case.authors for case in cases)
        self._text_authors = components(len(texts), *np.vstack([repeats, np.array(links, np.int64).reshape(-1, 2)]).T)

        chosen = np.sort(np.random.default_rng(seed).permutation(len(cases))[:MOST_CASES]).tolist()
        wanted = sorted({number for at in chosen for side in sides[at] for number in side})
        excerpts = dict(zip(wanted, threads.run(excerpt, [texts[at] for at in wanted]), strict=True))
        self._cases, sizes = [], []
        for at in chosen:
            built = self._calibration_case(cases[at], sides[at][0], sides[at][1], excerpts)
            if built and min(words := prepare(built.known, built.questioned).words) >= LEAST_WORDS:
                self._cases.append(built)
                sizes.append(words)
        self._check(len(cases), len(chosen))
        self._short = np.percentile(sizes, 10, axis=0)

        by_author: dict[int, list[Passage]] = {}
        for number in np.setdiff1d(wanted, repeats[:, 0]).tolist():
            by_author.setdefault(int(self._text_authors[number]), []).append(excerpts[number])
        self.reference = Reference(by_author, seed)

    def _number(self, texts: Sequence[str]) -> list[int]:
        return list(dict.fromkeys(self._numbers[text] for text in texts if text in self._numbers))

    def _calibration_case(
        self, case: Case, known: list[int], questioned: list[int], excerpts: dict[int, Passage]
    ) -> CalibrationCase | None:
        known = [at for at in known if not any((max(at, x), min(at, x)) in self._copies or at == x for x in questioned)]
        if not known or not questioned:
            return None
        authors = int(self._text_authors[known[0]]), int(self._text_authors[questioned[0]])
        sides = [excerpts[at] for at in known], [excerpts[at] for at in questioned]
        return CalibrationCase(case.id, bool(case.same), *sides, authors, frozenset(authors))

    def _check(self, given: int, chosen: int) -> None:
        same = sum(built.same for built in self._cases)
        different = len(self._cases) - same
        if min(same, different) < LEAST_CASES:
            raise DataError(
                f"{self.name} has {same} usable cases labelled Y and {different} labelled N. Calibration needs "
                f"{LEAST_CASES} of each, with {LEAST_WORDS} words or more on each side. "
                f"Add cases, or use {option('background')}."
            )
        if chosen < given:
            self.notes.append(self.caution(f"Calibrated on {chosen:,} of the {given:,} solved cases, drawn at random."))
        if lost := chosen - same - different:
            self.notes.append(
                self.caution(
                    f"Left out {lost:,} of the solved cases: a side has under {LEAST_WORDS} words that the other lacks."
                )
            )

    def calibration_sizes(self, case: CaseSize) -> CaseSize:
        """The solved cases serve as they are, unless this one is shorter than nearly all of them."""
        known, questioned = (
            SideSize(round_length(size.words) if size.words < _SHORTER * short else MOST_WORDS)
            for size, short in zip(case, self._short, strict=True)
        )
        return known, questioned

    def calibration_cases(self, sizes: CaseSize) -> Sequence[CalibrationCase]:
        return self._cases
