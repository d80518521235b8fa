"""What `evaluate` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.metrics.outcomes import Confusion, LabelScore, Outcomes
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL

if TYPE_CHECKING:
    from wordprint.model.model import Model


@dataclass(frozen=True)
class Overlap:
    """Test rows that were also in training, and the figures without them."""

    n: int
    accuracy_without: float | None
    micro_f1_without: float | None


@dataclass(frozen=True)
class LabelChange:
    label: str
    support: int
    f1: float
    old_f1: float


@dataclass(frozen=True)
class Against:
    """A paired comparison, on rows that neither model was trained on. With several labels a text, of each row's F1."""

    n: int
    score: float
    old_score: float
    change: float
    interval: tuple[float, float]
    p_value: float
    worse: bool
    """Whether the new model is behind by more than chance explains."""
    better: bool
    gained: tuple[LabelChange, ...]
    lost: tuple[LabelChange, ...]
    model: Model = field(metadata=DETAIL, repr=False, compare=False)
    """The other model."""
    model_name: str | None = field(metadata=DETAIL, compare=False)
    """The name of its file, if it was given as one."""


@dataclass(frozen=True)
class Scores:
    """How a model did on a set of rows."""

    n: int
    accuracy: float
    interval: tuple[float, float]
    baseline: float
    """Always answering the commonest label of the training data: accuracy or, for several labels a text, micro-F1."""
    macro_f1: float
    micro_f1: float
    log_loss: float | None
    """Over the rows whose label the model knows."""
    ece: float
    per_label: dict[str, LabelScore]
    confusions: tuple[Confusion, ...]
    unseen_labels: dict[str, int]
    """Labels that the model does not have. Their rows count as wrong."""
    rows: np.ndarray = field(metadata=DETAIL, repr=False, compare=False)
    """The position in `Evaluation.corpus` of each row that was scored."""
    outcomes: Outcomes = field(metadata=DETAIL, repr=False, compare=False)


@dataclass(frozen=True)
class Evaluation(Scores, Displayed):
    """Its own scores are of every labelled row, including any that were in training."""

    multi_label: bool
    unlabelled: int
    overlap: Overlap
    without_overlap: Scores | None
    """The scores on the rows that no model was trained on, or None if there are none."""
    against: Against | None
    notes: tuple[str, ...]
    corpus: Corpus = field(metadata=DETAIL, repr=False, compare=False)
    """The rows that were scored."""
    model: Model = field(metadata=DETAIL, repr=False, compare=False)
    model_name: str | None = field(metadata=DETAIL, compare=False)
    """The name of the model's file, if it was given as one."""

    @property
    def headline(self) -> Scores:
        """The scores that the terminal and the report show: those without the overlap, unless it is every row."""
        return self.without_overlap or self
