"""Telling when a case is of another genre than the reference.

Two news reports, set against novels, look like the work of one author. What gives them away is that both lie further
from the reference than the texts of the calibration cases do.

That is not enough in a mixed reference, such as blogs. Its writers are so far apart, mostly in spelling, that a whole
genre fits within their spread. There a case gives itself away by ordinary spelling with unfamiliar wording.

The limits were set on news, novels and blogs against backgrounds of each other (docs/benchmarks/verification.md).
"""

import numpy as np

_MAD_TO_DEVIATION = 1.4826
"""The standard deviation of a normal distribution, in median absolute deviations."""
UNUSUAL_Z = 2
"""Above this z-score, a finding of one author gets a note."""
_MAX_Z, _MAX_Z_IF_WORDED_OTHERWISE = 3, 0.5
"""Above this z-score, a finding of one author is withheld. The limit is lower if the wording is unfamiliar too."""
_UNFAMILIAR_WORDING = 0.1
"""How far a case's wording gap may exceed the median one, which is about 10%.

It is a natural logarithm, and not a z-score, so that a mixed reference excuses no more than a narrow one.
"""


def _median_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """These are robust, so that a few odd texts in the reference do not widen what counts as usual."""
    centre = np.median(values, axis=0)
    return centre, np.maximum(_MAD_TO_DEVIATION * np.median(np.abs(values - centre), axis=0), 1e-9)


class GenreCheck:
    """Fitted to the calibration cases' atypicality, with shape (cases, sides, measures), and their wording gaps.

    Solved cases show for themselves how alike two authors of their genre are, so they are not checked `by_wording`.
    A background may be of any genre.
    """

    def __init__(self, atypicality: np.ndarray, wording_gaps: np.ndarray, by_wording: bool) -> None:
        self._centres, self._spreads = _median_and_spread(atypicality.reshape(-1, atypicality.shape[-1]))
        self._centre, self._spread = _median_and_spread(self._combined(atypicality))
        usual = np.median(wording_gaps)
        # In a script with no spaces, four characters are rarer than two words, and are no measure of spelling.
        self._max_gap = usual + _UNFAMILIAR_WORDING if by_wording and usual > 0 else np.inf

    def _combined(self, atypicality: np.ndarray) -> np.ndarray:
        """The mean of the standardised measures, for the more typical side of each case."""
        return ((atypicality - self._centres) / self._spreads).mean(axis=-1).min(axis=-1)

    def z_score(self, atypicality: np.ndarray) -> float:
        """By how many standard deviations even the more typical side of a case is less typical than is usual."""
        return float((self._combined(atypicality) - self._centre) / self._spread)

    def rejects(self, atypicality: np.ndarray, wording_gap: float) -> bool:
        """Whether what the sides of a case share may be only their genre."""
        return self.z_score(atypicality) > (_MAX_Z_IF_WORDED_OTHERWISE if wording_gap > self._max_gap else _MAX_Z)
