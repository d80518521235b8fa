"""Evening out an edition's typography, so that it cannot pass for an author's style.

Every form becomes its typewriter form: `"` for quotation marks of any kind, `'` for apostrophes, `--` with no
spaces for a dash, `...` for an ellipsis, one plain space for any run of spaces, and no underscores for italics.
No word is joined to another or split. Each rule shortens the UTF-8 or keeps its length, so the passes work in place.

`even_all` is the cleaning step of classifiers, so saved models depend on what it does. Authorship goes further, with
`even_dialogue`.
"""

import numpy as np
import pyarrow as pa
from numba import int64, njit, uint64

from wordprint.runtime.kernels import kernel
from wordprint.text import buffers

_SWAPS = {
    "“”„‟«»‹›": '"',
    "‘’‚‛`´": "'",
    "—―⸺⸻": "--",
    "‐‑‒–": "-",
    "…": "...",
    "\t\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f": " ",
    "\xad\u2060\ufeff": "",
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
    "ﬅﬆ": "st",
    "œ": "oe",
    "Œ": "OE",
    "ſ": "s",
}
_DIALOGUE_SWAPS = _SWAPS | {"‒–−─": "--", "「」『』": '"'}
_NEWLINE, _SPACE, _HYPHEN, _DOT, _UNDERSCORE, _SINGLE, _DOUBLE = b"\n -._'\""
_OPEN_GUILLEMET, _CLOSE_GUILLEMET = map(ord, "«»")
_DROPPED = 0xFF  # Never in UTF-8.

# What a byte can be. Any byte of a character beyond ASCII counts as part of a word.
_WORD, _SMALL, _BEFORE_OPENING, _STARTS_PHRASE, _ENDS_PHRASE, _CONTINUES_NAME = 1, 2, 4, 8, 16, 32
_CLOSES, _ENDS_SENTENCE = 64, 128


def _classes() -> np.ndarray:
    small = b"abcdefghijklmnopqrstuvwxyz0123456789"
    word = small + small.upper() + bytes(range(128, 256))
    table = np.zeros(256, np.uint8)
    for flag, members in (
        (_WORD, word),
        (_SMALL, small),
        (_BEFORE_OPENING, b"\n\r \"'([-"),
        (_STARTS_PHRASE, word + b"\"'("),
        (_ENDS_PHRASE, word + b"\"').,;:!?"),
        (_CONTINUES_NAME, word + b"_@/="),
        (_CLOSES, b"\n\r).,;:!?"),
        (_ENDS_SENTENCE, b".!?:"),
    ):
        table[list(members)] |= flag
    return table


def _replacements(swaps: dict[str, str]) -> np.ndarray:
    """By code point: the bytes that replace it, first byte lowest, under a closing 1. Zero keeps the character."""
    table = np.zeros(0x10000, np.uint32)
    for characters, plain in swaps.items():
        table[[ord(character) for character in characters]] = int.from_bytes(plain.encode() + b"\1", "little")
    return table


def _stops() -> np.ndarray:
    """By previous byte * 256 + this byte: whether a rule might apply. All other bytes are simply copied."""
    table = np.zeros((256, 256), np.uint8)
    table[:, [character.encode()[0] for character in "".join(_DIALOGUE_SWAPS) + "_"]] = 1
    table[:, _DROPPED] = 1
    for previous, this in (b"  ", b"- ", b"--", b"..", b" ."):
        table[previous, this] = 1
    return table.ravel()


_CLASSES, _STOPS = _classes(), _stops()
_REPLACEMENTS, _DIALOGUE_REPLACEMENTS = _replacements(_SWAPS), _replacements(_DIALOGUE_SWAPS)


def even_all(texts: pa.Array) -> pa.Array:
    """Each row of a large_string array with no nulls, evened out. Doing so twice changes nothing more."""
    return _even(texts, _REPLACEMENTS, dialogue=False)


def even_dialogue(texts: pa.Array) -> pa.Array:
    """As `even_all`, and the same whether the edition sets speech in quotation marks or after dashes or hyphens.

    Whatever mark opens a sentence becomes `"`, and all other quotation marks go. So do the dashes within such a
    sentence, since some editions set off "she said" with them. An en dash is a dash like any other.
    """
    return _even(texts, _DIALOGUE_REPLACEMENTS, dialogue=True)


