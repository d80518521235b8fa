"""The feature store of texts that are on workers. The client sees the vocabulary and a few rows, never a text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.cluster.connection import Cluster, Future
from wordprint.cluster.matrix import Rows, Spread
from wordprint.corpus import arrays
from wordprint.corpus.targets import Examples
from wordprint.errors import DataError
from wordprint.features.block import Block, Features, FeatureSource, Transform
from wordprint.features.matrix import Matrix, Sparse, side_by_side, sparse, stack
from wordprint.features.ngrams.vocabulary import Census, Counter, Counts, Vocabulary
from wordprint.features.store import FeatureStore, View
from wordprint.runtime import progress
from wordprint.text import buffers, cleaning

SAMPLE_BYTES = 200 * 10**6
"""One worker chooses the vocabulary from this much text, drawn from every piece. A census seldom reads as much."""


@dataclass(frozen=True, eq=False)
class Texts:
    column: pa.ChunkedArray

    def __sizeof__(self) -> int:
        return self.column.nbytes


def _clean(texts: Texts, rows: int, steps: tuple[str, ...]) -> Texts:
    if len(texts.column) != rows:  # Read again after a worker was lost. Kernels check no bounds.
        raise DataError("A file changed while the job was running. Leave the data as it is, and start again.")
    return Texts(cleaning.clean_all(texts.column, steps))


def _draw(texts: Texts, share: float, seed: int) -> Texts:
    drawn = np.flatnonzero(np.random.default_rng(seed).random(len(texts.column)) < share)
    return texts if share >= 1 else Texts(texts.column.take(arrays.numbers(drawn)))


def _join(parts: list[Texts]) -> Texts:
    return Texts(pa.chunked_array([chunk for part in parts for chunk in part.column.chunks], pa.large_string()))


def _census(counter: Counter, sample: Texts) -> Census:
    return counter.census(sample.column)


def _names(census: Census, sample: Texts, columns: np.ndarray) -> list[str]:
    return census.names(sample.column, columns)


def _vocabulary(census: Census) -> Vocabulary:
    return Vocabulary(census.vocabulary.ngrams, census.vocabulary.keys)


def _count(texts: Texts, vocabulary: Vocabulary, common: int) -> Rows:
    blocks, shares = zip(*(vocabulary.count(chunk, common) for chunk in buffers.chunks(texts.column)), strict=True)
    return Rows(stack(blocks, len(vocabulary.keys)), np.concatenate(shares))


def _closeness(counts: Rows) -> np.ndarray | None:
    return counts.closeness


def _weigh(counts: list[Rows], transforms: Sequence[Transform]) -> Rows:
    return Rows(sparse(side_by_side([step.apply(each.x) for step, each in zip(transforms, counts, strict=True)])))


def _on_rows(block: Rows, rows: np.ndarray, function: Callable[[Matrix], np.ndarray]) -> np.ndarray:
    return function(block.x.take(rows))


def _take(block: Rows, rows: np.ndarray) -> Sparse:
    return block.x.take(rows)


@dataclass(frozen=True, eq=False)
class _ClusterView(View):
    matrix: Any
    """A `Spread`."""

    def take(self, rows: np.ndarray) -> Matrix:
        x = self.matrix
        runs = zip(x.blocks, np.split(rows, np.searchsorted(rows, x.starts[1:-1])), x.starts, strict=False)
        parts = [x.cluster.submit(_take, block, run - start) for block, run, start in runs]
        return stack(x.cluster.results(parts, "Sampling rows"), x.width)

    def on_rows(self, rows: np.ndarray, functions: Iterable[Callable[[Matrix], np.ndarray]]) -> list[np.ndarray]:
        x, results = self.matrix, []
        runs = np.split(rows, np.searchsorted(rows, x.starts[1:-1]))
        for function in functions:
            shared = x.cluster.share(function)
            parts = [
                x.cluster.submit(_on_rows, block, run - start, shared)
                for block, run, start in zip(x.blocks, runs, x.starts, strict=False)
            ]
            results.append(np.concatenate(list(x.cluster.results(parts, "Scoring held-out rows"))))
        return results


class ClusterStore(FeatureStore):
    """For n-gram blocks that look at no labels. Its matrices are `Spread`."""

    def __init__(self, cluster: Cluster, pieces: list[tuple[Future, int]], size: int) -> None:
        """`pieces` has each `Texts` with its number of rows, and `size` is their bytes in all."""
        super().__init__(pa.chunked_array([], pa.large_string()))
        self._cluster, self._pieces, self._share = cluster, pieces, SAMPLE_BYTES / size
        self._starts = np.cumsum([0, *(rows for _, rows in pieces)])

    def extract(self, steps: tuple[str, ...], source: FeatureSource) -> Counts:
        assert isinstance(source, Counter)
        submit = self._cluster.submit
        progress.advance(f"Finding {source.ngrams.unit} n-grams")
        cleaned = [submit(_clean, texts, rows, steps) for texts, rows in self._pieces]
        sample = submit(_join, [submit(_draw, texts, self._share, at) for at, texts in enumerate(cleaned)])
        remote = submit(_census, source, sample)
        census, vocabulary = remote.result(), submit(_vocabulary, remote)
        common = int((census.rows_with > source.min_rows).sum())
        blocks = [submit(_count, texts, vocabulary, common) for texts in cleaned]
        shares = [submit(_closeness, block) for block in blocks]
        closeness = np.concatenate(list(self._cluster.results(shares, f"Counting {source.ngrams.unit} n-grams")))
        matrix: Any = Spread(self._cluster, blocks, self._starts, len(census.rows_with))

        def names(columns: np.ndarray) -> list[str]:
            return submit(_names, remote, sample, columns).result()

        return Counts(census.vocabulary, Features(matrix, closeness), names, census.rows_with, census.surveyed)

    def join(self, blocks: tuple[Block, ...], transforms: list[Transform], examples: Examples) -> View:
        counts: list[Any] = [self.extraction(block).features.matrix for block in blocks]
        shared, widths = self._cluster.share(tuple(transforms)), tuple(each.width for each in counts)
        beside = zip(*(each.blocks for each in counts), strict=True)
        weighted = [self._cluster.submit(_weigh, list(parts), shared) for parts in beside]
        matrix = Spread(self._cluster, weighted, self._starts, sum(widths))
        return _ClusterView(self.inputs(blocks), tuple(transforms), blocks, widths, matrix)
