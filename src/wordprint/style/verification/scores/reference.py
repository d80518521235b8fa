"""Other people's writing, against which the two sides of a case are scored."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import compress, islice, zip_longest

import numpy as np

from wordprint.features.ngrams.vocabulary import Ngrams
from wordprint.runtime import threads
from wordprint.style.masking import Mask
from wordprint.style.passages import Passage, joined
from wordprint.style.tokens import NUMBER, ngram_keys
from wordprint.style.verification.scores.grammar import Population
from wordprint.style.verification.scores.habits import Habits
from wordprint.style.verification.scores.impostors import Impostors
from wordprint.style.verification.scores.profiles import NgramProfile, profile
from wordprint.style.verification.scores.topics import Topics
from wordprint.style.verification.sides import Sides, as_pieces

_VIEWS = ("masked word pairs", "masked typing", "word pairs", "character 4-grams")
_BY_VIEW = tuple(f"{method}, {view}" for method in ("impostors", "residual") for view in _VIEWS)
SCORES = (*_BY_VIEW, "grammar", "vocabulary", "habits")
"""These scores were chosen on PAN 2014's training cases, news and blogs (docs/benchmarks/verification.md)."""
MASKED_SCORES = np.array([name == "grammar" or "masked" in name for name in SCORES])
"""Which of them never see the words that make up a topic."""

UNMASKED_WORDS = 200
"""The mask keeps punctuation, and this many of the words that most pieces have."""
LEAST_PIECES, _MOST_PIECES = 3, 800
"""The size of a reference. Each view inverts a square matrix with a row for each piece."""
_LEAST_PIECE_WORDS = 25
_PROBE_WORDS, _MOST_PROBES = 200, 6
"""Atypicality is measured on a few stretches of one size, so that it does not grow with the length of a side."""
_UNRELATED_COSINE = 0.01
"""The vocabulary score is ln(1 + cosine / this), which is about the cosine between two unrelated texts."""
_CHARACTERS, _TRIGRAMS = (Ngrams("char", (length, length), lower=False) for length in (4, 3))


@dataclass(frozen=True, eq=False)
class PairScores:
    scores: np.ndarray
    """One for each of SCORES. Higher values speak for one author."""
    wins: float
    """The share of the nearest impostors that the other side beats."""
    wording_gap: float
    """How much further the sides lie from the reference in word pairs than in characters, as a natural logarithm."""
    topic: np.ndarray
    """How close the sides are in topic, by two measures that are at most 1."""
    token_ratios: np.ndarray
    """The grammar model's log10 ratio for each token of the questioned side."""


