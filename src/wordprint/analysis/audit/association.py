"""Whether a pattern in the texts, such as a footer, goes with some labels and hardly occurs with the rest."""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.targets import Targets

# These thresholds were checked on the training files of the sets in docs/benchmarks/reasons.md.
FEWEST_ROWS, _FEWEST_OF_A_LABEL = 5, 3  # A pattern must be in this many rows in all, and in this many of each label.
_CONTRAST = 10  # It must be this many times as common with its labels as with the rest.
_PURITY = 0.8  # This share of the rows that have it must belong to those labels.
_EVIDENCE = 10.0  # The log-likelihood ratio must pass this, which the best of thousands of chance patterns does not.
_LEAST_REST = 0.02  # The other labels must hold this share of the rows, or there is nothing to compare with.


@dataclass(frozen=True, eq=False)
class Link:
    labels: tuple[int, ...]
    rows: np.ndarray
    """The rows of those labels that have the pattern."""
    share: float
    elsewhere: float


def _log_likelihood(hits: int, rows: int) -> float:
    return sum(count * np.log(count / rows) for count in (hits, rows - hits) if count)


def stands_out(hits: int, rows: int, other_hits: int, other_rows: int, labels: int = 1) -> bool:
    """Whether hits / rows is far above other_hits / other_rows, and not by chance. Each label chosen costs a nat."""
    few = hits < (_FEWEST_OF_A_LABEL if hits == rows else FEWEST_ROWS)
    if few or other_rows < FEWEST_ROWS or hits * other_rows < _CONTRAST * other_hits * rows:
        return False
    apart = _log_likelihood(hits, rows) + _log_likelihood(other_hits, other_rows)
    return apart - _log_likelihood(hits + other_hits, rows + other_rows) >= _EVIDENCE + labels


def concentrated(targets: Targets, having: np.ndarray, least_rows: np.ndarray) -> bool:
    """A first test for `link`, at a cost that does not grow with the corpus. `least_rows` is for each label."""
    counts = targets.take(having).counts()
    return counts[counts >= np.maximum(least_rows, _FEWEST_OF_A_LABEL)].sum() >= _PURITY * len(having)


def link(targets: Targets, having: np.ndarray, least_share: float, among: np.ndarray | None = None) -> Link | None:
    """The labels that a pattern goes with, if any. It must be in `least_share` of each one's rows.

    `having` lists the rows that have the pattern, and `among` masks those that could have it.
    """
    rest = np.ones(len(targets), bool) if among is None else among.copy()
    total, left, floor = int(rest.sum()), having, least_share
    labels: list[int] = []
    while len(left):
        # A chosen label's rows are removed, so that a label which only shares those rows is not chosen too.
        counts = targets.take(left).counts()
        shares = (counts >= _FEWEST_OF_A_LABEL) * counts / np.maximum(targets.counts(rest), 1)
        if shares.max() < floor:
            break
        floor = max(floor, shares.max() / 4)
        taken = np.flatnonzero(shares >= floor)
        if not targets.kind.exclusive:
            taken = taken[[(shares * counts)[taken].argmax()]]
        labels += taken.tolist()
        rest &= targets.row_sums(np.bincount(taken, minlength=len(counts))) == 0
        left = left[rest[left]]
    hits, others = len(having) - len(left), int(rest.sum())
    if hits < _PURITY * len(having) or others < _LEAST_REST * total:
        return None
    if not stands_out(hits, total - others, len(left), others, len(labels)):
        return None
    return Link(tuple(sorted(labels)), having[~rest[having]], hits / (total - others), len(left) / others)
