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
from wordprint.text.ngram_items import LETTERS, ascii_steps, ascii_words, is_ascii, mix, words

BINS = 32  # The number of MinHash values in a text's signature.
OWN = 2
"""The bit that marks a bin which was not borrowed. Such bins hold different runs."""

_EMPTY = np.uint64(2**64 - 1)
_NO_RUNS = np.zeros(0, np.uint64)
_SHORT_PART = 15  # A text needs this many runs beside its template, about a sentence, to match another.

Sketch = tuple[np.ndarray, np.ndarray]
"""The fingerprints and the signatures of some texts."""
_Tables = tuple[np.ndarray, np.ndarray]
"""Those of Unicode and of `ascii_words`."""


def _borrowing() -> np.ndarray:
    """By source and bin: the turn at which the bin tries the source, times BINS, plus the source."""
    table, (turns, places) = np.empty((BINS, BINS), np.uint16), np.indices((BINS, BINS))
    sources = (places + turns * (2 * places + 1)) % BINS  # An odd stride visits every bin.
    table[sources, places] = turns * BINS + sources
    return table


_BORROWING = _borrowing()


@inline
def _packed(data: np.ndarray, first: int, count: int) -> np.uint64:
    """Up to eight bytes as a number, with a space for each control character."""
    packed = np.uint64(0)
    for at in range(count):
        packed = packed << np.uint64(8) | np.uint64(max(data[np.uint64(first + at)], 32))
    return packed


@kernel
def _fingerprint(offsets: np.ndarray, data: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        start, stop = offsets[row], offsets[row + 1]
        while start < stop and data[start] <= 32:
            start += 1
        while start < stop and data[stop - 1] <= 32:
            stop -= 1
        state = np.uint64(stop - start)
        for first in range(start, stop - 7, 8):
            state = mix(state, _packed(data, first, 8))
        rest = (stop - start) % 8
        out[row] = mix(state, _packed(data, stop - rest, rest)) if rest else state


@inline
def _runs(text: np.ndarray, tables: _Tables, work: np.ndarray, spans: np.ndarray) -> int:
    """Put the hash of each run in `work[0]`, and return how many there are. One or two words are one run."""
    runs, hashes = work[0], work[1]
    if is_ascii(text):
        count = ascii_words(text, tables[1], hashes, runs)
    else:
        count = words(text, tables[0], np.int64(LETTERS), np.bool_(True), hashes, spans)
    hashes[count] = hashes[count + 1] = hashes[max(count - 1, 0)]
    for first in range(max(count - 2, min(count, 1))):
        runs[first] = mix(mix(hashes[first], hashes[first + 1]), hashes[first + 2])
    return max(count - 2, min(count, 1))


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


@inline
def _fill_bins(lowest: np.ndarray, signature: np.ndarray) -> None:
    """Each bin takes the value of the first filled bin in its own order of borrowing, which starts with itself."""
    for place in range(BINS):
        signature[place] = 0xFFFF
    for source in range(BINS):
        barred = np.uint16(0xFFFF * (lowest[source] == _EMPTY))
        for place in range(len(signature)):
            signature[place] = min(signature[place], np.uint16(_BORROWING[source, place] | barred))
    for place in range(BINS):
        source = signature[place] % BINS
        signature[place] = lowest[source] >> np.uint64(10) << np.uint64(2) | np.uint64(1 + OWN * (source == place))


@kernel
def _sign(
    offsets: np.ndarray,
    data: np.ndarray,
    tables: _Tables,
    ignored: np.ndarray,
    work: np.ndarray,
    spans: np.ndarray,
    out: np.ndarray,
    counts: np.ndarray,
) -> None:
    """A text with no runs keeps a signature of zeros. The last text's runs stay at the start of `work[0]`."""
    lowest = work[1, -BINS:]
    for row in range(len(out)):
        for place in range(BINS):
            lowest[place] = _EMPTY
        count = 0
        for first in range(_runs(data[offsets[row] : offsets[row + 1]], tables, work, spans)):
            run = work[0, first]
            if not len(ignored) or not _among(ignored, run):
                count += 1
                lowest[run % np.uint64(BINS)] = min(lowest[run % np.uint64(BINS)], run)
        counts[row] = count
        if count:
            _fill_bins(lowest, out[row])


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
    tables, work = (unicode.table(), ascii_steps(LETTERS, True)), np.empty((2, room), np.uint64)
    _sign(offsets, data, tables, ignored, work, np.empty((room, 2), np.int32), signatures, counts)
    spill.release()
    return signatures, counts, work[0, : counts[-1]]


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