class Reference:
    """Pieces of text, each with the number of its author. A comparison may exclude some of the authors."""

    def __init__(self, by_author: dict[int, list[Passage]], seed: int) -> None:
        chosen = _choose_pieces(by_author, np.random.default_rng(seed))
        self.pieces, self.authors = [piece for piece, _ in chosen], np.array([author for _, author in chosen])
        self._seed = seed
        self._unmasked = threads.run(lambda view: Impostors(self.pieces, view), (_word_pairs, _characters))
        self.topics = Topics(self.pieces)
        self._set_mask(mask := _fit_mask(self.pieces))
        self._habits = Habits(self.pieces, lambda piece: _habit_ngrams(mask, piece), self.authors, self.topics.cosines)

    def _set_mask(self, mask: Mask) -> None:
        self.mask = mask
        self._population = Population([masked(mask, [piece]) for piece in self.pieces])
        self._masked = Impostors(self.pieces, lambda piece: profile(ngram_keys(masked(mask, [piece]), 2)))
        self._typing = Impostors(self.pieces, lambda piece: profile(_typing(mask, piece)))

    def usable(self, excluded: Collection[int]) -> np.ndarray:
        """Which pieces are by none of these authors."""
        return ~np.isin(self.authors, list(excluded))

    def masked_without(self, excluded: Collection[int]) -> "Reference":
        """The same pieces, with the mask fitted to those that are by none of these authors."""
        if not excluded:
            return self
        other = copy(self)
        mask = _fit_mask(list(compress(self.pieces, self.usable(excluded))))
        if not np.array_equal(mask.kept.keys, self.mask.kept.keys):
            other._set_mask(mask)
        return other

    def compare(self, sides: Sides, excluded: Collection[int]) -> PairScores:
        """No piece by an excluded author serves as an impostor or in a grammar model."""
        usable = self.usable(excluded)
        impostors = self._masked, self._typing, *self._unmasked
        views = [each.compare(sides.known, sides.questioned, usable) for each in impostors]
        vocabulary, topic = self.topics.shared_vocabulary(sides, usable), self.topics.closeness(sides, usable)
        known, questioned = masked(self.mask, sides.known), masked(self.mask, sides.questioned)
        forward = self._population.log_ratios(known, questioned, usable, self._seed)
        backward = self._population.log_ratios(questioned, known, usable, self._seed)
        scores = [*(x.margin for x in views), *(x.residual for x in views), (forward.mean() + backward.mean()) / 2]
        scores += [np.log1p(vocabulary / _UNRELATED_COSINE), self._habits.compare(sides, usable)]
        wins, (*_, words, characters) = float(np.mean([x.wins for x in views])), views
        return PairScores(np.array(scores), wins, words.remoteness - characters.remoteness, topic, forward)

    def atypicality(self, sides: Sides, excluded: Collection[int]) -> np.ndarray:
        """A row for each side, of several measures of how unlike the reference it is."""
        return np.array([self._atypicality(side, self.usable(excluded)) for side in (sides.known, sides.questioned)])

    def _atypicality(self, side: Sequence[Passage], usable: np.ndarray) -> list[float]:
        whole = joined(side)
        size = min(_PROBE_WORDS, len(whole) // 2)
        starts = np.linspace(0, len(whole) - size, min(len(whole) // size, _MOST_PROBES)).astype(int)
        probes = [whole.cut(start, start + size) for start in starts]
        grammar, words, characters = (each.atypicality(probes, usable) for each in (self._masked, *self._unmasked))
        return [grammar.cohesion, words.remoteness, characters.cohesion, characters.remoteness]


def masked(mask: Mask, pieces: Sequence[Passage]) -> np.ndarray:
    """The keys of the pieces' tokens, end to end, after masking."""
    return np.concatenate([mask.apply(piece.tokens.keys, piece.tokens.shapes) for piece in pieces])


def _fit_mask(pieces: Sequence[Passage]) -> Mask:
    """Punctuation is its own shape and so is never hidden. It takes up no room among the kept words."""
    return Mask.fit([piece.tokens.keys[piece.tokens.shapes <= NUMBER] for piece in pieces], UNMASKED_WORDS)


def _typing(mask: Mask, piece: Passage) -> np.ndarray:
    """Masked tokens, alone and in pairs, that also show their capital and whether a space follows: `i`, `I`, `...`."""
    tokens = piece.tokens
    spaced = np.frombuffer(tokens.utf8, np.uint8)[tokens.starts[1:] - 1] <= ord(" ")
    traits = np.column_stack([masked(mask, [piece]), tokens.shapes, spaced.astype(np.uint64)])
    keys = ngram_keys(traits.ravel(), 3)[::3]
    return np.concatenate([keys, ngram_keys(keys, 2)])


def _habit_ngrams(mask: Mask, piece: Passage) -> NgramProfile:
    return profile(np.concatenate([_typing(mask, piece), piece.tokens.keys, _TRIGRAMS.find(piece.as_array()).keys]))


def _word_pairs(piece: Passage) -> NgramProfile:
    return profile(ngram_keys(piece.tokens.keys, 2))


def _characters(piece: Passage) -> NgramProfile:
    return profile(_CHARACTERS.find(piece.as_array()).keys)


def _choose_pieces(by_author: dict[int, list[Passage]], random: np.random.Generator) -> list[tuple[Passage, int]]:
    """Pieces with their authors. If there is more than enough text, the authors take turns to give a piece."""
    shuffled = []
    for author, texts in by_author.items():
        pieces = [piece for piece in as_pieces(texts) if len(piece) >= _LEAST_PIECE_WORDS]
        shuffled.append([(pieces[at], author) for at in random.permutation(len(pieces))])
    turns = zip_longest(*(shuffled[at] for at in random.permutation(len(shuffled))))
    return list(islice((each for turn in turns for each in turn if each), _MOST_PIECES))
