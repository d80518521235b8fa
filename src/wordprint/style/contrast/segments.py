"""Each label's text in segments of one length: which segments have a word, and how they use it."""

import re
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.features.matrix import Sparse
from wordprint.features.ngrams.vocabulary import Counter, Vocabulary
from wordprint.style import passages
from wordprint.style.contrast.results import ConcordanceLine
from wordprint.style.frequencies import fit_counts
from wordprint.style.passages import WORDS, Passage

_SIZES = (2000, 1000, 500, 200, 100, 50, 20)
_SEGMENTS_A_LABEL = 20
"""By default, segments have the largest of those sizes that gives the smallest label this many."""
_CONTEXT_WORDS = 8


@dataclass(frozen=True, eq=False)
class _LabelText:
    """One label's texts, end to end, so that short texts make segments as long as anyone's."""

    label: str
    text: Passage
    ids: list[str]
    starts: np.ndarray
    """The first word of each text, and the end of the last."""

    def example(self, word: int) -> ConcordanceLine:
        row = int(np.searchsorted(self.starts, word, "right")) - 1
        first, last = max(word - _CONTEXT_WORDS, self.starts[row]), min(word + _CONTEXT_WORDS + 1, self.starts[row + 1])
        context = self.text.cut(first, last)
        start, stop = WORDS.find(context.as_array(), spans=True).spans[word - first]
        raw = bytes(context.utf8)
        before, match, after = (re.sub(r"\s+", " ", x.decode()) for x in (raw[:start], raw[start:stop], raw[stop:]))
        return ConcordanceLine(self.ids[row], self.label, before.lstrip(), match, after.rstrip())


@dataclass(frozen=True, eq=False)
class Segments:
    size: int
    groups: list[_LabelText]
    counts: np.ndarray
    """Each label's number of segments. What is left over after its last is not used."""
    vocabulary: Vocabulary
    matrix: Sparse

    @staticmethod
    def of(corpus: Corpus, labels: list[str], size: int | None) -> "Segments":
        texts, ids = passages.passages(passages.normalised_texts(corpus)), corpus.ids
        rows: dict[str, list[int]] = {label: [] for label in labels}
        for row, label in enumerate(corpus.labels):
            if label in rows:
                rows[label].append(row)
        groups = []
        for label, own in rows.items():
            parts = [texts[row] for row in own]
            starts = np.cumsum([0, *map(len, parts)])
            groups.append(_LabelText(label, passages.joined(parts), [ids[row] for row in own], starts))
        lengths = np.array([len(group.text) for group in groups])
        # One stray label must not shrink everyone's segments.
        smallest = lengths[lengths >= np.median(lengths) / 100].min() if len(labels) > 2 else lengths.min()
        size = size or next((each for each in _SIZES if each * _SEGMENTS_A_LABEL <= smallest), _SIZES[-1])
        cut = [x.text.cut(start, start + size) for x in groups for start in range(0, len(x.text) - size + 1, size)]
        vocabulary, matrix, _ = fit_counts(Counter(WORDS), passages.as_texts(cut))
        return Segments(size, groups, lengths // size, vocabulary, matrix)

    def _entries(self, side: np.ndarray) -> np.ndarray:
        """Which of the matrix's entries belong to the marked labels."""
        return np.repeat(side, np.diff(self.matrix.indptr[np.append(0, np.cumsum(self.counts))]))

    def document_frequency(self, side: np.ndarray) -> np.ndarray:
        """For each word, how many segments of the marked labels have it."""
        return np.bincount(self.matrix.indices[self._entries(side)], minlength=self.matrix.width)

    def examples(self, columns: np.ndarray, side: np.ndarray, most: int) -> list[tuple[ConcordanceLine, ...]]:
        """Up to `most` uses of each word, from segments spread over the marked labels."""
        wanted = np.zeros(self.matrix.width, bool)
        wanted[columns] = True
        entries = np.flatnonzero(wanted[self.matrix.indices] & self._entries(side))
        segments, words = np.searchsorted(self.matrix.indptr, entries, "right") - 1, self.matrix.indices[entries]
        found = []
        for column in columns:
            having = segments[words == column]
            spread = np.unique(having[(2 * np.arange(most) + 1) * len(having) // (2 * most)])
            found.append(tuple(self._example(segment, column) for segment in spread.tolist()))
        return found

    def _example(self, segment: int, column: int) -> ConcordanceLine:
        ends = np.cumsum(self.counts)
        number = int(np.searchsorted(ends, segment, "right"))
        group, start = self.groups[number], (segment - ends[number] + self.counts[number]) * self.size
        keys = WORDS.find(group.text.cut(start, start + self.size).as_array()).keys
        return group.example(start + int(np.argmax(keys == self.vocabulary.keys[column])))
