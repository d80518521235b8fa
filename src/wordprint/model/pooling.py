"""One answer for a document, from a model that was trained on pieces.

The pieces of one document are not independent. With correlation rho between them, m pieces count as
m / (1 + (m - 1) rho), and that many times their mean evidence is added to the log prior.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class DocumentPooling:
    unit: str
    correlation: float
    log_prior: np.ndarray
    smoothing: float
    """The trust that a pooled answer gives up. It is 1 / (held-out documents + 2), by Laplace's rule of succession."""

    def pool(self, logits: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Document i is the pieces from `starts[i]` to the next start."""
        sizes = np.diff(starts, append=len(logits))[:, None]
        evidence = np.add.reduceat(logits - self.log_prior, starts)
        return np.where(sizes == 1, logits[starts], self.log_prior + evidence / (1 + (sizes - 1) * self.correlation))

    def trust(self, trust: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The trust in each document's answer, from the trust in its pieces."""
        documents = np.split(trust, starts[1:])
        return np.array([np.median(each) * (1 - self.smoothing) if len(each) > 1 else each[0] for each in documents])
