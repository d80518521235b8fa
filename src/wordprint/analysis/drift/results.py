"""What `drift` returns. Every interval is a 95% interval."""

from dataclasses import dataclass, field

import pyarrow as pa

from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL


@dataclass(frozen=True)
class Change:
    """A share as it was in training, and as it is among the new texts."""

    then: float
    now: float
    interval: tuple[float, float]
    """For `now`."""
    changed: bool
    """Whether the difference is beyond chance, and also large enough to matter."""


@dataclass(frozen=True)
class LabelMix:
    labels: dict[str, Change]
    """Each label's share, corrected for the model's errors, the largest change first. It leaves out the new topics,
    and the unfamiliar texts too if their share has changed."""
    moved: float
    """The share of the labels given that would have to change to bring back the old mix, less what chance explains."""
    changed: bool


@dataclass(frozen=True)
class Example:
    id: str
    text: str
    """Its beginning, on one line."""


@dataclass(frozen=True)
class Topic:
    """A cluster of texts that resemble each other, and that the training data lacked."""

    size: int
    """How many texts it has. Where the input was sampled, this is scaled up to the whole."""
    share: float
    words: tuple[str, ...]
    """The words and phrases that set it apart, the most telling first."""
    examples: tuple[Example, ...]
    taken_for: tuple[str, ...]
    """The labels that the model mostly gives to its texts."""


@dataclass(frozen=True)
class Histogram:
    """The shares of the held-out rows and of the new texts, in equal bins from 0 to 1."""

    then: tuple[float, ...]
    now: tuple[float, ...]


@dataclass(frozen=True)
class Figures:
    """How some texts compare with training. A figure is None where the model or the texts cannot give it."""

    unfamiliar: Change | None
    """The share of texts that are less familiar than nearly all training texts were, or are in a new topic."""
    accuracy: Change | None
    """The accuracy to expect. With several labels a text, it is micro-F1."""
    mix: LabelMix | None

    @property
    def changed(self) -> bool:
        return any(each.changed for each in (self.unfamiliar, self.accuracy, self.mix) if each)


@dataclass(frozen=True)
class Period(Figures):
    name: str
    """A month as `2024-03`, or a week by its Monday as `2024-03-04`."""
    n: int
    topics: tuple[float, ...]
    """The share of its texts that is in each of `Drift.topics`."""
    drifted: bool


@dataclass(frozen=True, repr=False)
class Drift(Figures, Displayed):
    drifted: bool
    """Whether the texts as a whole, or those of the latest period, have changed enough to matter."""
    verdict: str
    reasons: tuple[str, ...]
    """A sentence for each change that matters. None of them quotes a text."""
    next_step: str
    n: int
    """The rows that have a text."""
    sampled: int
    """How many of them, drawn at random, the figures rest on."""
    measure: str
    """What `accuracy` is: `accuracy` or `micro-F1`."""
    topics: tuple[Topic, ...]
    """The largest first."""
    period: str | None
    """What the periods are: `week`, `month`, or the name of a column of plain numbers."""
    periods: tuple[Period, ...]
    limits: tuple[str, ...]
    """What this model or these texts cannot tell."""
    notes: tuple[str, ...]
    """What reading the data had to say."""
    familiarity: Histogram | None = field(metadata=DETAIL)
    source: str = field(metadata=DETAIL)
    batch: pa.Table = field(metadata=DETAIL, compare=False)
    """The texts to label next, under the column names of the training data."""

    def __repr__(self) -> str:
        return f"Drift({' '.join([self.verdict, *self.reasons])})"
