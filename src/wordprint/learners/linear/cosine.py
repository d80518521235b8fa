"""Each label's texts pooled into one document. A text scores its cosine similarity to each of those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Matrix, Sparse, by_blocks, sparse
from wordprint.features.ngrams.weighting import inverse_frequency
from wordprint.features.totals import label_totals
from wordprint.learners.learner import FeatureLearner, Scorer
from wordprint.learners.linear.scorer import multiply


@dataclass(frozen=True, eq=False)
class Centroids(Scorer):
    """scores = (x * idf) @ centroids / |x * idf|."""

    centroids: np.ndarray
    """Features by labels. Each has length 1, or is all zeros."""
    idf: np.ndarray

    def __post_init__(self) -> None:
        if self.centroids.ndim != 2 or self.idf.shape != self.centroids.shape[:1]:
            raise ValueError("centroids and idf do not match")

    def _cosines(self, block: Sparse) -> np.ndarray:
        values = (block.values * self.idf[block.indices]).astype(np.float32)
        rows = np.repeat(np.arange(len(block)), np.diff(block.indptr))
        lengths = np.sqrt(np.bincount(rows, values * values, len(block))).astype(np.float32)
        return multiply(replace(block, values=values), self.centroids) / np.maximum(lengths, 1e-12)[:, None]

    def scores(self, x: Matrix) -> np.ndarray:
        if x.shape[1] != len(self.idf):
            raise ValueError(f"{len(self.idf)} weights for {x.shape[1]} columns")
        return np.concatenate(list(by_blocks(self._cosines, sparse(x))))


@dataclass(frozen=True, kw_only=True)
class Cosine(FeatureLearner):
    idf: bool = True
    """Weigh features by their idf among the pooled documents. Turn it off for a block that is tf-idf already."""

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Centroids]:
        pooled = label_totals(sparse(x), examples)
        users, documents = np.count_nonzero(pooled, axis=0), int(pooled.any(axis=1).sum())
        idf = (users > 0) * (inverse_frequency(users, documents) if self.idf else np.float32(1))
        pooled *= idf
        pooled /= np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-12)
        yield Centroids(np.ascontiguousarray(pooled.T), idf)
