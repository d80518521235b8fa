"""The ensemble's views of a text, each a vector that does not grow with the text's length.

A text is cut into pieces of about 500 words. A piece is z = frequency ** power / scale, less its component along the
typical piece, at length 1. A text is the mean of its pieces.

The length of a piece was chosen on problems of PAN 2018 and 2019. The views, their scaling and their weights were
chosen on cases from PAN, novels, news and blogs, which docs/benchmarks/authorship.md lists.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.features.block import Namer
from wordprint.features.ngrams.vocabulary import Counter, Found, Ngrams, Vocabulary
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.outline import outlines
from wordprint.style.frequencies import fit_counts, row_numbers
from wordprint.style.masking import Mask
from wordprint.style.passages import Passage, as_texts
from wordprint.style.tokens import TOKENS, ngram_keys

PIECE_WORDS = 500
_SAMPLED_PIECES = 700
"""About how many pieces the features and their scales are fitted to."""
_MOST_FEATURES = 50_000  # A view keeps this many of its commonest n-grams.
_UNMASKED_TOKENS, _MASK_POWER = 160, 0.25
"""Sentence frames keep this many tokens: those with the greatest sum of count ** power over the pieces."""
_WORDS_AT_ONCE, _PIECES_AT_ONCE = 40_000, 200
_CASED_TOKENS = Ngrams("word", (1, 1), lower=False)


@dataclass(frozen=True)
class FeatureView:
    name: str
    ngrams: Ngrams | None
    """None stands for `SentenceFrames`, which depend on the known texts."""
    scale: Literal["max", "spread", "none"]
    """What a feature is divided by: its largest value, the square root of its standard deviation, or 1."""
    weight: float
    """Its weight in the ensemble. Views with few effective features give a wider range of scores, and so get less."""
    open_set_weight: float
    """Its weight in telling a candidate from a stranger. A stranger shares a writer's rarer words least easily."""
    power: float = 0.5
    """A power under a half counts whether a writer does a thing for more than how often."""
    rewrite: Callable[[pa.Array], pa.Array] = lambda texts: texts
    """What is done to the texts before they are counted."""
    sampled: bool = True
    """Whether features and scales come from a sample of pieces, which is quick, or from all the training rows."""


def views(layout: bool) -> tuple[FeatureView, ...]:
    """With `layout`, line breaks and spacing count too. The view of words comes first."""
    outline = partial(outlines, layout=layout)
    return (
        FeatureView("words", Ngrams("word", (1, 2)), "max", 1.2, 0.18),
        FeatureView("characters", Ngrams("char", (2, 5), lower=False), "max", 2.0, 0.18),
        FeatureView("single words", _CASED_TOKENS, "max", 1.3, 0.55, sampled=False),
        FeatureView(
            "punctuation", Ngrams("char", (1, 7), lower=False), "spread", 0.8, 0.09, power=0.25, rewrite=outline
        ),
        FeatureView("word lengths", Ngrams("masked", (2, 6), lower=False), "none", 0.3, 0),
        FeatureView("sentence frames", None, "spread", 0.4, 0),
    )


@dataclass(frozen=True, eq=False)
class SentenceFrames(Ngrams):
    """Runs of one to three masked tokens. Every token, masked or not, shows whether it has a capital letter."""

    mask: Mask | None = None

    def find(self, texts: pa.Array, spans: bool = False) -> Found:
        assert self.mask is not None and not spans
        found = TOKENS.find(texts)
        tokens = self.mask.apply(found.keys, np.uint64(1)) + (found.keys != _CASED_TOKENS.find(texts).keys)
        # Two zeros after each text keep a run from reaching into the next one.
        padded = np.insert(tokens, np.repeat(found.starts[1:], 2), 0)
        places = np.flatnonzero(padded)
        runs = np.stack([ngram_keys(padded, order)[places] for order in (1, 2, 3)], axis=1)
        return Found(runs.ravel(), 3 * found.starts, found.spans)


