"""Arrays that are compressed in the model file, without loss."""

import math
import zlib

import numpy as np

MOST_BYTES = 2_000_000_000
"""The most that a compressed array may unpack to. A larger one is stored as it is."""

_FEWEST_BYTES, _SAMPLE_ITEMS = 1024, 16_384
_WORTHWHILE = 0.85  # Hashes, encoders and most real numbers do not shrink to this share, and load faster as they are.


def deflate(array: np.ndarray) -> np.ndarray:
    """All the items' first bytes, then their second bytes and so on, coded by runs and by frequency (Huffman)."""
    packer, planes = zlib.compressobj(strategy=zlib.Z_RLE), array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize)
    parts = [packer.compress(plane.tobytes()) + packer.flush(zlib.Z_BLOCK) for plane in planes.T]
    return np.frombuffer(b"".join([*parts, packer.flush()]), np.uint8)


def shrinks(array: np.ndarray) -> bool:
    """Whether `deflate` is worth its time, judging by a sample from the middle."""
    sample = array.reshape(-1)[max(array.size - _SAMPLE_ITEMS, 0) // 2 :][:_SAMPLE_ITEMS]
    return _FEWEST_BYTES <= array.nbytes <= MOST_BYTES and deflate(sample).nbytes < _WORTHWHILE * sample.nbytes


def inflate(packed: np.ndarray, dtype: str, shape: list[int]) -> np.ndarray:
    kind, unpacker = np.dtype(dtype), zlib.decompressobj()
    if kind.kind not in "biuf" or not 0 < (size := math.prod(shape) * kind.itemsize) <= MOST_BYTES:
        raise ValueError("not an array of numbers")
    try:
        unpacked = unpacker.decompress(packed.data, size + 1)
    except zlib.error as error:
        raise ValueError("not compressed data") from error
    if len(unpacked) != size or not unpacker.eof:
        raise ValueError("not of the stated size")
    planes = np.frombuffer(unpacked, np.uint8).reshape(kind.itemsize, -1)
    return np.stack(list(planes), axis=1).view(kind).reshape(shape)
