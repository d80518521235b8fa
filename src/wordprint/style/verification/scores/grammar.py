"""LambdaG (Nini and others, arXiv 2403.08462): how much better one side's language model predicts the other side
than models of the same size drawn from the reference do. It sees only masked text.
"""

from collections.abc import Sequence

import numpy as np

from wordprint.runtime.kernels import inline, kernel
from wordprint.text.ngram_items import mix

# docs/benchmarks/verification.md says which data the scores and their calibration were chosen on.
ORDER = 3
"""The language models are of trigrams."""
MODELS = 12
"""How many models are drawn from the reference for each comparison."""
_DISCOUNT = 0.75
"""The customary discount of Kneser-Ney smoothing."""
_UNSEEN = 1 / 256
"""The base probability of a token: uniform over about as many types as masked text has."""
_SNIPPET = 50
"""A sample of the reference is made of runs of this many tokens."""
_ROOT, _TAKEN = np.uint64(0x243F6A8885A308D3), np.uint64(1 << 63)
"""The hash of the empty context, and the bit that marks a slot of the table as in use."""


@inline
def _place(slots: np.ndarray, key: np.uint64) -> np.uint64:
    """Where the key is, or else the empty slot where it belongs."""
    mask = np.uint64(len(slots) - 1)
    place = key & mask
    while slots[place] and slots[place] != key | _TAKEN:
        place = (place + np.uint64(1)) & mask
    return place


@inline
def _claim(slots: np.ndarray, key: np.uint64) -> np.uint64:
    place = _place(slots, key)
    slots[place] = key | _TAKEN
    return place


@kernel
def _learn(tokens: np.ndarray, slots: np.ndarray, counts: np.ndarray, contexts: np.ndarray) -> None:
    """Count each n-gram, and each context's tokens and types. Lower orders get Kneser-Ney's continuation counts."""
    contexts[0] = _ROOT
    for at in range(len(tokens)):
        longest = min(ORDER - 1, at)
        for back in range(1, longest + 1):
            contexts[back] = mix(contexts[back - 1], tokens[at - back])
        for back in range(longest, -1, -1):
            gram, context = _claim(slots, mix(~contexts[back], tokens[at])), _claim(slots, contexts[back])
            counts[gram, 0] += 1
            counts[context, 0] += 1
            if counts[gram, 0] > 1:
                break
            counts[context, 1] += 1


@kernel
def _predict(tokens: np.ndarray, slots: np.ndarray, counts: np.ndarray, out: np.ndarray) -> None:
    """Interpolated Kneser-Ney: P(w | c) = (max(n(c w) - D, 0) + D types(c) P(w | c less its first token)) / n(c)."""
    for at in range(len(tokens)):
        probability, key = _UNSEEN, _ROOT
        for back in range(min(ORDER - 1, at) + 1):
            if back:
                key = mix(key, tokens[at - back])
            context = _place(slots, key)
            if not slots[context]:
                break
            seen = counts[_place(slots, mix(~key, tokens[at])), 0]
            probability = (max(seen - _DISCOUNT, 0.0) + _DISCOUNT * counts[context, 1] * probability) / counts[
                context, 0
            ]
        out[at] = probability


def log_probabilities(training: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """log10 of each token's probability under a model of `training`."""
    room = 1 << (2 * ORDER * len(training)).bit_length()
    slots, counts, out = np.zeros(room, np.uint64), np.zeros((room, 2), np.int32), np.empty(len(tokens))
    _learn(training, slots, counts, np.empty(ORDER, np.uint64))
    _predict(tokens, slots, counts, out)
    return np.log10(out)


class Population:
    """The masked reference pieces, from which models of writers in general are drawn."""

    def __init__(self, pieces: Sequence[np.ndarray]) -> None:
        self._tokens, self._sizes = np.concatenate(pieces), np.array([*map(len, pieces)])
        self._firsts = np.cumsum(self._sizes) - self._sizes

    def _draw(self, size: int, usable: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw snippets, so that no sentence boundaries are needed. One that runs off its piece wraps round."""
        pieces = random.choice(np.flatnonzero(usable), (-(-size // _SNIPPET), 1))
        places = (random.integers(self._sizes[pieces]) + np.arange(_SNIPPET)) % self._sizes[pieces]
        return self._tokens[self._firsts[pieces] + places].ravel()[:size]

    def log_ratios(self, training: np.ndarray, tokens: np.ndarray, usable: np.ndarray, seed: int) -> np.ndarray:
        """For each token, log10 P(token | training) less the mean of log10 P(token | a sample of the reference)."""
        random = np.random.default_rng(seed)
        rivals = [log_probabilities(self._draw(len(training), usable, random), tokens) for _ in range(MODELS)]
        return log_probabilities(training, tokens) - np.mean(rivals, axis=0)
