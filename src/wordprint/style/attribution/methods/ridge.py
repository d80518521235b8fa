"""Kernel ridge regression on who wrote each row, from which any rows can be taken out exactly with no new fit.

With far more features than rows nearly every row is a support vector, so this is close to a linear SVM.
For A = (K + penalty I)^-1 the dual weights are A Y. Without the rows g, A becomes A - A[:, g] A[g, g]^-1 A[g, :].
"""

from dataclasses import dataclass

import numpy as np

_INTERCEPT = 100.0
"""Adding this to the kernel, which is at most 1, gives an intercept that is hardly penalised."""


@dataclass(frozen=True, eq=False)
class DualSolution:
    dual: np.ndarray
    """Rows by candidates."""
    offsets: np.ndarray

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        return (kernel.astype(float) + _INTERCEPT) @ self.dual - self.offsets


class LeaveOutRidge:
    def __init__(self, kernel: np.ndarray, authors: np.ndarray, penalty: float) -> None:
        self._targets = np.eye(authors.max() + 1)[authors]
        self._inverse = np.linalg.inv(kernel.astype(float) + _INTERCEPT + penalty * np.eye(len(kernel)))
        self._dual = self._inverse @ self._targets

    def without(self, left_out_rows: np.ndarray) -> DualSolution:
        """The fit to all rows but those marked."""
        cross = self._inverse[left_out_rows]
        solved = np.linalg.solve(cross[:, left_out_rows], cross)
        dual = self._dual - solved.T @ self._dual[left_out_rows]
        dual[left_out_rows] = 0
        diagonal = np.diag(self._inverse) - (cross * solved).sum(axis=0)
        targets = self._targets[~left_out_rows]
        return DualSolution(dual, _offsets(targets, targets - dual[~left_out_rows] / diagonal[~left_out_rows, None]))


def _offsets(targets: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """A new text scores higher for whoever has more known text. Each row's score when left out shows by how much.

    The offset is a candidate's mean such score, with all authors weighing the same. Leaving out an author's only row
    shows nothing, so with such an author the mean is over other authors' rows alone. Leaving out the known
    Federalist Papers in turn showed the need for it.
    """
    rows = targets.sum(axis=0)
    present = rows > 0
    by_author = (targets.T @ left_out)[present] / rows[present, None]
    if rows[present].min() > 1:
        return by_author.mean(axis=0)
    if (rows > 1).sum() < 2:
        return present / present.sum()
    counted = ~np.eye(len(rows), dtype=bool)[present] & (rows[present] > 1)[:, None]
    return (by_author * counted).sum(axis=0) / counted.sum(axis=0)
