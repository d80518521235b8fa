"""The area under the ROC curve."""

import numpy as np


def roc_auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The probability that the score of a positive exceeds that of a negative. A tie counts as a half."""
    negatives = np.sort(negatives)
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / 2 / (len(positives) * len(negatives)))
