"""Users' texts as a page quotes them: cut to length, or in stretches shaded by what they count for."""

from dataclasses import dataclass

from wordprint.analysis.explain import Explanation

_FAINTEST = 0.1


@dataclass(frozen=True)
class Stretch:
    text: str
    weight: float = 0.0
    shade: float = 0.0
    """From 0, for a stretch that is not marked, to 1 for the weightiest."""


def excerpt(text: str, most_bytes: int = 400) -> str:
    """The beginning, on one line. Counting bytes keeps a page's size the same in any script."""
    line = " ".join(text[: 4 * most_bytes].split())
    kept = line.encode()[:most_bytes].decode(errors="ignore")
    return kept if kept == line and len(text) <= 4 * most_bytes else kept.rstrip() + "…"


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
