"""Sums of features by label, which naive Bayes and the choice of features start from."""

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Sparse
from wordprint.runtime.kernels import kernel


@kernel
def _add_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    presence: bool,
    out: np.ndarray,
) -> None:
    for row in rows:
        for label in labels[starts[row] : starts[row + 1]]:
            totals = out[label]
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                totals[np.uint32(indices[entry])] += weights[row] if presence else weights[row] * values[entry]


def _totals(x: Sparse, examples: Examples, lists: tuple[np.ndarray, ...], labels: int, presence: bool) -> np.ndarray:
    out = np.zeros((labels, x.width), np.float32)
    for rows in x.runs(examples.rows):
        _add_rows(*x.arrays, rows, examples.weights, *lists, presence, out)
    return out


def label_totals(x: Sparse, examples: Examples, presence: bool = False) -> np.ndarray:
    """Labels by features: the weighted sum over each label's examples, of the values or of ones."""
    return _totals(x, examples, examples.targets.lists(), len(examples.targets.labels), presence)


def overall_totals(x: Sparse, examples: Examples, presence: bool = False) -> np.ndarray:
    """The same over all examples."""
    return _totals(x, examples, (np.arange(len(x) + 1), np.zeros(len(x), np.int32)), 1, presence)[0]
