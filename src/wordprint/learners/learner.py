"""What every kind of learner provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.matrix import Matrix
from wordprint.learners.imbalance import Oversample, weigh_labels


class Scorer(ABC):
    """A fitted learner. It is saved in the model."""

    @abstractmethod
    def scores(self, x: Matrix) -> np.ndarray:
        """float32, rows by labels, higher for likelier, on any scale. A row's must not depend on the other rows."""


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A learner's settings."""

    features: tuple[str, ...] | None = None
    """The names of the blocks that it learns from; by default, all of the recipe's."""
    class_weights: dict[str, float] | Literal["balanced"] | None = field(default=None, hash=False)
    oversample: Oversample | None = None

    @property
    def choices(self) -> tuple[str, ...]:
        """The strengths of regularisation that it leaves to the data, by name. Held-out scores decide among them."""
        return ("",)

    def weighted(self, examples: Examples) -> Examples:
        """The training side of a split, as this learner wants it weighted."""
        if self.oversample:
            examples = self.oversample.apply(examples)
        return weigh_labels(examples, self.class_weights) if self.class_weights else examples

    @abstractmethod
    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Scorer]:
        """A scorer for each of these choices, in order. A label with no examples must get finite, low scores."""
