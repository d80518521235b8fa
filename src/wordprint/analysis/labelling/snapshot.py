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
    random_answers: int
    """How many labelled rows were not picked. Only they make the estimate."""
    needed: int
    """About how many more answers would give an estimate."""
    labels: tuple[str, ...] = ()
    """Those of the codebook in its order, and then any others."""
    multi_label: bool = False
    estimate: Estimate | None = None
    helping: bool | None = None
    """Whether more answers are still helping. It is None while the random rows are too few to tell."""
    growing: bool = False
    """Whether the session has more texts to read, so that learning again would help even with no new answer."""
