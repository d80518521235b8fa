"""Kernel ridge on sentence embeddings that starts from the labels' descriptions and from unlabelled texts.

Two guesses need no labelled row. The first gives a text the label whose description is nearest. In the second, each
label moves from its description toward the texts that fall to it, as in k-means, and neighbouring texts then share
their labels (Zhou et al., 2004). That is the better guess where labels are subjects, and the worse where they are
tones.

A weighted sum of the guesses is the prior mean of a Gaussian process, which is fitted to the labelled rows. Generalised
least squares finds the weights, by how well each guess predicts what the other labelled rows leave unexplained. So
descriptions that say nothing of the labels get no weight, and what remains is kernel ridge as in `ridge.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # Its parts load when they are first used, which spares every other training their import.

from wordprint.corpus.target_kinds import softmax
from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.encoders.centres import unit_length
from wordprint.features.matrix import Matrix
from wordprint.learners.learner import FeatureLearner, Scorer
from wordprint.learners.ridge import Kernel, rbf_kernel
from wordprint.runtime import threads
from wordprint.runtime.limits import load_scipy_blas
from wordprint.runtime.wording import option

# These were chosen on parts of the training files of banking77, questions, sst2, spooky and the French and German
# tweets. Halving or doubling one of them seldom moved accuracy by more than a point.
_CENTRES = 1500
_NEIGHBOURS, _HOPS = 7, 6  # Labels spread to this many nearest texts, this many times.
_ROUNDS, _ANCHOR = 6, 0.5  # The rounds of k-means, and a description's pull beside that of all the label's texts.
_ASSIGNING, _GUESSING = 0.03, 0.1  # The temperatures of the softmax within k-means, and of the one that gives a guess.
_BELIEF = (0.3, 0.7)  # The weights of the two guesses before any row is labelled. They count as much as a row or two.
_PENALTIES = (0.1, 0.3, 1.0)  # Held-out rows choose among these. The middle one serves until there are some.

_JITTER = 1e-3  # Centres that coincide would make their kernel matrix singular.
_ROWS_AT_ONCE = 256  # A thread holds the distances from this many texts to all the others, which take 40 MB.


def _logit_scale(labels: int) -> float:
    """Scores run from about 0 to 1. This scale makes cautious logits of them, for a model that is not calibrated."""
    return 2 + np.log(labels)


def _ridge(x: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    """The function from targets to the weights of ridge regression on x. It solves the smaller of the two systems."""
    dual = len(x) < x.shape[1]
    gram = x @ x.T if dual else x.T @ x
    factor = scipy.linalg.cho_factor(gram + penalty * np.eye(len(gram)))

    def solve(right: np.ndarray) -> np.ndarray:
        return scipy.linalg.cho_solve(factor, right).astype(np.float32)

    return (lambda y: x.T @ solve(y)) if dual else (lambda y: solve(x.T @ y))


def _neighbours(points: np.ndarray) -> "scipy.sparse.csr_array":
    """A matrix that takes each row's mean over its nearest rows, and over the rows to which it is among the nearest."""
    rows, count = len(points), min(_NEIGHBOURS + 1, len(points))

    def nearest(start: int) -> np.ndarray:
        closeness = points[start : start + _ROWS_AT_ONCE] @ points.T
        return np.argpartition(closeness, -count, axis=1)[:, -count:].flatten()

    found = np.concatenate(threads.run(nearest, range(0, rows, _ROWS_AT_ONCE), "Finding similar texts"))
    links = scipy.sparse.csr_array((np.ones(len(found), np.float32), found, np.arange(rows + 1) * count), (rows, rows))
    links = links + links.T
    return scipy.sparse.diags_array(1 / links.sum(axis=1)) @ links


