"""Sentence embeddings from an ONNX encoder.

Each text is run alone, on one thread. An int8 encoder scales its numbers by the whole batch, so in a batch a text's
vector would depend on its neighbours.
"""

import time
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.features.block import Block, Extraction, Extractor, Features, FeatureSource
from wordprint.features.encoders.centres import centres, unit_length
from wordprint.features.encoders.files import DEFAULT_ENCODER, Pooling, locate
from wordprint.features.encoders.session import open_session
from wordprint.runtime import progress, spill, threads
from wordprint.text import buffers

_TEXTS_A_TASK = 16
_CHARACTERS_A_TOKEN = 16  # More than enough, so that a novel is not tokenised only to be cut.
_CENTRES = 4000
_ROWS_AT_ONCE = 1024

# Encoders differ in how close they put unrelated texts, so it is measured: most of these are unrelated to any corpus.
_SUBJECTS = (
    "Why do volcanoes erupt, and can anyone tell when they will?",
    "Our team lost the final on penalties.",
    "Simmer the onions in butter until they are soft.",
    "Who was the first emperor of Rome?",
    "The senate votes on the new law next week.",
    "My knee hurts whenever I climb the stairs.",
    "What is the best way to learn the violin?",
    "It will be cloudy tomorrow, with rain by the evening.",
    "How do I prove that this number is prime?",
    "She has not spoken to her brother since the wedding.",
    "Which trains run from the coast to the mountains?",
    "The second half of the novel is far too slow.",
    "Can a cat and a rabbit live in the same house?",
    "Interest rates rose again in the spring.",
    "I think the gearbox of my van is about to fail.",
)


@dataclass(frozen=True, eq=False)
class Embedding(Extractor):
    """It carries the encoder, so that a model needs no download."""

    graph: np.ndarray
    tokenizer: np.ndarray
    pooling: Pooling
    max_tokens: int
    prefix: str
    centres: np.ndarray
    """A text is as familiar as it is close to the nearest of these."""

    def __getstate__(self) -> dict[str, Any]:
        """Without the session, which cannot be pickled, so that a model can be sent to other processes."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _runtime(self) -> tuple[Any, Any, dict[str, type], str]:
        import tokenizers

        session = open_session(self.graph.tobytes())
        try:
            tokenizer = tokenizers.Tokenizer.from_str(self.tokenizer.tobytes().decode())
        except Exception as error:  # The library's errors have no narrower base.
            raise SettingError(f"The encoder's tokenizer.json cannot be loaded. {error}") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(self.max_tokens)
        inputs: dict[str, type] = {
            each.name: np.int32 if "int32" in each.type else np.int64 for each in session.get_inputs()
        }
        outputs = [each.name for each in session.get_outputs()]
        return (
            tokenizer.compile(),
            session,
            inputs,
            "sentence_embedding" if "sentence_embedding" in outputs else outputs[0],
        )

    def _vector(self, text: str) -> np.ndarray:
        tokenizer, session, inputs, output = self._runtime
        ids = np.array([tokenizer.encode(self.prefix + text[: self.max_tokens * _CHARACTERS_A_TOKEN]).ids or [0]])
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "position_ids": np.arange(ids.size)[None]}
        try:
            states = session.run(
                [output], {name: known.get(name, 0 * ids).astype(kind) for name, kind in inputs.items()}
            )[0][0]
        except Exception as error:
            raise SettingError(f"The encoder failed on {ids.size} tokens. Is it a sentence encoder? {error}") from error
        if states.ndim == 1:
            return states
        if self.pooling in ("cls", "last"):
            return states[0 if self.pooling == "cls" else -1]
        return states.mean(axis=0) if self.pooling == "mean" else states.max(axis=0)

    def vectors(self, texts: list[str], done: int | None = None, total: int = 0) -> np.ndarray:
        """Of length 1. With `done`, progress is reported from there."""
        parts = [np.zeros((0, self.centres.shape[1]), np.float32)]
        batches = [texts[start : start + _TEXTS_A_TASK] for start in range(0, len(texts), _TEXTS_A_TASK)]
        for part in threads.stream(lambda batch: np.stack([self._vector(text) for text in batch]), batches):
            parts.append(unit_length(part.astype(np.float32)))
            if done is not None:
                progress.advance("Encoding sentences", done := done + len(part), total)
        return np.concatenate(parts)

    @cached_property
    def _exact_centres(self) -> np.ndarray:
        return self.centres.astype(np.float64)

    def closeness(self, vectors: np.ndarray) -> np.ndarray:
        """Texts by centres. Double precision hides the differences between BLAS's batch sizes."""
        return (vectors.astype(np.float64) @ self._exact_centres.T).astype(np.float32)

    def extract(self, texts: pa.Array) -> Features:
        strings = texts.to_pylist()
        vectors = self.vectors(strings)
        written = np.array([bool(text.strip()) for text in strings], bool)
        return Features(vectors, self.closeness(vectors).max(axis=1, initial=0) * written)


