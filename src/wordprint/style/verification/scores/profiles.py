"""How alike two pieces are: sum over n-grams of sqrt(p q), where p and q are relative frequencies (Bhattacharyya).

Every n-gram counts, so no vocabulary is chosen, and the figure for two pieces depends on no third.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class NgramProfile:
    """A piece's distinct n-grams, sorted, and weights of length 1: as a rule, the roots of their frequencies."""

    keys: np.ndarray
    roots: np.ndarray


def profile(keys: np.ndarray) -> NgramProfile:
    distinct, counts = np.unique(keys, return_counts=True)
    return NgramProfile(distinct, np.sqrt(counts / max(len(keys), 1)).astype(np.float32))


@kernel
def _add_products(
    found: np.ndarray, weights: np.ndarray, starts: np.ndarray, owners: np.ndarray, roots: np.ndarray, out: np.ndarray
) -> None:
    for at in range(len(found)):
        for entry in range(np.uint64(starts[found[at]]), np.uint64(starts[found[at] + 1])):
            out[owners[entry]] += weights[at] * roots[entry]


class ProfileIndex:
    """For each n-gram, the pieces that have it."""

    def __init__(self, profiles: Sequence[NgramProfile]) -> None:
        keys = np.concatenate([each.keys for each in profiles])
        order = np.argsort(keys)
        keys = keys[order]
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        self._size, self._keys, self._starts = len(profiles), keys[firsts], np.append(firsts, len(keys))
        self._owners = np.repeat(np.arange(self._size, dtype=np.uint32), [len(each.keys) for each in profiles])[order]
        self._roots = np.concatenate([each.roots for each in profiles])[order]

    def similarities(self, profiles: Sequence[NgramProfile]) -> np.ndarray:
        """A row for each of these, and a column for each indexed piece."""
        out = np.zeros((len(profiles), self._size))
        for each, row in zip(profiles, out, strict=True):
            places = np.searchsorted(self._keys, each.keys).clip(max=len(self._keys) - 1)
            present = self._keys[places] == each.keys
            _add_products(places[present], each.roots[present], self._starts, self._owners, self._roots, row)
        return out
