"""Texts by people who are not candidates, which show what a stranger's writing is like.

The method learns to tell each candidate from them too, and each of them stands in for a stranger in the trials.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.runtime.wording import option
from wordprint.style import passages
from wordprint.style.attribution.known import FEWEST_WORDS, KnownCorpus, KnownTexts
from wordprint.style.attribution.language import in_another_language
from wordprint.style.attribution.methods.method import NO_WORK, AttributionMethod, CandidateScores, WordContributions
from wordprint.style.attribution.methods.views import PIECE_WORDS
from wordprint.style.cautions import Caution
from wordprint.style.passages import Passage
from wordprint.style.works.overlap import Shingles

MOST_WRITERS, MOST_WORDS = 100, 1_000_000
"""No more of a background is used, so that it adds seconds and does not crowd out the candidates' texts."""


def prepare_background(
    corpus: Corpus, prepared: KnownCorpus, asked: Sequence[Passage], typography: bool, notes: list[str]
) -> list[Passage]:
    """One text for each writer. Texts with no label count as a writer for each group, or else for each text."""
    texts = passages.passages(passages.normalised_texts(corpus, typography))
    labelled = corpus.has("label") and not corpus.multi_label
    labels = corpus.labels if labelled else [None] * len(corpus)
    usable = np.array([len(text) > 0 for text in texts], bool)
    if usable.any():
        own, theirs = (Shingles.of(passages.as_texts(each), prepared.shingles.step) for each in (texts, asked))
        copies = np.append(prepared.shingles.copies(own)[0], theirs.copies(own)[0])
        for reason, unfit in (
            ("being by a candidate", np.array([label in prepared.known.candidates for label in labels])),
            ("repeating a known or questioned text", np.isin(np.arange(len(texts)), copies)),
            ("being in another language", in_another_language(prepared.known.texts, texts)),
        ):
            if ids := corpus.take(np.flatnonzero(usable & unfit)).ids:
                notes.append(Caution.listing(f"Left out of the background, for {reason}", ids, 3))
            usable &= ~unfit
    by_writer, groups = defaultdict(list), corpus.groups
    for row in np.flatnonzero(usable).tolist():
        by_writer[labels[row] or (groups[row] or row,)].append(texts[row])
    writers = [each for each in by_writer.values() if passages.total_words(each) >= FEWEST_WORDS]
    if not writers:
        raise DataError(
            f"{corpus.origin.name}: {option('background')} needs texts of {FEWEST_WORDS} words or more, in the known "
            "texts' language, by people who are not candidates. It has none that the case does not already hold."
        )
    if len(writers) > MOST_WRITERS:
        notes.append(Caution(f"Of {len(writers):,} writers in the background, the {MOST_WRITERS} longest are used."))
        writers = sorted(writers, key=passages.total_words, reverse=True)[:MOST_WRITERS]
    return [_abridged(passages.joined(each), MOST_WORDS // len(writers)) for each in writers]


def _abridged(text: Passage, words: int) -> Passage:
    return text if len(text) <= words else passages.joined(text.samples(PIECE_WORDS, words // PIECE_WORDS))


@dataclass(frozen=True, eq=False)
class WithBackground(AttributionMethod):
    """A method that is fitted to the candidates and the background's writers, and gives only the candidates' scores."""

    method: AttributionMethod
    candidates: int
    members: tuple[str, ...]

    @staticmethod
    def fit(
        fit: Callable[[KnownTexts], AttributionMethod], known: KnownTexts, writers: list[Passage]
    ) -> AttributionMethod:
        count, works = len(known.candidates), background_works(len(writers))
        everyone = KnownTexts(
            (*known.candidates, *map(str, works)),
            known.texts + writers,
            np.append(known.authors, count + np.arange(len(writers))),
            np.append(known.works, works),
        )
        method = fit(everyone)
        return WithBackground(method, count, method.members)

    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> CandidateScores:
        return self.method.score(texts, works, authors).first(self.candidates)

    def contributions(
        self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int
    ) -> list[WordContributions]:
        return self.method.contributions(texts, works, pairs, most)


def background_works(writers: int) -> np.ndarray:
    """Each writer's text is one work, with a number that no known work has."""
    return NO_WORK - 1 - np.arange(writers)
