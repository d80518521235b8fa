"""Finding equal and nearly equal texts, in time close to linear.

Two texts are near-duplicates if they share about 70% of their three-word runs. Names in a short letter spoil more runs
than that, so three or more texts are also variants of one letter if about 40% of the runs of each, and a sentence at
least, are wording that most of them have. Only texts whose signatures agree on a whole band of bins are compared.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays, signatures, templates
from wordprint.corpus.signatures import BINS, OWN, Sketch
from wordprint.corpus.signatures import fingerprints as fingerprints
from wordprint.runtime import spill, threads
from wordprint.runtime.kernels import kernel
from wordprint.text import buffers

# No tuning of these constants is recorded, so take them as judgements.
_BAND = 4  # Bins in a band. Four of 16 bits are compared as one 64-bit number.
_BANDS = BINS // _BAND
_AGREEING_BINS = 23  # Of 32, for the 70% above.
_FEWEST_VARIANTS = 3  # A form letter has at least this many variants.
_WORDING_BINS = 12  # Of 32, for the 40% above.
_WORDING_RUNS = 7  # Distinct shared runs, which make a sentence of nine words.
_SKETCHES_AT_ONCE = 32
_ODD = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by it makes the high bits of a key depend on all the others.
_SORTING_BYTES_A_ROW = 40  # For each band that is being worked on.

Visit = Callable[[Callable[[pa.Array], Any], np.ndarray], Iterable[Any]]
"""Gives a function's result for each chunk of the texts of some ascending rows, wherever those texts are."""


@dataclass(frozen=True, eq=False)
class Duplicates:
    fingerprints: np.ndarray
    """A 64-bit hash of each text, without the white space around it."""
    sets: np.ndarray
    """A number for each row, from 0, shared by the rows that are equal or nearly equal to it."""


@kernel
def _join(parents: np.ndarray, lefts: np.ndarray, rights: np.ndarray) -> None:
    """Union-find in which the lowest member is the root. Afterwards every parent is a root."""
    for pair in range(len(lefts)):
        left, right = lefts[pair], rights[pair]
        while parents[left] != left:
            parents[left] = parents[parents[left]]
            left = parents[left]
        while parents[right] != right:
            parents[right] = parents[parents[right]]
            right = parents[right]
        parents[max(left, right)] = min(left, right)
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]


def components(size: int, lefts: np.ndarray, rights: np.ndarray) -> np.ndarray:
    """For each of `size` items, the lowest item that a chain of pairs links it to."""
    parents = np.arange(size)
    _join(parents, lefts.astype(np.int64), rights.astype(np.int64))
    return parents


def _equal_pairs(keys: np.ndarray) -> np.ndarray:
    """Each row paired with the previous row of the same key, as an array of shape (2, pairs)."""
    # A plain sort is five times as fast as argsort. So the row number takes the place of a hashed key's low bits,
    # and only the rows that agree on the rest are ordered by their whole keys.
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = keys * _ODD & ~low | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    repeats = packed[1:] ^ packed[:-1] <= low
    rows = (packed[np.append(repeats, False) | np.append(False, repeats)] & low).view(np.int64)
    del packed
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return np.stack([rows[:-1], rows[1:]])[:, keys[rows[1:]] == keys[rows[:-1]]]


def _near_pairs(bands: list[np.ndarray], band: int) -> np.ndarray:
    """The near-duplicate pairs that agree on this band. Bands are read one at a time, since they may be on disk."""
    pairs = _equal_pairs(bands[band])
    pairs = pairs[:, bands[band][pairs[0]] != 0]
    agreeing = np.zeros(pairs.shape[1], np.uint8)
    for each in bands:
        left, right = (each[rows].view(np.uint16) for rows in pairs)
        for place in range(_BAND):
            agreeing += left[place::_BAND] == right[place::_BAND]
        spill.release()
    return pairs[:, agreeing >= _AGREEING_BINS]


@kernel
def _count_wording(starts: np.ndarray, bins: np.ndarray, agreeing: np.ndarray, runs: np.ndarray) -> None:
    """Count the bins in which each row has the value of most rows of its bucket, by Boyer and Moore's majority vote."""
    for bucket in range(len(starts) - 1):
        rows = range(starts[bucket], starts[bucket + 1])
        for place in range(_BAND):
            value, lead, votes = 0, 0, 0
            for row in rows:
                value = bins[row, place] if lead == 0 else value
                lead += 1 if bins[row, place] == value else -1
            for row in rows:
                votes += bins[row, place] == value
            if 2 * votes > len(rows):
                for row in rows:
                    agreeing[row] += bins[row, place] == value
                    runs[row] += bins[row, place] == value and value & OWN != 0


def _crowded(keys: np.ndarray) -> np.ndarray:
    """Whether each of these ascending keys occurs often enough for a form letter."""
    sizes = np.diff(_starts(keys))
    return np.repeat(sizes >= _FEWEST_VARIANTS, sizes)


