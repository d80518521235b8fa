"""Kernels that find, look up and count n-grams. An n-gram is known by a 64-bit hash of its units: its key.

A table maps keys to numbers by linear probing, eight slots at a time. The low bits of a key choose its first eight,
which share a cache line. A slot holds the key's top 40 bits and, in the low 24, the number plus one.
"""

import numpy as np

from wordprint.runtime.kernels import first_of_eight, inline, kernel, prefetch
from wordprint.text.ngram_items import CHAR, UNSPACED_BIT, ascii_words, is_ascii, mix, split

MAX_KEYS = 10_000_000
MAX_COUNT = 1 << 24
"""Counts stop here, as adding 1 to a float32 does."""
FULLEST = 0.8
"""The share of a table's slots that may be taken. Beyond it, many look-ups need a second cache line."""
_NUMBER = np.uint64((1 << 24) - 1)
_AHEAD = 128  # How many look-ups ahead memory is asked for. At 32, those of blog_posts took twice as long.
_LINE = np.uint64(8)  # The slots in a cache line.

NgramShape = tuple[int, int, int, int, int]
"""ItemKind, whether to lower-case, and the orders: least, greatest, and greatest in scripts with no spaces."""


def table_of(keys: np.ndarray, capacity: int) -> np.ndarray:
    """A table that numbers these distinct keys, and has room for `capacity`. It starts on a cache line."""
    size = max(1 << int(capacity / FULLEST + 1).bit_length(), 8)
    memory = np.zeros(size + 8, np.uint64)
    slots = memory[-memory.ctypes.data % 64 // 8 :][:size]
    _insert(slots, keys)
    return slots


@inline
def _slot(slots: np.ndarray, key: np.uint64) -> np.uint64:
    """Where the key is, or else the empty slot where it belongs."""
    mask = np.uint64(len(slots) - 8)
    line = key & mask
    place = first_of_eight(slots, line, key, _NUMBER)
    while place == _LINE:
        line = (line + _LINE) & mask
        place = first_of_eight(slots, line, key, _NUMBER)
    return line + place


@inline
def _number(slots: np.ndarray, slot: np.uint64) -> int:
    """The number in a slot; -1 if it is empty."""
    return np.int64(slots[slot] & _NUMBER) - 1  # type: ignore[return-value]


@inline
def _look_ahead(slots: np.ndarray, keys: np.ndarray, at: int) -> None:
    prefetch(slots, np.int64(keys[np.uint64(min(at + _AHEAD, len(keys) - 1))] & np.uint64(len(slots) - 8)))


@kernel
def _insert(slots: np.ndarray, keys: np.ndarray) -> None:
    for at in range(len(keys)):
        _look_ahead(slots, keys, at)
        slots[_slot(slots, keys[at])] = keys[at] & ~_NUMBER | np.uint64(at + 1)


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


@inline
def _lengthen(running: np.ndarray, hashes: np.ndarray, count: int, order: int) -> None:
    """From the hashes of the n-grams one item shorter to those of this order. Those of order 1 are the items'."""
    for first in range(count):
        last = hashes[np.uint64(first + order - 1)]
        longer = mix(running[first], last) & ~UNSPACED_BIT | running[first] & last & UNSPACED_BIT
        running[first] = longer if order > 1 else last


@inline
def _key(hashed: np.uint64) -> np.uint64:
    """The unspaced bit moves to the top, since the low bits choose a slot."""
    return hashed >> np.uint64(1) | hashed << np.uint64(63)


@kernel
def ngram_keys(
    offsets: np.ndarray,
    data: np.ndarray,
    tables: tuple[np.ndarray, np.ndarray],
    shape: NgramShape,
    work: np.ndarray,
    unit_spans: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    spans: np.ndarray,
) -> None:
    """Write every n-gram of text i, order by order, to `keys[starts[i]:starts[i + 1]]`.

    If `spans` has rows, it gets each n-gram's bytes within its text. `tables` are those of Unicode and `ascii_words`.
    """
    unit, lower, least, greatest, greatest_unspaced = shape
    (table, steps), hashes, running = tables, work[0], work[1]
    written = starts[0] = 0
    for row in range(len(offsets) - 1):
        text, unspaced = data[offsets[row] : offsets[row + 1]], np.uint64(0)
        if unit < CHAR and not len(spans) and is_ascii(text):
            items = ascii_words(text, steps, hashes, running)
        else:
            items = split(text, table, unit, lower, hashes, unit_spans)
            for item in range(items):
                unspaced |= hashes[item] & UNSPACED_BIT
        for order in range(1, min(greatest_unspaced if unspaced else greatest, items) + 1):
            count = items - order + 1
            _lengthen(running, hashes, count, order)
            if least <= order <= greatest and not len(spans):  # The usual case, as a loop that can be vectorised.
                for first in range(count):
                    keys[np.uint64(written + first)] = _key(running[first])
                written += count
                continue
            for first in range(count if order >= least else 0):
                if order <= greatest or running[first] & UNSPACED_BIT:
                    keys[np.uint64(written)] = _key(running[first])
                    if len(spans):
                        spans[written, 0], spans[written, 1] = unit_spans[first, 0], unit_spans[first + order - 1, 1]
                    written += 1
        starts[row + 1] = written


@kernel
def count_rows(
    numbers: np.ndarray,
    starts: np.ndarray,
    common: int,
    tallies: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    known: np.ndarray,
) -> None:
    """Turn each row's numbers into sparse counts, in order of first appearance, passing over -1.

    `known` gets the share of the row's numbers that lie from 0 to below `common`.
    `tallies[number + 1]` counts within a row. It may hold anything at the start.
    """
    written = indptr[0] = 0
    for row in range(len(starts) - 1):
        places, hits = range(np.uint64(starts[row]), np.uint64(starts[row + 1])), 0
        for at in places:
            tallies[np.uint32(numbers[at] + 1)] = 0
            hits += int(np.uint32(numbers[at]) < common)  # Unsigned, -1 is the largest.
        tallies[0] = 1
        for at in places:
            # Whether a number is new to its row cannot be predicted, so it is written either way, with no branch.
            indices[np.uint64(written)] = number = numbers[at]
            tally = tallies[np.uint32(number + 1)]
            tallies[np.uint32(number + 1)] = tally + 1
            written += tally == 0
        for entry in range(np.uint64(indptr[row]), np.uint64(written)):
            counts[entry] = min(tallies[np.uint32(indices[entry] + 1)], MAX_COUNT)
        indptr[row + 1], known[row] = written, hits / max(starts[row + 1] - starts[row], 1)
