"""New topics: clusters of strange texts that are large enough to matter, and that the training data lacked."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import regex

from wordprint.analysis.drift.clusters import TextCluster, candidates, outskirts
from wordprint.analysis.drift.evidence import evidence
from wordprint.analysis.drift.scored import Scored
from wordprint.analysis.drift.space import Space, Vectors
from wordprint.text.function_words import STOP_WORDS

# The tuned constants of this package were chosen on parts of the training files of banking77, questions, sst2, spooky,
# goemotions, French tweets, c50 and blog_posts. The new texts were like the training ones, or had another label mix, or
# had a label that was left out or another set's intent mixed in. benchmarks/drift.py measures them on the test files.
_LEAST_EVIDENCE = 5.0  # The score from `evidence.py` that a topic needs.
_LEAST_STRANGENESS = 0.5  # On average. Known labels that had become common were near 0.3, and new ones above 0.7.
_FEW_TEXTS = 500  # Chance clusters stand out more among fewer texts, so each halving from here asks for 1 more.
_FURTHER_EVIDENCE = 2.0  # What a topic leaves behind can pass for another, so further ones need this much more.
_MARKER_GROWTH = 3.0  # An n-gram marks a topic if, even outside its cluster, it is this much commoner than it was.
_FEWEST_TEXTS = 8  # Different ones, so that a form letter is no topic.

# These are judgements, not tuned.
LEAST_SHARE = 0.02  # The share of the texts that a topic needs.
FEWEST_IN_PERIOD = 5  # Fewer texts of a topic than this may have strayed into it.
_MOST_TEXTS = 3000  # Topics are sought among this many, since their likenesses take memory by the square.
_MOST_CANDIDATES, _MOST_TOPICS, _MOST_WORDS = 12, 5, 6
_SAME_TOPIC = 0.4  # Two clusters are one topic if they are this like each other, as a multiple of how like themselves.
_LEAST_WORD_SHARE = 0.15  # A telling word is in this share of a topic's texts, and some word must be.
_WORDS = regex.compile(r"(?![a-z0-9]$)(?=.*\p{L})\w([\w' ]*\w)?")  # No punctuation, bare number or lone Latin letter.


@dataclass(frozen=True, eq=False)
class FoundTopic:
    rows: np.ndarray
    """All of its rows in the sample, copies included."""
    typical: np.ndarray
    """Different texts of it, the most typical first."""
    words: tuple[str, ...]


def _telling_words(space: Space, members: np.ndarray) -> tuple[str, ...]:
    """By their part in the divergence of the members from the training texts, or failing that from the other texts."""
    present = space.vectors.present
    counts = present[members].sum(axis=0)
    inside, outside = counts / len(members), (present.sum(axis=0) - counts + 1) / (present.shape[0] - len(members) + 2)
    growth = inside / np.where(np.isnan(space.rates), outside, np.minimum(space.rates + outside, 2 * space.rates))
    gain = inside * np.log(np.maximum(growth / 2, 1)) * (inside >= _LEAST_WORD_SHARE) * (counts > 2)
    words: list[str] = []
    names = space.names(np.argsort(-gain, kind="stable")[: min(np.count_nonzero(gain), 10 * _MOST_WORDS)])
    for name in sorted(names, key=lambda name: len(name) == 1):  # One Chinese character is seldom a word.
        meant = [part for part in name.split() if part not in STOP_WORDS]
        said = [word.split() if word.isascii() else word for word in words]  # Some scripts have no spaces.
        if _WORDS.fullmatch(name) and any(all(part not in each for each in said) for part in meant):
            words.append(name)
    return tuple(words[:_MOST_WORDS])


def _markers(space: Space, members: np.ndarray) -> np.ndarray:
    """A mask of the n-grams that are so new, and so much the cluster's own, that any text with one belongs to it."""
    present = space.vectors.present
    inside, everywhere = present[members].sum(axis=0), present.sum(axis=0)
    new = everywhere - inside >= _MARKER_GROWTH * space.rates * present.shape[0]
    return new & (inside >= np.maximum(everywhere / 3, _LEAST_WORD_SHARE * len(members)))


