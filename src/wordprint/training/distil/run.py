"""Training with `distil`: choosing the unlabelled rows, validating teacher and student, and comparing the two."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays, duplicates
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.store import RowsOfStore
from wordprint.learners.finetune import checkpoints
from wordprint.learners.linear.sgd import Sgd
from wordprint.model.model import Model
from wordprint.model.recipe import Recipe
from wordprint.model.summary import TeacherScore
from wordprint.runtime import progress, threads
from wordprint.runtime.limits import serial_blas
from wordprint.runtime.wording import counted, option
from wordprint.text import buffers
from wordprint.training.choice.encoders import Resolved
from wordprint.training.distil.student import MEMBER, CostlySgd, Student, student_recipe
from wordprint.training.distil.teacher import Teacher
from wordprint.training.estimate import score_interval
from wordprint.training.out_of_fold import cross_validate
from wordprint.training.pool import Pool
from wordprint.training.size import limit
from wordprint.training.task import Task, blank
from wordprint.training.validation import Validation, combine

FEWEST_UNLABELLED = 100
"""Fewer different unlabelled texts teach a student next to nothing. A judgement, not tuned."""

# The unlabelled rows are sampled down to these rows, bytes, and bytes times labels. An encoder of six layers reads that
# much in about ten minutes on two cores, and the student learns it in a few.
_MOST_ROWS, _MOST_BYTES, _MOST_WORK = 200_000, 30_000_000, 2_000_000_000
_TIMED_SECONDS = 0.1  # A rate is measured on more and more texts, until they have taken this long.


def suggestion(validation: Validation) -> tuple[str, ...]:
    """A sentence for the summary of a model that has an encoder."""
    recipe = validation.recipe
    blocks = [block for name in validation.used for block in recipe.blocks(name)]
    if not (validation.costly or any(isinstance(block, EncoderBlock) for block in blocks)):
        return ()
    return (f"With unlabelled rows, {option('distil', True)} lets this model teach one that needs no encoder.",)


def _pool(corpus: Corpus, task: Task) -> Pool:
    """The labelled rows, and a random sample of the unlabelled ones."""
    texts, wanted = corpus.table["text"], np.zeros(len(corpus), bool)
    wanted[task.positions] = True
    others = np.random.default_rng(task.seed).permutation(np.flatnonzero(~wanted & ~blank(texts)))[:_MOST_ROWS]
    room = min(_MOST_BYTES, _MOST_WORK // len(task.targets.labels))
    others = others[: max(np.searchsorted(np.cumsum(buffers.lengths(texts)[others]), room), FEWEST_UNLABELLED)]
    wanted[others] = True

    def prints(rows: np.ndarray) -> np.ndarray:
        found = duplicates.on_chunks(texts, duplicates.fingerprints, np.sort(rows))
        return np.concatenate([np.zeros(0, np.uint64), *found])

    if (new := len(np.setdiff1d(prints(others), prints(task.positions)))) < FEWEST_UNLABELLED:
        found = counted(new, "different unlabelled text") if len(others) else "no unlabelled rows"
        raise DataError(
            f"{corpus.origin.name} has {found}{' besides copies' * (new < len(others))}, and a student needs "
            f"{FEWEST_UNLABELLED} or more to learn from, or better thousands. Add rows whose label is empty, or leave "
            f"out {option('distil', True)}."
        )
    return Pool(corpus, task.seed, wanted)


def _validate_student(teacher: Teacher, pool: Pool, recipe: Recipe) -> Validation:
    """On the teacher's own splits, so that the two are compared on the same rows."""
    task, plan, learner = teacher.validation.task, teacher.validation.plan, recipe.learners[MEMBER]
    unused = task.left_out.get("no label", 0) + len(task.pool.corpus if task.pool else task) - len(pool.corpus)
    left_out = {why: count for why, count in (task.left_out | {"no label": unused}).items() if count}
    task = replace(task, store=RowsOfStore(pool.store, pool.rows_of(task)), pool=pool, left_out=left_out, cache={})
    assert isinstance(learner, Sgd)
    learner = CostlySgd(**vars(learner)) if teacher.validation.costly else learner
    (scores,) = cross_validate(task, plan, [Student(learner, recipe.blocks(MEMBER), teacher, pool)])
    return combine(task, recipe, plan, {MEMBER: scores})


def _rate(model: Model, texts: pa.ChunkedArray) -> float:
    """Texts a second, on one thread. It is the best of several calls, since one short call may be held up."""
    rates: list[float] = []
    spent = 0.0
    with threads.limit(1):
        while spent < _TIMED_SECONDS:
            some, start = texts[: min(16 << len(rates), len(texts))], time.perf_counter()
            model.probabilities(some, model.origin.unit)
            seconds = time.perf_counter() - start
            spent += seconds if rates else 0  # The first call also warms up.
            rates.append(len(some) / seconds)
    return max(rates[1:])


def _remarks(student: Validation, pool: Pool) -> tuple[str, ...]:
    """A sentence if the estimate is of students that had far less to learn from than the model has."""
    task, splits = student.task, student.plan.splits
    unlabelled = pool.unlabelled_rows(task)
    if not splits or (share := np.mean([pool.apart_from_held_out(task, it.train)[unlabelled] for it in splits])) >= 0.5:
        return ()
    why = "are not earlier than" if student.plan.kind == "time" else "share a group or a text with"
    return (
        f"The estimate is cautious: it does without the {1 - share:.0%} of unlabelled rows that {why} held-out ones.",
    )


def distilled(
    corpus: Corpus, task: Task, resolve: Callable[[Task], Resolved], max_size: int | None
) -> tuple[Model, Validation]:
    """The student of a recipe, and its held-out results.

    Args:
        corpus: All the rows, labelled or not.
        task: The task of its labelled rows.
        resolve: It validates the teacher's recipe, just as it would without a student.
        max_size: The most bytes that the student may take.
    """
    pool = _pool(corpus, task)
    unlabelled = pool.unlabelled_rows(task)
    texts = pool.corpus.table["text"].take(arrays.numbers(unlabelled))
    with checkpoints.removed_on_success():
        resolved = resolve(task)
        taught = resolved.validation
        recipe = student_recipe(taught.recipe, len(task.targets.labels))
        with serial_blas():
            teacher = Teacher(taught, texts)
            validation = _validate_student(teacher, pool, recipe)
        choices = (f"The teacher is {taught.recipe.name}.", *resolved.choices, *_remarks(validation, pool))
        model, validation = limit.finished(validation, choices, max_size)
    if not model.summary.estimate:  # Too few rows are labelled to tell what a familiar text is.
        model = pool.with_closeness(model, model.recipe.blocks(MEMBER))
    progress.advance("Timing the teacher and the student")
    score = (taught.judged.micro_f1, score_interval(taught)) if len(taught.judged) else (None, None)
    summary = replace(
        model.summary,
        teacher=TeacherScore(taught.recipe.name, *score),
        rates={"teacher": _rate(replace(model, ensemble=teacher.final), texts), "student": _rate(model, texts)},
    )
    return replace(model, summary=summary), validation
