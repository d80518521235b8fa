"""The members of a blend. A member is anything that can be fitted on some rows of a task and score others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.block import Block, Extraction, Unchanged
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.matrix import Matrix
from wordprint.features.store import RowFeatures
from wordprint.learners.descriptions import DescribedRidge
from wordprint.learners.learner import FeatureLearner, Learner, Scorer, TextFit, TextLearner
from wordprint.learners.linear.scorer import Linear
from wordprint.model.recipe import Recipe
from wordprint.runtime import progress
from wordprint.runtime.wording import option
from wordprint.training.calibration.blend import Calibration
from wordprint.training.task import Task

MAX_WEIGHTS = 250_000_000
_TEXTS_AT_ONCE = 256


@dataclass(frozen=True)
class MemberSpec(ABC):
    """All that a member's held-out scores depend on, besides the task and its splits. Equal specs share them."""

    learner: Learner

    @abstractmethod
    def prepare(self, task: Task) -> list[Extraction]:
        """Do the work that all fits share, so that `fit` can run on threads. Return the shared features it reads."""

    @abstractmethod
    def fit(self, task: Task, rows: np.ndarray | None, choices: Sequence[int]) -> tuple[RowFeatures, Iterator[Scorer]]:
        """Learn from these rows, or from all. Return the features of any row, and a scorer of them for each choice."""

    def fit_all(self, task: Task, earlier: "FittedMember", choice: int) -> tuple[RowFeatures, Iterator[Scorer]]:
        """Like `fit` on all rows, but it may go on from an earlier fit on some of them."""
        return self.fit(task, None, [choice])

    def examples(self, task: Task, rows: np.ndarray | None) -> Examples:
        """The rows with the weights that their groups and the learner's settings give them."""
        examples = task.examples(rows)
        weights, sample_weight = examples.weights.copy(), task.sample_weight(examples.rows)
        if len(sample_weight):
            weights[examples.rows] = sample_weight / sample_weight.mean()
        return self.learner.weighted(replace(examples, weights=weights))


@dataclass(frozen=True)
class FeatureMember(MemberSpec):
    """A learner on blocks of features, which the task's store computes once."""

    learner: FeatureLearner
    blocks: tuple[Block, ...]

    @property
    def unweighted(self) -> bool:
        """Whether none of its settings depends on which labels there are."""
        return not (self.learner.class_weights or self.learner.oversample or any(it.per_fold for it in self.blocks))

    def prepare(self, task: Task) -> list[Extraction]:
        task.check_labelled()
        task.store.prepare(self.blocks, task.examples())
        return [task.store.extraction(block) for block in self.blocks]

    def fit(self, task: Task, rows: np.ndarray | None, choices: Sequence[int]) -> tuple[RowFeatures, Iterator[Scorer]]:
        view = task.store.view(self.blocks, task.examples(rows))
        features, labels = view.matrix.shape[1], len(task.targets.labels)
        if features * labels > MAX_WEIGHTS and not self.learner.is_sparse(task.targets):
            raise SettingError(
                f"{features:,} features by {labels:,} labels is over the limit of {MAX_WEIGHTS:,} weights. "
                f"Lower max_features in the recipe, or use {option('recipe', 'auto')}."
            )
        return view, self.learner.fit(view.matrix, self.examples(task, rows), choices)

    def fit_all(self, task: Task, earlier: "FittedMember", choice: int) -> tuple[RowFeatures, Iterator[Scorer]]:
        view = task.store.view(self.blocks, task.examples())
        if view is not earlier.features or not isinstance(earlier.scorer, Linear):
            return self.fit(task, None, [choice])
        return view, iter([self.learner.fit_further(view.matrix, self.examples(task, None), choice, earlier.scorer)])