@dataclass(frozen=True, eq=False)
class _Part:
    """An accepted cluster. A topic has one or more."""

    cluster: TextCluster
    markers: np.ndarray
    members: np.ndarray
    """The cluster's own, and then the other texts that have a marker."""
    words: tuple[str, ...]

    def same_topic(self, other: "_Part", likeness: np.ndarray) -> bool:
        def mean(left: "_Part", right: "_Part") -> float:
            return float(likeness[np.ix_(left.members, right.members)].mean())

        named_alike = other.words[0] in self.words or self.words[0] in other.words
        return named_alike or mean(self, other) > _SAME_TOPIC * np.sqrt(max(mean(self, self) * mean(other, other), 0))

    def holds(self, own: Vectors, others: Vectors) -> np.ndarray:
        return self.cluster.holds(own, others) | (others.present @ self.markers > 0)


def _accepted(scored: Scored, rows: np.ndarray, space: Space, further: bool) -> list[list[_Part]]:
    likeness, free = space.vectors.likeness(space.vectors), np.ones(len(rows), bool)
    np.fill_diagonal(likeness, 0)
    topics: list[list[_Part]] = []
    for cluster in islice(candidates(likeness, scored.strangeness[rows], free), _MOST_CANDIDATES):
        members = cluster.members
        if len(members) < max(_FEWEST_TEXTS, LEAST_SHARE * len(rows)):
            continue
        if scored.strangeness[rows[members]].mean() < _LEAST_STRANGENESS:
            continue
        needed = (
            _LEAST_EVIDENCE + max(np.log2(_FEW_TEXTS / len(rows)), 0) + _FURTHER_EVIDENCE * (further or bool(topics))
        )
        if evidence(scored, rows, space, members) >= needed and (words := _telling_words(space, members)):
            free[members], markers = False, _markers(space, members)
            marked = np.flatnonzero(free & (space.vectors.present @ markers > 0))
            free[marked], part = False, _Part(cluster, markers, np.append(members, marked), words)
            if same := next((each for each in topics if part.same_topic(each[0], likeness)), None):
                same.append(part)
            else:
                topics.append([part])
    return topics[:_MOST_TOPICS]


def _in_its_periods(
    rows: np.ndarray, among: np.ndarray, period: np.ndarray, strangeness: np.ndarray, usual: float
) -> np.ndarray:
    """Less the topic's known neighbours: the rows of periods in which they are not half as strange as `usual`.

    So are the few that join it from a period that the mask `among` leaves out. Each may stand for a hundred texts.
    """
    _, numbers, counts = np.unique(period[rows], return_inverse=True, return_counts=True)
    held = (counts >= FEWEST_IN_PERIOD) | (np.bincount(numbers, among[rows]) > 0)
    return rows[(held & (np.bincount(numbers, strangeness[rows]) / counts >= usual / 2))[numbers]]


def find_topics(scored: Scored, among: np.ndarray, period: np.ndarray, taken: list[FoundTopic]) -> list[FoundTopic]:
    """The topics of the rows in the mask `among`, besides those `taken`. Rows outside the mask may join them."""
    free = ~scored.trained_on
    for topic in taken:
        free[topic.rows] = False
    rows, texts = np.unique(scored.original[among & free])[:_MOST_TEXTS], np.array(scored.rows.texts, object)
    if len(rows) < 2 * _FEWEST_TEXTS:
        return []
    space = Space(scored.model, texts[rows].tolist())
    if not (accepted := _accepted(scored, rows, space, bool(taken))):
        return []
    others = np.setdiff1d(scored.original[free], rows)
    placed, found = space.place(texts[others].tolist()), []
    claimed = rows[np.concatenate([part.members for parts in accepted for part in parts])]
    numbers, strangeness = np.unique(period, return_inverse=True)[1], scored.strangeness
    for parts in accepted:
        members = np.concatenate([part.members for part in parts])
        joining = np.any([part.holds(space.vectors, placed) for part in parts], axis=0)
        core = np.flatnonzero(free & np.isin(scored.original, np.append(rows[members], others[joining])))
        core = _in_its_periods(core, among, numbers, strangeness, float(strangeness[rows[members]].mean()))
        # Some of the outskirts are known texts, so they count only in periods where the topic already matters.
        matters = np.bincount(numbers[core], minlength=numbers.max() + 1) >= LEAST_SHARE * np.bincount(numbers)
        own, near = outskirts(members, space.vectors, placed, (strangeness[rows], strangeness[others]))
        around = np.isin(scored.original, np.setdiff1d(np.append(rows[own], others[near]), claimed))
        inside = np.union1d(core, np.flatnonzero(free & around & matters[numbers]))
        free[inside], members = False, members[np.isin(rows[members], scored.original[inside])]
        if len(members):
            found.append(FoundTopic(inside, rows[members], _telling_words(space, members) or parts[0].words))
    return found
