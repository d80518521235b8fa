"""What every kind of feature block provides. Features are made in two steps.

1. A `FeatureSource` reads the texts, once, and never sees a label. Blocks with equal sources share the work.
2. The `Block` fits a `Transform` of the source's matrix: inside each fold, if it looks at labels.

Sources and blocks are settings. Extractors and transforms are what they fit, and are saved in the model.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Matrix

Namer = Callable[[np.ndarray], list[str]]
"""A function that gives readable names for column numbers."""


@dataclass(frozen=True, eq=False)
class Features:
    matrix: Matrix
    closeness: np.ndarray | None = None
    """How close each text is to the training texts by this source's own measure, from 0 up, if it has one."""
    unrelated: float | None = None
    """Where that is likeness in meaning, and for the training texts: what a text on some other subject gets."""


class Extractor(ABC):
    @abstractmethod
    def extract(self, texts: pa.Array) -> Features:
        """The features of cleaned texts. A text's row must not depend on the other texts."""


@dataclass(frozen=True, eq=False)
class Extraction:
    """A source's work on the training texts."""

    extractor: Extractor
    features: Features
    """Closeness here is as if each text had been left out."""
    names: Namer
    rows_with: np.ndarray | None = None
    """If names are taken from the texts, how many rows have each column."""


class FeatureSource(ABC):
    @abstractmethod
    def fit(self, texts: pa.ChunkedArray) -> Extraction: ...


class Transform(ABC):
    @abstractmethod
    def apply(self, matrix: Matrix) -> Matrix: ...

    def sources(self, columns: np.ndarray) -> np.ndarray:
        """The input column behind each of these output columns; -1 where it is made from several."""
        return columns


@dataclass(frozen=True)
class Unchanged(Transform):
    def apply(self, matrix: Matrix) -> Matrix:
        return matrix


@dataclass(frozen=True, eq=False)
class Chain(Transform):
    steps: tuple[Transform, ...]

    def apply(self, matrix: Matrix) -> Matrix:
        for step in self.steps:
            matrix = step.apply(matrix)
        return matrix

    def sources(self, columns: np.ndarray) -> np.ndarray:
        columns = np.array(columns)
        for step in reversed(self.steps):
            columns[columns >= 0] = step.sources(columns[columns >= 0])
        return columns


@dataclass(frozen=True, kw_only=True)
class Block(ABC):
    clean: tuple[str, ...] | None = None
    """Cleaning steps for this block, in place of the recipe's."""
    min_max: bool = False
    """Scale each column to run from 0 to 1 on the training rows. The feature store does it, after `fit`."""

    @property
    def needs_labels(self) -> bool:
        return False

    @property
    def per_fold(self) -> bool:
        """Whether `fit` must be run again in each fold."""
        return self.needs_labels or self.min_max

    @abstractmethod
    def source(self) -> FeatureSource: ...

    def fit(self, extraction: Extraction, examples: Examples) -> Transform:
        return Unchanged()

    def fit_in_fold(self, extraction: Extraction, examples: Examples) -> Transform:
        """Like `fit`, but it also undoes whatever the source has learnt from the held-out texts."""
        return self.fit(extraction, examples)
