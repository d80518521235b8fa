"""Attribution by a plain distance: a candidate is as near as their nearest known text, as in stylo's Delta."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordprint.features.vocabulary import Vocabulary
from wordprint.style.attribution.known import MOST_WORKS, Known
from wordprint.style.attribution.methods.method import AttributionMethod, Pull, Scores, strongest
from wordprint.style.distances import Distance
from wordprint.style.frequencies import MOST_WORDS, Tally, WordList, tally
from wordprint.style.passages import Passage, as_texts

MOST_TEXTS = 4 * MOST_WORKS


class KnownFrequencies:
    """The known texts' counts of enough words that the list can be chosen again with some texts left out."""

    def __init__(self, known: Known, chosen: WordList) -> None:
        self.known = known if len(known.texts) <= MOST_TEXTS else known.joined()
        self._culling = chosen.culling
        spare = MOST_WORDS if chosen.culling else min(2 * chosen.words, MOST_WORDS)
        self.tally: Tally = tally(as_texts(self.known.texts), replace(chosen, words=spare, culling=chosen.culling / 2))
        self._percent = self.tally.percent

    def percent(self, texts: Sequence[Passage]) -> np.ndarray:
        return self.tally.of(as_texts(texts)).percent

    def ranked(self, kept: np.ndarray) -> np.ndarray:
        """Columns in order of frequency in the kept texts, after culling."""
        overall = kept @ self.tally.counts
        if self._culling:
            overall *= 100 * (kept @ np.sign(self.tally.counts)) >= self._culling * kept.sum()
        return np.argsort(-overall, kind="stable")[: max(np.count_nonzero(overall), 1)]

    def distance(self, name: str, kept: np.ndarray, columns: np.ndarray) -> Distance:
        return Distance(name, self._percent[np.ix_(kept, columns)])

    def nearest(self, table: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """Texts by candidates, from texts by kept texts."""
        nearest = np.full((len(self.known.candidates), len(table)), np.inf)
        np.minimum.at(nearest, self.known.authors[kept], table.T)
        return nearest.T


class Nearest(AttributionMethod):
    def __init__(self, known: Known, name: str, chosen: WordList) -> None:
        self.members = (name,)
        self._reference, self._words = KnownFrequencies(known, chosen), chosen.words

    def _fit(self, kept: np.ndarray) -> tuple[Distance, np.ndarray]:
        columns = self._reference.ranked(kept)[: self._words]
        return self._reference.distance(self.members[0], kept, columns), columns

    def _distances(self, percent: np.ndarray, left_out: np.ndarray, among: np.ndarray) -> np.ndarray:
        nearest = np.empty((len(percent), len(self._reference.known.candidates)))
        for each in np.unique(left_out):
            distance, columns = self._fit(among != each)
            table = distance.table(percent[np.ix_(left_out == each, columns)])
            nearest[left_out == each] = self._reference.nearest(table, among != each)
        return nearest

    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> Scores:
        known, percent = self._reference.known, self._reference.percent(texts)
        nearest = self._distances(percent, works, known.works)
        strangers = nearest if authors is None else self._distances(percent, authors, known.authors)
        return Scores(_relative(nearest)[None], _relative(strangers), nearest)

    def pulls(self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int) -> list[Pull]:
        """How much less each word adds to the distance to the first's nearest text than to the second's."""
        known, counted, found = self._reference.known, self._reference.tally, []
        for percent, work, pair in zip(self._reference.percent(texts), works, pairs, strict=True):
            distance, columns = self._fit(known.works != work)
            terms, authors = distance.terms(percent[columns]), known.authors[known.works != work]
            first, second = (min(terms[authors == author], key=np.sum) for author in pair)
            top = strongest(second - first, most)
            vocabulary = Vocabulary(counted.vocabulary.ngrams, counted.vocabulary.keys[columns[top]])
            found.append(Pull([counted.names[column] for column in columns[top]], vocabulary, (second - first)[top]))
        return found


def _relative(nearest: np.ndarray) -> np.ndarray:
    """By what share each candidate is nearer than the mean candidate. Short texts are far from everyone."""
    mean = np.mean(nearest, axis=1, where=np.isfinite(nearest), keepdims=True)
    return (mean - nearest) / np.maximum(mean, 1e-12)
