"""Telling a template from a form letter, among sets of near-duplicates.

The variants of a form letter share its label, so a model that has seen one knows them all. A template is wording that
texts of different labels share, such as a form or a long footer. What tells those texts apart is the rest.
"""

import numpy as np

# No tuning of these constants is recorded, so take them as judgements.
_FEWEST_OF_A_LABEL = 5  # Fewer rows of a second label are taken for labelling errors.
_MUCH_OF_A_LABEL = 0.25  # More than a fold's share, so the set could not be held out without starving the label.
_FEWEST_TO_JUDGE = 20  # A set must have more rows than this for its mix of labels to mean anything.
_LITTLE_GAIN = 0.25  # The quarter of the way that `in_templates` describes.
_SAMPLED = 40  # How many texts of a set are read to find its wording.
_COMMON = 0.8  # A run belongs to the wording if this share of those texts has it.


def in_templates(sets: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    """Whether each row's set is a template, given a label number for each row.

    A template has several labels, and either holds much of two of them or says little about a row's label: no label's
    share rises by a quarter of the way from its share of the corpus to 1. With no labels, it is most of the corpus.
    """
    sizes = np.bincount(sets)
    if strata is None or strata.min() == strata.max():
        return (sizes > max(len(sets) / 2, _FEWEST_TO_JUDGE))[sets]
    totals, rows = np.bincount(strata), np.flatnonzero((sizes >= 2 * _FEWEST_OF_A_LABEL)[sets])
    pairs, counts = np.unique(sets[rows] * len(totals) + strata[rows], return_counts=True)
    owners, labels = np.divmod(pairs, len(totals))
    usual = totals[labels] / len(sets)
    telling = counts / sizes[owners] - usual >= _LITTLE_GAIN * (1 - usual)
    present = counts >= _FEWEST_OF_A_LABEL
    much = present & (counts > _MUCH_OF_A_LABEL * totals[labels])

    def labels_that_are(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(owners[chosen], minlength=len(sizes))

    neutral = (sizes > _FEWEST_TO_JUDGE) & (labels_that_are(present) > 1) & (labels_that_are(telling) == 0)
    return (neutral | (labels_that_are(much) > 1))[sets]


def sample(sets: np.ndarray) -> np.ndarray:
    """The sorted positions of up to 40 rows from each set, spread evenly over it."""
    order = np.argsort(sets, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(sets[order])) + 1)
    return np.sort(np.concatenate([own[:: -(-len(own) // _SAMPLED)] for own in members]))


def wording(sets: np.ndarray, runs: list[np.ndarray]) -> np.ndarray:
    """The ascending runs that most texts of some set have, given each text's set and distinct runs."""
    common = []
    for each in np.unique(sets):
        own = [runs[place] for place in np.flatnonzero(sets == each)]
        found, counts = np.unique(np.concatenate(own), return_counts=True)
        common.append(found[counts >= _COMMON * len(own)])
    return np.unique(np.concatenate(common))
