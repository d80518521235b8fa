"""The feature store of texts that are on workers. The client sees the vocabulary and a few rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.cluster.connection import Future
from wordprint.cluster.matrix import Rows, Spread
from wordprint.cluster.texts import Pieces, Texts, order_of, places_of
from wordprint.corpus.targets import Examples
from wordprint.features.block import Block, Features, FeatureSource, Transform
from wordprint.features.matrix import Matrix, Sparse, side_by_side, sparse, stack
from wordprint.features.ngrams.vocabulary import Census, Counter, Counts, Vocabulary
from wordprint.features.store import FeatureStore, View
from wordprint.runtime import progress
from wordprint.text import buffers

SAMPLE_BYTES = 200 * 10**6
"""One worker chooses the vocabulary from this much text, drawn from every piece. A census seldom reads as much."""

_OFFSET_BYTES = 8  # What a row takes besides its text.


def _census(counter: Counter, sample: Texts) -> Census:
    return counter.census(sample.column)


def _names(census: Census, sample: Texts, columns: np.ndarray) -> list[str]:
    return census.names(sample.column, columns)


def _vocabulary(census: Census, counter: Counter) -> tuple[Vocabulary, int]:
    """Without its table, and with the number of columns that would be there if any one text were left out."""
    common = int((census.rows_with > counter.min_rows).sum())
    return Vocabulary(census.vocabulary.ngrams, census.vocabulary.keys), common


def _count(texts: Texts, chosen: tuple[Vocabulary, int]) -> Rows:
    vocabulary, common = chosen
    blocks, shares = zip(*(vocabulary.count(chunk, common) for chunk in buffers.chunks(texts.column)), strict=True)
    entries = sum(len(each.indices) for each in blocks)
    return Rows(stack(blocks, len(vocabulary.keys), entries), np.concatenate(shares))


def _closeness(counts: Rows) -> np.ndarray | None:
    return counts.closeness


def _weigh(counts: list[Rows], transforms: Sequence[Transform]) -> Rows:
    return Rows(sparse(side_by_side([step.apply(each.x) for step, each in zip(transforms, counts, strict=True)])))


def _on_rows(block: Rows, rows: np.ndarray, functions: list[Callable[[Matrix], np.ndarray]]) -> list[np.ndarray]:
    taken = block.x.take(rows)
    return [function(taken) for function in functions]


def _take(block: Rows, rows: np.ndarray) -> Sparse:
    return block.x.take(rows)


@dataclass(frozen=True, eq=False)
class _ClusterView(View):
    matrix: Any
    """A `Spread`."""

    def _on_blocks(self, task: Callable[..., Any], rows: np.ndarray, stage: str, *shared: Any) -> Iterator[Any]:
        x = self.matrix
        pairs = zip(x.blocks, places_of(rows, x.layout), strict=True)
        return x.cluster.results([x.cluster.submit(task, *pair, *shared) for pair in pairs], stage)

    def take(self, rows: np.ndarray) -> Matrix:
        taken = stack(self._on_blocks(_take, rows, "Sampling rows"), self.matrix.width)
        return taken.take(order_of(rows, self.matrix.layout))

    def on_rows(self, rows: np.ndarray, functions: Iterable[Callable[[Matrix], np.ndarray]]) -> list[np.ndarray]:
        shared, order = list(map(self.matrix.cluster.share, functions)), order_of(rows, self.matrix.layout)
        found = self._on_blocks(_on_rows, rows, "Scoring held-out rows", shared)
        return [np.concatenate(parts)[order] for parts in zip(*found, strict=True)]


class ClusterStore(FeatureStore):
    """For n-gram blocks that look at no labels. Its matrices are `Spread`."""

    def __init__(self, pieces: Pieces, size: int) -> None:
        """`size` is the bytes of the texts."""
        super().__init__(pa.chunked_array([], pa.large_string()))
        self.pieces, self._cluster = pieces, pieces.cluster
        self.sampled_share = SAMPLE_BYTES / (size + _OFFSET_BYTES * len(pieces))
        self._homes = self._cluster.homes(pieces.futures)
        self._started: dict[tuple[tuple[str, ...], FeatureSource], tuple[Future, Future, list[Future]]] = {}

    def start(self, steps: tuple[str, ...], source: FeatureSource) -> tuple[Future, Future, list[Future]]:
        """Set the workers going on an extraction. This gives its sample, its census and its blocks of counts."""
        if (steps, source) not in self._started:
            submit, cleaned = self._cluster.submit, self.pieces.cleaned(steps)
            drawn = np.random.default_rng(0).random(len(cleaned), np.float32) < self.sampled_share
            sample = cleaned.take(np.flatnonzero(drawn))
            census = submit(_census, source, sample)
            vocabulary, pairs = submit(_vocabulary, census, source), zip(cleaned.futures, self._homes, strict=True)
            blocks = [submit(_count, texts, vocabulary, near=home) for texts, home in pairs]
            self._started[steps, source] = sample, census, blocks
        return self._started[steps, source]

    def extract(self, steps: tuple[str, ...], source: FeatureSource) -> Counts:
        assert isinstance(source, Counter)
        progress.advance(f"Finding {source.ngrams.unit} n-grams")
        (sample, remote, blocks), submit, layout = self.start(steps, source), self._cluster.submit, self.pieces.layout
        shares = [submit(_closeness, block) for block in blocks]
        census = remote.result()
        closeness = np.concatenate(list(self._cluster.results(shares, f"Counting {source.ngrams.unit} n-grams")))
        closeness[np.concatenate(layout)] = closeness.copy()
        matrix: Any = Spread(self._cluster, blocks, layout, len(census.rows_with))

        def names(columns: np.ndarray) -> list[str]:
            return submit(_names, remote, sample, columns).result()

        return Counts(census.vocabulary, Features(matrix, closeness), names, census.rows_with, census.surveyed)

    def join(self, blocks: tuple[Block, ...], transforms: list[Transform], examples: Examples) -> View:
        counts: list[Any] = [self.extraction(block).features.matrix for block in blocks]
        shared, widths = self._cluster.share(tuple(transforms)), tuple(each.width for each in counts)
        beside = zip(*(each.blocks for each in counts), strict=True)
        weighted = [self._cluster.submit(_weigh, list(parts), shared) for parts in beside]
        matrix = Spread(self._cluster, weighted, self.pieces.layout, sum(widths))
        return _ClusterView(self.inputs(blocks), tuple(transforms), blocks, widths, matrix)
