"""Trees of texts: a dendrogram from one table of distances, and the consensus of several."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.errors import SettingError

LINKAGES = ("ward.D", "ward.D2", "average", "complete", "single")


@dataclass(frozen=True)
class Branch:
    children: tuple[int, ...]
    """Nodes. The texts are numbered first, and then the branches."""
    height: float
    support: float | None = None
    """In a consensus, the share of the trees that have this branch."""


@dataclass(frozen=True)
class Tree:
    names: tuple[str, ...]
    branches: tuple[Branch, ...]
    """Children come before their parent, and the root is last."""

    def members(self) -> list[tuple[int, ...]]:
        """For each node, the texts under it, in the order in which they are drawn."""
        under: list[tuple[int, ...]] = [(text,) for text in range(len(self.names))]
        for branch in self.branches:
            under.append(tuple(text for child in branch.children for text in under[child]))
        return under

    @property
    def order(self) -> tuple[int, ...]:
        return self.members()[-1]

    @property
    def heights(self) -> list[float]:
        return [0.0] * len(self.names) + [branch.height for branch in self.branches]

    def newick(self) -> str:
        """A dendrogram has the lengths of its branches, and a consensus their support."""
        # Readers turn an underscore into a space unless the name is in quotes.
        nodes = [x if re.fullmatch(r"[A-Za-z0-9.-]+", x) else "'" + x.replace("'", "''") + "'" for x in self.names]
        heights = self.heights
        for branch in self.branches:
            if branch.support is None:
                parts = [f"{nodes[child]}:{branch.height - heights[child]:.10g}" for child in branch.children]
                nodes.append(f"({','.join(parts)})")
            else:
                nodes.append(f"({','.join(nodes[child] for child in branch.children)}){branch.support:.2f}")
        return nodes[-1] + ";"


def check_linkage(name: str) -> None:
    if name not in LINKAGES:
        raise SettingError(f"--linkage must be one of {', '.join(LINKAGES)}, not {name!r}.")


def dendrogram(distances: np.ndarray, names: Sequence[str], linkage: str = "ward.D") -> Tree:
    """R's ward.D applies Ward's update to the distances as they are. ward.D2 and SciPy apply it to their squares."""
    power = 2 if linkage == "ward.D2" else 1
    nodes, branches = list(range(len(names))), []
    for gone, kept, height in sorted(_merges(distances**power, linkage), key=lambda merge: merge[2]):
        branches.append(Branch(tuple(sorted((nodes[gone], nodes[kept]))), height ** (1 / power)))
        nodes[kept] = len(names) + len(branches) - 1
    return Tree(tuple(names), tuple(branches))


def _merges(distances: np.ndarray, linkage: str) -> Iterator[tuple[int, int, float]]:
    """Follow nearest neighbours until two groups are each other's, and join the first into the second's row.

    This is the nearest-neighbour chain. SciPy has it too, but takes longer to import than a map takes to cluster.
    """
    apart, sizes, heights = distances.astype(float), np.ones(len(distances)), np.zeros(len(distances))
    np.fill_diagonal(apart, np.inf)
    chain: list[int] = []
    for _ in range(len(apart) - 1):
        chain = chain or [int(sizes.nonzero()[0][0])]
        while True:
            row = apart[chain[-1]]
            nearest = int(row.argmin())
            if len(chain) > 1 and row[chain[-2]] <= row[nearest]:
                break
            chain.append(nearest)
        gone, kept = sorted((chain.pop(), chain.pop()))
        heights[kept] = max(apart[gone, kept], heights[gone], heights[kept])  # Rounding must not sink a parent.
        joined = _joined(apart, sizes, gone, kept, linkage)
        joined[kept] = np.inf
        apart[kept] = apart[:, kept] = joined
        apart[gone] = apart[:, gone] = np.inf
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        yield gone, kept, float(heights[kept])


def _joined(apart: np.ndarray, sizes: np.ndarray, a: int, b: int, linkage: str) -> np.ndarray:
    """Every group's distance from the union of a and b, by the formulas of Lance and Williams."""
    if linkage == "single":
        return np.minimum(apart[a], apart[b])
    if linkage == "complete":
        return np.maximum(apart[a], apart[b])
    if linkage == "average":
        return (sizes[a] * apart[a] + sizes[b] * apart[b]) / (sizes[a] + sizes[b])
    both = (sizes[a] + sizes) * apart[a] + (sizes[b] + sizes) * apart[b]
    return (both - sizes * apart[a, b]) / (sizes[a] + sizes[b] + sizes)


def consensus(trees: Sequence[Tree], strength: float = 0.5) -> Tree:
    """The groups that over half of the trees have, and at least the share `strength`. Such groups cannot conflict."""
    names = trees[0].names
    found = Counter(frozenset(group) for tree in trees for group in tree.members()[len(names) :])
    kept = [group for group, times in found.items() if 2 * times > len(trees) and times / len(trees) >= strength]
    tops, heights, branches = list(range(len(names))), [0] * len(names), []
    for group in sorted(kept, key=lambda group: (len(group), min(group))):
        children = tuple(dict.fromkeys(tops[text] for text in sorted(group)))
        for text in group:
            tops[text] = len(heights)
        heights.append(1 + max(heights[child] for child in children))
        branches.append(Branch(children, heights[-1], found[group] / len(trees)))
    return Tree(names, tuple(branches))
