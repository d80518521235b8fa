"""Finding equal and nearly equal texts, in time close to linear.

Near-duplicates share about 70% or more of their three-word runs, whatever their case, digits and punctuation. That
share is estimated by one-permutation MinHash with borrowing for empty bins (Shrivastava and Li, 2014), and only texts
that agree on a whole band of bins are compared.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa

from wordprint.runtime import spill, threads
from wordprint.runtime.kernels import inline, kernel
from wordprint.text import buffers, cleaning, unicode
from wordprint.text.units import LETTERS, mix, words

_BINS, _BAND = 32, 4
_BANDS = _BINS // _BAND
_AGREEING_BINS = 23
_EMPTY = np.uint64(2**64 - 1)
_TEMPLATE_ROWS, _TEMPLATE_SHARE = 20, 0.05
_SKETCHES_AT_ONCE = 32
_SORTING_BYTES_A_ROW = 40  # For each band that is being worked on.

Sketch = tuple[np.ndarray, np.ndarray]
"""The fingerprints and the signatures of some texts."""


@dataclass(frozen=True, eq=False)
class Duplicates:
    fingerprints: np.ndarray
    """A 64-bit hash of each text, without the white space around it."""
    sets: np.ndarray
    """A number for each row, from 0, shared by the rows that are equal or nearly equal to it."""


@kernel
def _fingerprint(offsets: np.ndarray, data: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        start, stop = offsets[row], offsets[row + 1]
        while start < stop and data[start] <= 32:
            start += 1
        while start < stop and data[stop - 1] <= 32:
            stop -= 1
        state = np.uint64(stop - start)
        for first in range(start, stop, 8):
            eight = np.uint64(0)
            for at in range(np.uint64(first), np.uint64(min(first + 8, stop))):
                eight = eight << np.uint64(8) | np.uint64(max(data[at], 32))
            state = mix(state, eight)
        out[row] = state


@inline
def _lowest_in_bins(hashes: np.ndarray, count: int, lowest: np.ndarray) -> None:
    for place in range(_BINS):
        lowest[place] = _EMPTY
    for first in range(max(count - 2, 1)):
        run = mix(mix(hashes[first], hashes[min(first + 1, count - 1)]), hashes[min(first + 2, count - 1)])
        lowest[run % np.uint64(_BINS)] = min(lowest[run % np.uint64(_BINS)], run)


@kernel
def _sign(
    offsets: np.ndarray, data: np.ndarray, table: np.ndarray, hashes: np.ndarray, spans: np.ndarray, out: np.ndarray
) -> None:
    """A text with no letters keeps a signature of zeros."""
    lowest = hashes[-_BINS:]
    for row in range(len(out)):
        count = words(data[offsets[row] : offsets[row + 1]], table, np.int64(LETTERS), np.bool_(True), hashes, spans)
        if count:
            _lowest_in_bins(hashes, count, lowest)
            for place in range(_BINS):
                source = place
                while lowest[source] == _EMPTY:
                    source = (source + 2 * place + 1) % _BINS  # An odd stride visits every bin.
                out[row, place] = lowest[source] >> np.uint64(8) | np.uint64(1)


def fingerprints(texts: pa.Array) -> np.ndarray:
    """Of normalised texts. Saved models hold these, so they must never change."""
    out = np.empty(len(texts), np.uint64)
    _fingerprint(*buffers.buffers(texts), out)
    return out


def _sketch(chunk: pa.Array) -> Sketch:
    chunk = cleaning.normalize(chunk)
    offsets, data = buffers.buffers(chunk)
    room = int(np.diff(offsets).max()) + 2 + _BINS
    signatures = np.zeros((len(chunk), _BINS), np.uint16)
    _sign(offsets, data, unicode.table(), np.empty(room, np.uint64), np.empty((room, 2), np.int32), signatures)
    spill.release()
    return fingerprints(chunk), signatures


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
    order = np.argsort(keys)
    ordered = keys[order]
    repeats = ordered[1:] == ordered[:-1]
    rows = np.sort(order[np.append(repeats, False) | np.append(False, repeats)])
    del order, ordered
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return np.stack([rows[:-1], rows[1:]])[:, keys[rows[1:]] == keys[rows[:-1]]]


def _near_pairs(bands: list[np.ndarray], band: int) -> np.ndarray:
    """A band has the bins of each row as one number. Only one is read at a time, since they may be on disk."""
    pairs = _equal_pairs(bands[band])
    pairs = pairs[:, bands[band][pairs[0]] != 0]
    agreeing = np.zeros(pairs.shape[1], np.uint8)
    for each in bands:
        left, right = (each[rows].view(np.uint16) for rows in pairs)
        for place in range(_BAND):
            agreeing += left[place::_BAND] == right[place::_BAND]
        spill.release()
    return pairs[:, agreeing >= _AGREEING_BINS]


def sketch(texts: pa.ChunkedArray) -> list[Sketch]:
    """Chunk by chunk, all that `link` needs of the texts."""
    return threads.run(_sketch, buffers.chunks(texts))


def find(texts: pa.ChunkedArray) -> Duplicates:
    return link(threads.stream(_sketch, list(buffers.chunks(texts))))


def _gathered(sketches: Iterator[Sketch]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The fingerprints, and each band of the signatures."""
    prints, bands = [], [spill.Column(np.uint64, abreast=_BANDS) for _ in range(_BANDS)]
    while some := list(islice(sketches, _SKETCHES_AT_ONCE)):
        own, signatures = (np.concatenate(part) for part in zip(*some, strict=True))
        prints.append(own)
        for band, keys in zip(bands, signatures.view(np.uint64).T, strict=True):
            band.append(keys)
    return np.concatenate(prints), [band.finish() for band in bands]


def link(sketches: Iterable[Sketch]) -> Duplicates:
    prints, bands = _gathered(iter(sketches))
    rows = len(prints)
    equal = components(rows, *_equal_pairs(prints))
    sets = equal.copy()
    with spill.threads_that_fit(_SORTING_BYTES_A_ROW * rows):
        for pairs in threads.stream(partial(_near_pairs, bands), range(_BANDS)):
            _join(sets, *np.ascontiguousarray(pairs))
    del bands
    # A large share of the corpus that is all alike is a form letter: new texts will follow it too.
    template = np.bincount(sets, minlength=rows)[sets] > max(_TEMPLATE_ROWS, _TEMPLATE_SHARE * rows)
    sets = np.where(template, equal, sets)
    # Each set is named by its lowest row, so counting those rows numbers the sets with no sort.
    return Duplicates(prints, (np.cumsum(sets == np.arange(rows)) - 1)[sets])
