"""The teacher: a validated recipe, fitted on some of the labelled rows, that answers the unlabelled texts."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordprint.features.block import Extractor, Features
from wordprint.features.encoders.embedding import Embedding
from wordprint.model.ensemble import Assessment, Ensemble, FittedExtractor
from wordprint.runtime import progress, spill, threads
from wordprint.text import buffers, cleaning
from wordprint.training.distil import neighbours
from wordprint.training.final_model import ensemble_on
from wordprint.training.validation import Validation, blend_on, extractions

TEMPERATURE = 0.5
"""The teacher's logits are divided by this. On splits of three training files it beat 0.25, 1, 1.5 and hard labels."""

_TEXTS_AT_ONCE = 512


class Teacher:
    """An encoder reads each text once, however many times the teacher is fitted."""

    def __init__(self, validation: Validation, texts: pa.ChunkedArray) -> None:
        self.validation = validation
        self._batches = [
            chunk.slice(start, _TEXTS_AT_ONCE)
            for chunk in buffers.chunks(texts)
            for start in range(0, len(chunk), _TEXTS_AT_ONCE)
        ]
        self._starts = np.cumsum([0, *map(len, self._batches)])
        self._embeddings: dict[Extractor, Features] = {}
        self.final = self._fitted(None)
        """The teacher that has learnt from every labelled row."""
        for each in self.final.extractors:
            if isinstance(each.extractor.extract(self._batches[0][:1]).matrix, np.ndarray):
                self._embeddings[each.extractor] = self._extract_all(each)
        self._neighbours = self._find_neighbours()

    def probabilities(self, rows: np.ndarray | None, usable: np.ndarray) -> np.ndarray:
        """The soft labels of the texts, from a teacher that knows only these labelled rows, or all.

        Texts that the mask `usable` leaves out have no effect on the others.
        """
        ensemble, targets = self.final if rows is None else self._fitted(rows), self.validation.task.targets

        def answer(batch: int) -> Assessment:
            spill.release()
            return ensemble.assess(self._batches[batch], [self._features(each, batch) for each in ensemble.extractors])

        logits, _, trust = map(np.concatenate, zip(*threads.run(answer, range(len(self._batches))), strict=True))
        if self._neighbours is not None:
            logits = neighbours.smoothed(logits, self._neighbours, usable)
        sharpened = targets.kind.link(logits / np.float32(TEMPERATURE))
        return targets.kind.shrink(sharpened, trust.astype(np.float32), targets.never_empty)

    def _find_neighbours(self) -> np.ndarray | None:
        """By the first encoder that has seen no label, which rules out a fine-tuned one."""
        for encoder in (each.extractor for each in extractions(self.validation.used.values())):
            if isinstance(encoder, Embedding) and self.validation.task.targets.kind.exclusive:
                vectors = self._embeddings[encoder].matrix
                assert isinstance(vectors, np.ndarray)
                return neighbours.nearest(encoder, vectors)
        return None

    def _fitted(self, rows: np.ndarray | None) -> Ensemble:
        """The blend too is fitted without the other rows.

        A single split has no other held-out rows to fit one on. The members then keep their weights, and the labels'
        biases, which would carry what the held-out rows say of each label, are left out.
        """
        validation, plan = self.validation, self.validation.plan
        if len(plan.splits) == 1:
            validation = replace(validation, blend=replace(validation.blend, bias=0 * validation.blend.bias))
        elif rows is not None:
            known = np.flatnonzero(np.isin(plan.rows, rows))
            blend = blend_on(validation.task, validation.recipe, plan, validation.used, known)
            validation = replace(validation, members=validation.used, blend=blend)
        return ensemble_on(validation, rows)

    def _features(self, fitted: FittedExtractor, batch: int) -> Features:
        if not (kept := self._embeddings.get(fitted.extractor)):
            return fitted.extractor.extract(cleaning.clean(self._batches[batch], fitted.clean))
        assert isinstance(kept.matrix, np.ndarray)
        rows = slice(*self._starts[batch : batch + 2])
        return Features(kept.matrix[rows], None if kept.closeness is None else kept.closeness[rows])

    def _extract_all(self, fitted: FittedExtractor) -> Features:
        column, closeness, total = spill.Column(np.float32), [], int(self._starts[-1])
        for batch, start in enumerate(self._starts[:-1].tolist()):
            progress.advance("Teacher reading the unlabelled rows", start, total)
            found = self._features(fitted, batch)
            assert isinstance(found.matrix, np.ndarray)
            column.append(found.matrix)
            closeness += [] if found.closeness is None else [found.closeness]
        return Features(column.finish().reshape(total, -1), np.concatenate(closeness) if closeness else None)
