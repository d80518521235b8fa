"""The features of one set of training texts, each computed once however many learners and recipes use it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.corpus.targets import Examples
from wordprint.features.block import Block, Chain, Extraction, FeatureSource, Transform
from wordprint.features.matrix import Matrix, side_by_side, take_rows
from wordprint.features.scaling import fit_min_max
from wordprint.runtime import progress
from wordprint.text import buffers, cleaning

# Held-out texts help to choose the vocabulary, which flatters their scores. On more data than this, that is outweighed
# by what a fold loses in learning from fewer rows, and all folds share one matrix.
_FEW_ROWS, _FEW_BYTES = 500, 2_000_000


@dataclass(frozen=True, eq=False)
class View:
    """What a learner sees: some blocks, fitted and put side by side, for every row."""

    blocks: tuple[Block, ...]
    transforms: tuple[Transform, ...]
    widths: tuple[int, ...]
    matrix: Matrix

    def take(self, rows: np.ndarray) -> Matrix:
        """These ascending rows, in this process."""
        return take_rows(self.matrix, rows)

    def on_rows(self, rows: np.ndarray, functions: Iterable[Callable[[Matrix], np.ndarray]]) -> list[np.ndarray]:
        """Each function of these ascending rows, computed where the matrix is."""
        taken = self.take(rows)
        return [function(taken) for function in functions]


class FeatureStore:
    """Call `prepare` first. After that, `view` may be called from threads."""

    def __init__(self, texts: pa.ChunkedArray, labels: tuple[str, ...]) -> None:
        self._texts, self._labels = texts, labels
        self._cleaned: dict[tuple[str, ...], pa.ChunkedArray] = {}
        self._extractions: dict[tuple[tuple[str, ...], FeatureSource], Extraction] = {}
        self._views: dict[tuple[Block, ...], View] = {}
        self._transforms: dict[Block, Transform] = {}
        self._seconds: dict[object, float] = {}

    def cleaned(self, steps: tuple[str, ...]) -> pa.ChunkedArray:
        if steps not in self._cleaned:
            progress.advance("Cleaning texts")
            start = time.perf_counter()
            self._cleaned[steps] = cleaning.clean_all(self._texts, steps)
            self._seconds[steps] = time.perf_counter() - start
        return self._cleaned[steps]

    def extraction(self, block: Block) -> Extraction:
        steps, source = key = block.clean or (), block.source()
        if key not in self._extractions:
            texts, start = self.cleaned(steps), time.perf_counter()
            self._extractions[key] = source.fit(texts)
            self._seconds[key] = time.perf_counter() - start
        return self._extractions[key]

    def seconds(self, blocks: Iterable[Block]) -> float:
        """What the cleaning and extraction behind these blocks have cost so far."""
        keys = {key for block in blocks for key in (block.clean or (), (block.clean or (), block.source()))}
        return sum(self._seconds.get(key, 0.0) for key in keys)

    def forget_views(self) -> None:
        """Free all but the cleaned texts and the extractions, which are what is slow to make."""
        self._views.clear()
        self._transforms.clear()

    def prepare(self, blocks: tuple[Block, ...], examples: Examples) -> None:
        """Do all that does not depend on the fold."""
        for block in blocks:
            found = self.extraction(block)
            if not block.per_fold and block not in self._transforms:
                self._transforms[block] = block.fit(found, examples)
        if blocks not in self._views and not any(block.per_fold for block in blocks):
            self._views[blocks] = self.view(blocks, examples)

    def view(self, blocks: tuple[Block, ...], examples: Examples) -> View:
        strict = len(examples.rows) < len(self._texts) <= _FEW_ROWS and buffers.lengths(self._texts).sum() <= _FEW_BYTES
        if blocks in self._views and not strict:
            return self._views[blocks]
        transforms, parts = zip(*(self._fitted(block, examples, strict) for block in blocks), strict=True)
        return View(blocks, transforms, tuple(part.shape[1] for part in parts), side_by_side(parts))

    def _fitted(self, block: Block, examples: Examples, strict: bool) -> tuple[Transform, Matrix]:
        found = self.extraction(block)
        if strict:
            transform = block.fit_in_fold(found, examples)
        else:
            transform = self._transforms.get(block) or block.fit(found, examples)
        matrix = transform.apply(found.features.matrix)
        if not block.min_max:
            return transform, matrix
        scaling = fit_min_max(matrix, examples.rows)
        return Chain((transform, scaling)), scaling.apply(matrix)
