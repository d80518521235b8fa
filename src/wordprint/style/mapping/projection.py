"""Texts as points on a plane, by principal components or by classical multidimensional scaling."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.style.distances import z_scores


@dataclass(frozen=True, eq=False)
class Projection:
    method: Literal["pca", "mds"]
    points: np.ndarray
    """Texts by two axes."""
    explained: tuple[float, float]
    """Each axis's share of the variance."""


def principal_components(percent: np.ndarray) -> Projection:
    """The components are those of the correlation matrix, so that every word weighs the same."""
    scores = z_scores(percent, percent)
    return Projection("pca", *_plane(scores @ scores.T))


def classical_mds(distances: np.ndarray) -> Projection:
    """Torgerson's method, R's cmdscale: the inner products are -d^2 / 2, centred by rows and by columns."""
    products = -(distances**2) / 2
    products -= products.mean(axis=0)
    return Projection("mds", *_plane(products - products.mean(axis=1, keepdims=True)))


def _plane(products: np.ndarray) -> tuple[np.ndarray, tuple[float, float]]:
    values, vectors = np.linalg.eigh(products)
    values = np.maximum(values[::-1], 0)
    points = vectors[:, ::-1][:, :2] * np.sqrt(values[:2])
    # An axis's sign is arbitrary. Pointing it at the farthest text gives the same picture on every machine.
    points *= np.where(points[np.abs(points).argmax(axis=0), [0, 1]] < 0, -1, 1)
    first, second = (values[:2] / max(values.sum(), 1e-300)).tolist()
    return points, (first, second)
