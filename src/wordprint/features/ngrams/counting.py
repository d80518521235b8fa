"""Kernels that find, look up and count n-grams. An n-gram is known by a 64-bit hash of its units: its key.

A table maps keys to numbers by linear probing. The low bits of a key choose its slot. The slot holds the key's top
40 bits and, in the low 24, the number plus one, so that a look-up touches one cache line.
"""

import numpy as np

from wordprint.runtime.kernels import inline, kernel, prefetch
from wordprint.text.ngram_items import UNSPACED_BIT, mix, split

MAX_KEYS = 10_000_000
_NUMBER = np.uint64((1 << 24) - 1)
_AHEAD = 16

NgramShape = tuple[int, int, int, int, int]
"""ItemKind, whether to lower-case, and the orders: least, greatest, and greatest in scripts with no spaces."""


def new_table(capacity: int) -> np.ndarray:
    """Slots for this many keys, at most two thirds full."""
    return np.zeros(1 << (capacity + capacity // 2 + 1).bit_length(), np.uint64)


@inline
def _slot(slots: np.ndarray, key: np.uint64) -> np.uint64:
    """Where the key is, or else the empty slot where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot] and (slots[slot] ^ key) > _NUMBER:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inline
def _number(slots: np.ndarray, slot: np.uint64) -> int:
    """The number in a slot; -1 if it is empty."""
    return np.int64(slots[slot] & _NUMBER) - 1  # type: ignore[return-value]


@inline
def _look_ahead(slots: np.ndarray, keys: np.ndarray, at: int) -> None:
    prefetch(slots, np.int64(keys[np.uint64(min(at + _AHEAD, len(keys) - 1))] & np.uint64(len(slots) - 1)))


@kernel
def number_keys(slots: np.ndarray, keys: np.ndarray, distinct: np.ndarray, known: int, numbers: np.ndarray) -> int:
    """Give each key its number. New keys join `distinct[:known]` until that is full, and get -1 after.

    Returns how many keys are now known.
    """
    for at in range(len(keys)):
        _look_ahead(slots, keys, at)
        slot = _slot(slots, keys[at])
        if not slots[slot] and known < len(distinct):
            distinct[known] = keys[at]
            known += 1
            slots[slot] = keys[at] & ~_NUMBER | np.uint64(known)
        numbers[at] = _number(slots, slot)
    return known


@kernel
def tally_rows(numbers: np.ndarray, starts: np.ndarray, first_row: int, tallies: np.ndarray) -> None:
    """`tallies[number]` is how many rows have the number, and the last of them plus one."""
    for row in range(len(starts) - 1):
        mark = first_row + row + 1
        for at in range(starts[row], starts[row + 1]):
            prefetch(tallies, 2 * np.int64(numbers[np.uint64(min(at + _AHEAD, len(numbers) - 1))]))
            number = numbers[np.uint64(at)]
            if number >= 0:
                tallies[np.uint64(number), 0] += tallies[np.uint64(number), 1] != mark
                tallies[np.uint64(number), 1] = mark


@kernel
def find_keys(slots: np.ndarray, keys: np.ndarray, numbers: np.ndarray) -> None:
    """Each key's number, or -1."""
    for at in range(len(keys)):
        _look_ahead(slots, keys, at)
        numbers[at] = _number(slots, _slot(slots, keys[at]))


@kernel
def renumber(numbers: np.ndarray, new: np.ndarray) -> None:
    """numbers = new[numbers], in place."""
    for at in range(len(numbers)):
        prefetch(new, np.int64(numbers[np.uint64(min(at + 2 * _AHEAD, len(numbers) - 1))]))
        numbers[at] = new[numbers[at]]


@kernel
def ngram_keys(
    offsets: np.ndarray,
    data: np.ndarray,
    table: np.ndarray,
    shape: NgramShape,
    work: np.ndarray,
    unit_spans: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    spans: np.ndarray,
) -> None:
    """Write every n-gram of text i, order by order, to `keys[starts[i]:starts[i + 1]]`.

    If `spans` has rows, it gets each n-gram's bytes within its text.
    """
    unit, lower, least, greatest, greatest_unspaced = shape
    hashes, running = work[0], work[1]
    written = starts[0] = 0
    for row in range(len(offsets) - 1):
        count = split(data[offsets[row] : offsets[row + 1]], table, unit, lower, hashes, unit_spans)
        unspaced = np.uint64(0)
        for first in range(count):
            running[first] = hashes[first]
            unspaced |= hashes[first] & UNSPACED_BIT
        for order in range(1, (greatest_unspaced if unspaced else greatest) + 1):
            for first in range(count - order + 1):
                key = running[first]
                if order > 1:
                    last = hashes[np.uint64(first + order - 1)]
                    key = running[first] = mix(key, last) & ~UNSPACED_BIT | key & last & UNSPACED_BIT
                if order >= least and (order <= greatest or key & UNSPACED_BIT):
                    keys[np.uint64(written)] = key >> np.uint64(1) | key << np.uint64(63)
                    if len(spans):
                        spans[written, 0], spans[written, 1] = unit_spans[first, 0], unit_spans[first + order - 1, 1]
                    written += 1
        starts[row + 1] = written


@kernel
def count_rows(
    numbers: np.ndarray,
    starts: np.ndarray,
    common: int,
    places: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    known: np.ndarray,
) -> None:
    """Turn each row's numbers into sparse counts, in order of first appearance, passing over -1.

    `known` gets the share of the row's numbers that lie from 0 to below `common`.
    `places[number]` is where the number was last written. It needs no clearing: a stale place fails the check.
    """
    written = indptr[0] = 0
    for row in range(len(starts) - 1):
        first, hits = written, 0
        for at in range(starts[row], starts[row + 1]):
            prefetch(places, np.int64(numbers[np.uint64(min(at + _AHEAD, len(numbers) - 1))]))
            number = numbers[np.uint64(at)]
            if number < 0:
                continue
            hits += number < common
            # Whether a number is new to its row cannot be predicted, so it is written either way, with no branch.
            indices[np.uint64(written)], counts[np.uint64(written)] = number, 0
            into_row = np.uint64(np.int64(places[np.uint64(number)]) - first)  # Before the row, this wraps round.
            place = np.uint64(first) + min(into_row, np.uint64(written - first))
            same = 0 - (indices[place] == number)
            chosen = np.int64(place) & same | written & ~same
            places[np.uint64(number)] = chosen
            counts[np.uint64(chosen)] += 1
            written += chosen == written
        indptr[row + 1], known[row] = written, hits / max(starts[row + 1] - starts[row], 1)
