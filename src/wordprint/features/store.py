"""The features of one set of training texts, each computed once however many learners and recipes use it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.targets import Examples
from wordprint.features.block import Block, Chain, Extraction, Extractor, FeatureSource, Transform
from wordprint.features.matrix import Matrix, side_by_side, take_rows
from wordprint.features.scaling import fit_min_max
from wordprint.runtime import progress
from wordprint.text import buffers, cleaning

# No tuning of these constants is recorded, so take them as judgements.
# Held-out texts help to choose the vocabulary, which flatters their scores. On more data than this, that is outweighed
# by what a fold loses in learning from fewer rows, and all folds share one matrix.
_FEW_ROWS, _FEW_BYTES = 500, 2_000_000


@dataclass(frozen=True, eq=False)
class RowFeatures(ABC):
    """What a fitted learner sees of any row of the training texts, and the steps that give the same of a new text."""

    inputs: tuple[tuple[tuple[str, ...], Extractor], ...]
    """The cleaning steps and the extractor of each input."""
    transforms: tuple[Transform, ...]

    @abstractmethod
    def take(self, rows: np.ndarray) -> Matrix:
        """These ascending rows, in this process."""

    def on_rows(self, rows: np.ndarray, functions: Iterable[Callable[[Matrix], np.ndarray]]) -> list[np.ndarray]:
        """Each function of these ascending rows, computed where the matrix is."""
        taken = self.take(rows)
        return [function(taken) for function in functions]


@dataclass(frozen=True, eq=False)
class View(RowFeatures):
    """Some blocks, fitted and put side by side, for every row."""

    blocks: tuple[Block, ...]
    widths: tuple[int, ...]
    matrix: Matrix

    def take(self, rows: np.ndarray) -> Matrix:
        return take_rows(self.matrix, rows)


class FeatureStore:
    """Call `prepare` first. After that, `view` may be called from threads.

    A store whose texts are elsewhere overrides `extract` and `join`.
    """

    def __init__(self, texts: pa.ChunkedArray) -> None:
        self.texts = texts
        self._cleaned: dict[tuple[str, ...], pa.ChunkedArray] = {}
        self._extractions: dict[tuple[tuple[str, ...], FeatureSource], Extraction] = {}
        self._views: dict[tuple[Block, ...], View] = {}
        self._transforms: dict[Block, Transform] = {}
        self._seconds: dict[object, float] = {}

    def cleaned(self, steps: tuple[str, ...]) -> pa.ChunkedArray:
        if steps not in self._cleaned:
            progress.advance("Cleaning texts")
            start = time.perf_counter()
            self._cleaned[steps] = cleaning.clean_all(self.texts, steps)
            self._seconds[steps] = time.perf_counter() - start
        return self._cleaned[steps]

    def extract(self, steps: tuple[str, ...], source: FeatureSource) -> Extraction:
        """Clean the texts and run a source on them. `extraction` calls this once for each pair."""
        texts, start = self.cleaned(steps), time.perf_counter()
        extraction = source.fit(texts)
        self._seconds[steps, source] = time.perf_counter() - start
        return extraction

    def extraction(self, block: Block) -> Extraction:
        key = block.clean or (), block.source()
        if key not in self._extractions:
            self._extractions[key] = self.extract(*key)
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
        """Extract and fit whatever is the same in every fold."""
        for block in blocks:
            found = self.extraction(block)
            if not block.per_fold and block not in self._transforms:
                self._transforms[block] = block.fit(found, examples)
        if blocks not in self._views and not any(block.per_fold for block in blocks):
            self._views[blocks] = self.view(blocks, examples)

    def view(self, blocks: tuple[Block, ...], examples: Examples) -> View:
        strict = len(examples.rows) < len(self.texts) <= _FEW_ROWS and buffers.lengths(self.texts).sum() <= _FEW_BYTES
        if blocks in self._views and not strict:
            return self._views[blocks]

        def transform(block: Block) -> Transform:
            if strict:
                return block.fit_in_fold(self.extraction(block), examples)
            return self._transforms.get(block) or block.fit(self.extraction(block), examples)

        return self.join(blocks, list(map(transform, blocks)), examples)

    def inputs(self, blocks: tuple[Block, ...]) -> tuple[tuple[tuple[str, ...], Extractor], ...]:
        return tuple((block.clean or (), self.extraction(block).extractor) for block in blocks)

    def join(self, blocks: tuple[Block, ...], transforms: list[Transform], examples: Examples) -> View:
        """Apply each block's transform and its min-max scaling, and put the results side by side."""
        parts = []
        for place, block in enumerate(blocks):
            parts.append(transforms[place].apply(self.extraction(block).features.matrix))
            if block.min_max:
                scaling = fit_min_max(parts[place], examples.rows)
                transforms[place], parts[place] = Chain((transforms[place], scaling)), scaling.apply(parts[place])
        widths = tuple(part.shape[1] for part in parts)
        return View(self.inputs(blocks), tuple(transforms), blocks, widths, side_by_side(parts))


class RowsOfStore(FeatureStore):
    """Some ascending rows of another store, whose extractions it reuses."""

    def __init__(self, whole: FeatureStore, rows: np.ndarray) -> None:
        super().__init__(whole.texts.take(arrays.numbers(rows)))
        self._whole, self._rows = whole, rows

    def extraction(self, block: Block) -> Extraction:
        key = block.clean or (), block.source()
        if key not in self._extractions:
            whole = self._whole.extraction(block)
            matrix, closeness = take_rows(whole.features.matrix, self._rows), whole.features.closeness
            closeness = None if closeness is None else closeness[self._rows]
            features = replace(whole.features, matrix=matrix, closeness=closeness)
            self._extractions[key] = replace(whole, features=features)
        return self._extractions[key]
