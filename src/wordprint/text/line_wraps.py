"""Undoing hard line wraps, and leaving alone the line breaks that a writer meant."""

import re
from itertools import pairwise

import numpy as np

from wordprint.text.unicode import IDEOGRAPHS, UNSPACED_ALPHABETS

_NO_SPACES = re.compile(f"[{IDEOGRAPHS}{UNSPACED_ALPHABETS}\u3001-\u303f\uff01-\uff60]")
_STOPS = tuple(".!?:\"'”’»)。！？」』…")
_SAMPLE = 3000  # The wrap width is found from this many characters at each of five places in the text.
_BULLETS = np.array([byte in b"*>|-" for byte in range(256)])
_NEWLINE, _SPACE, _TAB, _HYPHEN = b"\n \t-"


def unwrap(text: str) -> str:
    """Join the lines that were broken only because they were full. Line ends must be `\\n`."""
    if "\n" not in text.rstrip():
        return text
    lines = _sample(text)
    unspaced = sum(bool(_NO_SPACES.match(line[-1:])) for line in lines) > len(lines) // 8
    width = _wrap_width(lines, unspaced)
    return _join(text, width, unspaced) if width else text


def _sample(text: str) -> list[str]:
    """Whole lines from five places, since a book may open with verse or a list. An empty line parts the places."""
    if len(text) <= 5 * _SAMPLE:
        return [line.rstrip() for line in text.split("\n")]
    places = (len(text) * tenth // 10 for tenth in (1, 3, 5, 7, 9))
    return [line.rstrip() for at in places for line in [*text[at : at + _SAMPLE].split("\n")[1:-1], ""]]


def _wrap_width(lines: list[str], unspaced: bool) -> int:
    """The length in bytes of a full line, or 0 unless the lines that break in mid-sentence all end near one margin."""
    broken = [(line, after.lstrip()) for line, after in pairwise(lines) if line and after and not line.endswith(_STOPS)]
    if not broken:
        return 0
    typical = sorted((line for line, _ in broken), key=len)[len(broken) * 4 // 5]
    margin = len(typical)
    if not (20 if unspaced else 48) <= margin <= 140:
        return 0
    # A line is full if the next word would not have fitted.
    full = [
        (line, after) for line, after in broken if 0.85 * margin - max(after.find(" "), 0) <= len(line) <= 1.15 * margin
    ]
    # Verse starts its lines with capitals or, in scripts that have none, ends them with punctuation.
    running = sum(after[0].islower() or (_caseless(after[0]) and line[-1] not in "，、；") for line, after in full)
    if len(full) < 0.7 * len(broken) or running * 3 <= len(full) or len(full) * 20 < len(lines):
        return 0
    return margin * len("".join(lines).encode(errors="replace")) // sum(map(len, lines))


def _caseless(character: str) -> bool:
    return character.isalpha() and not character.isupper()


def _join(text: str, width: int, unspaced: bool) -> str:
    """Works on arrays of line starts and ends, because a shelf of novels has millions of lines."""
    data = np.frombuffer(bytearray(f"{text}\n\n\n", "utf-8", "surrogatepass"), np.uint8)
    breaks = np.flatnonzero(data == _NEWLINE)[:-2]
    starts = np.concatenate(([0], breaks[:-1] + 1))
    first, last = _skip_blanks(data, starts, 1), _skip_blanks(data, breaks - 1, -1)
    filled = first < breaks
    length, indent = last + 1 - starts, first - starts
    end, begin = last[:-1], first[1:]
    lower = ((data[begin] >= ord("a")) & (data[begin] <= ord("z"))) | (data[begin] >= 0xC3)
    # A capital on an indented line suggests quoted verse, and a small letter on a flush one a sentence going on.
    full = length[:-1] >= width * np.where(indent[1:] > 0, np.where(lower, 0.7, 0.85), np.where(lower, 0.5, 0.7))
    item = _BULLETS[data[begin]] & (data[begin + 1] == _SPACE)
    opens = (indent[1:] > indent[:-1]) & ~lower
    if unspaced:
        opens |= (data[begin] == 0xE3) & (data[begin + 1] == 0x80) & (data[begin + 2] == 0x80)  # U+3000 indents
    joined = filled[:-1] & filled[1:] & full & (length[:-1] <= 1.5 * width) & ~item & ~opens
    end, begin, lower = end[joined], begin[joined], lower[joined]

    # A line may break inside a hyphenated word, or anywhere in a script with no spaces.
    tight = (data[end] == _HYPHEN) & (data[end - 1] >= ord("A")) & lower
    if unspaced:
        tight |= (data[end] >= 0x80) & (data[begin] >= 0xE0)
    data[end[~tight] + 1] = _SPACE
    surplus = end + 2 - tight
    wide = surplus < begin
    view = data.data[:-3]
    if not wide.any():
        return str(view, "utf-8", "surrogatepass")
    kept = zip([0, *begin[wide].tolist()], [*surplus[wide].tolist(), len(view)], strict=True)
    return b"".join([view[start:stop] for start, stop in kept]).decode("utf-8", "surrogatepass")


def _skip_blanks(data: np.ndarray, positions: np.ndarray, step: int) -> np.ndarray:
    """Move each position over spaces and tabs, but no further than any real margin."""
    positions = positions.copy()
    moving = np.arange(len(positions))
    for _ in range(200):
        found = data[positions[moving]]
        moving = moving[(found == _SPACE) | (found == _TAB)]
        if not len(moving):
            break
        positions[moving] += step
    return positions
