"""Calibrating on cases built from a corpus of other people's writing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.runtime import threads
from wordprint.runtime.wording import listed, option
from wordprint.style.passages import WORDS, total_words
from wordprint.style.verification.cases import named_works
from wordprint.style.verification.scores.reference import Reference
from wordprint.style.verification.sides import LEAST_WORDS, excerpt
from wordprint.style.verification.sizes import LENGTH_TOLERANCE, CaseSize, SideSize, round_lengths
from wordprint.style.verification.sources.built_cases import Work, build_cases
from wordprint.style.verification.sources.source import CalibrationCase, CalibrationSource, Side
from wordprint.style.works.overlap import OverlapIndex
from wordprint.text import buffers

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
LEAST_AUTHORS, MOST_AUTHORS = 5, 200
"""A background with fewer authors is refused. From one with more, this many are drawn."""
_WORDS_IN_ALL, _WORDS_AN_AUTHOR = 1_000_000, 25_000
"""The authors of a background share a budget of a million words, but each gets 25,000 at least."""
_MOST_SIDES = 3000
"""The most texts that are searched for the one closest in topic to a known side."""
_BUNDLE_WORDS = 200
"""Rows that are too short to be a side are joined into works of about this many words."""


@dataclass
class _RawWork:
    author: int
    name: str
    rows: list[str] = field(default_factory=list)
    words: int = 0

    def has_room(self, words: int) -> bool:
        """Whether a row of this size should join it, because one of the two is too short to stand alone."""
        return min(self.words, words) < LEAST_WORDS and self.words < _BUNDLE_WORDS


class Background(CalibrationSource):
    """The label is the author, and the group, or else the row, is the work. Files named as chapters are one work."""

    kind = "background"

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.name, self.notes, self._seed = corpus.origin.name, [], seed
        self._labels: dict[str, int] = {}
        works = self._works(corpus)
        if not works:
            raise DataError(f"{self.name} has no texts.")
        texts = ["\n".join(work.rows) for work in works]
        self._overlaps, self._text_authors = OverlapIndex(texts), np.array([work.author for work in works], np.int64)
        repeats = set(self._overlaps.pairs()[:, 0].tolist())
        if repeats:
            self.notes.append(
                self.caution(f"Left out {len(repeats):,} of the background's works, for repeating earlier ones.")
            )
        by_author: dict[int, list[tuple[str, str]]] = {}
        for at, work in enumerate(works):
            if at not in repeats:
                by_author.setdefault(work.author, []).append((work.name, texts[at]))
        self._excerpts = self._read_excerpts(by_author)
        if len(self._excerpts) < LEAST_AUTHORS:
            raise DataError(self._too_few(corpus))
        by_passage = {author: [each.passage for each in excerpts] for author, excerpts in self._excerpts.items()}
        self.reference = Reference(by_passage, seed)
        self.within_works = sum(len(excerpts) > 1 for excerpts in self._excerpts.values()) < LEAST_AUTHORS
        if self.within_works:
            self._excerpts = {author: excerpts[:1] for author, excerpts in self._excerpts.items()}
            self.notes.append(
                self.caution(
                    f"Fewer than {LEAST_AUTHORS} authors in {{source}} have two works, so each same-author case is two "
                    "halves of one work. The error rates are therefore too good, and no ratio below 1 is given. "
                    "To rule an author out, use a background labelled by author, with several works each."
                )
            )
        self._usual_words = np.median([len(each.passage) for own in self._excerpts.values() for each in own])

    def _works(self, corpus: Corpus) -> list[_RawWork]:
        """Rows that are too short to be a side, and are in no group, are bundled with their author's next rows."""
        if corpus.multi_label:
            raise DataError(f"{self.name} has several labels a text. A background needs one: the author.")
        labelled, by_row = any(corpus.labels), corpus.origin.unit == "post"
        titles, sizes = named_works(corpus), _count_words(corpus)
        works: list[_RawWork] = []
        named: dict[tuple[int, Hashable], _RawWork] = {}
        unlabelled = bundled = 0
        for row, (text, id_, label, group) in enumerate(
            zip(corpus.texts, corpus.ids, corpus.labels, corpus.groups, strict=True)
        ):
            if labelled and not label:
                unlabelled += 1
                continue
            author = self._labels.setdefault(label or f"\0{titles[row] or group or row}", len(self._labels))
            key = author, None if by_row else titles[row] or group
            if key not in named or (key[1] is None and not named[key].has_room(sizes[row])):
                works.append(_RawWork(author, id_ if by_row else group or id_))
                named[key] = works[-1]
            bundled += key[1] is None and named[key].words > 0
            named[key].rows.append(text)
            named[key].words += sizes[row]
        self.authors_inferred = not labelled
        self._in_bundles = 2 * bundled > len(corpus)
        if unlabelled:
            self.notes.append(self.caution(f"Left out {unlabelled:,} of the background's texts, for having no label."))
        if not labelled:
            self.notes.append(
                self.caution(
                    "There are no labels in {source}, so each of its texts is taken to be by a different author."
                )
            )
        elif self._in_bundles and not by_row:
            self.notes.append(
                self.caution(
                    "The rows of {source} are short, and are taken to be separate works. If they are pieces of longer "
                    f"ones, same-author cases pair a work with itself: name the column of works with {option('group')}."
                )
            )
        return works

    def _read_excerpts(self, by_author: dict[int, list[tuple[str, str]]]) -> dict[int, list[Work]]:
        """Read as much as the reference and the built cases can use. Authors with several works come first."""
        authors = np.random.default_rng(self._seed).permutation(list(by_author)).tolist()
        authors = sorted(sorted(authors, key=lambda author: len(by_author[author]) < 2)[:MOST_AUTHORS])
        budget = max(_WORDS_IN_ALL // max(len(authors), 1), _WORDS_AN_AUTHOR)

        def of_author(author: int) -> list[Work]:
            excerpts, words = [], 0
            for at in np.random.default_rng([self._seed, author]).permutation(len(by_author[author])):
                name, text = by_author[author][at]
                passage = excerpt(text)
                if len(passage) >= LEAST_WORDS:
                    excerpts.append(Work(name, passage))
                    words += len(passage)
                if words >= budget and len(excerpts) > 1:
                    break
            return excerpts

        found = zip(authors, threads.run(of_author, authors, "Reading the background"), strict=True)
        return {author: excerpts for author, excerpts in found if excerpts}

    def _too_few(self, corpus: Corpus) -> str:
        labels = [label for label in self._labels if not label.startswith("\0")]
        which = f" Its labels are {listed(labels, 6)}; {option('label')} names the author's column." if labels else ""
        return (
            f"{self.name} has texts of {LEAST_WORDS} words or more by only {len(self._excerpts)} of the "
            f"{LEAST_AUTHORS} or more authors that a background needs.{which} To choose among a few candidates, "
            "use attribute."
        )

    def authors_named(self, label: str | None) -> frozenset[int]:
        return frozenset(
            author for name, author in self._labels.items() if label and name.casefold() == label.casefold()
        )

    def calibration_sizes(self, case: CaseSize) -> CaseSize:
        known, questioned = map(self._size, case, round_lengths((case[0].words, case[1].words)))
        return known, questioned

    def pooled(self, sizes: CaseSize) -> CaseSize:
        return self._filled(sizes[0].words), self._filled(sizes[1].words)

    def _filled(self, words: int) -> SideSize:
        return SideSize(words, int(np.ceil(words / self._usual_words)))

    def _size(self, side: SideSize, words: int) -> SideSize:
        if self._in_bundles:  # Bundles are not real works, so a side has as many as its length takes.
            return self._filled(words)
        return SideSize(words, min(side.works, words // LEAST_WORDS))

    def calibration_cases(self, sizes: CaseSize) -> Sequence[CalibrationCase]:
        """Only same-author cases need halves. Whole works show what different authors score at the real length."""
        if not self.within_works:
            return build_cases(self._excerpts, sizes, self._seed)
        whole = {author: [own[0].passage] for author, own in self._excerpts.items()}
        return [
            case if case.same else replace(case, known=whole[case.authors[0]], questioned=whole[case.authors[1]])
            for case in build_cases(
                {author: _halves(own[0]) for author, own in self._excerpts.items()}, sizes, self._seed
            )
        ]

    def possible_sides(self, cases: Sequence[CalibrationCase], words: int) -> list[Side]:
        """Any of an author's works will do, if they are as many and as long as those of the shortest built side."""
        works = max((len(case.questioned) for case in cases), default=1)
        least = min([LENGTH_TOLERANCE * words, *(total_words(case.questioned) for case in cases)])
        by_author = []
        for author, own in self._excerpts.items():
            runs = ([each.passage for each in own[first : first + works]] for first in range(0, len(own), works))
            by_author.append([(author, run) for run in runs if total_words(run) >= least])
        turns = filter(None, chain.from_iterable(zip_longest(*by_author)))
        most = min(_MOST_SIDES, _WORDS_IN_ALL // words)
        return list(islice(turns, most)) or super().possible_sides(cases, words)


def _count_words(corpus: Corpus) -> list[int]:
    found = threads.stream(WORDS.find, buffers.chunks(corpus.table["text"]))
    return [words for each in found for words in np.diff(each.starts).tolist()]


def _halves(work: Work) -> list[Work]:
    return [Work(f"{work.name}, half {number}", half) for number, half in enumerate(work.passage.parts(2), 1)]
