"""Limited-memory BFGS (Nocedal and Wright, "Numerical Optimization", algorithm 7.4), one evaluation at a time.

The caller evaluates, so that several descents can share one round of the cluster.
"""

from collections import deque

import numpy as np
from scipy.linalg.blas import saxpy

_MEMORY = 6
_ENOUGH_DECREASE = 1e-4
_TOLERANCE, _PATIENCE = 1e-3, 5


class Descent:
    """Evaluate a convex function at `trial` and `tell` the result, until `done`. The answer is `point`.

    It is done when five steps together have lowered the value by less than a thousandth.
    """

    def __init__(self, curvature: np.ndarray) -> None:
        """`curvature` is a guess at the Hessian's diagonal, up to a factor. The start is 0."""
        self.point = self.trial = np.zeros(len(curvature), np.float32)
        self.done = False
        self._inverse = (1 / curvature).astype(np.float32)
        self._values: list[float] = []
        self._gradient = self._direction = self.point
        self._pairs: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
        self._step = self._slope = 0.0

    def tell(self, value: float, gradient: np.ndarray) -> None:
        if self._values and value > self._values[-1] + _ENOUGH_DECREASE * self._step * self._slope:
            # Too far. Go to the lowest point of the parabola through what is known.
            fall = -self._step * self._slope
            self._step *= min(max(fall / (2 * (value - self._values[-1] + fall)), 1e-3), 0.5)
        else:
            self._accept(value, gradient)
        self.trial = self.point + np.float32(self._step) * self._direction
        recent = self._values[-_PATIENCE - 1 :]
        settled = len(recent) > _PATIENCE and recent[0] - recent[-1] < _TOLERANCE * recent[-1]
        self.done = settled or -self._step * self._slope <= 1e-7 * recent[-1]  # Too small a gain for float32 to show.

    def _accept(self, value: float, gradient: np.ndarray) -> None:
        moved, turned = self.trial - self.point, gradient - self._gradient
        if (bend := float(moved @ turned)) > 0:
            self._pairs.append((moved, turned, bend))
        self.point, self._gradient = self.trial, gradient
        self._values.append(value)
        self._direction = self._newton(-gradient)
        self._slope = float(gradient @ self._direction)
        # With no curvature seen yet, the value cannot fall below 0, which bounds the step.
        self._step = 1.0 if self._pairs else value / max(-self._slope, 1e-30) / 10

    def _newton(self, vector: np.ndarray) -> np.ndarray:
        """The estimate of the inverse Hessian, times `vector`, which is overwritten."""
        shares = []
        for moved, turned, bend in reversed(self._pairs):
            shares.append(float(moved @ vector) / bend)
            vector = saxpy(turned, vector, a=-shares[-1])
        vector *= self._inverse
        if self._pairs:
            _, turned, bend = self._pairs[-1]
            vector *= np.float32(bend / float(turned @ (turned * self._inverse)))
        for (moved, turned, bend), share in zip(self._pairs, reversed(shares), strict=True):
            vector = saxpy(moved, vector, a=share - float(turned @ vector) / bend)
        return vector
