"""A trained classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus, Origin
from wordprint.corpus.options import ReadOptions
from wordprint.errors import SettingError
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model import familiarity
from wordprint.model.decision import Decision
from wordprint.model.pooling import Pooling
from wordprint.model.prediction import Prediction
from wordprint.model.recipe import Recipe
from wordprint.model.scoring import Ensemble
from wordprint.model.summary import Summary
from wordprint.runtime import spill
from wordprint.runtime import threads as _threads
from wordprint.runtime.display import Displayed
from wordprint.runtime.files import PathLike
from wordprint.text import buffers

if TYPE_CHECKING:
    from wordprint.model.evaluation import Evaluation

_SCORES_AT_ONCE = 2_000_000
_UNCALIBRATED = 0.5  # The trust in a model that had too few rows to hold any out.


@dataclass(frozen=True, eq=False, repr=False)
class Model(Displayed):
    """Made by `wordprint.train` or `wordprint.load`. It never changes, and threads may share it."""

    labels: tuple[str, ...]
    recipe: Recipe
    seed: int
    origin: Origin
    """How the training data was read. New data is read the same way."""
    summary: Summary
    ensemble: Ensemble
    decision: Decision
    pooling: Pooling | None
    curve: PrecisionCurve | None
    fingerprints: np.ndarray
    """Sorted hashes of the training texts, by which `evaluate` notices them."""
    known: float = 1.0
    """The chance that an answered text's label is one of `labels`, judging by how often training met new ones."""

    def __repr__(self) -> str:
        estimate = self.summary.estimate
        expected = f", expected accuracy {estimate.accuracy:.1%}" if estimate else ""
        return f"Model({self.recipe.name}, {len(self.labels)} labels, {self.summary.rows:,} training rows{expected})"

    @property
    def multi_label(self) -> bool:
        return self.decision.multi_label

    def predict(
        self, data: Any, *, min_precision: float | None = None, threads: int | None = None, **reading: Any
    ) -> Prediction:
        """Label a list of texts, or anything that `wordprint.read` takes, with its keywords.

        With `min_precision`, the least sure texts are left unlabelled so that this share of the answers is right.
        """
        threshold = self.threshold(min_precision)
        with _threads.limit(threads):
            if isinstance(data, list | tuple) and not reading and all(isinstance(text, str) for text in data):
                probabilities = self.probabilities(pa.chunked_array([buffers.from_strings(data)]))
                return self.answer([str(row + 1) for row in range(len(data))], probabilities, threshold)
            from wordprint.corpus.read import read_options

            batches = list(self.predict_batches(data, read_options(**reading), min_precision))
        ids = [name for batch in batches for name in batch.ids]
        whole = self.answer(ids, np.concatenate([batch.probabilities for batch in batches]), threshold)
        return replace(whole, notes=tuple(dict.fromkeys(note for batch in batches for note in batch.notes)))

    def predict_batches(
        self, data: Any, options: ReadOptions | None = None, min_precision: float | None = None
    ) -> Iterator[Prediction]:
        """The same answers a batch at a time, in memory that does not grow with the input."""
        from wordprint.corpus.read import scan

        threshold = self.threshold(min_precision)
        for read in scan(data, replace(options or ReadOptions(), labelled=False, like=self.origin)):
            for batch in self.batches(read):
                probabilities = self.probabilities(batch.table["text"], batch.origin.unit)
                yield replace(self.answer(batch.ids, probabilities, threshold), notes=batch.origin.notes)

    def evaluate(self, data: Any, labels: Any = None, **options: Any) -> "Evaluation":
        """Score the model on labelled data. See `wordprint.evaluate`."""
        from wordprint.model.evaluation import evaluate

        return evaluate(self, data, labels, **options)

    def save(self, path: PathLike) -> None:
        from wordprint.model.file import save

        save(self, path)

    def threshold(self, precision: float | None) -> float:
        """The confidence from which answers reach this precision. Infinite if held-out rows cannot show that any do."""
        if precision is None:
            return 0.0
        if not 0 < precision < 1:
            raise SettingError(f"The precision must be above 0 and below 1, such as 0.95, not {precision:g}.")
        reached = self.curve.reach(precision) if self.curve else None
        return reached[0] if reached else float("inf")

    def answer(self, ids: list[str], probabilities: np.ndarray, threshold: float = 0.0) -> Prediction:
        chosen, confidence = self.decision.choose(probabilities)
        names = np.array(self.labels, object)
        given = [names[row].tolist() for row in chosen] if self.multi_label else names[chosen].tolist()
        labels = [
            label if sure else None for label, sure in zip(given, (confidence >= threshold).tolist(), strict=True)
        ]
        return Prediction(ids, labels, confidence, probabilities, self.labels)

    def probabilities(self, texts: pa.ChunkedArray, unit: str | None = None) -> np.ndarray:
        """Texts by labels. `unit` is what the texts have been cut into already, if anything."""
        parts = _threads.run(lambda chunk: self._probabilities(chunk, unit), buffers.chunks(texts))
        return np.concatenate([np.zeros((0, len(self.labels))), *parts])

    def pieces(self, texts: pa.Array, unit: str | None = None) -> tuple[pa.Array, np.ndarray]:
        """Texts cut as the training texts were, and where each text's pieces start."""
        if not self.pooling or self.pooling.unit == unit:
            return texts, np.arange(len(texts))
        from wordprint.corpus.segment import pieces

        cut = [pieces(text, self.pooling.unit) for text in texts.to_pylist()]
        return buffers.from_strings([piece for parts in cut for piece in parts]), np.cumsum([0, *map(len, cut[:-1])])

    def batches(self, corpus: Corpus) -> Iterator[Corpus]:
        """Runs of rows whose probabilities take little memory."""
        size = max(_SCORES_AT_ONCE // len(self.labels), 1)
        return (replace(corpus, table=corpus.table.slice(start, size)) for start in range(0, max(len(corpus), 1), size))

    def _probabilities(self, texts: pa.Array, unit: str | None) -> np.ndarray:
        cut, starts = self.pieces(texts, unit)
        logits, trusted = self.ensemble.logits(cut)
        spill.release()
        return self.chances(logits, trusted, starts)

    def chances(self, logits: np.ndarray, trusted: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Texts' probabilities, from their pieces' logits and trust."""
        if self.pooling and len(logits) > len(starts):
            logits, trusted = self.pooling.pool(logits, starts), self.pooling.trust(trusted, starts)
        trusted = trusted * (self.known if self.curve else _UNCALIBRATED)
        return familiarity.probabilities(logits, trusted, self.multi_label, self.decision.never_empty)
