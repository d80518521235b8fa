"""Which texts copy one another, in whole or in part."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wordprint.style.overlap import Runs
from wordprint.text import buffers, cleaning


class Overlaps:
    """An index of texts by their runs of words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._runs = Runs.of(_evened(texts))

    def find(self, texts: Sequence[str]) -> np.ndarray:
        """The indexed texts that overlap any of these."""
        return np.unique(self._runs.copies(Runs.of(_evened(texts), self._runs.step))[1])

    def pairs(self) -> np.ndarray:
        """Texts with the earlier ones that they overlap, as rows of (later, earlier)."""
        found = self._runs.copies(self._runs).T
        return found[found[:, 0] > found[:, 1]]


def _evened(texts: Sequence[str]) -> pa.ChunkedArray:
    return cleaning.clean_all(pa.chunked_array([buffers.from_strings(texts)]), ("typography",))
