"""Other people's writing, against which the two sides of a case are scored."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import compress, islice, zip_longest

import numpy as np

from wordprint.features.vocabulary import Ngrams
from wordprint.runtime import threads
from wordprint.style.verification import sides as passages
from wordprint.style.verification.masking import Mask, common_words
from wordprint.style.verification.scores.grammar import Population
from wordprint.style.verification.scores.impostors import Lineup
from wordprint.style.verification.scores.profiles import NgramProfile, profile
from wordprint.style.verification.sides import Passage
from wordprint.text import buffers

MOST_PIECES = 800
LEAST_PIECES = 3
_LEAST_PIECE_WORDS = 25
_VIEWS = ("masked word pairs", "word pairs", "character 4-grams")
SCORES = (*(f"impostors, {view}" for view in _VIEWS), *(f"residual, {view}" for view in _VIEWS), "grammar")


@dataclass(frozen=True, eq=False)
class Sides:
    """What is compared: each side as pieces."""

    known: list[Passage]
    questioned: list[Passage]

    @property
    def words(self) -> tuple[int, int]:
        return passages.count_words(self.known), passages.count_words(self.questioned)


def prepare(
    known: Sequence[Passage], questioned: Sequence[Passage], most: tuple[int, int] = (passages.MOST_WORDS,) * 2
) -> Sides:
    """Real cases and calibration cases all pass through here, so that they are treated alike."""
    questioned = passages.without_shared(questioned, known)
    return Sides(*(passages.pieces(passages.shorten(*each)) for each in zip((known, questioned), most, strict=True)))


@dataclass(frozen=True, eq=False)
class PairScores:
    scores: np.ndarray
    """One for each of SCORES. Higher speaks for one author."""
    wins: float
    strangeness: np.ndarray
    """A row for each side, of several measures of how unlike the reference it is."""
    wording: float
    """How much further the sides lie from the reference in word pairs than in characters, as a natural logarithm."""
    token_ratios: np.ndarray
    """The grammar model's log10 ratio for each token of the questioned side."""


def _word_pairs(piece: Passage) -> NgramProfile:
    return profile(passages.run_keys(piece.keys, 2))


def _characters(piece: Passage) -> NgramProfile:
    text = buffers.from_buffers(np.array([0, len(piece.raw)]), np.frombuffer(piece.raw, np.uint8))
    return profile(Ngrams("char", (4, 4), lower=False).find(text).keys)


class Reference:
    """Pieces of text, each with the number of its author. A comparison may bar some of the authors."""

    def __init__(self, pieces: Sequence[Passage], authors: np.ndarray, seed: int) -> None:
        self.pieces, self.authors, self._seed = pieces, authors, seed
        self._plain = threads.run(lambda view: Lineup(pieces, view), (_word_pairs, _characters))
        self._use(common_words(pieces))

    def _use(self, mask: Mask) -> None:
        self.mask = mask
        self._population = Population([mask.apply(piece) for piece in self.pieces])
        self._masked = Lineup(self.pieces, lambda piece: profile(passages.run_keys(mask.apply(piece), 2)))

    def usable(self, barred: Collection[int]) -> np.ndarray:
        return ~np.isin(self.authors, list(barred))

    def masked_without(self, barred: Collection[int]) -> "Reference":
        """The same pieces, with these authors given no say in which words are masked."""
        if not barred:
            return self
        other = copy(self)
        mask = common_words(list(compress(self.pieces, self.usable(barred))))
        if not np.array_equal(mask.kept, self.mask.kept):
            other._use(mask)
        return other

    def compare(self, sides: Sides, barred: Collection[int]) -> PairScores:
        """No piece by a barred author serves as an impostor or in a grammar model."""
        usable = self.usable(barred)
        found = [lineup.compare(sides.known, sides.questioned, usable) for lineup in (self._masked, *self._plain)]
        known, questioned = (self.mask.apply(passages.join(side)) for side in (sides.known, sides.questioned))
        forward = self._population.log_ratios(known, questioned, usable, self._seed)
        backward = self._population.log_ratios(questioned, known, usable, self._seed)
        scores = [*(x.margin for x in found), *(x.residual for x in found), (forward.mean() + backward.mean()) / 2]
        strangeness = np.array([self._strangeness(side, usable) for side in (sides.known, sides.questioned)])
        wins, (_, words, characters) = float(np.mean([x.wins for x in found])), found
        return PairScores(np.array(scores), wins, strangeness, words.remoteness - characters.remoteness, forward)

    def _strangeness(self, side: Sequence[Passage], usable: np.ndarray) -> list[float]:
        parts = passages.probes(passages.join(side))
        masked, words, characters = (lineup.strangeness(parts, usable) for lineup in (self._masked, *self._plain))
        return [masked[0], words[1], *characters]


def gather(by_author: dict[int, list[Passage]], seed: int) -> Reference:
    """If there is more than enough text, the authors take turns to give a piece."""
    random = np.random.default_rng(seed)
    hands = []
    for author, texts in by_author.items():
        pieces = [piece for piece in passages.pieces(texts) if piece.words >= _LEAST_PIECE_WORDS]
        hands.append([(pieces[at], author) for at in random.permutation(len(pieces))])
    turns = zip_longest(*(hands[at] for at in random.permutation(len(hands))))
    chosen = list(islice((each for turn in turns for each in turn if each), MOST_PIECES))
    return Reference([piece for piece, _ in chosen], np.array([author for _, author in chosen]), seed)