def _even(texts: pa.Array, swaps: np.ndarray, dialogue: bool) -> pa.Array:
    if not len(texts):
        return texts
    offsets, data = buffers.buffers(texts)
    out = data.copy()
    # There is room for every underscore of the longest row. Pages that are never written to cost nothing.
    waiting = np.empty(np.diff(offsets).max() // 2 + 1, np.int64)
    _even_rows(out, offsets, waiting, _STOPS, swaps, _CLASSES)
    if dialogue:
        _even_dialogue_rows(out, offsets, _CLASSES)
    return buffers.from_buffers(offsets, out[: offsets[-1]])


# `_nrt=False` spares each call Numba's reference counting. It is private, and pyproject.toml bounds Numba's version.
_step = njit(nogil=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


@kernel
def _even_rows(
    data: np.ndarray,
    offsets: np.ndarray,
    waiting: np.ndarray,
    stops: np.ndarray,
    swaps: np.ndarray,
    classes: np.ndarray,
) -> None:
    source = offsets[0]
    for row in range(1, len(offsets)):
        start = offsets[row - 1]
        end, underscores = _even_marks(data, source, offsets[row], start, stops, swaps, classes)
        if underscores > 1 and _mark_italics(data, start, end, waiting, classes):
            end, _ = _even_marks(data, start, end, start, stops, swaps, classes)
        _even_quotes(data, start, end, classes)
        source, offsets[row] = offsets[row], end


@_step
def _byte(data: np.ndarray, at: int, start: int, end: int) -> int:
    """Beyond either end of a row, there is a line break."""
    return data[at] if start <= at < end else _NEWLINE


@_step
def _even_marks(
    data: np.ndarray, at: int, stop: int, start: int, stops: np.ndarray, swaps: np.ndarray, classes: np.ndarray
) -> tuple[int, int]:
    """Rewrite `data[at:stop]` from `start` on. Returns where it ends, and how many underscores it holds."""
    end, underscores, opened = start, 0, -1
    while at < stop:
        # The hot loop. Unsigned positions spare Numba's test for a negative index.
        previous = _SPACE if end == opened else _byte(data, end - 1, start, end)
        while at < stop:
            this = data[uint64(at)]
            if stops[uint64(previous * 256 + this)]:
                break
            data[uint64(end)] = previous = this
            at += 1
            end += 1
        if at == stop:
            break

        point, size = int64(data[at]), 1
        if point >= 0xE0 and point != _DROPPED:
            point, size = (point & 15) << 12 | (data[at + 1] & 63) << 6 | data[at + 2] & 63, 3
        elif point >= 0xC0 and point != _DROPPED:
            point, size = (point & 31) << 6 | data[at + 1] & 63, 2
        replacement = 1 if data[at] == _DROPPED else int64(swaps[point])
        if not replacement:
            replacement = 256 + data[at]
            size = 1
        at += size
        underscores += point == _UNDERSCORE

        # French sets spaces inside its guillemets. German points them inwards, with the spaces outside.
        last = _byte(data, end - 1, start, end)
        if point == _OPEN_GUILLEMET and classes[last] & _BEFORE_OPENING:
            opened = end + 1
        elif point == _CLOSE_GUILLEMET and last == _SPACE and not classes[_byte(data, at, start, stop)] & _WORD:
            end -= 1
        while replacement > 1:
            if replacement & 255 != _SPACE or end != opened:
                end = _append(data, start, end, replacement & 255)
            replacement >>= 8
    return end, underscores


@_step
def _append(data: np.ndarray, start: int, end: int, this: int) -> int:
    """Add a byte to `data[start:end]`, and even out the spaces, dash or ellipsis that it completes."""
    last, before = _byte(data, end - 1, start, end), _byte(data, end - 2, start, end)
    if this == _SPACE and last == _SPACE:
        return end
    spaced = this == _SPACE and before == _SPACE and _byte(data, end - 3, start, end) != _NEWLINE
    if last == _HYPHEN and (this == _HYPHEN or spaced or (this == _SPACE and before == _HYPHEN)):
        while end > start and (data[end - 1] == _HYPHEN or data[end - 1] == _SPACE):
            end -= 1
        data[end] = data[end + 1] = _HYPHEN
        return end + 2
    if this == _DOT:
        second = end - 1 - (last == _SPACE)
        first = second - 1 - (_byte(data, second - 1, start, end) == _SPACE)
        if _byte(data, second, start, end) == _DOT and _byte(data, first, start, end) == _DOT:
            end = first - (_byte(data, first - 1, start, end) == _SPACE) + 2
            data[end - 2] = data[end - 1] = _DOT
    data[end] = this
    return end + 1


@_step
def _mark_italics(data: np.ndarray, start: int, end: int, waiting: np.ndarray, classes: np.ndarray) -> bool:
    """Mark for dropping the underscores that pair like brackets in a paragraph. One inside a name undoes a pair."""
    depth, found = 0, False
    for at in range(start, end):
        if data[at] == _UNDERSCORE:
            before, after = classes[_byte(data, at - 1, start, end)], classes[_byte(data, at + 1, start, end)]
            if depth and before & _ENDS_PHRASE and not after & _CONTINUES_NAME:
                depth -= 1
                data[at] = data[waiting[depth]] = _DROPPED
                found = True
            elif before & _BEFORE_OPENING and after & _STARTS_PHRASE:
                waiting[depth] = at
                depth += 1
            else:
                depth = 0
        elif data[at] == _NEWLINE and _byte(data, at - 1, start, end) == _NEWLINE:
            depth = 0
    return found


@_step
def _even_quotes(data: np.ndarray, start: int, end: int, classes: np.ndarray) -> None:
    """Turn single quotation marks into double ones. Apostrophes stay: in don't, and in 'em or boys' if unpaired."""
    opening = -1
    for at in range(start, end):
        this = data[uint64(at)]
        if this == _SINGLE:
            before, after = classes[_byte(data, at - 1, start, end)], classes[_byte(data, at + 1, start, end)]
            if not after & _WORD and opening >= 0:
                data[at] = data[opening] = _DOUBLE
                opening = -1
            elif not before & _WORD:
                opening = at if after & _WORD else -1
                if not after & _SMALL:
                    data[at] = _DOUBLE
        elif this == _DOUBLE or this == _NEWLINE:  # noqa: SIM109
            opening = -1


@kernel
def _even_dialogue_rows(data: np.ndarray, offsets: np.ndarray, classes: np.ndarray) -> None:
    at = end = offsets[0]
    for row in range(1, len(offsets)):
        start, stop, speech = end, offsets[row], False
        while at < stop:
            this = data[uint64(at)]
            if this == _DOUBLE or (this == _HYPHEN and not _joins_words(data, at, stop, start, end, classes)):
                at, end, speech = _even_dialogue_marks(data, at, stop, start, end, speech, classes)
            else:
                data[uint64(end)] = this
                at, end, speech = at + 1, end + 1, speech and this != _DOT
        offsets[row] = end


@_step
def _joins_words(data: np.ndarray, at: int, stop: int, start: int, end: int, classes: np.ndarray) -> bool:
    return classes[_byte(data, end - 1, start, end)] & classes[_byte(data, at + 1, at, stop)] & _WORD != 0


@_step
def _even_dialogue_marks(
    data: np.ndarray, at: int, stop: int, start: int, end: int, speech: bool, classes: np.ndarray
) -> tuple[int, int, bool]:
    """Replace the run of quotation marks, dashes and spaces at `at`, where `data[start:end]` is the row so far.

    Returns the new `at`, `end` and `speech`, which tells whether a dialogue mark opened the present sentence.
    """
    spaced = dash = False
    while end > start and data[end - 1] == _SPACE:
        end, spaced = end - 1, True
    while at < stop and (data[at] == _DOUBLE or data[at] == _SPACE or data[at] == _HYPHEN):
        at, spaced, dash = at + 1, spaced or data[at] == _SPACE, dash or data[at] == _HYPHEN
    last = _byte(data, end - 1, start, end)
    before, after = classes[last], classes[_byte(data, at, at, stop)]
    between_sentences = before & _ENDS_SENTENCE and (dash or (spaced and data[at - 1] == _DOUBLE))
    if (last == _NEWLINE or between_sentences) and not after & (_SMALL | _CLOSES):
        if last != _NEWLINE and at - end > 1:
            data[end] = _SPACE
            end += 1
        data[end] = _DOUBLE
        return at, end + 1, True
    if last == _NEWLINE:
        return at, end, speech
    if dash and not speech:
        size = min(at - end, 2)
        data[end] = data[end + size - 1] = _HYPHEN
        return at, end + size, speech
    if not after & _CLOSES and (spaced or dash or before & after & _WORD):
        data[end] = _SPACE
        end += 1
    return at, end, speech
