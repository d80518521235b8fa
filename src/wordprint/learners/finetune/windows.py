"""Reading a text of any length through an encoder, one window of tokens at a time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from wordprint.features.block import Extractor, Features
from wordprint.features.encoders.embedding import MOST_CHARACTERS_A_TOKEN, Embedding
from wordprint.runtime import threads

_NO_LIMIT = 1 << 30


def _spread(length: int, size: int, count: int) -> list[slice]:
    """`count` slices of one size, evenly spaced from the start to the end."""
    return [slice(start, start + size) for start in np.linspace(0, length - size, count).astype(int).tolist()]


@dataclass(frozen=True, eq=False)
class Windows(Extractor):
    """A text's row is the mean of the encoder's last layer over all tokens of its windows."""

    encoder: Embedding
    """Its `max_tokens` is the size of a window."""
    count: int
    """The most windows that are read of one text. In a longer text they are spread from its start to its end."""

    @cached_property
    def _uncut(self) -> Embedding:
        return replace(self.encoder, max_tokens=_NO_LIMIT)

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The special tokens and the prefix, which go before and after the words of every window."""
        one, other = self._uncut.token_ids("a"), self._uncut.token_ids("b")
        differing = [place for place, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1]
        return (one[: differing[0]], one[differing[-1] + 1 :]) if differing else (one[:1], one[-1:])

    def token_ids(self, text: str) -> np.ndarray:
        """Windows by tokens. The windows of a text are all as long as each other, so they may overlap slightly."""
        most = self.encoder.max_tokens * MOST_CHARACTERS_A_TOKEN
        if len(text) > most * self.count:
            text = " ".join(text[part] for part in _spread(len(text), most, self.count))
        ids, (before, after) = self._uncut.token_ids(text), self._frame
        if len(ids) <= self.encoder.max_tokens:
            return np.array([ids], np.int32)
        words, room = ids[len(before) : len(ids) - len(after)], self.encoder.max_tokens - len(before) - len(after)
        count = min(-(-len(words) // room), self.count)
        parts = _spread(len(words), min(-(-len(words) // count), room), count)
        return np.array([[*before, *words[part], *after] for part in parts], np.int32)

    def _row(self, text: str) -> np.ndarray:
        return np.mean([self.encoder.encode(window.tolist())[0] for window in self.token_ids(text)], axis=0)

    def extract(self, texts: pa.Array) -> Features:
        width = self.encoder.widths[0]  # This opens the session before threads race to.
        return Features(np.array(threads.run(self._row, texts.to_pylist()), np.float32).reshape(len(texts), width))
