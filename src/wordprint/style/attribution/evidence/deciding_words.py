"""The words that decided between the first two candidates, with how often each side uses them."""

from collections.abc import Sequence

import numpy as np

from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.method import AttributionMethod
from wordprint.style.attribution.results import DecidingWord
from wordprint.style.frequencies import count
from wordprint.style.passages import Passage, as_texts

_MOST_WORDS = 12


def deciding_words(
    known: KnownTexts, method: AttributionMethod, texts: Sequence[Passage], works: np.ndarray, scores: np.ndarray
) -> list[tuple[DecidingWord, ...]]:
    pairs = np.argsort(-scores, axis=1, kind="stable")[:, :2]
    contributions = method.contributions(texts, works, pairs, _MOST_WORDS)
    keys = np.unique(np.concatenate([each.vocabulary.keys for each in contributions]))
    used, whole = Vocabulary(contributions[0].vocabulary.ngrams, keys), known.joined()
    counts, sizes = count(used, as_texts(whole.texts))[0], np.array([len(text) for text in whole.texts])
    found = []
    for text, work, pair, contribution in zip(texts, works, pairs, contributions, strict=True):
        sides = (whole.authors == pair[:, None]) & (whole.works != work)
        theirs = sides @ counts[:, used.columns(contribution.vocabulary.keys)] / (sides @ sizes)[:, None]
        rates = 1000 * np.vstack([count(contribution.vocabulary, as_texts([text]))[0] / len(text), theirs])
        rows = zip(contribution.names, contribution.weights.tolist(), *rates.tolist(), strict=True)
        found.append(tuple(DecidingWord(*row) for row in rows))
    return found
