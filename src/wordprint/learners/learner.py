"""What every kind of learner provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
import pyarrow as pa

from wordprint.corpus.targets import Examples, Targets
from wordprint.features.block import Extractor
from wordprint.features.matrix import Matrix
from wordprint.learners.imbalance import Oversample, weigh_labels


class Scorer(ABC):
    """A fitted learner. It is saved in the model."""

    @abstractmethod
    def scores(self, x: Matrix) -> np.ndarray:
        """float32, rows by labels, higher for likelier, on any scale. A row's must not depend on the other rows."""


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):  # noqa: B024 - Each subclass below has a `fit` of its own shape.
    """A learner's settings."""

    costly: ClassVar[bool] = False
    """Whether it can afford only one held-out split. Every member of its recipe is then judged on that split."""

    features: tuple[str, ...] | None = None
    """The names of the blocks that it learns from; by default, all of the recipe's."""
    class_weights: dict[str, float] | Literal["balanced"] | None = field(default=None, hash=False)
    oversample: Oversample | None = None

    @property
    def choices(self) -> tuple[str, ...]:
        """The strengths of regularisation that it leaves to the data, by name. Held-out scores decide among them."""
        return ("",)

    def check(self) -> None:  # noqa: B027 - Most learners need nothing.
        """Refuse, before any work is done, if something that it needs is not installed or cannot be found."""

    def weighted(self, examples: Examples) -> Examples:
        """The training side of a split, as this learner wants it weighted."""
        if self.oversample:
            examples = self.oversample.apply(examples)
        return weigh_labels(examples, self.class_weights) if self.class_weights else examples


@dataclass(frozen=True, kw_only=True)
class FeatureLearner(Learner):
    """A learner on a matrix of the recipe's features."""

    def is_sparse(self, targets: Targets) -> bool:
        """Whether it keeps only the weights that matter for these labels, and not one for each feature and label."""
        return False

    @abstractmethod
    def fit(self, x: Matrix, examples: Examples, choices: Sequence[int]) -> Iterator[Scorer]:
        """A scorer for each of these choices, in order. A label with no examples must get finite, low scores."""

    def fit_further(self, x: Matrix, examples: Examples, choice: int, earlier: Scorer) -> Scorer:
        """Like `fit`, but it may start from the scorer that it fitted to some of these examples of the same matrix."""
        return next(self.fit(x, examples, [choice]))


@dataclass(frozen=True, eq=False)
class TextFit:
    extractor: Extractor
    scorers: Iterator[Scorer]
    """A scorer of the extractor's features for each choice."""
    further: "Callable[[Examples], TextFit] | None" = None
    """For a costly learner: given all rows, it goes on from this fit, so that the model need not start again."""


@dataclass(frozen=True, kw_only=True)
class TextLearner(Learner):
    """A learner that reads the texts itself, and so learns its own features, as a fine-tuned encoder does."""

    @abstractmethod
    def fit(self, texts: pa.ChunkedArray, examples: Examples, choices: Sequence[int]) -> TextFit:
        """It may read only the texts of `examples.rows`."""
