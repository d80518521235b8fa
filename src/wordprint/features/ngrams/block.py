"""The n-gram feature block of a recipe."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.block import Block, Chain, Extraction, Transform
from wordprint.features.matrix import sparse, take_rows
from wordprint.features.ngrams.counting import MAX_KEYS
from wordprint.features.ngrams.selection import Columns, Selection
from wordprint.features.ngrams.vocabulary import Counter, Counts, ItemKind, Ngrams
from wordprint.features.ngrams.weighting import Weighting, inverse_frequency


@dataclass(frozen=True, kw_only=True)
class NgramBlock(Block):
    unit: ItemKind = "word"
    orders: tuple[int, int] = (1, 2)
    lower: bool = True
    min_rows: int = 2
    max_features: int = 1_000_000
    weight: Literal["tfidf", "counts", "presence"] = "tfidf"
    sublinear: bool = True
    """For tf-idf, take 1 + ln(count) in place of the count."""
    normalize: bool | None = None
    """Give each row length 1. By default only tf-idf does."""
    select: Selection | None = None

    def __post_init__(self) -> None:
        if self.min_rows < 1 or not 1 <= self.max_features <= MAX_KEYS:
            raise SettingError(f"min_rows must be 1 or more, and max_features from 1 to {MAX_KEYS:,}.")
        self.source()

    def source(self) -> Counter:
        return Counter(Ngrams(self.unit, self.orders, self.lower), self.min_rows, self.max_features)

    @property
    def needs_labels(self) -> bool:
        return self.select is not None and self.select.needs_labels

    def _weighting(self, rows_with: np.ndarray, rows: int) -> Weighting:
        if self.weight != "tfidf":
            return Weighting(self.weight, bool(self.normalize))
        idf = inverse_frequency(rows_with, rows)
        return Weighting("log" if self.sublinear else "counts", self.normalize is not False, idf)

    def fit(self, extraction: Extraction, examples: Examples) -> Transform:
        assert isinstance(extraction, Counts) and extraction.rows_with is not None
        if self.select is None:
            return self._weighting(extraction.rows_with, extraction.surveyed)
        kept = self.select.fit(sparse(extraction.features.matrix), examples)
        return Chain((kept, self._weighting(extraction.rows_with[kept.columns], extraction.surveyed)))

    def fit_in_fold(self, extraction: Extraction, examples: Examples) -> Transform:
        """Apply `min_rows` and the idf to the training rows alone, so that held-out texts add no columns."""
        if self.select is not None:
            return self.fit(extraction, examples)
        counts, rows = sparse(extraction.features.matrix), examples.rows
        rows_with = np.bincount(sparse(take_rows(counts, rows)).indices, minlength=counts.width)
        kept = np.flatnonzero(rows_with >= self.min_rows)
        return Chain((Columns(kept, counts.width), self._weighting(rows_with[kept], len(rows))))
