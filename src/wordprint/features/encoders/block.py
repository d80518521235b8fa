"""The `encoder` block of a recipe. Blocks that differ only in `layers` share one run of the encoder, and one graph."""

import json
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.block import Block, Extraction, Features, FeatureSource, Transform, Unchanged
from wordprint.features.encoders import graph
from wordprint.features.encoders.catalogue import built_in
from wordprint.features.encoders.centres import centres, unit_length
from wordprint.features.encoders.conventions import read_weights
from wordprint.features.encoders.embedding import Embedding
from wordprint.features.encoders.files import DEFAULT_ENCODER, EncoderFiles, locate
from wordprint.features.encoders.pooling import PoolingMode
from wordprint.features.encoders.runtime import open_tokenizer
from wordprint.features.matrix import Matrix
from wordprint.runtime import progress, spill, threads
from wordprint.text import buffers

_CENTRES = 4000  # The most centres that stand in for the training texts. No tuning of it is recorded.
_ROWS_AT_ONCE = 1024
_SHARED_DIRECTION = 0.2  # The cosine between unrelated texts is near 0 for the MiniLM encoders, and 0.73 for E5.

# Encoders differ in how close they put unrelated texts, so it is measured: most of these are unrelated to any corpus.
UNRELATED_TEXTS = (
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


@lru_cache(maxsize=2)
def _built_graph(weights: Path, modified: int, config_json: str, tokenizer: Path) -> np.ndarray:
    """Kept for the last encoders used, since training runs an encoder on a sample first and then on every text."""
    progress.advance("Preparing the encoder")
    config = json.loads(config_json)
    probe = open_tokenizer(tokenizer.read_bytes(), graph.most_tokens(config))(graph.PROBE_TEXT)
    layers = config["num_hidden_layers"], *graph.middle_layers(config)
    return np.frombuffer(graph.build_graph(config, read_weights(weights), probe, layers), np.uint8)


def _graph(files: EncoderFiles) -> np.ndarray:
    if not files.config:
        return np.fromfile(files.weights, np.uint8)
    weights = files.weights.resolve()
    return _built_graph(weights, weights.stat().st_mtime_ns, json.dumps(files.config), files.tokenizer)


def _origin(strangers: np.ndarray) -> np.ndarray:
    """The mean embedding of `UNRELATED_TEXTS` if they share a direction, yet can be told apart. Otherwise empty."""
    median = np.median((strangers @ strangers.T)[np.triu_indices(len(strangers), 1)])
    return strangers.mean(axis=0) if _SHARED_DIRECTION < median < 0.999 else np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class Embeddings(Extraction):
    texts_a_second: float = 0.0
    widths: tuple[int, ...] = ()
    """Of the embedding and of each middle layer."""


@dataclass(frozen=True)
class Encoder(FeatureSource):
    model: str
    pooling: PoolingMode | None = None
    max_tokens: int | None = None
    prefix: str | None = None

    def load(self) -> Embedding:
        """The encoder, ready to run but with no centres."""
        files = locate(self.model)
        if files.config and (self.max_tokens or 0) > (most := graph.most_tokens(files.config)):
            raise SettingError(f"The encoder {self.model} can read {most} tokens. Set max_tokens to that or less.")
        return Embedding(
            _graph(files),
            np.fromfile(files.tokenizer, np.uint8),
            self.pooling or files.pooling,
            self.max_tokens or files.max_tokens,
            files.prefix if self.prefix is None else self.prefix,
            pools_prefix=files.pools_prefix,
            lower=files.lower,
            dense=files.dense,
            middle_layers=graph.middle_layers(files.config) if files.config else (),
        )

    def fit(self, texts: pa.ChunkedArray) -> Embeddings:
        encoder, column, done = self.load(), spill.Column(np.float32), 0
        width = encoder.widths[0]
        strangers = encoder.vectors(list(UNRELATED_TEXTS))[:, :width]
        encoder = replace(encoder, origin=_origin(strangers))
        started = time.perf_counter()
        for chunk in buffers.chunks(texts):
            column.append(encoder.vectors(chunk.to_pylist(), done, len(texts)))
            done += len(chunk)
        rate = len(texts) / (time.perf_counter() - started)
        vectors = column.finish().reshape(len(texts), -1)
        points, members = centres(vectors[:, :width], _CENTRES, 0)
        single = encoder.directions(points.astype(np.float32))

        def nearest_centre(start: int) -> np.ndarray:
            closeness = encoder.directions(vectors[start : start + _ROWS_AT_ONCE, :width]) @ single.T
            own = np.nonzero((members >= start) & (members < start + _ROWS_AT_ONCE))
            closeness[members[own] - start, own[0]] = 0  # As if the text had been left out.
            spill.release()
            return closeness.max(axis=1, initial=0)

        layers = zip(["", *(f"layer {number} " for number in encoder.middle_layers)], encoder.widths, strict=True)
        column_names = [f"{layer}dimension {place + 1}" for layer, size in layers for place in range(size)]

        def names(columns: np.ndarray) -> list[str]:
            return [column_names[column] for column in columns]

        nearest = threads.run(nearest_centre, range(0, len(vectors), _ROWS_AT_ONCE))
        fitted = replace(encoder, centres=points)
        features = Features(vectors, np.concatenate(nearest), float(np.median(fitted.closeness(strangers))))
        return Embeddings(fitted, features, names, None, rate, encoder.widths)


@dataclass(frozen=True)
class LastLayer(Transform):
    """The embedding, without the middle layers that follow it."""

    width: int

    def apply(self, matrix: Matrix) -> Matrix:
        assert isinstance(matrix, np.ndarray)
        return matrix[:, : self.width]


@dataclass(frozen=True, eq=False)
class MiddleLayers(Transform):
    """The middle layers side by side, each centred and then scaled to length 1."""

    start: int
    """The column at which they begin."""
    means: np.ndarray
    """Layers by channels, over the training texts."""

    def apply(self, matrix: Matrix) -> Matrix:
        assert isinstance(matrix, np.ndarray)
        column = spill.Column(np.float32)
        for row in range(0, len(matrix), _ROWS_AT_ONCE):
            layers = matrix[row : row + _ROWS_AT_ONCE, self.start :].reshape(-1, *self.means.shape)
            column.append(unit_length(layers - self.means).ravel())
        return column.finish().reshape(len(matrix), self.means.size)

    def sources(self, columns: np.ndarray) -> np.ndarray:
        return columns + self.start


@dataclass(frozen=True, kw_only=True)
class EncoderBlock(Block):
    model: str = DEFAULT_ENCODER
    """A folder, a built-in encoder's name or alias, or a name on the Hugging Face hub."""
    layers: Literal["last", "middle"] = "last"
    """The encoder's own embedding, or the means of its layers at a half and at three quarters of the depth."""
    pooling: PoolingMode | None = None
    """How the last layer's tokens become one vector. This and the next two are the encoder's own unless given."""
    max_tokens: int | None = None
    """The rest of a longer text is not read."""
    prefix: str | None = None
    """Put before every text, for encoders that were trained with one, such as `query: `."""
    languages: tuple[str, ...] | None = None
    """The ISO 639 codes of the languages that it knows, if it is not built in. With several, a model answers in all."""

    def __post_init__(self) -> None:
        if self.max_tokens is not None and self.max_tokens < 4:
            raise SettingError("max_tokens must be 4 or more.")

    @property
    def known_languages(self) -> tuple[str, ...]:
        row = built_in(self.model)
        return self.languages if self.languages is not None else row.languages if row else ()

    def source(self) -> Encoder:
        return Encoder(self.model, self.pooling, self.max_tokens, self.prefix)

    def fit(self, extraction: Extraction, examples: Examples) -> Transform:
        assert isinstance(extraction, Embeddings) and isinstance(extraction.features.matrix, np.ndarray)
        width, *middle = extraction.widths
        if self.layers == "last":
            return LastLayer(width) if middle else Unchanged()
        if not middle:
            raise SettingError(
                f"The encoder {self.model} is a whole ONNX file, which gives only its last layer. "
                'For layers = "middle", choose one with safetensors weights, such as intfloat/e5-small-v2.'
            )
        means = extraction.features.matrix[:, width:].mean(axis=0, dtype=np.float64)
        return MiddleLayers(width, means.astype(np.float32).reshape(len(middle), -1))
