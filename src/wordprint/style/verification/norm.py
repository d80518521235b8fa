"""Telling when a case is of another kind than the reference.

Two news reports, set against novels, look like the work of one author. What gives them away is that both lie further
from the reference than the texts of the calibration cases do.
"""

import numpy as np

_MAD_TO_DEVIATION = 1.4826


def _robust(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Medians and spreads, so that a few odd texts in the reference do not widen the norm."""
    centre = np.median(values, axis=0)
    return centre, np.maximum(_MAD_TO_DEVIATION * np.median(np.abs(values - centre), axis=0), 1e-9)


class Norm:
    """Made from the strangeness of the calibration cases, with shape (cases, sides, measures)."""

    def __init__(self, strangeness: np.ndarray) -> None:
        self._centres, self._spreads = _robust(strangeness.reshape(-1, strangeness.shape[-1]))
        self._centre, self._spread = _robust(self._index(strangeness))

    def _index(self, strangeness: np.ndarray) -> np.ndarray:
        return ((strangeness - self._centres) / self._spreads).mean(axis=-1).min(axis=-1)

    def oddness(self, strangeness: np.ndarray) -> float:
        """By how many standard deviations even the more ordinary side of a case is stranger than is usual."""
        return float((self._index(strangeness) - self._centre) / self._spread)
