"""The measured part of an explanation: how far some members' score falls when words are left out.

A short text loses one word at a time. A long one loses whole passages, and the work that is left goes to looking more
closely at those that mattered most. A passage's effect is divided equally among its words.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wordprint.analysis.explain.words import Words
from wordprint.features.encoders.embedding import MOST_CHARACTERS_A_TOKEN, Embedding
from wordprint.model.ensemble import Ensemble
from wordprint.text import buffers

# No tuning of these constants is recorded, so take them as judgements.
# A trial scores the text without some words. There are as many as _MOST_CHARACTERS of scoring allows, within bounds.
MOST_TRIALS = 64
_FEWEST_TRIALS, _MOST_CHARACTERS = 8, 24_000
_PARTS = 4  # A passage that mattered is split into this many parts.


@dataclass(frozen=True, eq=False)
class Measured:
    words: np.ndarray
    """The effect of each word of the original text."""
    constant: float
    """The score of an empty text, times the number of pieces."""
    passage: int
    """The most words that were left out together."""


@dataclass(frozen=True, order=True)
class _Run:
    """Words `start:stop`, all of one piece."""

    piece: int
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def split(self, parts: int) -> list["_Run"]:
        cuts = (self.start + np.arange(parts + 1) * len(self) // parts).tolist()
        return [_Run(self.piece, cuts[part], cuts[part + 1]) for part in range(parts)]


def only(ensemble: Ensemble, members: list[int]) -> Ensemble:
    """These members and what they read, with no bias."""
    kept = [ensemble.members[number] for number in members]
    used = sorted({block.extractor_index for member in kept for block in member.blocks})
    return replace(
        ensemble,
        extractors=tuple(ensemble.extractors[number] for number in used),
        members=tuple(
            replace(
                member,
                blocks=tuple(
                    replace(block, extractor_index=used.index(block.extractor_index)) for block in member.blocks
                ),
            )
            for member in kept
        ),
        blend=replace(ensemble.blend, weights=ensemble.blend.weights[members], bias=0 * ensemble.blend.bias),
    )


def _reach(ensemble: Ensemble) -> int | None:
    """The character past which nothing is read, if there is one."""
    encoders = [each.extractor for each in ensemble.extractors if isinstance(each.extractor, Embedding)]
    if len(encoders) < len(ensemble.extractors):
        return None
    return MOST_CHARACTERS_A_TOKEN * max(encoder.max_tokens for encoder in encoders)


def _without(words: Words, run: _Run) -> str:
    before = words.text[words.firsts[run.piece] : words.starts[run.start]]
    after = words.text[words.ends[run.stop - 1] : words.firsts[run.piece + 1] - 1]
    # The comma of "this,that" must not leave one word behind.
    joins = before[-1:].isalnum() and after[:1].isalnum() and not words.spellings[run.start][0].isalnum()
    return before + " " * joins + after


def measure(
    ensemble: Ensemble, pieces: pa.Array, scores: np.ndarray, original: Words, direction: np.ndarray
) -> Measured:
    """`scores` is the ensemble's logits @ direction for each piece, as it stands."""

    def score(texts: list[str]) -> np.ndarray:
        return ensemble.assess(buffers.from_strings(texts)).logits @ direction

    reach = _reach(ensemble)
    strings = [piece[:reach] for piece in pieces.to_pylist()]
    words = original if strings == [original.text] else Words.of(strings)
    empty = float(score([""])[0])
    effects, passages = np.zeros(len(words)), np.ones(len(words), int)
    waiting: list[tuple[float, _Run]] = []

    def record(run: _Run, effect: float) -> None:
        effects[run.start : run.stop], passages[run.start : run.stop] = effect / len(run), len(run)
        if len(run) > 1:
            heapq.heappush(waiting, (-abs(effect), run))

    bounds = np.searchsorted(words.starts, words.firsts).tolist()
    for piece, whole in enumerate(scores.tolist()):
        if run := _Run(piece, bounds[piece], bounds[piece + 1]):
            record(run, whole - empty)

    trials = int(np.clip(_MOST_CHARACTERS * len(pieces) // (len(words.text) + 1), _FEWEST_TRIALS, MOST_TRIALS))
    all_fit, widest = len(words) <= trials, max(trials // (3 * len(pieces)), _PARTS)
    while waiting and trials > 1:
        run = heapq.heappop(waiting)[1]
        runs = run.split(min(len(run), trials, len(run) if all_fit else widest))
        for part, left in zip(runs, score([_without(words, part) for part in runs]).tolist(), strict=True):
            record(part, scores[run.piece] - left)
        trials, widest = trials - len(runs), _PARTS
    carried = original.carry(effects, words) if len(original) else np.zeros(0)
    return Measured(carried, empty * len(pieces), int(passages.max(initial=1)))
