"""Running an encoder on texts.

Each text is run alone, on one thread. An int8 encoder scales its numbers by the whole batch, so in a batch a text's
vector would depend on its neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.features.block import Extractor, Features
from wordprint.features.encoders.centres import unit_length
from wordprint.features.encoders.pooling import Dense, PoolingMode, pool
from wordprint.features.encoders.runtime import Tokenize, open_session, open_tokenizer
from wordprint.runtime import progress, threads

_TEXTS_A_TASK = 16
MOST_CHARACTERS_A_TOKEN = 16  # More than enough, so that a novel is not tokenised only to be cut.


@dataclass(frozen=True, eq=False)
class Embedding(Extractor):
    """It carries the encoder, so that a model needs no download.

    A text's row is its embedding, of length 1, followed by the mean over its tokens of each of the `middle_layers`.
    """

    graph: np.ndarray
    """The bytes of a whole ONNX file."""
    tokenizer: np.ndarray
    """The bytes of a `tokenizer.json`."""
    pooling: PoolingMode | tuple[PoolingMode, ...]
    max_tokens: int
    prefix: str = ""
    centres: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float16))
    """A text is as familiar as its embedding is close to the nearest of these."""
    pools_prefix: bool = True
    lower: bool = False
    dense: tuple[Dense, ...] = ()
    middle_layers: tuple[int, ...] = ()
    origin: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    """If not empty, closeness is measured from here. Some encoders, such as E5, give all texts much the same direction.
    Seen from the mean of unrelated texts, their cosines spread as other encoders' do."""

    def __getstate__(self) -> dict[str, Any]:
        """Without the session, which cannot be pickled, so that a model can be sent to other processes."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _tokenize(self) -> Tokenize:
        return open_tokenizer(self.tokenizer.tobytes(), self.max_tokens)

    @cached_property
    def _runtime(self) -> tuple[Any, dict[str, type], list[str]]:
        """The session, the type of each of its inputs, and the outputs to ask for."""
        session = open_session(self.graph.tobytes())
        inputs: dict[str, type] = {it.name: np.int32 if "int32" in it.type else np.int64 for it in session.get_inputs()}
        outputs = [each.name for each in session.get_outputs()]
        last = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        return session, inputs, [last, *(f"layer_{number}" for number in self.middle_layers)]

    @cached_property
    def _unpooled_tokens(self) -> int:
        """How many tokens at the start belong to a prefix that is not pooled, with the special token before it."""
        if self.pools_prefix or not self.prefix:
            return 0
        ids = self.token_ids("")
        return len(ids) - (ids[-1:] == self._tokenize("")[-1:])

    def token_ids(self, text: str) -> list[int]:
        """What the encoder reads of a text: the prefix and the special tokens included, cut at `max_tokens`."""
        text = self.prefix + text[: self.max_tokens * MOST_CHARACTERS_A_TOKEN]
        return self._tokenize(text.lower() if self.lower else text) or [0]

    def encode(self, token_ids: Sequence[int]) -> list[np.ndarray]:
        """The embedding of these tokens, not yet scaled to length 1, and then the mean of each middle layer."""
        (session, inputs, outputs), ids = self._runtime, np.array([token_ids])
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "position_ids": np.arange(ids.size)[None]}
        try:
            feed: dict[str, np.ndarray] = {name: known.get(name, 0 * ids).astype(kind) for name, kind in inputs.items()}
            last, *middle = (states[0] for states in session.run(outputs, feed))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise SettingError(f"The encoder failed on {ids.size} tokens. Is it a sentence encoder? {error}") from error
        if last.ndim > 1:  # Otherwise the graph has pooled the tokens and run the Dense layers itself.
            modes = (self.pooling,) if isinstance(self.pooling, str) else self.pooling
            last = np.concatenate([pool(last, mode, self._unpooled_tokens) for mode in modes])
            for layer in self.dense:
                if layer.weight.shape[1] != len(last):
                    raise SettingError("The encoder's Dense layer does not fit this pooling. Use the encoder's own.")
                last = layer.apply(last)
        return [last, *(pool(states, "mean", self._unpooled_tokens) for states in middle)]

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """Of the embedding and of each middle layer. Finding them opens the session."""
        return tuple(map(len, self.encode(self.token_ids("a"))))

    def _rows(self, texts: list[str]) -> np.ndarray:
        rows = np.array([np.concatenate(self.encode(self.token_ids(text))) for text in texts], np.float32)
        rows[:, : self.widths[0]] = unit_length(rows[:, : self.widths[0]])
        return rows

    def vectors(self, texts: list[str], done: int | None = None, total: int = 0) -> np.ndarray:
        """A row for each text. With `done`, progress towards `total` is reported from there."""
        parts = [np.zeros((0, sum(self.widths)), np.float32)]  # This opens the session before threads race to.
        batches = [texts[start : start + _TEXTS_A_TASK] for start in range(0, len(texts), _TEXTS_A_TASK)]
        for part in threads.stream(self._rows, batches):
            parts.append(part)
            if done is not None:
                progress.advance("Encoding sentences", done := done + len(part), total)
        return np.concatenate(parts)

    def directions(self, embeddings: np.ndarray) -> np.ndarray:
        """The embeddings as seen from the `origin`, at length 1."""
        return unit_length(embeddings - self.origin) if len(self.origin) else embeddings

    @cached_property
    def _exact_centres(self) -> np.ndarray:
        return self.directions(self.centres.astype(np.float64).reshape(-1, self.widths[0]))

    def closeness(self, embeddings: np.ndarray) -> np.ndarray:
        """Each one's cosine with the nearest centre. Double precision hides the differences between batch sizes."""
        cosines = self.directions(embeddings.astype(np.float64)) @ self._exact_centres.T
        return cosines.astype(np.float32).max(axis=1, initial=0)

    def extract(self, texts: pa.Array) -> Features:
        strings = texts.to_pylist()
        vectors, written = self.vectors(strings), np.array([bool(text.strip()) for text in strings], bool)
        return Features(vectors, self.closeness(vectors[:, : self.widths[0]]) * written)
