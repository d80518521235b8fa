"""Telling when a case is of another kind than the reference.

Two news reports, set against novels, look like the work of one author. What gives them away is that both lie further
from the reference than the texts of the calibration cases do.

That is not enough in a mixed reference, such as blogs. Its writers are so far apart, mostly in spelling, that a whole
genre fits within their spread. There a case gives itself away by ordinary spelling with unfamiliar wording.
"""

import numpy as np

_MAD_TO_DEVIATION = 1.4826
_SOMEWHAT_ODD, _OUTLYING = 0.5, 3
"""How odd a case may be if it is worded otherwise, and if it is not."""
_OTHER_WORDING = 0.1
"""A natural logarithm, and not a number of deviations, so that a mixed reference excuses no more than a narrow one."""


def _robust(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Medians and spreads, so that a few odd texts in the reference do not widen the norm."""
    centre = np.median(values, axis=0)
    return centre, np.maximum(_MAD_TO_DEVIATION * np.median(np.abs(values - centre), axis=0), 1e-9)


class Norm:
    """Made from the strangeness of the calibration cases, with shape (cases, sides, measures), and their wording.

    Solved cases show for themselves how alike two authors of their kind are, so their wording is not held against a
    case. A background may be of any kind.
    """

    def __init__(self, strangeness: np.ndarray, wording: np.ndarray, by_wording: bool) -> None:
        self._centres, self._spreads = _robust(strangeness.reshape(-1, strangeness.shape[-1]))
        self._centre, self._spread = _robust(self._index(strangeness))
        usual = np.median(wording)
        # In a script with no spaces, four characters are rarer than two words, and are no measure of spelling.
        self._most_wording = usual + _OTHER_WORDING if by_wording and usual > 0 else np.inf

    def _index(self, strangeness: np.ndarray) -> np.ndarray:
        return ((strangeness - self._centres) / self._spreads).mean(axis=-1).min(axis=-1)

    def excludes(self, strangeness: np.ndarray, wording: float) -> bool:
        """Whether what the sides of a case share may be only their kind."""
        return self.oddness(strangeness) > (_SOMEWHAT_ODD if wording > self._most_wording else _OUTLYING)

    def oddness(self, strangeness: np.ndarray) -> float:
        """By how many standard deviations even the more ordinary side of a case is stranger than is usual."""
        return float((self._index(strangeness) - self._centre) / self._spread)