@dataclass(frozen=True)
class DescribedMember(FeatureMember):
    """A learner that also reads the labels' descriptions, and the unlabelled texts of the task's pool."""

    learner: DescribedRidge

    def prepare(self, task: Task) -> list[Extraction]:
        if task.pool and self._reads_embeddings():
            task.pool.embedded(self.blocks[0], task)
        task.store.prepare(self.blocks, task.examples())
        return [task.store.extraction(block) for block in self.blocks]

    def fit(self, task: Task, rows: np.ndarray | None, choices: Sequence[int]) -> tuple[RowFeatures, Iterator[Scorer]]:
        if not (task.pool and self._reads_embeddings()):
            return super().fit(task, rows, choices)
        pool, examples = task.pool.embedded(self.blocks[0], task), self.examples(task, rows)
        scorers = self.learner.fit_in_pool(pool, task.pool.rows_of(task), examples, choices)
        return task.store.view(self.blocks, examples), scorers

    def _reads_embeddings(self) -> bool:
        block, *others = self.blocks
        return isinstance(block, EncoderBlock) and block.layers == "last" and not (block.min_max or others)


@dataclass(frozen=True, eq=False)
class _ExtractedOnDemand(RowFeatures):
    texts: pa.ChunkedArray
    fit: TextFit

    def take(self, rows: np.ndarray) -> Matrix:
        return self.fit.extractor.extract(self.texts.take(arrays.numbers(rows)).combine_chunks()).matrix

    def on_rows(self, rows: np.ndarray, functions: Iterable[Callable[[Matrix], np.ndarray]]) -> list[np.ndarray]:
        each, parts = list(functions), []
        for start in range(0, max(len(rows), 1), _TEXTS_AT_ONCE):
            progress.advance("Scoring held-out rows", start, len(rows))
            parts.append(super().on_rows(rows[start : start + _TEXTS_AT_ONCE], each))
        return [np.concatenate(found) for found in zip(*parts, strict=True)]


@dataclass(frozen=True)
class TextMember(MemberSpec):
    """A learner that reads the cleaned texts itself. Its features are computed only for the rows that are scored."""

    learner: TextLearner
    clean: tuple[str, ...]

    def prepare(self, task: Task) -> list[Extraction]:
        task.store.cleaned(self.clean)
        return []

    def fit(self, task: Task, rows: np.ndarray | None, choices: Sequence[int]) -> tuple[RowFeatures, Iterator[Scorer]]:
        return self._parts(task, self.learner.fit(task.store.cleaned(self.clean), self.examples(task, rows), choices))

    def fit_all(self, task: Task, earlier: "FittedMember", choice: int) -> tuple[RowFeatures, Iterator[Scorer]]:
        assert isinstance(earlier.features, _ExtractedOnDemand)
        further = earlier.features.fit.further
        return self._parts(task, further(self.examples(task, None))) if further else self.fit(task, None, [choice])

    def _parts(self, task: Task, fit: TextFit) -> tuple[RowFeatures, Iterator[Scorer]]:
        texts = task.store.cleaned(self.clean)
        return _ExtractedOnDemand(((self.clean, fit.extractor),), (Unchanged(),), texts, fit), fit.scorers


def member_specs(recipe: Recipe) -> dict[str, MemberSpec]:
    def spec(name: str, learner: Learner) -> MemberSpec:
        if isinstance(learner, TextLearner):
            return TextMember(learner, recipe.clean)
        if isinstance(learner, DescribedRidge):
            return DescribedMember(learner, recipe.blocks(name))
        assert isinstance(learner, FeatureLearner)
        return FeatureMember(learner, recipe.blocks(name))

    return {name: spec(name, learner) for name, learner in recipe.learners.items()}


@dataclass(frozen=True, eq=False)
class FittedMember:
    features: RowFeatures
    scorer: Scorer
    calibration: Calibration

    def logits(self, rows: np.ndarray) -> np.ndarray:
        """The calibrated scores of these ascending rows of the task."""
        return self.calibration(self.features.on_rows(rows, [self.scorer.scores])[0])