@dataclass(frozen=True, eq=False)
class Embeddings(Extraction):
    texts_a_second: float = 0.0


@dataclass(frozen=True)
class Encoder(FeatureSource):
    model: str
    pooling: Pooling | None
    max_tokens: int | None
    prefix: str

    def load(self) -> Embedding:
        files = locate(self.model)
        graph, tokenizer = (np.fromfile(path, np.uint8) for path in (files.graph, files.tokenizer))
        settings = self.pooling or files.pooling, self.max_tokens or files.max_tokens, self.prefix
        bare = Embedding(graph, tokenizer, *settings, np.zeros((0, 0), np.float16))
        return replace(bare, centres=np.zeros((0, len(bare._vector("a"))), np.float16))

    def fit(self, texts: pa.ChunkedArray) -> Embeddings:
        encoder, column, done = self.load(), spill.Column(np.float32), 0
        encoder.vectors(["a"])  # Start the session before threads race to.
        started = time.perf_counter()
        for chunk in buffers.chunks(texts):
            column.append(encoder.vectors(chunk.to_pylist(), done, len(texts)))
            done += len(chunk)
        rate = len(texts) / (time.perf_counter() - started)
        vectors = column.finish().reshape(len(texts), -1)
        points, members = centres(vectors, _CENTRES, 0)
        encoder, single = replace(encoder, centres=points), points.astype(np.float32)

        def closeness(start: int) -> np.ndarray:
            closeness = vectors[start : start + _ROWS_AT_ONCE] @ single.T
            own = np.nonzero((members >= start) & (members < start + _ROWS_AT_ONCE))
            closeness[members[own] - start, own[0]] = 0  # As if the text had been left out.
            spill.release()
            return closeness.max(axis=1, initial=0)

        nearest = threads.run(closeness, range(0, len(vectors), _ROWS_AT_ONCE))
        strangers = encoder.closeness(encoder.vectors(list(_SUBJECTS))).max(axis=1, initial=0)
        features = Features(vectors, np.concatenate(nearest), float(np.median(strangers)))
        return Embeddings(encoder, features, lambda columns: [f"dimension {each + 1}" for each in columns], None, rate)


@dataclass(frozen=True, kw_only=True)
class EncoderBlock(Block):
    model: str = DEFAULT_ENCODER
    """A name on the Hugging Face hub, or a folder."""
    pooling: Pooling | None = None
    max_tokens: int | None = None
    """These two are the encoder's own, unless given. The rest of a longer text is not read."""
    prefix: str = ""
    """Put before every text, for encoders that were trained with one, such as `query: `."""

    def __post_init__(self) -> None:
        if self.max_tokens is not None and self.max_tokens < 4:
            raise SettingError("max_tokens must be 4 or more.")

    def source(self) -> Encoder:
        return Encoder(self.model, self.pooling, self.max_tokens, self.prefix)
