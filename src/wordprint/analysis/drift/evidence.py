"""The evidence that the training data lacked the texts of a cluster.

There are three witnesses, and a model may have any of them. Each marks out a region around the cluster, counts the
members and the training texts in it, and gives minus the decimal logarithm of a two-sample binomial p-value. The
regions are chosen with the cluster in view, so the result is a score to hold against a threshold, and no p-value.
"""

import numpy as np

from wordprint.analysis.drift.scored import Scored
from wordprint.analysis.drift.space import Space
from wordprint.model.model import Model

# These were chosen with the constants of topics.py.
_LEAST_GROWTH = 2.5  # A region counts only if it is this many times as crowded as it was in training.
_LEAST_SHARE, _FEWEST_TEXTS = 0.01, 5  # It must also hold this share of the new texts, and this many.
_USUAL = 0.0  # Texts that are less strange than this show how much commoner a known label has become.
_LEVELS = np.arange(0, 3, 0.5)  # The least strangeness of each region of answers.
_MOST_LABELS = (1, 2, 4, 8, None)  # How many of the cluster's commonest answers such a region takes in.


def _surprise(new: np.ndarray, new_rows: float, old: np.ndarray, old_rows: float) -> float:
    """For the most surprising of some regions, that `new` of `new_rows` lie in it but only `old` of `old_rows`."""
    from scipy.special import betainc

    matter = new / new_rows > np.maximum(_LEAST_GROWTH * old / old_rows, _LEAST_SHARE)
    matter &= new >= _FEWEST_TEXTS
    chance = betainc(new[matter], old[matter] + 1, new_rows / (new_rows + old_rows))
    return float(-np.log10(np.min(chance, initial=1) + 1e-99))


def _label_growth(scored: Scored, inside: np.ndarray, rows: np.ndarray) -> float:
    """How much commoner the cluster's labels are than in training, judging by the usual texts among `rows`."""
    model, predicted, labels = scored.model, scored.answers.predicted, len(scored.model.labels) + 1
    usual = rows[scored.strangeness[rows] < _USUAL]
    if held_out := scored.held_out:
        old = np.bincount(held_out.answers.predicted[scored.held_out_strangeness < _USUAL], minlength=labels)
    else:
        old = np.array([*(model.summary.label_counts.get(label, 0) for label in model.labels), 0])
    new, expected = np.bincount(predicted[usual], minlength=labels), (old + 1) / (old + 1).sum() * len(usual)
    return max(float(((new + 1) / (expected + 1))[predicted[inside]].mean()), 1.0)


def _answers(scored: Scored, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For regions of strange texts with the cluster's answers: the members in each, and the share of held-out rows."""
    assert scored.held_out
    given, old = scored.answers.predicted[inside], scored.held_out.answers.predicted
    commonest = np.argsort(-np.bincount(given))[: len(np.unique(given))]
    regions = [(commonest[:most], level) for most in _MOST_LABELS for level in _LEVELS]
    new = [(np.isin(given, labels) & (scored.strangeness[inside] > level)).sum() for labels, level in regions]
    shares = [(np.isin(old, labels) & (scored.held_out_strangeness > level)).mean() for labels, level in regions]
    return np.array(new), np.array(shares)


def _meanings(space: Space, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For two balls around the cluster's mean embedding: the members in each, and the model's centres."""
    own = space.vectors.embeddings[members]
    total = own.sum(axis=0)
    cosines = (own * (total - own)).sum(axis=1) / np.maximum(np.linalg.norm(total - own, axis=1), 1e-9)
    radii, centres = np.quantile(cosines, [0.2, 0.5])[:, None], space.centres @ total / np.linalg.norm(total)
    return (cosines >= radii).sum(axis=1), (centres >= radii).sum(axis=1)


def _trained_on(model: Model) -> float:
    """The effective number of training rows. Each group has its own words, so a few groups lack many common ones."""
    summary = model.summary
    if summary.groups and summary.estimate and model.curve:
        return summary.rows * model.curve.effective_rows / summary.estimate.n
    return summary.rows


def evidence(scored: Scored, rows: np.ndarray, space: Space, members: np.ndarray) -> float:
    """The sum for answers, words and meanings. `space` was fitted to `rows`, among which `members` are places."""
    inside = rows[members]
    # One prolific author is no topic, so members count for less if they come from fewer groups than chance would give.
    weight = min(scored.groups_among(inside) * (1 / len(inside) + 1 / scored.groups_among(rows)), 1)
    n = weight * len(rows) * _label_growth(scored, inside, rows)
    by_answers = by_words = by_meanings = 0.0
    if held_out := scored.held_out:
        new, shares = _answers(scored, inside)
        by_answers = _surprise(new * weight, n, shares * held_out.effective_rows, held_out.effective_rows)
    if np.isfinite(space.ngrams_a_text):
        counts, trained = space.vectors.present[members].sum(axis=0), _trained_on(scored.model)
        longer = max(counts.sum() / len(members) / space.ngrams_a_text, 1)
        everywhere = space.vectors.present.sum(axis=0)
        own = (
            2 * counts > everywhere
        )  # These n-grams are mostly in the cluster, and also mark the texts that it missed.
        new = np.where(own, everywhere, counts)
        by_words = _surprise(new * weight, n * longer, space.rates * trained, trained)
    if len(space.centres):
        new, old = _meanings(space, members)
        by_meanings = _surprise(new * weight, n, old, len(space.centres))
    return by_answers + by_words + by_meanings
