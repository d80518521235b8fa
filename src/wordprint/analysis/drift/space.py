"""Vectors in which like texts lie together, and what a model remembers of where its training texts lay.

A model holds no training text. It does hold the share of them that had each n-gram, in its idf weights, and with an
encoder, centres that stand for their embeddings.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.features.encoders.centres import unit_length
from wordprint.features.encoders.embedding import Embedding
from wordprint.features.ngrams.vocabulary import Counter, Ngrams, Vocabulary
from wordprint.features.ngrams.weighting import Weighting
from wordprint.model.ensemble import Ensemble
from wordprint.model.model import Model
from wordprint.text import buffers, cleaning

_CHARACTERS = 2000  # The beginning of a text is enough to tell its topic.
_WORDS_WEIGHT = 0.3  # Beside an encoder's. It was chosen with the constants of topics.py.
_COMMON = 0.2  # An n-gram that more of the training texts had says nothing about a topic, and only costs time.


@dataclass(frozen=True, eq=False)
class Vectors:
    """The likeness of two texts is the product of their `words` plus that of their `meanings`."""

    words: Any
    """A sparse array of texts by n-grams."""
    meanings: np.ndarray
    """It has no columns if the model has no encoder."""
    present: Any
    """Which n-grams each text has."""
    embeddings: np.ndarray
    """As the model's centres are, while `meanings` is centred on the new texts."""

    def likeness(self, to: "Vectors", rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (self.words[rows] @ to.words.T).toarray() + self.meanings[rows] @ to.meanings.T


def _word_counter(ensemble: Ensemble) -> tuple[tuple[str, ...], Vocabulary | None, np.ndarray | None]:
    """The cleaning steps and the vocabulary of a block of words, with its idf if some block has kept that."""
    blocks = [block for member in ensemble.members for block in member.blocks]
    idfs = {it.extractor_index: it.transform.idf for it in blocks if isinstance(it.transform, Weighting)}
    for at in sorted(range(len(ensemble.extractors)), key=lambda at: not len(idfs.get(at, ()))):
        steps, found = ensemble.extractors[at].clean, ensemble.extractors[at].extractor
        if isinstance(found, Vocabulary) and found.ngrams.unit in ("word", "letters", "token") and len(found.keys):
            return steps, found, idfs[at] if len(idfs.get(at, ())) else None
    return ensemble.extractors[0].clean if ensemble.extractors else (), None, None


class Space:
    """It is fitted to some of the new texts, whose `vectors` it keeps, and can `place` others."""

    def __init__(self, model: Model, texts: list[str]) -> None:
        self._steps, known, idf = _word_counter(model.ensemble)
        extractors = [(each.clean, each.extractor) for each in model.ensemble.extractors]
        self._encoder = next(((steps, each) for steps, each in extractors if isinstance(each, Embedding)), None)
        counts = Counter(known.ngrams if known else Ngrams(), 2).fit(pa.chunked_array([_cleaned(texts, self._steps)]))
        assert isinstance(counts.extractor, Vocabulary) and counts.rows_with is not None
        self._vocabulary, self.names, rows = counts.extractor, counts.names, max(model.summary.rows, 1)
        self.rates = np.full(len(counts.rows_with), np.nan)
        """The share of the training texts that had each n-gram, at most. It is NaN where the model cannot tell."""
        self.ngrams_a_text = np.inf
        """How many known n-grams a training text had, on average."""
        if known and idf is not None:
            rates, columns = np.exp(1 - idf.astype(float)) - 1 / (rows + 1), known.columns(counts.extractor.keys)
            # An n-gram that is not in the vocabulary was rarer than all that are.
            self.rates = np.where(columns >= 0, rates[columns], max(rates.min() - 1 / rows, 1 / rows))
            self.ngrams_a_text = float(rates.sum())
        rarity = np.where(np.isnan(self.rates), counts.rows_with / len(texts), self.rates)
        usable = ~(self.rates > _COMMON)
        self._weights = -np.log(np.minimum(rarity + 1 / rows, 0.9)) * (1 - 1 / counts.rows_with) * usable
        self.centres = np.zeros((0, 0), np.float32)
        if self._encoder and len(self._encoder[1].centres):
            self.centres = self._encoder[1].directions(self._encoder[1].centres.astype(np.float32))
        embeddings = self._embed(texts)
        self._middle = embeddings.mean(axis=0)
        self.vectors = self._vectors(texts, embeddings)

    def place(self, texts: list[str]) -> Vectors:
        return self._vectors(texts, self._embed(texts))

    def _embed(self, texts: list[str]) -> np.ndarray:
        if not self._encoder:
            return np.zeros((len(texts), 0), np.float32)
        steps, encoder = self._encoder
        return encoder.directions(encoder.vectors(_cleaned(texts, steps).to_pylist())[:, : encoder.widths[0]])

    def _vectors(self, texts: list[str], embeddings: np.ndarray) -> Vectors:
        present = self._vocabulary.count(_cleaned(texts, self._steps))[0].to_scipy().sign()
        words, share = present.multiply(self._weights), _WORDS_WEIGHT if self._encoder else 1.0
        words = words.multiply(np.sqrt(share / (words.multiply(words).sum(axis=1) + 1e-9))[:, None]).tocsr()
        words.eliminate_zeros()
        meanings = unit_length(embeddings - self._middle) * (1 - share) ** 0.5
        return Vectors(words.astype(np.float32), meanings, present, embeddings)


def _cleaned(texts: list[str], steps: tuple[str, ...]) -> pa.Array:
    return cleaning.clean(buffers.from_strings([text[:_CHARACTERS] for text in texts]), steps)
