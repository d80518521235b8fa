"""Splitting rows so that nothing that belongs together stands on both sides.

A split group is a set of rows that always stay together: a set of duplicates, or one of the user's groups, or several
groups that share much of their text.
"""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.corpus.duplicates import components
from wordprint.corpus.targets import Targets, codes
from wordprint.runtime.kernels import kernel

# No tuning of these constants is recorded, so take them as judgements.
_SHARED_TEXT = 0.2  # Two groups merge when this share of the text of one is also in the other.
LATEST_SHARE = 0.2  # A split by time holds out this share of the rows.


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers, in order. A row may be on neither side."""

    train: np.ndarray
    held: np.ndarray


def group_numbers(corpus: Corpus) -> np.ndarray | None:
    """Each row's group number, or -1. None unless some group has several rows."""
    if not corpus.has("group"):
        return None
    numbers, names = codes(corpus.table["group"])
    return numbers if len(names) < (numbers >= 0).sum() else None


def strata(corpus: Corpus) -> np.ndarray:
    """A label number for each row, of a corpus in which rows may have no label."""
    if not corpus.has("label") or corpus.table["label"].null_count == len(corpus):
        return np.zeros(len(corpus), int)
    return Targets.of(corpus.table["label"]).strata() if corpus.multi_label else codes(corpus.table["label"])[0] + 1


def split_groups(
    duplicates: np.ndarray, groups: np.ndarray | None = None, sizes: np.ndarray | None = None
) -> np.ndarray:
    """Number each row's split group, given its set of duplicates, its group (-1 for none) and its text's size.

    Two groups merge when a fifth of the text of one is also in the other. A stray "Yes." does not chain every book
    into one: `hold_out` deals with such rows.
    """
    if groups is None:
        return duplicates
    groups = np.where(groups >= 0, groups, groups.max() + 1 + duplicates).astype(np.int64)
    sizes = np.ones(len(groups)) if sizes is None else sizes
    totals = np.bincount(groups, sizes)
    # Each set of duplicates is credited to the largest group that has it.
    order = np.lexsort((groups, -totals[groups], duplicates))
    homes = groups[order[np.unique(duplicates[order], return_index=True)[1]]][duplicates]
    away = homes != groups
    pairs, pair_of_row = np.unique(groups[away] * len(totals) + homes[away], return_inverse=True)
    guests, hosts = np.divmod(pairs, len(totals))
    merged = np.bincount(pair_of_row, sizes[away], len(pairs)) >= _SHARED_TEXT * totals[guests]
    return np.unique(components(len(totals), guests[merged], hosts[merged])[groups], return_inverse=True)[1]


@kernel
def _assign(
    order: np.ndarray, strata: np.ndarray, sizes: np.ndarray, shares: np.ndarray, filled: np.ndarray, out: np.ndarray
) -> None:
    """Give each group to the fold that most lacks its label. The last row of `filled` counts all labels."""
    for group in order:
        best, least = 0, (np.inf, np.inf)
        for part in range(len(shares)):
            half = sizes[group] / 2
            need = ((filled[strata[group], part] + half) / shares[part], (filled[-1, part] + half) / shares[part])
            if need[0] < least[0] or (need[0] == least[0] and need[1] < least[1]):
                best, least = part, need
        out[group] = best
        filled[strata[group], best] += sizes[group]
        filled[-1, best] += sizes[group]


def assign_folds(group_of_row: np.ndarray, strata: np.ndarray, shares: list[float], seed: int) -> np.ndarray:
    """A fold number for each row. Folds get their `shares` of every stratum, as nearly as whole groups allow."""
    _, first_rows, group_of_row, sizes = np.unique(group_of_row, True, True, True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Large groups go first, so that small ones can even the parts out. Within a factor of two, chance decides.
    order = order[np.argsort(-np.log2(sizes[order]).astype(int), kind="stable")]
    parts = np.empty(len(sizes), np.int64)
    filled = np.zeros((strata.max() + 2, len(shares)))
    _assign(order, strata[first_rows].astype(np.int64), sizes, np.array(shares, float), filled, parts)
    return parts[group_of_row]


def hold_out(held: np.ndarray, duplicates: np.ndarray) -> Split:
    """Hold out the rows that a mask marks, and train on the rest but for any duplicates of those."""
    repeated = np.zeros(duplicates.max() + 1, bool)
    repeated[duplicates[held]] = True
    return Split(np.flatnonzero(~repeated[duplicates]), np.flatnonzero(held))


def latest(times: np.ndarray, group_of_row: np.ndarray, duplicates: np.ndarray) -> Split:
    """Train on the past and hold out the latest fifth, less the rows whose group or text occurs in the past.

    A row with no time counts as past.
    """
    known = np.sort(times[~np.isnan(times)])
    start = known[min(int(len(known) * (1 - LATEST_SHARE)), len(known) - 1)]
    late = times >= start if start > known[0] else times > start
    fresh = late & ~np.isin(group_of_row, group_of_row[~late]) & ~np.isin(duplicates, duplicates[~late])
    return Split(np.flatnonzero(~late), np.flatnonzero(fresh))


def in_order(times: np.ndarray, group_of_row: np.ndarray, shares: list[float], seed: int) -> np.ndarray:
    """A fold number for each row, with later groups in later folds. A group is as late as its first row.

    Ties fall by chance, or a file sorted by label would be cut between labels.
    """
    starts = np.full(group_of_row.max() + 1, np.inf)
    np.minimum.at(starts, group_of_row, np.nan_to_num(times, nan=-np.inf))
    order = np.lexsort((np.random.default_rng(seed).permutation(len(starts)), starts))
    sizes = np.bincount(group_of_row)
    middles = np.empty(len(sizes))
    middles[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) / len(times)
    return np.searchsorted(np.cumsum(shares)[:-1] / sum(shares), middles)[group_of_row]