def _starts(keys: np.ndarray) -> np.ndarray:
    """Where each stretch of equal keys starts, and where the last ends."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))[: len(keys) + 1]


def _own_bins(bands: list[np.ndarray]) -> np.ndarray:
    """How many of each row's bins hold a run of their own."""
    counts, marks = np.zeros(len(bands[0]), np.uint8), np.full(_BAND, OWN, np.uint16).view(np.uint64)
    for each in bands:
        counts += np.bitwise_count(each & marks)
        spill.release()
    return counts


def _variant_pairs(bands: list[np.ndarray], eligible: np.ndarray, half: int) -> np.ndarray:
    """Rows that agree on half a band form a bucket, and are compared with the wording that most of the bucket has."""
    keys = bands[half // 2].view(np.uint32)[half % 2 :: 2]
    # With the row number in the low half, one plain sort both orders the rows and says which they are.
    packed = np.flatnonzero(eligible).view(np.uint64)
    packed |= keys[packed.view(np.int64)].astype(np.uint64) << np.uint64(32)
    packed.sort()
    rows, keys = packed.view(np.uint32).reshape(-1, 2).T
    crowded = _crowded(keys)
    rows, keys = rows[crowded].astype(np.int64), keys[crowded]
    del packed
    starts, (agreeing, runs) = _starts(keys), np.zeros((2, len(rows)), np.uint8)
    for each in bands:
        _count_wording(starts, each[rows].view(np.uint16).reshape(-1, _BAND), agreeing, runs)
        spill.release()
    alike = np.flatnonzero((agreeing >= _WORDING_BINS) & (runs >= _WORDING_RUNS))
    alike = alike[_crowded(keys[alike])]
    return np.stack([rows[alike[:-1]], rows[alike[1:]]])[:, keys[alike[1:]] == keys[alike[:-1]]]


def _gathered(sketches: Iterator[Sketch]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The fingerprints, and each band of the signatures."""
    prints, bands = [], [spill.Column(np.uint64, side_by_side=_BANDS) for _ in range(_BANDS)]
    while some := list(islice(sketches, _SKETCHES_AT_ONCE)):
        own, bins = (np.concatenate(part) for part in zip(*some, strict=True))
        prints.append(own)
        for band, keys in zip(bands, bins.view(np.uint64).T, strict=True):
            band.append(keys)
    return np.concatenate(prints), [band.finish() for band in bands]


def _linked(sketches: Iterable[Sketch]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: its fingerprint, the lowest row that equals it, and the lowest row of its set."""
    prints, bands = _gathered(iter(sketches))
    rows = len(prints)
    equal = components(rows, *_equal_pairs(prints))
    sets = equal.copy()
    searches = [partial(_near_pairs, bands, band) for band in range(_BANDS)]
    eligible = (equal == np.arange(rows)) & (_own_bins(bands) >= _WORDING_RUNS)  # The rest are copies, or too short.
    searches += [partial(_variant_pairs, bands, eligible, half) for half in range(2 * _BANDS)]
    with spill.threads_that_fit(_SORTING_BYTES_A_ROW * rows):
        for pairs in threads.stream(lambda search: search(), searches):
            _join(sets, *np.ascontiguousarray(pairs))
    return prints, equal, sets


def link(sketches: Iterable[Sketch], strata: np.ndarray | None, visit: Visit) -> Duplicates:
    """`strata` has a label number for each row. The rows of a template are compared again without its wording."""
    prints, equal, sets = _linked(sketches)
    rows = np.flatnonzero(templates.in_templates(sets, strata))
    if len(rows):
        sample = rows[templates.sample(sets[rows])]
        runs = [own for chunk in visit(signatures.distinct_runs, sample) for own in chunk]
        without = partial(signatures.sketch_without, templates.wording(sets[sample], runs))
        sets[rows] = rows[_linked(visit(without, rows))[2]]
        # What still mixes labels is a chain of texts that each resemble the next.
        sets = np.where(templates.in_templates(sets, strata), equal, sets)
    # Each set is named by its lowest row, so counting those rows numbers the sets with no sort.
    return Duplicates(prints, (np.cumsum(sets == np.arange(len(sets))) - 1)[sets])


def on_chunks(texts: pa.ChunkedArray, function: Callable[[pa.Array], Any], rows: np.ndarray) -> Iterator[Any]:
    """The `Visit` for texts that are in this process."""
    start = 0
    for chunk in buffers.chunks(texts):
        first, last = np.searchsorted(rows, [start, start + len(chunk)])
        if last > first:
            yield function(chunk.take(arrays.numbers(rows[first:last] - start)))
        start += len(chunk)


def find(texts: pa.ChunkedArray, strata: np.ndarray | None = None) -> Duplicates:
    """Put equal and nearly equal texts into sets. `strata` has a label number for each row, if there are labels."""
    return link(threads.stream(signatures.sketch, list(buffers.chunks(texts))), strata, partial(on_chunks, texts))
