"""The small convex problem behind blending and calibration.

    logits[row, label] = sum over m of weight[m] * scores[m, row, label] + bias[label]

Weights are not negative. The loss is the log loss of a softmax, or of a sigmoid for each label where a text can have
several, plus Gaussian priors. Targets are pulled in from 0 and 1 as in Platt scaling, so that a handful of rows that
are all right cannot claim certainty. It is solved by Newton's method with an active set.
"""

from dataclasses import dataclass

import numpy as np

_MOST_STEPS = 30
_CLOSE_ENOUGH = 0.05  # In nats, summed over all rows.
_FULL_HESSIAN_LABELS = 400


def link(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    """Probabilities."""
    if multi_label:
        return 1 / (1 + np.exp(-np.maximum(logits, -60)))
    raised = np.exp(np.maximum(logits - _across(np.maximum, logits), -60))
    return raised / _across(np.add, raised)


def _across(operation: np.ufunc, table: np.ndarray) -> np.ndarray:
    """A reduction along the last axis, kept as a column. NumPy's own is very slow on a short axis."""
    if table.shape[-1] > 8:
        return operation.reduce(table, axis=-1, keepdims=True)
    total = table[..., :1].copy()
    for column in range(1, table.shape[-1]):
        operation(total, table[..., column : column + 1], out=total)
    return total


@dataclass(frozen=True, eq=False)
class Problem:
    scores: np.ndarray
    """float32, members by rows by labels."""
    truth: np.ndarray
    """Booleans, rows by labels."""
    worth: np.ndarray
    """What each row counts for, as a column."""
    multi_label: bool
    centre: np.ndarray
    """The prior's mean, for the weights and then the biases."""
    stiffness: np.ndarray
    """One over the prior's variance, likewise."""

    def solve(self) -> np.ndarray:
        """The weights followed by the biases."""
        members, _, labels = self.scores.shape
        doubt = np.float32(1 / (self.worth.sum() + 2))
        other = doubt / labels if self.multi_label else doubt / max(labels - 1, 1)
        goal = np.where(self.truth, 1 - doubt, other).astype(np.float32)
        point = self.centre
        loss, probabilities = self._loss(point, goal)
        for _ in range(_MOST_STEPS):
            slope, curvature = self._derivatives(point, probabilities, goal)
            free = np.append((point[:members] > 0) | (slope[:members] < 0), np.ones(labels, bool))
            step = self._direction(slope, curvature, free)
            while (stuck := free[:members] & (point[:members] <= 0) & (step[:members] < 0)).any():
                free[:members] &= ~stuck
                step = self._direction(slope, curvature, free)
            if -slope @ step < 2 * _CLOSE_ENOUGH:
                break
            for size in 0.5 ** np.arange(20):
                moved = point + size * step
                moved[:members] = np.maximum(moved[:members], 0)
                lower, probabilities = self._loss(moved, goal)
                if lower < loss:
                    break
            else:
                break
            point, loss = moved, lower
        return point

    def _loss(self, point: np.ndarray, goal: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = np.split(point.astype(np.float32), [len(self.scores)])
        logits = np.tensordot(weights, self.scores, 1) + bias
        if self.multi_label:
            normaliser = np.maximum(logits, 0) + np.log1p(np.exp(-np.minimum(np.abs(logits), 60)))
            probabilities = np.exp(np.maximum(logits - normaliser, -60))
        else:
            logits -= _across(np.maximum, logits)
            probabilities = np.exp(np.maximum(logits, -60))
            total = _across(np.add, probabilities)
            probabilities /= total
            normaliser = np.log(total)
        fit = (self.worth * (_across(np.add, normaliser) - _across(np.add, goal * logits))).sum(dtype=float)
        return float(fit + self.stiffness @ (point - self.centre) ** 2 / 2), probabilities

    def _derivatives(
        self, point: np.ndarray, p: np.ndarray, goal: np.ndarray
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        """The gradient, and the Hessian's blocks: weights by weights, weights by biases, biases by biases."""
        members, rows, labels = self.scores.shape
        ones, errors = np.ones(rows, np.float32), (p - goal) * self.worth
        slope = np.append(self.scores.reshape(members, -1) @ errors.ravel(), ones @ errors)
        mass = p * self.worth
        variance = mass * (1 - p)
        centred = self.scores if self.multi_label else self.scores - np.einsum("mrk,rk->mr", self.scores, p)[..., None]
        weighted = centred * (variance if self.multi_label else mass)
        own = weighted.reshape(members, -1) @ centred.reshape(members, -1).T + np.diag(self.stiffness[:members])
        biases = ones @ variance + self.stiffness[members:]
        if not self.multi_label and labels <= _FULL_HESSIAN_LABELS:
            biases = np.diag(ones @ mass + self.stiffness[members:]) - mass.T @ p
        return slope + self.stiffness * (point - self.centre), (own, ones @ weighted, biases)

    @staticmethod
    def _direction(slope: np.ndarray, curvature: tuple[np.ndarray, ...], free: np.ndarray) -> np.ndarray:
        """Newton's step for the free weights, with the biases eliminated first."""
        own, mixed, biases = curvature
        members = np.flatnonzero(free[: len(own)])
        sides = np.column_stack([mixed[members].T, slope[len(own) :]])
        solved = sides / biases[:, None] if biases.ndim == 1 else np.linalg.solve(biases, sides)
        reduced = own[np.ix_(members, members)] - mixed[members] @ solved[:, :-1]
        step = np.zeros(len(slope))
        step[members] = np.linalg.solve(reduced, mixed[members] @ solved[:, -1] - slope[members])
        step[len(own) :] = -solved[:, -1] - solved[:, :-1] @ step[members]
        return step
