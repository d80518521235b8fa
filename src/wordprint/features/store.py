"""The features of one set of training texts, each computed once however many learners and recipes use it."""

from dataclasses import dataclass

import pyarrow as pa

from wordprint.corpus.targets import Examples
from wordprint.features.block import Block, Extraction, Source, Transform
from wordprint.features.matrix import Matrix, side_by_side
from wordprint.runtime import progress
from wordprint.text import cleaning


@dataclass(frozen=True, eq=False)
class View:
    """What a learner sees: some blocks, fitted and put side by side, for every row."""

    blocks: tuple[Block, ...]
    transforms: tuple[Transform, ...]
    widths: tuple[int, ...]
    matrix: Matrix


class FeatureStore:
    """Call `prepare` first. After that, `view` may be called from threads."""

    def __init__(self, texts: pa.ChunkedArray, labels: tuple[str, ...]) -> None:
        self._texts, self._labels = texts, labels
        self._cleaned: dict[tuple[str, ...], pa.ChunkedArray] = {}
        self._extractions: dict[tuple[tuple[str, ...], Source], Extraction] = {}
        self._views: dict[tuple[Block, ...], View] = {}

    def cleaned(self, steps: tuple[str, ...]) -> pa.ChunkedArray:
        if steps not in self._cleaned:
            progress.advance("Cleaning texts")
            self._cleaned[steps] = cleaning.clean_all(self._texts, steps)
        return self._cleaned[steps]

    def extraction(self, block: Block) -> Extraction:
        steps, source = key = block.clean or (), block.source()
        if key not in self._extractions:
            self._extractions[key] = source.fit(self.cleaned(steps))
        return self._extractions[key]

    def prepare(self, blocks: tuple[Block, ...], examples: Examples) -> None:
        """Do all that does not depend on the fold."""
        for block in blocks:
            self.extraction(block)
        if blocks not in self._views and not any(block.per_fold for block in blocks):
            self._views[blocks] = self.view(blocks, examples)

    def view(self, blocks: tuple[Block, ...], examples: Examples) -> View:
        if blocks in self._views:
            return self._views[blocks]
        extractions = [self.extraction(block) for block in blocks]
        transforms = [block.fit(found, examples) for block, found in zip(blocks, extractions, strict=True)]
        parts = [step.apply(found.features.matrix) for step, found in zip(transforms, extractions, strict=True)]
        return View(blocks, tuple(transforms), tuple(part.shape[1] for part in parts), side_by_side(parts))
