"""What a labelling session knows after some answers."""

from dataclasses import dataclass
from typing import Literal

from wordprint.model.summary import Estimate

Chosen = Literal["random", "coverage", "uncertain", "review"]


@dataclass(frozen=True)
class Row:
    """A row to label. One that was drawn at random has no suggestion, which would sway the answer."""

    position: int
    """Its position in the corpus, from 0."""
    chosen: Chosen
    likeliest: tuple[str, ...] = ()
    """Up to nine labels, the likeliest first."""
    suggested: tuple[str, ...] = ()
    """The model's answer: one label, or several where a text can have several."""


@dataclass(frozen=True)
class Snapshot:
    rows: tuple[Row, ...]
    """The next rows to label, in order. There are none once every row has an answer."""
    labels: tuple[str, ...]
    """Those of the codebook in its order, and then any others."""
    counts: dict[str, int]
    """How many rows have each label."""
    answers: int
    """How many rows are labelled, with those that were labelled in the data itself."""
    random_answers: int
    """How many of those were not picked. Only they make the estimate."""
    needed: int
    """About how many more answers would give an estimate."""
    multi_label: bool
    estimate: Estimate | None = None
    helping: bool | None = None
    """Whether more answers are still helping. It is None while the random rows are too few to tell."""
    growing: bool = False
    """Whether the session has more texts to read, so that learning again would help even with no new answer."""
