"""Whether an answer survives a change of distance, of word count and of the ensemble's view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.method import CandidateScores
from wordprint.style.attribution.methods.nearest import KnownFrequencies
from wordprint.style.attribution.results import MethodVote, Stability
from wordprint.style.frequencies import WordList
from wordprint.style.passages import Passage

DISTANCES = ("delta", "eder", "wurzburg", "minmax")
# No tuning of these constants is recorded, so take them as judgements.
WORD_COUNTS = (100, 200, 300, 500, 1000)  # Each distance votes once on each number of frequent words.
STABLE_SHARE = 0.8
"""An answer is stable if this share of the votes agree with it."""


def stability(
    known: KnownTexts,
    word_list: WordList,
    texts: Sequence[Passage],
    works: np.ndarray,
    views: Sequence[str],
    scores: CandidateScores,
) -> list[Stability]:
    frequencies = KnownFrequencies(known, replace(word_list, words=WORD_COUNTS[-1]))
    percent = frequencies.percent(texts)
    votes: list[list[MethodVote]] = [[] for _ in texts]
    for work in np.unique(works):
        rows, kept = np.flatnonzero(works == work), frequencies.known.works != work
        ranked = frequencies.ranked(kept)
        for name in DISTANCES:
            for words in sorted({min(words, len(ranked)) for words in WORD_COUNTS}):
                table = frequencies.distance(name, kept, ranked[:words]).table(percent[np.ix_(rows, ranked[:words])])
                for row, author in zip(rows, frequencies.nearest(table, kept).argmin(axis=1), strict=True):
                    votes[row].append(MethodVote(name, words, known.candidates[author]))
    if len(views) > 1:
        for own, authors in zip(votes, scores.members.argmax(axis=2).T, strict=True):
            own += [MethodVote(view, None, known.candidates[at]) for view, at in zip(views, authors, strict=True)]
    found = []
    for own, first in zip(votes, scores.overall.argmax(axis=1), strict=True):
        agreeing = sum(vote.label == known.candidates[first] for vote in own)
        found.append(Stability(agreeing, len(own), agreeing >= STABLE_SHARE * len(own), tuple(own)))
    return found
