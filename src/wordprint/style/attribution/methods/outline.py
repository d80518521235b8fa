"""A text with its words taken out, so that its punctuation, capitals and spacing are left.

"Well, I said that in 1999...  So?" becomes "A, A aa 0... sA?", where the s is a second space.
"""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wordprint.text import buffers, unicode

_SMALL, _CAPITAL, _NUMBER, _SPACE, _LINE_BREAK, _OTHER_SPACE = map(ord, "aA0 ns")
_RUN = re.compile("a(?: a)+")


def outlines(texts: pa.Array, layout: bool) -> pa.Array:
    """Each word becomes `A` or `a` by its first letter, a number `0`, and a run of words in small letters `aa`.

    With `layout`, a line break becomes `n`, and a second space `s`. Without it, all spacing is one space.
    """
    offsets, data = buffers.buffers(texts)
    points = np.frombuffer(data.tobytes().decode().encode("utf-32-le"), np.uint32)
    starts = offsets - np.searchsorted(np.flatnonzero(data & 0xC0 == 0x80), offsets)
    entries = unicode.table()[points]
    kinds = (entries & (1 << unicode.KIND_BITS) - 1).astype(np.uint8)
    kinds[(kinds == unicode.MARK) | (kinds == unicode.UNSPACED)] = unicode.LETTER
    repeats = np.append(False, kinds[1:] == kinds[:-1])
    repeats[starts[starts < len(points)]] = False
    every = (kinds == unicode.SYMBOL) | (layout & (kinds == unicode.SPACE))
    kept = np.flatnonzero((every | ~repeats) & (kinds != unicode.IGNORED) & ~(layout & (points == ord("\r"))))
    points, kinds, starts = points[kept], kinds[kept], np.searchsorted(kept, starts)
    words = np.where(entries[kept] >> unicode.KIND_BITS == points, _SMALL, _CAPITAL)
    spaces = np.where(points == ord("\n"), _LINE_BREAK, np.where(repeats[kept], _OTHER_SPACE, _SPACE))
    marks = np.select(
        [kinds == unicode.LETTER, kinds == unicode.DIGIT, kinds == unicode.SPACE],
        [words, _NUMBER, spaces if layout else _SPACE],
        points,
    )
    whole = marks.astype(np.uint32).tobytes().decode("utf-32-le")
    return buffers.from_strings([_RUN.sub("aa", whole[start:stop]) for start, stop in pairwise(starts.tolist())])
