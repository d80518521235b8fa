"""An explained text, in stretches that are shaded by their weight."""

from dataclasses import dataclass

from wordprint.analysis.explain import Explanation

_FAINTEST = 0.1  # A word with less than this share of the greatest weight is not shaded.
_PASSAGE_WORDS, _PASSAGE_CHARACTERS = 90, 3000


@dataclass(frozen=True)
class Stretch:
    text: str
    weight: float = 0.0
    shade: float = 0.0
    """From 0, for a stretch that is not marked, to 1 for the weightiest."""


def highlighted(explanation: Explanation, words: int) -> tuple[Stretch, ...]:
    """The run of so many words that speaks most for the label."""
    start, end = explanation.excerpt(words)
    segments = list(explanation.segments(start, end))
    heaviest = max((abs(weight) for _, weight in segments), default=0.0) or 1.0
    stretches = [
        Stretch(text, weight, shade if (shade := abs(weight) / heaviest) >= _FAINTEST else 0.0)
        for text, weight in segments
    ]
    before, after = explanation.text[:start].strip(), explanation.text[end:].strip()
    return (*[Stretch("… ")] * bool(before), *stretches, *[Stretch(" …")] * bool(after))


def passage(explanation: Explanation) -> tuple[Stretch, ...]:
    """The part of a mistaken text that a page shows. It is empty if the words are so long that it would not fit."""
    stretches = highlighted(explanation, _PASSAGE_WORDS)
    return stretches if sum(len(each.text) for each in stretches) <= _PASSAGE_CHARACTERS else ()
