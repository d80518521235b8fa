"""The student: one linear model on n-grams, which learns the labelled rows and a teacher's answers to the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from wordprint.corpus.targets import Examples
from wordprint.features.block import Block, Extraction
from wordprint.features.matrix import sparse, take_rows
from wordprint.features.ngrams import NgramBlock
from wordprint.features.store import RowFeatures
from wordprint.learners.learner import Scorer
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.sgd import Sgd
from wordprint.model.recipe import Recipe
from wordprint.training.distil.teacher import TEMPERATURE, Teacher
from wordprint.training.members import MemberSpec
from wordprint.training.pool import Pool
from wordprint.training.task import Task

MEMBER = "student"

# On splits of three training files, these orders in lower case scored as well as 2 to 5, with half as many n-grams.
_CHARS = NgramBlock(unit="char", orders=(3, 4))
_MOST_WEIGHTS = 30_000_000  # Features times labels. Each fold that is being fitted holds 4 bytes for each.


def _blocks(teacher: Recipe) -> dict[str, NgramBlock]:
    """One block for each unit and cleaning of the teacher's n-grams, so that the student reads nothing further."""
    own = {name: block for name, block in teacher.features.items() if isinstance(block, NgramBlock)}
    first: dict[object, tuple[str, NgramBlock]] = {}
    for name, block in own.items():
        narrowed = block.unit == "char" and block.orders[0] <= _CHARS.orders[0] <= _CHARS.orders[1] <= block.orders[1]
        plain = NgramBlock(
            clean=block.clean,
            unit=block.unit,
            orders=_CHARS.orders if narrowed else block.orders,
            min_rows=max(each.min_rows for each in own.values()),
            max_features=block.max_features,
        )
        first.setdefault((block.clean, block.unit), (name, plain))
    clean = next(iter(teacher.features.values())).clean
    return dict(first.values()) or {"words": NgramBlock(clean=clean), "chars": replace(_CHARS, clean=clean)}


def student_recipe(teacher: Recipe, labels: int) -> Recipe:
    blocks = _blocks(teacher)
    most = _MOST_WEIGHTS // labels // len(blocks)
    weighted = next((each for each in teacher.learners.values() if each.class_weights or each.oversample), Sgd())
    return Recipe(
        name="distilled",
        about=f"Logistic regression on n-grams, taught by {teacher.name} on unlabelled texts.",
        clean=teacher.clean,
        folds=teacher.folds,
        optimize=teacher.optimize,
        features={name: replace(each, max_features=min(each.max_features, most)) for name, each in blocks.items()},
        learners={MEMBER: Sgd(class_weights=weighted.class_weights, oversample=weighted.oversample)},
    )


@dataclass(frozen=True, kw_only=True)
class CostlySgd(Sgd):
    """The learner of a student whose teacher can afford only one split."""

    costly: ClassVar[bool] = True


@dataclass(frozen=True)
class Student(MemberSpec):
    """Each fit has a teacher of its own, which knows only the rows of that fit. So held-out rows are new to both."""

    learner: Sgd
    blocks: tuple[Block, ...]
    teacher: Teacher
    pool: Pool
    """The labelled rows, and the unlabelled ones that the teacher answers."""

    def prepare(self, task: Task) -> list[Extraction]:
        self.pool.store.prepare(self.blocks, self._examples(task, None))
        return [task.store.extraction(block) for block in self.blocks]

    def fit(self, task: Task, rows: np.ndarray | None, choices: Sequence[int]) -> tuple[RowFeatures, Iterator[Scorer]]:
        examples, labelled, labels = self._examples(task, rows), self.pool.rows_of(task), len(task.targets.labels)
        probabilities = np.empty((len(self.pool.corpus), labels), np.float32)
        probabilities[labelled] = task.targets.has(np.arange(labels))
        unlabelled = self.pool.unlabelled_rows(task)
        probabilities[unlabelled] = self.teacher.probabilities(rows, examples.weights[unlabelled] > 0)
        view = self.pool.store.view(self.blocks, examples)
        fitted = self.learner.fit_soft(sparse(view.matrix), examples, probabilities)
        # Back on the teacher's scale, the scores make sense even where no held-out rows can calibrate them.
        scorer = Linear(np.float32(TEMPERATURE) * np.asarray(fitted.weights), np.float32(TEMPERATURE) * fitted.bias)
        return replace(view, matrix=take_rows(view.matrix, labelled)), iter([scorer])

    def _examples(self, task: Task, rows: np.ndarray | None) -> Examples:
        """The weight of each row of the pool. The labels are placeholders, since probabilities take their place."""
        size = len(self.pool.corpus)
        weights = (np.ones(size) if rows is None else self.pool.apart_from_held_out(task, rows)).astype(np.float32)
        weights[self.pool.rows_of(task)] = self.examples(task, rows).weights
        placeholders = np.zeros((size, *task.targets.values.shape[1:]), task.targets.values.dtype)
        return Examples(replace(task.targets, values=placeholders), weights, task.seed)
