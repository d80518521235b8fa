"""What `explain` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from wordprint.analysis.explain.words import unspaced
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL

_LONGEST_PHRASE = 8  # In a script with no spaces, up to this many characters are joined into one term.
_FAINTEST = 0.005  # A smaller weight would print as 0.00.


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: int
    end: int
    """`Explanation.text[start:end]` is the word. Places count code points."""
    weight: float
    """What it adds to the score: above 0 for the label, below 0 against."""
    measured: float
    """The part of the weight that was found by leaving words out. The rest is exact."""


@dataclass(frozen=True)
class Term:
    """A word in all its places and letter cases. In a script with no spaces, a run of letters that pull one way."""

    text: str
    weight: float
    count: int


@dataclass(frozen=True, repr=False)
class Explanation(Displayed):
    """score = baseline + the words' weights + remainder."""

    label: str
    """The label that is explained."""
    probability: float
    """Its probability, as `predict` gives it."""
    predicted: tuple[str, ...]
    """The model's answer: one label, or any number from a multi-label model."""
    rivals: dict[str, float]
    """The likeliest other labels, with their probabilities."""
    score: float
    """The label's log-odds, ln(p / (1 - p)), before confidence is lowered for an unfamiliar text."""
    baseline: float
    """The part of the score that belongs to no word."""
    remainder: float
    """What leaving words out does not account for, and what a vote adds. If `exact`, only rounding error."""
    exact: bool
    measured: tuple[str, ...]
    """The learners whose share was found by leaving words out."""
    trust: float
    """1 for a text like those of training. Below that, the probability was lowered."""
    pieces: int
    """How many pieces the model cut the text into."""
    notes: tuple[str, ...]
    """Sentences on how to read this."""
    words: tuple[Word, ...]
    """Every word and punctuation mark, in order."""
    text: str = field(metadata=DETAIL)

    def __repr__(self) -> str:
        sides = [", ".join(term.text for term in terms) or "nothing" for terms in self.strongest(3)]
        return f"Explanation({self.label!r} {self.probability:.2f}, for: {sides[0]}; against: {sides[1]})"

    def strongest(self, most: int = 10) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """The terms for the label and those against it, strongest first."""
        found: dict[str, tuple[str, float, int]] = {}
        for text, weight in self._phrases():
            spelling, total, count = found.get(key := text.lower(), (text, 0.0, 0))
            found[key] = (spelling if spelling == text else key), total + weight, count + 1
        ranked = sorted(found.values(), key=lambda term: -term[1])
        return (
            tuple(Term(*term) for term in ranked[:most] if term[1] >= _FAINTEST),
            tuple(Term(*term) for term in ranked[::-1][:most] if term[1] <= -_FAINTEST),
        )

    def segments(self, start: int = 0, end: int | None = None) -> Iterator[tuple[str, float]]:
        """That part of the text in stretches that join up to it, each with its weight. Gaps between words have 0."""
        end = len(self.text) if end is None else end
        for word in self.words:
            if start <= word.start and word.end <= end:
                if start < word.start:
                    yield self.text[start : word.start], 0.0
                yield word.text, word.weight
                start = word.end
        if rest := self.text[start:end]:
            yield rest, 0.0

    def excerpt(self, words: int = 120) -> tuple[int, int]:
        """The start and end of the run of this many words that speaks most for the label; of a short text, all."""
        if len(self.words) <= words:
            return 0, len(self.text)
        total = best = sum(word.weight for word in self.words[:words])
        first = 0
        for start, (left, entered) in enumerate(zip(self.words, self.words[words:], strict=False), 1):
            total += entered.weight - left.weight
            if total > best:
                best, first = total, start
        return self.words[first].start, self.words[first + words - 1].end

    def _phrases(self) -> Iterator[tuple[str, float]]:
        """One letter of Chinese says little, so neighbours that pull the same way about as hard are joined."""
        text, weight, last = "", 0.0, None
        for word in self.words:
            letter = word.text[0] > "\u0dff" and unspaced(word.text)
            if letter and last and last.end == word.start and len(text) < _LONGEST_PHRASE and _alike(last, word):
                text, weight = text + word.text, weight + word.weight
            else:
                if text:
                    yield text, weight
                text, weight = word.text, word.weight
            last = word if letter else None
        if text:
            yield text, weight


def _alike(one: Word, other: Word) -> bool:
    return one.weight * other.weight > 0 and 1 / 3 < one.weight / other.weight < 3
