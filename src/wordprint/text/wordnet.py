"""WordNet's nouns, read from its database files, and their Wu-Palmer similarity.

    similarity(a, b) = 2 depth(c) / (steps from a to c + steps from b to c + 2 depth(c))

for the common ancestor c that makes it highest, where depth counts the senses on the longest path from the root.
(Wu and Palmer, "Verb Semantics and Lexical Selection", 1994.) One sense is compared with all others at once.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from wordprint.errors import DataError, UnavailableError

DEFAULT_FOLDER = "/usr/share/wordnet"
_DEEPEST = 64  # A bound on the steps up from a sense, which ends any loop.


@dataclass(frozen=True, eq=False)
class Nouns:
    senses: dict[str, list[int]]
    """The numbers of each noun's senses. Nouns are in lower case, with _ for a space."""
    parents: Any
    """A sparse matrix with an entry from each sense to each of its hypernyms."""
    children: Any
    depths: np.ndarray
    _below: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def closeness(self, noun: str) -> np.ndarray:
        """Every sense's similarity to the nearest sense of this noun."""
        best = np.zeros(len(self.depths))
        for sense in self.senses[noun]:
            for ancestor, up in zip(*_reach(self.parents, sense), strict=True):
                if ancestor not in self._below:
                    self._below[ancestor] = _reach(self.children, ancestor)
                (below, down), twice = self._below[ancestor], 2 * self.depths[ancestor]
                best[below] = np.maximum(best[below], twice / (up + down + twice))
        return best


def _reach(graph: Any, start: int) -> tuple[np.ndarray, np.ndarray]:
    """The senses that can be reached, and the fewest steps to each."""
    from scipy.sparse.csgraph import dijkstra

    steps = dijkstra(graph, indices=start)
    reached = np.flatnonzero(np.isfinite(steps))
    return reached, steps[reached]


def _records(path: Path) -> list[list[str]]:
    """Lines that start with a space are the licence, and a gloss follows a bar."""
    lines = path.read_text("latin-1").splitlines()
    return [line.partition("|")[0].split() for line in lines if line[:1].strip()]


def _read(folder: Path) -> Nouns:
    from scipy.sparse import csr_array

    synsets = _records(folder / "data.noun")
    number = {fields[0]: place for place, fields in enumerate(synsets)}
    links = [
        (place, number[fields[at + 1]])
        for place, fields in enumerate(synsets)
        for at in range(5 + 2 * int(fields[3], 16), len(fields), 4)
        if fields[at] in ("@", "@i")
    ]
    child, parent = np.array(links, np.int32).T
    depths = np.ones(len(synsets))
    for _ in range(_DEEPEST):
        np.maximum.at(depths, child, depths[parent] + 1)
    index = _records(folder / "index.noun")
    senses = {fields[0]: [number[offset] for offset in fields[-int(fields[2]) :]] for fields in index}
    parents = csr_array((np.ones(len(child)), (child, parent)), shape=(len(synsets),) * 2)
    return Nouns(senses, parents, parents.T.tocsr(), depths)


@lru_cache(1)
def nouns(folder: str) -> Nouns:
    path = Path(folder).expanduser()
    if not all((path / name).is_file() for name in ("data.noun", "index.noun")):
        raise UnavailableError(
            f"{folder} does not hold WordNet's data.noun and index.noun. Install them (apt install wordnet-base), "
            'or name their folder in the recipe, as folder = "...".'
        )
    try:
        return _read(path)
    except (ValueError, LookupError) as error:
        raise DataError(f"{folder}: data.noun or index.noun is damaged. Install WordNet 3 again.") from error
