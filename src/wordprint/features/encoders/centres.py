"""Points that stand for the training texts' embeddings without being any one of them."""

import numpy as np

from wordprint.runtime import threads

# No tuning of these constants is recorded, so take them as judgements.
NEIGHBOURS = 3  # The rows averaged into one centre, so that no text's own vector is saved in a model.
_POOL = 12_000  # Neighbours are sought among at most this many rows, which bounds the time.
_ROWS_AT_ONCE = 512
_SAME = 0.999  # Rows with a higher cosine count as copies of one text.


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def centres(vectors: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres of small clusters of unit vectors, in half precision, and the rows in each.

    A cluster is a random row and the nearest rows that differ from it. Clusters may overlap: k-means would leave
    too few to tell labels apart when each label has only a few examples. Its rows may share a group, since drawing
    them from different books cost about a point of accuracy.
    """
    pool = np.random.default_rng(seed).permutation(len(vectors))[:_POOL]
    pool = pool[np.sort(np.unique(vectors[pool].sum(axis=1, dtype=float), return_index=True)[1])]
    if len(pool) < NEIGHBOURS:
        return np.zeros((0, vectors.shape[1]), np.float16), np.zeros((0, NEIGHBOURS), int)
    points, count = vectors[pool], min(most, len(pool))

    def nearest(start: int) -> np.ndarray:
        seeds = np.arange(start, min(start + _ROWS_AT_ONCE, count))
        closeness, members = points[seeds] @ points.T, [seeds]
        closeness[closeness > _SAME] = -2
        for _ in range(NEIGHBOURS - 1):
            closeness[seeds - start, members[-1]] = -3
            members.append(closeness.argmax(axis=1))
        return np.sort(np.stack(members, axis=1), axis=1)

    clusters = threads.run(nearest, range(0, count, _ROWS_AT_ONCE))
    rows = pool[np.unique(np.concatenate(clusters), axis=0)]
    return unit_length(vectors[rows].mean(axis=1)).astype(np.float16), rows
