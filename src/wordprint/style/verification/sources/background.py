"""Calibrating on cases built from a corpus of other people's writing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wordprint.corpus import names
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.features.vocabulary import Ngrams
from wordprint.runtime import threads
from wordprint.style.overlap import Overlaps
from wordprint.style.verification import sides as passages
from wordprint.style.verification.cases import named_works
from wordprint.style.verification.scores.reference import gather
from wordprint.style.verification.shapes import LEAST_WORDS, Shape, Size, rungs
from wordprint.style.verification.sources import built_cases as rounds
from wordprint.style.verification.sources.built_cases import Sample
from wordprint.style.verification.sources.source import CalibrationSource, Exercise
from wordprint.text import buffers

LEAST_AUTHORS = 5
MOST_AUTHORS = 200
_WORDS_IN_ALL, _WORDS_AN_AUTHOR = 1_000_000, 25_000
_BUNDLE_WORDS = 200


@dataclass
class _Work:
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
        self._overlaps, self._owners = Overlaps(texts), np.array([work.author for work in works], np.int64)
        repeats = set(self._overlaps.pairs()[:, 0].tolist())
        if repeats:
            self.notes.append(
                self.caution(f"Left out {len(repeats):,} of the background's works, for repeating earlier ones.")
            )
        by_author: dict[int, list[tuple[str, str]]] = {}
        for at, work in enumerate(works):
            if at not in repeats:
                by_author.setdefault(work.author, []).append((work.name, texts[at]))
        self._samples = self._sample(by_author)
        if len(self._samples) < LEAST_AUTHORS:
            raise DataError(self._too_few(corpus))
        by_passage = {author: [each.passage for each in samples] for author, samples in self._samples.items()}
        self.reference = gather(by_passage, seed)
        self.within_works = sum(len(samples) > 1 for samples in self._samples.values()) < LEAST_AUTHORS
        if self.within_works:
            self._samples = {author: _halves(samples[0]) for author, samples in self._samples.items()}
            self.notes.append(
                self.caution(
                    f"Fewer than {LEAST_AUTHORS} authors in {{source}} have two works, so each same-author case is two "
                    "halves of one work. The error rates are therefore too good, and no ratio below 1 is given. "
                    "To rule an author out, use a background labelled by author, with several works each."
                )
            )
        self._usual_words = np.median([each.passage.words for own in self._samples.values() for each in own])

    def _works(self, corpus: Corpus) -> list[_Work]:
        """Rows that are too short to be a side, and are in no group, are bundled with their author's next rows."""
        if corpus.multi_label:
            raise DataError(f"{self.name} has several labels a text. A background needs one: the author.")
        labelled, by_row = any(corpus.labels), corpus.origin.unit == "post"
        titles, sizes = named_works(corpus), _count_words(corpus)
        works: list[_Work] = []
        named: dict[tuple[int, Hashable], _Work] = {}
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
                works.append(_Work(author, id_ if by_row else group or id_))
                named[key] = works[-1]
            bundled += key[1] is None and named[key].words > 0
            named[key].rows.append(text)
            named[key].words += sizes[row]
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
                    "ones, same-author cases pair a work with itself: name the column of works with --group."
                )
            )
        return works

    def _sample(self, by_author: dict[int, list[tuple[str, str]]]) -> dict[int, list[Sample]]:
        """As much as the reference and the built cases can use. Authors with several works come first."""
        authors = np.random.default_rng(self._seed).permutation(list(by_author)).tolist()
        authors = sorted(sorted(authors, key=lambda author: len(by_author[author]) < 2)[:MOST_AUTHORS])
        budget = max(_WORDS_IN_ALL // max(len(authors), 1), _WORDS_AN_AUTHOR)

        def sample(author: int) -> list[Sample]:
            samples, words = [], 0
            for at in np.random.default_rng([self._seed, author]).permutation(len(by_author[author])):
                name, text = by_author[author][at]
                passage = passages.tokenize(text)
                if passage.words >= LEAST_WORDS:
                    samples.append(Sample(name, passage))
                    words += passage.words
                if words >= budget and len(samples) > 1:
                    break
            return samples

        found = zip(authors, threads.run(sample, authors, "Reading the background"), strict=True)
        return {author: samples for author, samples in found if samples}

    def _too_few(self, corpus: Corpus) -> str:
        labels = [label for label in self._labels if not label.startswith("\0")]
        which = f" Its labels are {names.listed(labels, 6)}; --label names the author's column." if labels else ""
        return (
            f"{self.name} has texts of {LEAST_WORDS} words or more by only {len(self._samples)} of the "
            f"{LEAST_AUTHORS} or more authors that a background needs.{which} To choose among a few candidates, "
            "use attribute."
        )

    def authors_named(self, label: str | None) -> frozenset[int]:
        return frozenset(
            author for name, author in self._labels.items() if label and name.casefold() == label.casefold()
        )

    def shape(self, case: Shape) -> Shape:
        known, questioned = map(self._size, case, rungs((case[0].words, case[1].words)))
        return known, questioned

    def pooled(self, shape: Shape) -> Shape:
        return self._filled(shape[0].words), self._filled(shape[1].words)

    def _filled(self, words: int) -> Size:
        return Size(words, int(np.ceil(words / self._usual_words)))

    def _size(self, side: Size, words: int) -> Size:
        if self._in_bundles:  # They are no real works, so a side has as many as its length takes.
            return self._filled(words)
        return Size(words, min(side.works, words // LEAST_WORDS))

    def exercises(self, shape: Shape) -> Sequence[Exercise]:
        return rounds.build(self._samples, shape, self._seed)


def _count_words(corpus: Corpus) -> list[int]:
    found = threads.stream(Ngrams("letters", (1, 1)).find, buffers.chunks(corpus.table["text"]))
    return [words for each in found for words in np.diff(each.starts).tolist()]


def _halves(sample: Sample) -> list[Sample]:
    whole = sample.passage
    halves = whole.stretch(0, whole.words // 2), whole.stretch(whole.words // 2, whole.words)
    return [Sample(f"{sample.name}, half {number}", half) for number, half in enumerate(halves, 1)]
