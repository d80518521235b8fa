"""Texts as Arrow strings: cut into chunks for threads, and opened up for kernels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wordprint.runtime import spill

# A chunk's n-grams fit in the processor's cache. Large chunks took a tenth less time on blog_posts, so they are used
# where there are still enough of them to share among threads.
_CHUNK_BYTES, _LARGE_CHUNK_BYTES, _ENOUGH_CHUNKS = 1 << 18, 1 << 19, 32
_ROW_BYTES = 32  # What a row costs beside its text, so that a chunk of empty texts has an end.


def from_strings(texts: Sequence[str | None]) -> pa.Array:
    """With None as an empty text. Built from buffers, because `pa.array` imports pandas wherever that is installed."""
    try:
        encoded = [text.encode() if text else b"" for text in texts]
    except UnicodeEncodeError:  # Half of a surrogate pair, as in a tweet cut short in JSON.
        encoded = [(x or "").encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode() for x in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return from_buffers(offsets, np.frombuffer(b"".join(encoded), np.uint8))


def from_buffers(offsets: np.ndarray, data: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def buffers(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Views of a large_string array: text i is `data[offsets[i]:offsets[i + 1]]`, and `offsets[0]` is 0."""
    _, raw_offsets, raw_data = texts.buffers()
    offsets = np.frombuffer(raw_offsets, np.int64, len(texts) + 1, 8 * texts.offset) if len(texts) else np.zeros(1, int)
    data = np.frombuffer(raw_data or b"", np.uint8)[offsets[0] : offsets[-1]]
    data.flags.writeable = False  # Numba would compile twice for buffers that differ in this.
    return offsets - offsets[0], data


def lengths(texts: pa.ChunkedArray) -> np.ndarray:
    """Each text's size in bytes."""
    return np.concatenate([np.zeros(0, np.int64), *(np.diff(buffers(chunk)[0]) for chunk in texts.chunks)])


def size(texts: pa.Array) -> int:
    """The bytes of all the texts."""
    if not len(texts):
        return 0
    offsets = memoryview(texts.buffers()[1]).cast("B")[8 * texts.offset : 8 * (texts.offset + len(texts) + 1)].cast("q")
    return offsets[-1] - offsets[0]


def runs(texts: pa.Array, most: int) -> Iterator[tuple[int, pa.Array]]:
    """Runs of whole texts of up to `most` bytes, each with its first row. A longer text is a run by itself."""
    offsets, start = buffers(texts)[0], 0
    while start < len(texts):
        stop = max(start + 1, int(np.searchsorted(offsets, offsets[start] + most, "right")) - 1)
        yield start, texts.slice(start, stop - start)
        start = stop


def chunks(texts: pa.ChunkedArray) -> Iterator[pa.Array]:
    """Runs of whole texts of about equal size. The cuts depend on the texts alone, not on how they were read."""
    ends = np.cumsum(lengths(texts) + _ROW_BYTES)
    if not len(ends):
        return
    most = _LARGE_CHUNK_BYTES if ends[-1] >= _ENOUGH_CHUNKS * _LARGE_CHUNK_BYTES else _CHUNK_BYTES
    marks = np.linspace(0, ends[-1], ends[-1] // most + 1, endpoint=False)
    cuts = sorted({0, len(ends), *np.searchsorted(ends, marks).tolist()})
    for start, stop in pairwise(cuts):
        run = texts.slice(start, stop - start)
        yield run.chunk(0) if run.num_chunks == 1 else pa.concat_arrays(run.chunks)


def stored(pieces: Iterable[pa.Array], expected_bytes: int = 0) -> pa.ChunkedArray:
    """The texts in memory or, if that is short, mapped from disk."""
    data, all_offsets = spill.Column(np.uint8, expected_bytes), []
    for piece in pieces:
        offsets, raw = buffers(piece)
        data.append(raw)
        all_offsets.append(offsets)
    kept = data.finish_in_pieces()
    if len(kept) < len(all_offsets):
        all_offsets = [np.cumsum(np.concatenate([[0], *map(np.diff, all_offsets)]))]
    return pa.chunked_array(map(from_buffers, all_offsets, kept), pa.large_string())


def to_numpy(numbers: pa.Array | pa.ChunkedArray, dtype: type) -> np.ndarray:
    """A column of numbers with no nulls. Arrow's own conversion imports pandas too."""
    parts = numbers.chunks if isinstance(numbers, pa.ChunkedArray) else [numbers]
    return np.concatenate([np.zeros(0, dtype), *(np.from_dlpack(part) for part in parts if len(part))], dtype=dtype)
