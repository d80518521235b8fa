"""Learners that learn nothing from the text: what any real method must beat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Matrix, Sparse, by_blocks, sparse
from wordprint.learners.learner import FeatureLearner, Scorer

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _scramble(state: np.ndarray) -> np.ndarray:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@dataclass(frozen=True, eq=False)
class Guess(Scorer):
    """The same scores for every text or, with a seed, those plus Gumbel noise: the highest is then a draw from them.

    The noise comes from a hash of the row's features, so a text gets the same guess alone and in a batch.
    """

    log_prior: np.ndarray
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.log_prior.ndim != 1:
            raise ValueError("not a score for each label")

    def _noise(self, block: Sparse) -> np.ndarray:
        entries = _scramble(block.indices.astype(np.uint64) << np.uint64(32) | block.values.view(np.uint32))
        running = np.append(np.zeros(1, np.uint64), np.cumsum(entries, dtype=np.uint64))
        hashes = _scramble(np.diff(running[block.indptr]) + np.uint64((self.seed or 0) % 2**64))
        bits = _scramble(hashes[:, None] + _GOLDEN * np.arange(1, len(self.log_prior) + 1, dtype=np.uint64))
        return -np.log(-np.log(((bits >> np.uint64(12)) + 0.5) / 2**52))

    def scores(self, x: Matrix) -> np.ndarray:
        noise = np.zeros((len(x), 1)) if self.seed is None else np.concatenate(list(by_blocks(self._noise, sparse(x))))
        return (self.log_prior + noise).astype(np.float32)


def _log_prior(examples: Examples) -> np.ndarray:
    counts = examples.targets.counts(examples.weights)
    return np.log(np.maximum(counts, 1e-9) / max(counts.sum(), 1)).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class Majority(FeatureLearner):
    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Guess]:
        # One label must lead clearly, even where several are equally common.
        prior = _log_prior(examples)
        prior[prior.argmax()] += 1e-3
        yield Guess(prior)


@dataclass(frozen=True, kw_only=True)
class Random(FeatureLearner):
    proportional: bool = False
    """Guess each label as often as it occurs, and not all equally often."""

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Guess]:
        prior = _log_prior(examples)
        if not self.proportional:
            prior[examples.targets.counts(examples.weights) > 0] = 0
        yield Guess(prior, examples.seed)
