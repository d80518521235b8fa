"""One answer for a document, from a model that was trained on pieces.

Pieces of one document are not independent witnesses. With correlation rho between them, m pieces are worth
m / (1 + (m - 1) rho), and that many times their mean evidence is added to the log prior.
"""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.target_kinds import softmax
from wordprint.corpus.targets import Targets

_RUNS = (4, 16, 64, 1 << 30)
_CORRELATIONS = np.geomspace(1, 0.01, 15)


@dataclass(frozen=True, eq=False)
class Pooling:
    unit: str
    correlation: float
    log_prior: np.ndarray
    doubt: float
    """1 / (held-out documents + 2): so few documents cannot show that a whole one is ever surer than this."""

    def pool(self, logits: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Document i is the pieces from `starts[i]` to the next start."""
        sizes = np.diff(starts, append=len(logits))[:, None]
        evidence = np.add.reduceat(logits - self.log_prior, starts)
        return np.where(sizes == 1, logits[starts], self.log_prior + evidence / (1 + (sizes - 1) * self.correlation))

    def trust(self, trusted: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Each document's, from that of its pieces."""
        documents = np.split(trusted, starts[1:])
        return np.array([np.median(each) * (1 - self.doubt) if len(each) > 1 else each[0] for each in documents])


def fit_pooling(unit: str, logits: np.ndarray, truth: Targets, documents: np.ndarray, counts: np.ndarray) -> Pooling:
    """Choose rho by the log loss of held-out documents, whole and in runs of pieces."""
    shares = (counts + 0.5) / (counts.sum() + 1)
    if truth.multi_label or not len(truth):
        return Pooling(unit, 1.0, np.zeros(len(counts)), 0.0)
    order = np.argsort(documents, kind="stable")
    logits, labels = logits[order], truth.values[order]
    _, firsts, numbers = np.unique(documents[order], return_index=True, return_inverse=True)
    places = np.arange(len(order)) - firsts[numbers]
    doubt = 1 / (len(firsts) + 2)

    def loss(pooling: Pooling) -> float:
        total = 0.0
        for run in _RUNS:
            starts = np.flatnonzero(places % run == 0)
            logs = np.log(softmax(pooling.pool(logits, starts)))
            total -= ((1 - doubt) * logs[np.arange(len(starts)), labels[starts]] + doubt * logs.mean(axis=1)).mean()
        return total

    return min((Pooling(unit, float(rho), np.log(shares), doubt) for rho in _CORRELATIONS), key=loss)
