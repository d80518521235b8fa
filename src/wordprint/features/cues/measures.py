"""Cues: a few chosen measures of a text, one column each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import median
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.features.block import Block, Extraction, Extractor, Features, FeatureSource
from wordprint.runtime import progress, spill
from wordprint.text import buffers, english, function_words, tokens

Cue = Literal[
    "question-marks",
    "periods",
    "apostrophes",
    "the",
    "words",
    "stop-words",
    "first-person",
    "second-person",
    "third-person",
    "numbers",
    "median-word-length",
    "nouns",
    "verbs",
    "adjectives",
    "first-name",
]

_LONG = 1 << 20
"""In a text of more characters, equal words share one string. That is slower, but takes a tenth of the memory."""


class TokenisedText:
    """One text, with its words and tags found when a cue first asks for them."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("’", "'")

    @cached_property
    def typed(self) -> list[str]:
        if len(self.text) <= _LONG:
            return tokens.word_pattern().findall(self.text, concurrent=False)
        shared = cache(str)
        return [shared(found[0]) for found in tokens.word_pattern().finditer(self.text, concurrent=False)]

    @cached_property
    def words(self) -> list[str]:
        return list(map(cache(str.lower) if len(self.text) > _LONG else str.lower, self.typed))

    @cached_property
    def heads(self) -> list[str]:
        """The words up to any apostrophe, so that "I'm" is a pronoun and "what's" a "what"."""
        return [word.partition("'")[0] for word in self.words]

    @cached_property
    def tags(self) -> list[str]:
        return english.tagger()(self.typed)


def _among(wanted: frozenset[str]) -> Callable[[TokenisedText], float]:
    return lambda text: sum(head in wanted for head in text.heads)


def _tagged(start: str) -> Callable[[TokenisedText], float]:
    return lambda text: sum(tag.startswith(start) for tag in text.tags)


_MEASURES: dict[Cue, Callable[[TokenisedText], float]] = {
    "question-marks": lambda text: sum(map(text.text.count, "?？؟")),
    "periods": lambda text: sum(map(text.text.count, ".。")),
    "apostrophes": lambda text: text.text.count("'"),
    "the": lambda text: text.words.count("the"),
    "words": lambda text: len(text.typed),
    "stop-words": lambda text: sum(word in function_words.STOP_WORDS for word in text.words),
    "first-person": _among(function_words.FIRST_PERSON),
    "second-person": _among(function_words.SECOND_PERSON),
    "third-person": _among(function_words.THIRD_PERSON),
    "numbers": lambda text: sum(not word.isalpha() and any(map(str.isdigit, word)) for word in text.typed),
    "median-word-length": lambda text: median(map(len, text.typed or [""])),
    "nouns": _tagged("NN"),
    "verbs": _tagged("VB"),
    "adjectives": _tagged("JJ"),
    "first-name": lambda text: not english.first_names().isdisjoint(text.heads),
}


@dataclass(frozen=True)
class Cues(FeatureSource, Extractor):
    """It learns nothing from the training texts, so it is its own extractor."""

    cues: tuple[Cue, ...]
    first_words: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [*self.cues, *(f"starts with {word}" for word in self.first_words)]

    def _row(self, text: TokenisedText) -> list[float]:
        starts = [word in (*text.heads[:1], *text.words[:1]) for word in self.first_words]
        return [*(_MEASURES[cue](text) for cue in self.cues), *starts]

    def _rows(self, texts: pa.Array) -> np.ndarray:
        rows = [self._row(TokenisedText(text)) for text in texts.to_pylist()]
        return np.array(rows, np.float32).reshape(len(texts), len(self.names))

    def extract(self, texts: pa.Array) -> Features:
        return Features(self._rows(texts))

    def fit(self, texts: pa.ChunkedArray) -> Extraction:
        chunks, parts = list(buffers.chunks(texts)), []
        for done, chunk in enumerate(chunks):
            progress.advance("Measuring cues", done, len(chunks))
            parts.append(self._rows(chunk))
            spill.release()
        return Extraction(self, Features(np.concatenate(parts)), lambda columns: [self.names[at] for at in columns])


@dataclass(frozen=True, kw_only=True)
class CueBlock(Block):
    clean: tuple[str, ...] | None = ()
    """By default there is no cleaning, since the recipe's steps may remove the very marks and words that cues count."""
    min_max: bool = True
    """It is on by default, since a count in the hundreds would outweigh features that are below 1."""
    cues: tuple[Cue, ...] = ()
    first_words: tuple[str, ...] = ()
    """Each of these words gives a column that says whether the text starts with it."""

    def __post_init__(self) -> None:
        if not self.cues and not self.first_words:
            raise SettingError('give cues, such as ["words", "periods"], or first_words, such as ["what", "how"].')

    def source(self) -> Cues:
        return Cues(self.cues, tuple(word.lower() for word in self.first_words))
