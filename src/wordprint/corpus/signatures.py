"""Hashes that stand for a text when duplicates are sought.

A fingerprint tells equal texts. A signature estimates the share of their three-word runs that texts have in common,
whatever their case, digits and punctuation. It is one-permutation MinHash with borrowing for empty bins (Shrivastava
and Li, 2014).
"""

import numpy as np
import pyarrow as pa

from wordprint.runtime import spill
from wordprint.runtime.kernels import inline, kernel
from wordprint.text import buffers, cleaning, unicode
from wordprint.text.ngram_items import LETTERS, mix, words

BINS = 32
OWN = 2
"""The bit that marks a bin which was not borrowed. Such bins hold different runs."""

_EMPTY = np.uint64(2**64 - 1)
_NO_RUNS = np.zeros(0, np.uint64)
_SHORT_PART = 15  # A text needs this many runs beside its template, about a sentence, to match another.

Sketch = tuple[np.ndarray, np.ndarray]
"""The fingerprints and the signatures of some texts."""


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
def _runs(text: np.ndarray, table: np.ndarray, hashes: np.ndarray, spans: np.ndarray) -> int:
    """Put the hash of each run in `hashes`, and return how many there are. One or two words are one run."""
    count = words(text, table, np.int64(LETTERS), np.bool_(True), hashes, spans)
    runs = max(count - 2, min(count, 1))
    for first in range(runs):
        hashes[first] = mix(mix(hashes[first], hashes[min(first + 1, count - 1)]), hashes[min(first + 2, count - 1)])
    return runs


@inline
def _among(ascending: np.ndarray, run: np.uint64) -> bool:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < run:
            low = middle + 1
        else:
            high = middle
    return low < len(ascending) and ascending[low] == run


@kernel
def _sign(
    offsets: np.ndarray,
    data: np.ndarray,
    table: np.ndarray,
    ignored: np.ndarray,
    hashes: np.ndarray,
    spans: np.ndarray,
    out: np.ndarray,
    counts: np.ndarray,
) -> None:
    """A text with no runs keeps a signature of zeros. The last text's runs stay at the start of `hashes`."""
    lowest = hashes[-BINS:]
    for row in range(len(out)):
        for place in range(BINS):
            lowest[place] = _EMPTY
        for first in range(_runs(data[offsets[row] : offsets[row + 1]], table, hashes, spans)):
            run = hashes[first]
            if not _among(ignored, run):
                counts[row] += 1
                lowest[run % np.uint64(BINS)] = min(lowest[run % np.uint64(BINS)], run)
        if counts[row]:
            for place in range(BINS):
                source = place
                while lowest[source] == _EMPTY:
                    source = (source + 2 * place + 1) % BINS  # An odd stride visits every bin.
                out[row, place] = lowest[source] >> np.uint64(10) << np.uint64(2) | np.uint64(
                    1 + OWN * (source == place)
                )


def fingerprints(texts: pa.Array) -> np.ndarray:
    """A 64-bit hash of each normalised text. Saved models hold these, so they must never change."""
    out = np.empty(len(texts), np.uint64)
    _fingerprint(*buffers.buffers(texts), out)
    return out


def _signed(chunk: pa.Array, ignored: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The signatures, how many runs each text has, and the runs of the last."""
    offsets, data = buffers.buffers(chunk)
    room = int(np.diff(offsets).max()) + 2 + BINS
    signatures, counts = np.zeros((len(chunk), BINS), np.uint16), np.zeros(len(chunk), np.int64)
    hashes = np.empty(room, np.uint64)
    _sign(offsets, data, unicode.table(), ignored, hashes, np.empty((room, 2), np.int32), signatures, counts)
    spill.release()
    return signatures, counts, hashes[: counts[-1]]


def sketch(chunk: pa.Array) -> Sketch:
    chunk = cleaning.normalize(chunk)
    return fingerprints(chunk), _signed(chunk, _NO_RUNS)[0]


def sketch_without(template: np.ndarray, chunk: pa.Array) -> Sketch:
    """Sketch the texts without a template's sorted runs. A text with only a short part left resembles no other."""
    chunk = cleaning.normalize(chunk)
    signatures, counts, _ = _signed(chunk, template)
    signatures[counts < _SHORT_PART] = 0
    return fingerprints(chunk), signatures


def distinct_runs(chunk: pa.Array) -> list[np.ndarray]:
    """The sorted hashes of each text's runs. It takes one text at a time, so it is for small samples."""
    chunk = cleaning.normalize(chunk)
    return [np.unique(_signed(chunk.slice(row, 1), _NO_RUNS)[2]) for row in range(len(chunk))]
