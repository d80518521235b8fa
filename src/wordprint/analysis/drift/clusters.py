"""Clusters of strange texts. These are only candidates, since every sample has some: `evidence.py` tests them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordprint.analysis.drift.space import Vectors

# These were chosen with the constants of topics.py.
_NEIGHBOURS, _NEIGHBOURS_SHARE = 12, 0.02  # A cluster starts from a text and this many others, whichever is more.
# A cluster grows while those that join it are on average stranger than this, and than this part of what its core is.
_STRANGE, _PART_OF_CORE = 0.3, 0.4
_LEAST_LIKENESS = 0.25  # A member is at least this like the cluster, as a multiple of what its core is.
_ROUNDS = 4  # How many times a cluster is grown again from its members.
_NEAREST = 3  # A text is placed by this many of its nearest texts on either side. It is a judgement, not tuned.


@dataclass(frozen=True, eq=False)
class TextCluster:
    members: np.ndarray
    """The most typical first."""
    pull: np.ndarray
    """A weight for each text. The weighted sum of a text's likenesses to them all is its likeness to the cluster."""
    edge: float
    """The least such likeness of a member."""

    def holds(self, own: Vectors, others: Vectors) -> np.ndarray:
        """Which other texts belong to the cluster, which was found among `own`."""
        return others.words @ (self.pull @ own.words) + others.meanings @ (self.pull @ own.meanings) >= self.edge


def _grown(members: np.ndarray, likeness: np.ndarray, strangeness: np.ndarray, free: np.ndarray) -> TextCluster:
    """Rank all texts by their likeness to the members, take the strangest run from the top, and do so again."""
    core, usual = len(members), likeness.mean(axis=0)
    for _ in range(_ROUNDS):
        pull = np.zeros(len(free))
        pull[members] = np.clip(strangeness[members], 0.1, 2)
        near = pull[members] @ likeness[members] / np.maximum(pull.sum() - pull, 1e-9) - usual
        order = np.flatnonzero(free)[np.argsort(-near[free], kind="stable")]
        order = order[: max(np.count_nonzero(near[order] > _LEAST_LIKENESS * np.median(near[order[:core]])), 1)]
        bar = max(_STRANGE, _PART_OF_CORE * float(strangeness[order[:core]].mean()))
        members = order[: max(np.cumsum(strangeness[order] - bar).argmax() + 1, core // 2)]
    return TextCluster(members, pull / pull.sum() - 1 / len(pull), float(near[members[-1]]))


def candidates(likeness: np.ndarray, strangeness: np.ndarray, free: np.ndarray) -> Iterator[TextCluster]:
    """Clusters of the texts in the mask `free`, which the caller may narrow as it goes. The most promising come first.

    The diagonal of `likeness` is 0, so that no text counts toward its own membership.
    """
    count = min(max(_NEIGHBOURS, int(_NEIGHBOURS_SHARE * len(free))), len(free) // 2)
    neighbours = np.array([np.argpartition(-row, count)[:count].copy() for row in likeness])
    promise = (strangeness[neighbours] * np.take_along_axis(likeness, neighbours, axis=1)).sum(axis=1)
    untried = np.ones(len(free), bool)
    for seed in np.argsort(-promise, kind="stable").tolist():
        if untried[seed] and free[seed] and promise[seed] > 0:
            start = np.append(seed, neighbours[seed][free[neighbours[seed]]])
            cluster = _grown(start, likeness, strangeness, free)
            untried[start] = untried[cluster.members] = False
            yield cluster


def _nearer(likeness: np.ndarray, members: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """For each row of `likeness`, whether its nearest columns in `members` are nearer than its nearest in `usual`."""
    inside, outside = (np.sort(likeness[:, each])[:, -_NEAREST:].sum(axis=1) for each in (members, usual))
    return inside > outside


def outskirts(
    members: np.ndarray, own: Vectors, others: Vectors, strangeness: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of `own` and of `others`: a cluster's members, and the strange texts that lie nearer them than usual ones.

    A topic is put in many ways, and likeness to the cluster as a whole misses the rarer ones.
    """
    strange, strange_others = (np.flatnonzero(each > _STRANGE) for each in strangeness)
    likeness, inside = own.likeness(own, strange), np.isin(np.arange(len(strangeness[0])), members)
    likeness[np.arange(len(strange)), strange] = 0
    usual, joining = (strangeness[0] <= _STRANGE) & ~inside, np.zeros(len(strangeness[1]), bool)
    for _ in range(_ROUNDS - 1):
        inside[strange] |= _nearer(likeness, inside, usual)
    joining[strange_others] = _nearer(others.likeness(own, strange_others), inside, usual)
    return inside, joining
