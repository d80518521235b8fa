"""Reliability bins and the expected calibration error."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Bin:
    n: int
    confidence: float
    accuracy: float


def reliability(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> tuple[Bin, ...]:
    """Bins of equal count, least confident first. Ties are shuffled, so that the file's order has no effect."""
    shuffled = np.random.default_rng(0).permutation(len(confidence))
    parts = np.array_split(shuffled[np.argsort(confidence[shuffled], kind="stable")], bins)
    return tuple(
        Bin(len(rows), float(confidence[rows].mean()), float(right[rows].mean())) for rows in parts if len(rows)
    )


def calibration_error(bins: tuple[Bin, ...]) -> float:
    """The mean gap between confidence and accuracy."""
    return sum(each.n * abs(each.confidence - each.accuracy) for each in bins) / sum(each.n for each in bins)
