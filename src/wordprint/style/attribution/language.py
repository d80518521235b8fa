"""Noticing a questioned text that is not in the known texts' language. The methods would rank it all the same."""

from collections.abc import Sequence

import numpy as np

from wordprint.style import passages
from wordprint.style.frequencies import WordList, most_frequent
from wordprint.style.passages import Passage

# No tuning of these constants is recorded, so take them as judgements.
_COMMONEST = WordList(100)
_MOST_USUAL = 50
"""A cap on the percentage that those words make up. A short known text consists of little else, unlike any other."""
_LEAST_SHARE, _FEWEST_WORDS = 0.25, 50
"""A text of this many words or more must use them at least this much, relative to the known texts."""
_SAMPLE_WORDS = 5000  # The commonest words are found in this much of each known text.


def in_another_language(known: Sequence[Passage], texts: Sequence[Passage]) -> np.ndarray:
    """Which texts use the known texts' commonest words under a quarter as much as those do."""
    counted = most_frequent(passages.as_texts(text.samples(_SAMPLE_WORDS, 1)[0] for text in known), _COMMONEST)
    usual = min(100 * counted.counts.sum() / counted.totals.sum(), _MOST_USUAL)
    theirs = counted.transform(passages.as_texts(texts))
    return (theirs.percent.sum(axis=1) < _LEAST_SHARE * usual) & (theirs.totals >= _FEWEST_WORDS)
