"""Trees of texts: a dendrogram from one table of distances, and the consensus of several."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.errors import SettingError
from wordprint.runtime.wording import option

LINKAGES = ("ward.D", "ward.D2", "average", "complete", "single")


@dataclass(frozen=True)
class Branch:
    children: tuple[int, ...]
    """The numbers of its child nodes. The texts are numbered first, and then the branches."""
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
        raise SettingError(f"{option('linkage')} must be one of {', '.join(LINKAGES)}, not {name!r}.")


def dendrogram(distances: np.ndarray, names: Sequence[str], linkage: str = "ward.D") -> Tree:
    """SciPy's Ward linkage squares the distances, as R's ward.D2 does. ward.D does not, so it is given their roots."""
    from scipy.cluster import hierarchy

    power = 2 if linkage == "ward.D" else 1
    merges = hierarchy.linkage(distances[np.triu_indices(len(names), 1)] ** (1 / power), linkage.partition(".")[0])
    return Tree(tuple(names), tuple(Branch((int(a), int(b)), height**power) for a, b, height, _ in merges.tolist()))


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
