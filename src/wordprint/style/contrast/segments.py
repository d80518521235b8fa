"""Each label's text in segments of one length: which segments have a word, and how they use it."""

import re
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.features.matrix import Sparse
from wordprint.features.ngrams.vocabulary import Counter, Vocabulary
from wordprint.style import passages
from wordprint.style.contrast.results import ConcordanceLine
from wordprint.style.controls import Controls
from wordprint.style.frequencies import HIDDEN, fit_counts
from wordprint.style.passages import WORDS, Passage
from wordprint.text import buffers, cleaning

# No tuning of these constants is recorded, so take them as judgements.
_SIZES = (2000, 1000, 500, 200, 100, 50, 20)
_SEGMENTS_A_LABEL = 20
"""By default, segments have the largest of those sizes that gives the smallest label this many."""
_CONTEXT_WORDS = 8


@dataclass(frozen=True, eq=False)
class _LabelText:
    """One label's texts, end to end, so that short texts make segments as long as anyone's."""

    label: str
    text: Passage
    counted: Passage
    """The same words, as the controls have them counted."""
    ids: list[str]
    starts: np.ndarray
    """The first word of each text, and the end of the last."""

    def spelling(self, word: int) -> str:
        alone = self.counted.cut(word, word + 1)
        return WORDS.spell(bytes(alone.utf8), *WORDS.find(alone.as_array(), spans=True).spans[0].tolist())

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
    def of(corpus: Corpus, labels: list[str], size: int | None, controls: Controls) -> "Segments":
        # Only words are counted, so the examples can keep their dialogue marks.
        texts, ids = passages.passages(cleaning.clean_all(corpus.table["text"], ("typography",))), corpus.ids
        rows: dict[str, list[int]] = {label: [] for label in labels}
        for row, label in enumerate(corpus.labels):
            if label in rows:
                rows[label].append(row)
        groups = []
        for label, own in rows.items():
            parts = [texts[row] for row in own]
            starts = np.cumsum([0, *map(len, parts)])
            text = passages.joined(parts)
            groups.append(_LabelText(label, text, controls.apply([text])[0], [ids[row] for row in own], starts))
        lengths = np.array([len(group.text) for group in groups])
        # One stray label must not shrink everyone's segments.
        smallest = lengths[lengths >= np.median(lengths) / 100].min() if len(labels) > 2 else lengths.min()
        size = size or next((each for each in _SIZES if each * _SEGMENTS_A_LABEL <= smallest), _SIZES[-1])
        cut = [x.counted.cut(start, start + size) for x in groups for start in range(0, len(x.text) - size + 1, size)]
        vocabulary, matrix, _ = fit_counts(Counter(WORDS), passages.as_texts(cut))
        return Segments(size, groups, lengths // size, vocabulary, matrix)

    def _entries(self, side: np.ndarray) -> np.ndarray:
        """Which of the matrix's entries belong to the marked labels."""
        return np.repeat(side, np.diff(self.matrix.indptr[np.append(0, np.cumsum(self.counts))]))

    def document_frequency(self, side: np.ndarray) -> np.ndarray:
        """For each word, how many segments of the marked labels have it."""
        return np.bincount(self.matrix.indices[self._entries(side)], minlength=self.matrix.width)

    @property
    def listable(self) -> np.ndarray:
        """Which columns are words, and not the stand-in for those that the controls hide."""
        return self.vocabulary.keys != WORDS.find(buffers.from_strings([HIDDEN])).keys[0]

    def examples(
        self, columns: np.ndarray, side: np.ndarray, most: int
    ) -> list[tuple[str, tuple[ConcordanceLine, ...]]]:
        """Each word as it is counted, with up to `most` uses from segments spread over the marked labels."""
        wanted = np.zeros(self.matrix.width, bool)
        wanted[columns] = True
        entries = np.flatnonzero(wanted[self.matrix.indices] & self._entries(side))
        segments, words = np.searchsorted(self.matrix.indptr, entries, "right") - 1, self.matrix.indices[entries]
        found = []
        for column in columns:
            having = segments[words == column]
            spread = np.unique(having[(2 * np.arange(most) + 1) * len(having) // (2 * most)])
            uses = [self._use(segment, column) for segment in spread.tolist()]
            word = uses[0][0].spelling(uses[0][1])
            found.append((word, tuple(group.example(place) for group, place in uses)))
        return found

    def _use(self, segment: int, column: int) -> tuple[_LabelText, int]:
        """The text and the place of the word's first use in the segment."""
        ends = np.cumsum(self.counts)
        number = int(np.searchsorted(ends, segment, "right"))
        group, start = self.groups[number], (segment - ends[number] + self.counts[number]) * self.size
        keys = WORDS.find(group.counted.cut(start, start + self.size).as_array()).keys
        return group, start + int(np.argmax(keys == self.vocabulary.keys[column]))
