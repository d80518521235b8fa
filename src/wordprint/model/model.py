"""A trained classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus, Origin
from wordprint.io.options import ReadOptions, read_options
from wordprint.metrics.precision import PrecisionCurve
from wordprint.model import familiarity
from wordprint.model.caveats import caveats
from wordprint.model.decision import Decision
from wordprint.model.declining import Declining
from wordprint.model.ensemble import Ensemble
from wordprint.model.held_out import HeldOutAnswers
from wordprint.model.pooling import DocumentPooling
from wordprint.model.prediction import Prediction, concatenate
from wordprint.model.recipe import Recipe
from wordprint.model.storage.file import to_bytes
from wordprint.model.summary import Summary
from wordprint.runtime import spill
from wordprint.runtime import threads as _threads
from wordprint.runtime.display import Displayed
from wordprint.runtime.files import PathLike, replacing
from wordprint.text import buffers, cleaning

if TYPE_CHECKING:
    from wordprint.model.evaluation.results import Evaluation

_SCORES_AT_ONCE = 2_000_000  # This keeps a batch's probabilities to 16 MB.
# No tuning of this is recorded, so take it as a judgement.
_UNCALIBRATED_TRUST = 0.5  # The trust in a model that had too few rows to hold any out.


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
    pooling: DocumentPooling | None
    curve: PrecisionCurve | None
    fingerprints: np.ndarray
    """Sorted hashes of the training texts, by which `evaluate` notices them."""
    seen_label_rate: float = 1.0
    """The share of new texts whose label is one of `labels`, judging by how often held-out rows had a new one."""
    held_out: HeldOutAnswers | None = None
    """What new texts are compared with when they are declined. Models of format 1 have none."""
    held_out_documents: HeldOutAnswers | None = None
    """The same for new texts that are cut into pieces, since a pooled answer is not as sure as a piece's."""

    def __repr__(self) -> str:
        estimate = self.summary.estimate
        expected = f", expected accuracy {estimate.accuracy:.1%}" if estimate else ""
        return f"Model({self.recipe.name}, {len(self.labels)} labels, {self.summary.rows:,} training rows{expected})"

    @property
    def caveats(self) -> tuple[str, ...]:
        """Sentences on what the estimate does not cover."""
        return caveats(self.summary, self.origin)

    @property
    def multi_label(self) -> bool:
        return self.decision.multi_label

    def predict(
        self,
        data: Any,
        *,
        min_precision: float | None = None,
        keep: str | Sequence[str] = (),
        threads: int | None = None,
        **reading: Any,
    ) -> Prediction:
        """Label texts.

        Args:
            data: A list of texts, or anything that `wordprint.read` takes.
            min_precision: Leave the least sure texts unlabelled, so that this share of the answers is right. If the
                texts as a whole differ from those of training, the threshold is raised as far as needed, with a note.
            keep: Columns of the input to give back in `Prediction.table`, or `"all"`.
            threads: The most threads to use. By default there is one for each core.
            **reading: The keywords of `wordprint.read`.
        """
        rule = None if min_precision is None else self.declining(min_precision)
        with _threads.limit(threads):
            if isinstance(data, list | tuple) and not (reading or keep) and all(isinstance(text, str) for text in data):
                ids = [str(row + 1) for row in range(len(data))]
                whole = self.answer(ids, pa.chunked_array([buffers.from_strings(data)]))
            else:
                options = replace(read_options(**reading), keep=(keep,) if isinstance(keep, str) else tuple(keep))
                whole = concatenate(list(self.predict_batches(data, options)))
        return rule.apply(whole) if rule else whole

    def predict_batches(
        self, data: Any, options: ReadOptions | None = None, min_precision: float | None = None
    ) -> Iterator[Prediction]:
        """The same answers a batch at a time, in memory that does not grow with the input."""
        from wordprint.io.load import scan

        options = replace(options or ReadOptions(), labelled=False, like=self.origin)
        batches = (
            self.answer_rows(batch, options.keep) for read in scan(data, options) for batch in self.batches(read)
        )
        yield from batches if min_precision is None else self.declining(min_precision).apply_to_batches(batches)

    def evaluate(self, data: Any, labels: Any = None, **options: Any) -> "Evaluation":
        """Score the model on labelled data. See `wordprint.evaluate`."""
        from wordprint.model.evaluation.run import evaluate

        return evaluate(self, data, labels, **options)

    def save(self, path: PathLike) -> None:
        """Write the model to one file, which `wordprint.load` opens. An old file stays intact if writing fails."""
        with replacing(path) as draft:
            draft.write_bytes(to_bytes(self))

    def declining(self, precision: float) -> Declining:
        """The rule that leaves texts unanswered to reach this precision."""
        return Declining(precision, self.curve, self.held_out, self.held_out_documents, self.decision)

    def answer(self, ids: list[str], texts: pa.ChunkedArray, unit: str | None = None) -> Prediction:
        """Label every text. `unit` is what the texts have been cut into already, if anything."""
        probabilities, familiar, pooled = self._scores(texts, unit)
        chosen, confidence = self.decision.choose(probabilities)
        given = self.decision.kind.names(chosen, self.labels)
        return Prediction(ids, given, confidence, probabilities, self.labels, familiar, pooled)

    def answer_rows(self, rows: Corpus, keep: Sequence[str] = ()) -> Prediction:
        """Label a batch that has been read, and pass on the reader's notes and the columns to keep."""
        from wordprint.io.roles.kept import kept_columns

        answers = self.answer(rows.ids, rows.table["text"], rows.origin.unit)
        return replace(answers, notes=rows.origin.notes, kept=kept_columns(rows, keep))

    def probabilities(self, texts: pa.ChunkedArray, unit: str | None = None) -> np.ndarray:
        """The probabilities alone, as an array of texts by labels."""
        return self._scores(texts, unit)[0]

    def pieces(self, texts: pa.Array, unit: str | None = None) -> tuple[pa.Array, np.ndarray]:
        """Texts cut as the training texts were, and where each text's pieces start."""
        if self.origin.new_messages and unit is None:
            texts = cleaning.clean(texts, cleaning.NEW_MESSAGE)
        if not self.pooling or self.pooling.unit == unit:
            return texts, np.arange(len(texts))
        from wordprint.corpus.segment import pieces

        cut = [pieces(text, self.pooling.unit) for text in texts.to_pylist()]
        return buffers.from_strings([piece for parts in cut for piece in parts]), np.cumsum([0, *map(len, cut[:-1])])

    def batches(self, corpus: Corpus) -> Iterator[Corpus]:
        """Runs of rows whose probabilities take little memory."""
        size = max(_SCORES_AT_ONCE // len(self.labels), 1)
        return (replace(corpus, table=corpus.table.slice(start, size)) for start in range(0, max(len(corpus), 1), size))

    def _scores(self, texts: pa.ChunkedArray, unit: str | None) -> list[np.ndarray]:
        """Each text's probabilities, its familiarity, and whether it was cut."""

        def score(chunk: pa.Array) -> tuple[np.ndarray, ...]:
            cut, starts = self.pieces(chunk, unit)
            logits, familiar, trust = self.ensemble.assess(cut)
            spill.release()
            if len(cut) > len(starts):
                familiar = np.array([np.median(each) for each in np.split(familiar, starts[1:])])
            return self.pool_probabilities(logits, trust, starts), familiar, np.diff(starts, append=len(cut)) > 1

        nothing = np.zeros((0, len(self.labels))), np.zeros(0), np.zeros(0, bool)
        return list(map(np.concatenate, zip(nothing, *_threads.run(score, buffers.chunks(texts)), strict=True)))

    def pool_probabilities(self, logits: np.ndarray, trust: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The texts' probabilities, from their pieces' logits and trust. `starts` is as `pieces` gives it."""
        if self.pooling and len(logits) > len(starts):
            logits, trust = self.pooling.pool(logits, starts), self.pooling.trust(trust, starts)
        trust = trust * (self.seen_label_rate if self.curve else _UNCALIBRATED_TRUST)
        return familiarity.probabilities(logits, trust, self.decision.kind, self.decision.never_empty)