class EmbeddedPool:
    """What all fits on one set of texts and descriptions share. It has seen no row's label."""

    def __init__(self, vectors: np.ndarray, centres: np.ndarray, described: np.ndarray, seed: int) -> None:
        """Find the texts' features, and make the two guesses.

        Args:
            vectors: The texts' embeddings, of length 1.
            centres: Points that stand for the texts without being any one of them. Only these reach a scorer.
            described: The embedding of each label's description, or zeros for a label that has none.
            seed: It decides which of the centres are used.
        """
        load_scipy_blas()
        has = described.any(axis=1)
        points = np.vstack([vectors, described[has]])
        # Encoders differ in how close together they put all texts, so distances are measured against their variance.
        self._gamma = 1 / max(float(points.var(axis=0).sum()), 0.01)
        some = centres[np.random.default_rng(seed).permutation(len(centres))[:_CENTRES]]
        self._centres = np.vstack([some, described[has]]).astype(np.float16)
        exact = unit_length(self._centres.astype(np.float64))
        self._root = scipy.linalg.cholesky(rbf_kernel(exact, exact, self._gamma) + _JITTER * np.eye(len(exact)))
        whitening = scipy.linalg.solve_triangular(self._root, np.eye(len(exact))).astype(np.float32)

        def expand(start: int) -> np.ndarray:
            return rbf_kernel(points[start : start + _ROWS_AT_ONCE], exact.astype(np.float32), self._gamma) @ whitening

        features = np.concatenate(threads.run(expand, range(0, len(points), _ROWS_AT_ONCE)))
        self.features = features[: len(vectors)]
        """The texts' Nystrom features, whose inner products approximate the kernel."""
        self.guesses = np.zeros((len(_BELIEF), len(exact), len(described)), np.float32)
        """The weights that give each guess from those features."""
        if has.any():
            # The descriptions count as labelled rows, for the sake of labels that no text falls to.
            fit, own = _ridge(features, _PENALTIES[1]), np.eye(has.sum(), dtype=np.float32)
            for weights, guess in zip(self.guesses, _guess(vectors, described[has]), strict=True):
                weights[:, has] = fit(np.vstack([guess, own]) - 1 / len(described))

    def fit(self, rows: np.ndarray, examples: Examples, penalty: float) -> Kernel:
        """Learn from the examples. `rows` has the place in the pool of each row of `examples.targets`."""
        labels, roots = len(examples.targets.labels), np.sqrt(examples.weights[examples.rows])[:, None]
        x = roots * self.features[rows[examples.rows]]
        y = roots * (examples.targets.take(examples.rows).has(np.arange(labels)) - np.float32(1 / labels))
        ridge, guessed = _ridge(x, penalty), x @ self.guesses
        # The residual of ridge regression, over the penalty, is the inverse of the rows' covariance times the target.
        residuals = np.stack([each - x @ ridge(each) for each in guessed]).astype(np.float64) / penalty
        root = scipy.linalg.cholesky(np.einsum("arl,brl->ab", residuals, guessed) + np.eye(len(_BELIEF)))
        moments = np.einsum("arl,rl->a", residuals, y) + _BELIEF
        belief = scipy.optimize.nnls(root, scipy.linalg.solve_triangular(root, moments, trans="T"))[0]
        prior = np.tensordot(belief.astype(np.float32), self.guesses, 1)
        weights = scipy.linalg.solve_triangular(self._root, prior + ridge(y - x @ prior))
        scale = _logit_scale(labels)
        bias = np.full(labels, scale * (1 / labels - 0.5), np.float32)
        return Kernel(self._centres, self._gamma, (scale * weights).astype(np.float32), bias)

    def scores(self, scorer: Kernel) -> np.ndarray:
        """A quicker way to the scores that one of this pool's scorers gives all its texts."""
        return self.features @ (self._root @ scorer.weights).astype(np.float32) + scorer.bias

    def plausibility(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What ranks the runners-up for these rows, given their `scores`.

        Below the best label, scores of few answers are mostly noise, so the guess by the nearest description is added.
        On a sample of banking77's training file with 30 to 70 answers, that put the right label among the first three
        for 4 to 6 more in a hundred of the hard texts.
        """
        return scores / _logit_scale(scores.shape[1]) + self.features[rows] @ self.guesses[0]

    def most_informative(self, candidates: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
        """The candidates whose labels would tell most about all the candidates, given the labels of the `known` rows.

        Each in turn is the one that most lowers the total variance of the Gaussian process (Cohn et al., 1996). That
        prefers typical texts to outliers, and passes over those like one that is known or already chosen.
        """
        x, own, penalty = self.features[candidates], self.features[known], _PENALTIES[1]
        covariance = x @ (x.T - _ridge(own, penalty)(own @ x.T))
        chosen: list[int] = []
        for _ in range(min(count, len(candidates))):
            variances = covariance.diagonal() + np.float32(penalty)
            gains = np.einsum("ij,ij->i", covariance, covariance) / variances
            gains[chosen] = -1
            chosen.append(best := int(gains.argmax()))
            covariance -= np.outer(covariance[best], covariance[best] / variances[best])
        return candidates[chosen]


def _guess(vectors: np.ndarray, described: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The texts' probabilities by the nearest description, and by the labels that have moved toward their texts."""
    mean = vectors.mean(axis=0)
    texts, anchors = unit_length(vectors - mean), unit_length(described - mean)
    neighbours, closeness = _neighbours(texts), texts @ anchors.T
    smoothed, means = unit_length(neighbours @ (neighbours @ texts)), anchors
    for _ in range(_ROUNDS):
        totals = softmax(smoothed @ means.T / _ASSIGNING).T @ texts
        # A total is scaled down to length 1 but never up, so that a label with no texts stays where it is.
        means = unit_length(totals / np.linalg.norm(totals, axis=1, keepdims=True).clip(1) + _ANCHOR * anchors)
    shared = softmax(texts @ means.T / _GUESSING)
    for _ in range(_HOPS):
        shared = (shared + neighbours @ shared) / 2
    return softmax((closeness - closeness.mean(axis=0)) / _GUESSING), softmax(shared / _GUESSING)


@dataclass(frozen=True, kw_only=True)
class DescribedRidge(FeatureLearner):
    """It reads one `encoder` block, and is fitted through an `EmbeddedPool`."""

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(f"penalty {penalty:g}" for penalty in _PENALTIES)

    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Scorer]:
        raise SettingError(
            f"A learner of the kind descriptions needs {option('codebook')}, and one encoder block as its features."
        )

    def fit_in_pool(
        self, pool: EmbeddedPool, rows: np.ndarray, examples: Examples, choices: Sequence[int]
    ) -> Iterator[Scorer]:
        return (pool.fit(rows, examples, _PENALTIES[choice]) for choice in choices)