@kernel
def _add_pieces(
    indptr: np.ndarray,
    indices: np.ndarray,
    roots: np.ndarray,
    factors: np.ndarray,
    typical: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each piece's share of z / |z - (z.typical) typical| to its row."""
    for piece in range(len(rows)):
        squares, along, row = 0.0, 0.0, out[rows[piece]]
        for entry in range(indptr[piece], indptr[piece + 1]):
            column = np.uint32(indices[entry])
            value = roots[entry] * factors[column]
            squares += value * value
            along += value * typical[column]
        if squares - along * along > 1e-4 * squares:
            weight = np.float32(shares[piece] / np.sqrt(squares - along * along))
            for entry in range(indptr[piece], indptr[piece + 1]):
                column = np.uint32(indices[entry])
                row[column] += weight * roots[entry] * factors[column]


@dataclass(frozen=True, eq=False)
class Vectorizer:
    """A view whose features and scales are fitted to the known texts, with no regard to who wrote them."""

    view: FeatureView
    vocabulary: Vocabulary
    factors: np.ndarray
    """One over each feature's scale."""
    typical: np.ndarray
    """The direction of the mean piece, at length 1."""
    names: Namer

    def vectors(self, texts: Sequence[Passage]) -> np.ndarray:
        """Texts by features."""
        ends = np.cumsum([len(text) + 1 for text in texts]) // _WORDS_AT_ONCE
        out = np.zeros((len(texts), len(self.factors)), np.float32)

        def fill(rows: np.ndarray) -> None:
            pieces = [(row, piece) for row in rows for piece in texts[row].pieces(PIECE_WORDS)]
            for start in range(0, len(pieces), _PIECES_AT_ONCE):
                some = pieces[start : start + _PIECES_AT_ONCE]
                counts, _ = self.vocabulary.count(self.view.rewrite(as_texts(piece for _, piece in some).chunk(0)))
                shares = np.array([len(piece) / max(len(texts[row]), 1) for row, piece in some])
                roots, owners = counts.values.astype(np.float32) ** self.view.power, np.array([row for row, _ in some])
                _add_pieces(counts.indptr, counts.indices, roots, self.factors, self.typical, owners, shares, out)
            for row in rows:
                out[row] -= (out[row] @ self.typical) * self.typical

        threads.run(fill, np.split(np.arange(len(texts)), np.flatnonzero(np.diff(ends)) + 1))
        return out


def sample_pieces(known: KnownTexts) -> KnownTexts:
    """Pieces from all over every work, to choose and scale the features by."""
    most = max(_SAMPLED_PIECES // len(known.texts), 1)
    pieces = [text.pieces(PIECE_WORDS) for text in known.texts]
    return known.split([each[:: -(-len(each) // most)] for each in pieces])


def fit_vectorizer(view: FeatureView, pieces: KnownTexts) -> Vectorizer:
    texts = pa.chunked_array([view.rewrite(as_texts(pieces.texts).chunk(0))])
    ngrams = view.ngrams or _fit_frames(texts)
    every, matrix, counted = fit_counts(Counter(ngrams, 2, 2 * _MOST_FEATURES), texts)
    rows = row_numbers(matrix)
    columns = matrix.indices.astype(np.intp)
    values = (matrix.values / np.bincount(rows, matrix.values)[rows]) ** view.power
    # What only one work has is its subject or its characters' names, not its author's habit.
    works, some_work = pieces.works[rows], np.zeros(matrix.width, int)
    some_work[columns] = works
    kept = np.flatnonzero(np.bincount(columns, works != some_work[columns], matrix.width))[:_MOST_FEATURES]
    mean = np.bincount(columns, values, matrix.width) / len(matrix)
    scale = np.ones(matrix.width)
    if view.scale == "max":
        scale[:] = 0
        np.maximum.at(scale, columns, values)
    elif view.scale == "spread":
        variance = np.bincount(columns, values**2, matrix.width) / len(matrix) - mean**2
        scale = np.maximum(variance, 0.01 * mean**2) ** 0.25
    typical = (mean / scale)[kept]
    typical /= np.linalg.norm(typical) + 1e-300
    vocabulary = Vocabulary(ngrams, every.keys[kept])
    factors = (1 / scale[kept]).astype(np.float32)
    return Vectorizer(view, vocabulary, factors, typical.astype(np.float32), lambda some: counted.names(kept[some]))


def _fit_frames(texts: pa.ChunkedArray) -> SentenceFrames:
    found = TOKENS.find(texts.chunk(0))
    return SentenceFrames(mask=Mask.fit(np.split(found.keys, found.starts[1:-1]), _UNMASKED_TOKENS, _MASK_POWER))
