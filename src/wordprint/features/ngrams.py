"""The n-gram feature block of a recipe."""

from dataclasses import dataclass
from typing import Literal

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.block import Block, Extraction, Transform
from wordprint.features.counting import MAX_KEYS
from wordprint.features.vocabulary import Counter, Counts, Ngrams, Unit
from wordprint.features.weighting import Weighting, inverse_frequency


@dataclass(frozen=True, kw_only=True)
class NgramBlock(Block):
    unit: Unit = "word"
    orders: tuple[int, int] = (1, 2)
    lower: bool = True
    min_rows: int = 2
    max_features: int = 1_000_000
    weight: Literal["tfidf", "counts", "presence"] = "tfidf"
    sublinear: bool = True
    """For tf-idf, take 1 + ln(count) in place of the count."""
    normalize: bool | None = None
    """Give each row length 1. By default only tf-idf does."""

    def __post_init__(self) -> None:
        if self.min_rows < 1 or not 1 <= self.max_features <= MAX_KEYS:
            raise SettingError(f"min_rows must be 1 or more, and max_features from 1 to {MAX_KEYS:,}.")
        self.source()

    def source(self) -> Counter:
        return Counter(Ngrams(self.unit, self.orders, self.lower), self.min_rows, self.max_features)

    def fit(self, extraction: Extraction, examples: Examples) -> Transform:
        assert isinstance(extraction, Counts) and extraction.rows_with is not None
        if self.weight != "tfidf":
            return Weighting(self.weight, bool(self.normalize))
        idf = inverse_frequency(extraction.rows_with, extraction.surveyed)
        return Weighting("log" if self.sublinear else "counts", self.normalize is not False, idf)
