"""Correcting a teacher's answers by those that it gives to texts of like meaning.

A teacher that has few labelled rows often cuts through a cluster of texts that belong together. So a label's odds are
multiplied by how much commoner it is among a text's nearest neighbours than among all texts. Where likeness in meaning
says nothing of the labels, that ratio is near 1 and changes little.
"""

import numpy as np

from wordprint.corpus.target_kinds import softmax
from wordprint.features.encoders.embedding import Embedding
from wordprint.runtime import spill, threads

# On splits of the training file of banking77, these made the answers 2 points more accurate and the student 0.6. They
# did no harm on those of sst2 and questions.
_NEIGHBOURS, _ITERATIONS, _LEAST_RATIO = 10, 3, 0.01
_COMPARED_ROWS = 12_000  # More texts are dealt into sets of this size, so that the time grows only with their number.
_ROWS_AT_ONCE = 512


def nearest(encoder: Embedding, vectors: np.ndarray) -> np.ndarray:
    """For each of the encoder's vectors, the rows of the closest others."""
    found = np.empty((len(vectors), _NEIGHBOURS), np.int32)
    order = np.random.default_rng(0).permutation(len(vectors))
    for rows in map(np.sort, np.array_split(order, -(-len(order) // _COMPARED_ROWS))):
        found[rows] = rows[_nearest_among(encoder.directions(vectors[rows, : encoder.widths[0]]))]
        spill.release()
    return found


def _nearest_among(directions: np.ndarray) -> np.ndarray:
    def of(start: int) -> np.ndarray:
        distances = -directions[start : start + _ROWS_AT_ONCE] @ directions.T
        np.fill_diagonal(distances[:, start:], np.inf)
        return np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS].copy()

    return np.concatenate(threads.run(of, range(0, len(directions), _ROWS_AT_ONCE)))


def smoothed(logits: np.ndarray, neighbours: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The corrected logits of labels that exclude each other. Only the rows that the mask `usable` marks have a say."""
    current = logits
    for _ in range(_ITERATIONS if usable.any() else 0):
        probabilities = softmax(current)
        overall = probabilities[usable].mean(axis=0)
        probabilities[~usable] = overall
        around = sum(probabilities[column] for column in neighbours.T) / np.float32(_NEIGHBOURS)
        current = logits + np.log(around / overall + np.float32(_LEAST_RATIO))
    return current
