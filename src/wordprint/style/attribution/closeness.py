"""How close a text is to each candidate, with no regard to the others.

A classifier only compares candidates, so it can favour one strongly for a text that is like none of them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.nearest import KnownFrequencies
from wordprint.style.attribution.methods.proper_names import NameMask
from wordprint.style.distances import Distance
from wordprint.style.frequencies import WordList
from wordprint.style.passages import Passage

_WORD_LIST = WordList(1000)
"""This measure was chosen on small cases from novels, news, blogs and PAN (docs/benchmarks/authorship.md)."""
_MOST_SAMPLES = 10  # A text's closeness is the mean over up to this many samples of it.


class Closeness:
    def __init__(self, known: KnownTexts) -> None:
        whole = known.joined()
        self._name_mask = NameMask.fit(whole)
        self._frequencies = KnownFrequencies(replace(whole, texts=self._name_mask.apply(whole.texts)), _WORD_LIST)

    def of(self, texts: Sequence[Passage], works: np.ndarray, words: int) -> np.ndarray:
        """Texts by candidates: minus the log of the distance to all of a candidate's text outside the text's work.

        Distances shrink as texts grow, so each is measured on samples of `words` words.
        """
        known, counted = self._frequencies.known, self._frequencies.table
        samples = [text.samples(words, _MOST_SAMPLES) for text in texts]
        sizes = np.array([len(each) for each in samples])
        percent = self._frequencies.percent(self._name_mask.apply([one for each in samples for one in each]))
        distances, owners = np.empty((len(percent), len(known.candidates))), np.repeat(works, sizes)
        for work in np.unique(works):
            kept = known.works != work
            columns = self._frequencies.ranked(kept)[: _WORD_LIST.words]
            own = kept & (known.authors == np.arange(len(known.candidates))[:, None])
            profiles = 100 * (own @ counted.counts[:, columns]) / (own @ counted.totals)[:, None]
            distances[owners == work] = Distance("simple", profiles).table(percent[np.ix_(owners == work, columns)])
        return -np.log(np.add.reduceat(distances, np.cumsum(sizes) - sizes) / sizes[:, None] + 1e-9)
