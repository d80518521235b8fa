"""Noticing a questioned text that is not in the known texts' language. Scores rank the candidates even for that."""

from collections.abc import Sequence

import numpy as np

from wordprint.style import passages
from wordprint.style.frequencies import WordList, tally
from wordprint.style.passages import Passage

_COMMONEST = WordList(100)
_MOST_USUAL = 50
"""In percent. A little known text is mostly its own commonest words, and no other text could come near that."""
_LEAST = 0.25
_FEWEST_WORDS = 50
_SAMPLE_WORDS = 5000


def foreign(known: Sequence[Passage], texts: Sequence[Passage]) -> np.ndarray:
    """Which texts use the known texts' commonest words under a quarter as much as those do."""
    counted = tally(passages.as_texts(text.samples(_SAMPLE_WORDS, 1)[0] for text in known), _COMMONEST)
    usual = min(100 * counted.counts.sum() / counted.totals.sum(), _MOST_USUAL)
    theirs = counted.of(passages.as_texts(texts))
    return (theirs.percent.sum(axis=1) < _LEAST * usual) & (theirs.totals >= _FEWEST_WORDS)
