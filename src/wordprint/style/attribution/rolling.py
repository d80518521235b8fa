"""Attributing overlapping windows of one text, to find where one author gives way to another."""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from wordprint.errors import SettingError
from wordprint.runtime.wording import option
from wordprint.style.attribution.calibration import is_named
from wordprint.style.attribution.cross_validation import CrossValidation, sample_length
from wordprint.style.attribution.results import AttributedSpan, Rolling, Window
from wordprint.style.passages import Passage

# No tuning of these constants is recorded, so take them as judgements.
MOST_WINDOWS = 20_000
_NARROWEST, _WIDEST = 500, 5000  # The range of the default window, in words.
_WORDS_AT_ONCE = 2_000_000
_WINDOWS_A_TEXT, _STEPS_A_WINDOW = 6, 5  # By default a window is a sixth of the text, and a step a fifth of that.
_QUOTED_WORDS, _MOST_QUOTED = 10, 200
"""A passage is shown by so many words at each end, in at most so many characters."""


def window_for(words: int, asked: int | None) -> int:
    """The length of a window, which by default is about a sixth of the text, from 500 to 5,000 words."""
    return min(asked or sample_length(min(max(words // _WINDOWS_A_TEXT, _NARROWEST), _WIDEST)), words)


def roll(
    validation: CrossValidation, candidates: tuple[str, ...], text: Passage, work: int, size: int, step: int | None
) -> Rolling:
    step = step or max(size // _STEPS_A_WINDOW, 1)
    last = len(text) - size
    if min(step, last) > size:
        raise SettingError(
            f"{option('step')} is longer than a window of {size:,} words, so some would be passed over. Lower it."
        )
    if last // step >= MOST_WINDOWS:
        raise SettingError(
            f"A step of {step:,} words gives over {MOST_WINDOWS:,} windows, the limit. Raise {option('step')}."
        )
    starts = [*range(0, last, step), last]
    texts, works = [text.cut(start, start + size) for start in starts], np.full(len(starts), work)
    each = max(_WORDS_AT_ONCE // size, 1)
    batches = [(texts[first : first + each], works[first : first + each]) for first in range(0, len(texts), each)]
    probabilities = np.vstack([validation.probabilities(*batch, validation.method.score(*batch)) for batch in batches])
    windows = tuple(
        Window(start + 1, start + size, candidates[row.argmax()] if named else None, row.max().item(), (*row.tolist(),))
        for start, row, named in zip(starts, probabilities, is_named(probabilities), strict=True)
    )
    return Rolling(size, step, windows, _stretches(windows), validation.at(sample_length(size)).error)


def quoted(rolled: Rolling, text: Passage) -> Rolling:
    """The same, with the words that open each window and that open and close each stretch, from the text as written."""

    def words(start: int, stop: int) -> str:
        return " ".join(str(text.cut(min(start, len(text)), stop).utf8, "utf-8").split())[:_MOST_QUOTED]

    def opening(each: Window | AttributedSpan) -> str:
        return words(each.start - 1, min(each.start - 1 + _QUOTED_WORDS, each.end))

    stretches = (
        replace(each, opening=opening(each), closing=words(max(each.end - _QUOTED_WORDS, each.start - 1), each.end))
        for each in rolled.stretches
    )
    windows = (replace(each, opening=opening(each)) for each in rolled.windows)
    return replace(rolled, windows=tuple(windows), stretches=tuple(stretches))


def _stretches(windows: tuple[Window, ...]) -> tuple[AttributedSpan, ...]:
    runs = [list(run) for _, run in groupby(windows, lambda window: window.label)]
    borders = [(one[-1].start + one[-1].end + next_[0].start + next_[0].end) // 4 for one, next_ in pairwise(runs)]
    return tuple(
        AttributedSpan(before + 1, end, run[0].label, float(np.mean([window.confidence for window in run])))
        for run, (before, end) in zip(runs, pairwise([0, *borders, windows[-1].end]), strict=True)
    )
