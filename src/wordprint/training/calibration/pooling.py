"""Fitting how the pieces of a document add up to one answer."""

import numpy as np

from wordprint.corpus.target_kinds import softmax
from wordprint.corpus.targets import Targets
from wordprint.model.pooling import DocumentPooling

# No tuning of these constants is recorded, so take them as judgements.
_RUNS = (4, 16, 64, 1 << 30)  # New documents may be of any length, so runs of this many pieces are each scored as one.
_CORRELATIONS = np.geomspace(1, 0.01, 15)  # Held-out documents choose among these correlations between pieces.


def fit_pooling(
    unit: str, logits: np.ndarray, truth: Targets, documents: np.ndarray, counts: np.ndarray
) -> DocumentPooling:
    """Choose the correlation between pieces by the log loss of held-out documents, whole and in runs of pieces."""
    shares = (counts + 0.5) / (counts.sum() + 1)
    if not (truth.kind.exclusive and len(truth)):
        return DocumentPooling(unit, 1.0, np.zeros(len(counts)), 0.0)
    order = np.argsort(documents, kind="stable")
    logits, labels = logits[order], truth.values[order]
    _, firsts, numbers = np.unique(documents[order], return_index=True, return_inverse=True)
    places = np.arange(len(order)) - firsts[numbers]
    smoothing = 1 / (len(firsts) + 2)

    def loss(pooling: DocumentPooling) -> float:
        total = 0.0
        for run in _RUNS:
            starts = np.flatnonzero(places % run == 0)
            logs = np.log(softmax(pooling.pool(logits, starts)))
            total -= (
                (1 - smoothing) * logs[np.arange(len(starts)), labels[starts]] + smoothing * logs.mean(axis=1)
            ).mean()
        return total

    return min((DocumentPooling(unit, float(rho), np.log(shares), smoothing) for rho in _CORRELATIONS), key=loss)
