"""What `map_texts` returns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL
from wordprint.style.case.record import CaseRecord
from wordprint.style.mapping.projection import Projection
from wordprint.style.mapping.trees import Tree


@dataclass(frozen=True)
class MappedText:
    id: str
    label: str | None
    tokens: int | None
    """None for a text that came from a table of frequencies."""
    nearest: str
    """For a questioned text, the nearest of the known ones. For a known text, the nearest of the other known ones."""
    nearest_label: str | None
    distance: float
    questioned: bool = False


@dataclass(frozen=True, eq=False)
class StyleMap(Displayed):
    distance: str
    linkage: str
    texts: tuple[MappedText, ...]
    feature_type: str
    """What `words` are: "words", or such as "character 3-grams"."""
    words: tuple[str, ...]
    """The features, the most frequent first, or in the order of the word list or table that they came from."""
    frequencies: np.ndarray = field(metadata=DETAIL)
    """Texts by words, in percent."""
    distances: np.ndarray
    tree: Tree
    consensus: Tree
    consensus_words: tuple[int, ...]
    """The word counts of the trees behind the consensus."""
    pca: Projection
    mds: Projection
    notes: tuple[str, ...]
    record: CaseRecord

    @property
    def ids(self) -> list[str]:
        return [text.id for text in self.texts]

    @property
    def labels(self) -> list[str | None]:
        return [text.label for text in self.texts]

    @property
    def questioned(self) -> list[MappedText]:
        return [text for text in self.texts if text.questioned]

    @property
    def features(self) -> str:
        return f"{len(self.words):,} {self.feature_type}"

    @property
    def paired(self) -> list[MappedText]:
        """The texts whose nearest neighbour may or may not have their label, and so tests the labels."""
        sizes = Counter(filter(None, self.labels))
        return [text for text in self.texts if text.label and sizes[text.label] > 1] if len(sizes) > 1 else []

    @property
    def strays(self) -> list[MappedText]:
        """The paired texts whose nearest neighbour has another label."""
        return [text for text in self.paired if text.label != text.nearest_label]

    @property
    def in_tree_order(self) -> list[MappedText]:
        return [self.texts[row] for row in self.tree.order]

    def table(self) -> pa.Table:
        """The distances, with a row and a column for each text."""
        return self._by_text(self.ids, self.distances)

    def frequency_table(self) -> pa.Table:
        return self._by_text(self.words, self.frequencies)

    def _by_text(self, header: Sequence[str], values: np.ndarray) -> pa.Table:
        corner = "id" if "id" not in header else "(id)"
        return pa.Table.from_arrays([arrays.strings(self.ids), *map(arrays.numbers, values.T)], [corner, *header])
