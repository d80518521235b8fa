"""Attribution by a plain distance: a candidate is as near as their nearest known text, as in stylo's Delta."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.style.attribution.known import MOST_WORKS, KnownTexts
from wordprint.style.attribution.methods.method import (
    AttributionMethod,
    CandidateScores,
    WordContributions,
    top_positive,
)
from wordprint.style.distances import Distance
from wordprint.style.frequencies import MOST_WORDS, WordList, most_frequent
from wordprint.style.passages import Passage, as_texts

MOST_TEXTS = 4 * MOST_WORKS
"""With more known texts than this, those of each work are joined."""


class KnownFrequencies:
    """The known texts' counts of enough words that the list can be chosen again with some texts left out."""

    def __init__(self, known: KnownTexts, word_list: WordList) -> None:
        self.known = known if len(known.texts) <= MOST_TEXTS else known.joined()
        self._culling = word_list.culling
        words = MOST_WORDS if word_list.culling else min(2 * word_list.words, MOST_WORDS)
        wider = replace(word_list, words=words, culling=word_list.culling / 2)
        self.table = most_frequent(as_texts(self.known.texts), wider)
        self._percent = self.table.percent

    def percent(self, texts: Sequence[Passage]) -> np.ndarray:
        return self.table.transform(as_texts(texts)).percent

    def ranked(self, kept: np.ndarray) -> np.ndarray:
        """Columns in order of frequency in the kept texts, after culling."""
        overall = kept @ self.table.counts
        if self._culling:
            overall *= 100 * (kept @ np.sign(self.table.counts)) >= self._culling * kept.sum()
        return np.argsort(-overall, kind="stable")[: max(np.count_nonzero(overall), 1)]

    def distance(self, name: str, kept: np.ndarray, columns: np.ndarray) -> Distance:
        return Distance(name, self._percent[np.ix_(kept, columns)])

    def nearest(self, table: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """Each text's distance to each candidate's nearest text, from a table of distances to the kept texts."""
        nearest = np.full((len(self.known.candidates), len(table)), np.inf)
        np.minimum.at(nearest, self.known.authors[kept], table.T)
        return nearest.T


class Nearest(AttributionMethod):
    def __init__(self, known: KnownTexts, name: str, word_list: WordList) -> None:
        self.members = (name,)
        self._frequencies, self._words = KnownFrequencies(known, word_list), word_list.words

    def _fit(self, kept: np.ndarray) -> tuple[Distance, np.ndarray]:
        columns = self._frequencies.ranked(kept)[: self._words]
        return self._frequencies.distance(self.members[0], kept, columns), columns

    def _distances(self, percent: np.ndarray, left_out: np.ndarray, groups: np.ndarray) -> np.ndarray:
        nearest = np.empty((len(percent), len(self._frequencies.known.candidates)))
        for each in np.unique(left_out):
            distance, columns = self._fit(groups != each)
            table = distance.table(percent[np.ix_(left_out == each, columns)])
            nearest[left_out == each] = self._frequencies.nearest(table, groups != each)
        return nearest

    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> CandidateScores:
        known, percent = self._frequencies.known, self._frequencies.percent(texts)
        nearest = self._distances(percent, works, known.works)
        without = None if authors is None else _scores(self._distances(percent, authors, known.authors))
        return replace(_scores(nearest), without_author=without)

    def contributions(
        self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int
    ) -> list[WordContributions]:
        """How much more each word adds to the distance from the second candidate than to that from the first."""
        known, counted, found = self._frequencies.known, self._frequencies.table, []
        for percent, work, pair in zip(self._frequencies.percent(texts), works, pairs, strict=True):
            distance, columns = self._fit(known.works != work)
            terms, authors = distance.terms(percent[columns]), known.authors[known.works != work]
            first, second = (min(terms[authors == author], key=np.sum) for author in pair)
            top = top_positive(second - first, most)
            vocabulary = Vocabulary(counted.vocabulary.ngrams, counted.vocabulary.keys[columns[top]])
            names = [counted.names[column] for column in columns[top]]
            found.append(WordContributions(names, vocabulary, (second - first)[top]))
        return found


def _scores(nearest: np.ndarray) -> CandidateScores:
    """By what share each candidate is nearer than the mean one. Unlike a distance, this hardly depends on length."""
    mean = np.mean(nearest, axis=1, where=np.isfinite(nearest), keepdims=True)
    relative = (mean - nearest) / np.maximum(mean, 1e-12)
    return CandidateScores(relative[None], relative, nearest)
