"""The ensemble's four views of a text, each a vector that does not grow with the text's length.

A text is cut into pieces of about 500 words. A piece is z = sqrt(frequency) / scale, less its component along the
typical piece, at length 1. A text is the mean of its pieces.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.features.block import Namer
from wordprint.features.matrix import Sparse
from wordprint.features.vocabulary import Counter, Found, Ngrams, Vocabulary
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel
from wordprint.style.attribution.known import Known
from wordprint.style.passages import Passage, as_texts

PIECE_WORDS = 500
_SURVEYED_PIECES = 700
_MOST_FEATURES = 50_000
_FRAME_WORDS = 160
_WORDS_AT_ONCE = 40_000
_TOKENS, _CASED_TOKENS = Ngrams("word", (1, 1)), Ngrams("word", (1, 1), lower=False)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class FeatureView:
    name: str
    ngrams: Ngrams | None
    """None for `Frames`, which depend on the known texts."""
    scale: Literal["max", "spread", "none"]
    """A feature's largest value, the square root of its standard deviation, or 1."""
    penalty: float
    weight: float
    """Views with few effective features score more widely, and get less, so that none drowns the others."""


VIEWS = (
    FeatureView("words", Ngrams("word", (1, 2)), "max", 0.05, 1.4),
    FeatureView("characters", Ngrams("char", (2, 5), lower=False), "max", 0.05, 1.4),
    FeatureView("punctuation and word lengths", Ngrams("masked", (2, 6), lower=False), "none", 0.4, 0.7),
    FeatureView("sentence frames", None, "spread", 0.1, 0.5),
)


@dataclass(frozen=True, eq=False)
class Frames(Ngrams):
    """Runs of one to three tokens in which all but the most widespread are alike, save for a capital letter.

    What is left is grammar and punctuation: "Of the x, which" (Stamatatos's text distortion, on words).
    """

    common: Vocabulary | None = None

    def find(self, texts: pa.Array, spans: bool = False) -> Found:
        assert self.common is not None and not spans
        found = _TOKENS.find(texts)
        tokens = 2 * self.common.columns(found.keys) + 3 + (found.keys != _CASED_TOKENS.find(texts).keys)
        ends = np.repeat(found.starts[1:], np.diff(found.starts))
        runs, run = np.empty((len(tokens), 3), np.uint64), np.zeros(len(tokens), np.uint64)
        for order in range(3):
            following = np.where(np.arange(len(tokens)) + order < ends, np.roll(tokens, -order), 0)
            run = (run + following.astype(np.uint64)) * _ODD
            runs[:, order] = run = run ^ run >> np.uint64(29)
        return Found(runs.ravel(), 3 * found.starts, found.spans)


@kernel
def _add_pieces(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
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
            value = np.sqrt(counts[entry]) * factors[column]
            squares += value * value
            along += value * typical[column]
        if squares - along * along > 1e-4 * squares:
            weight = np.float32(shares[piece] / np.sqrt(squares - along * along))
            for entry in range(indptr[piece], indptr[piece + 1]):
                column = np.uint32(indices[entry])
                row[column] += weight * np.sqrt(counts[entry]) * factors[column]


@dataclass(frozen=True, eq=False)
class Space:
    """A view, with features and scale taken from the known texts. It knows nothing of who wrote them."""

    vocabulary: Vocabulary
    factors: np.ndarray
    typical: np.ndarray
    names: Namer

    def vectors(self, texts: Sequence[Passage]) -> np.ndarray:
        """Texts by features."""
        ends = np.cumsum([len(text) + 1 for text in texts]) // _WORDS_AT_ONCE
        out = np.zeros((len(texts), len(self.factors)), np.float32)

        def fill(rows: np.ndarray) -> None:
            pieces = [(row, piece) for row in rows for piece in texts[row].pieces(PIECE_WORDS)]
            for start in range(0, len(pieces), 200):
                some = pieces[start : start + 200]
                counts, _ = self.vocabulary.count(as_texts(piece for _, piece in some).chunk(0))
                shares = np.array([len(piece) / max(len(texts[row]), 1) for row, piece in some])
                _add_pieces(*counts.arrays, self.factors, self.typical, np.array([row for row, _ in some]), shares, out)
            for row in rows:
                out[row] -= (out[row] @ self.typical) * self.typical

        threads.run(fill, np.split(np.arange(len(texts)), np.flatnonzero(np.diff(ends)) + 1))
        return out


def survey(known: Known) -> Known:
    """Pieces from all over every work, to choose and scale the features by."""
    most = max(_SURVEYED_PIECES // len(known.texts), 1)
    pieces = [text.pieces(PIECE_WORDS) for text in known.texts]
    return known.split([each[:: -(-len(each) // most)] for each in pieces])


def fit_space(view: FeatureView, pieces: Known) -> Space:
    texts = as_texts(pieces.texts)
    ngrams = view.ngrams or Frames(common=_widespread(texts))
    counted = Counter(ngrams, 2, 2 * _MOST_FEATURES).fit(texts)
    matrix = counted.features.matrix
    assert isinstance(matrix, Sparse) and isinstance(counted.extractor, Vocabulary)
    rows = np.repeat(np.arange(len(matrix)), np.diff(matrix.indptr))
    columns = matrix.indices.astype(np.intp)
    values = np.sqrt(matrix.values / np.bincount(rows, matrix.values)[rows])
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
    vocabulary = Vocabulary(ngrams, counted.extractor.keys[kept])
    factors = (1 / scale[kept]).astype(np.float32)
    return Space(vocabulary, factors, typical.astype(np.float32), lambda some: counted.names(kept[some]))


def _widespread(texts: pa.ChunkedArray) -> Vocabulary:
    """The tokens with the greatest sum of count^(1/4) over the pieces: frequent, and not in a few pieces only."""
    counted = Counter(_TOKENS).fit(texts)
    matrix = counted.features.matrix
    assert isinstance(matrix, Sparse) and isinstance(counted.extractor, Vocabulary)
    spread = np.bincount(matrix.indices, matrix.values**0.25, matrix.width)
    keys = counted.extractor.keys
    return Vocabulary(_TOKENS, keys[np.lexsort((keys, -spread))[:_FRAME_WORDS]])
