"""Training and scoring many recipes on one task, with each source of features read once."""

import hashlib
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.features.block import Block, Extractor, Features
from wordprint.io.load import read
from wordprint.learners.network.layers import History, Layers
from wordprint.metrics.outcomes import Outcomes
from wordprint.model.evaluation.run import outcomes_of
from wordprint.model.model import Model
from wordprint.model.recipe import Recipe
from wordprint.runtime import progress, spill
from wordprint.text import buffers, cleaning
from wordprint.training import training
from wordprint.training.final_model import finish
from wordprint.training.splits import SplitPlan
from wordprint.training.task import Task, prepare
from wordprint.training.validation import validate

TRAINING_SAMPLE = 5000  # Accuracy on the training rows is taken on this many, which gives it to about a point.


@dataclass(frozen=True, eq=False)
class TimedRun:
    recipe: Recipe
    plan: SplitPlan
    outcomes: Outcomes
    """On the test rows or, if there are none, on the plan's."""
    macro_f1: float
    """As `evaluate` gives it on test rows, and as `train` does on the plan's."""
    on_training: Outcomes
    features: int
    seconds: float
    shared_seconds: float
    histories: dict[str, History]


@dataclass(eq=False)
class _Remembering(Extractor):
    """Cleans and extracts, and keeps the result for the next model that is scored on the same texts."""

    clean: tuple[str, ...]
    extractor: Extractor
    room: int
    """Bytes of text whose features may be kept."""
    known: dict[bytes, Features] = field(default_factory=dict)

    def extract(self, texts: pa.Array) -> Features:
        offsets, data = buffers.buffers(texts)
        key = hashlib.sha256(offsets.tobytes() + data.tobytes()).digest()
        if key in self.known:
            return self.known[key]
        found = self.extractor.extract(cleaning.clean(texts, self.clean))
        if self.room > len(data):
            self.known[key], self.room = found, self.room - len(data)
        return found


def _blocks(recipe: Recipe) -> list[Block]:
    return [block for learner in recipe.learners for block in recipe.blocks(learner)]


def _feature_count(model: Model) -> int:
    found = model.ensemble.features(buffers.from_strings(["a"]))
    blocks = {block.name: block for member in model.ensemble.members for block in member.blocks}
    return sum(block.transform.apply(found[block.extractor_index].matrix).shape[1] for block in blocks.values())


def _load_kernels() -> None:
    """Train a tiny model, so that the first recipe's time does not include loading the compiled kernels."""
    texts = [f"{word} {number}" for word in ("one", "two", "three") for number in "abcde"]
    training.run(prepare(read(texts, [text.split()[0] for text in texts])), training.Method.of("ngrams"))


class Bench:
    """Recipes share features, but not held-out scores: each one's time must be what it would take alone."""

    def __init__(self, task: Task, test: Corpus | None) -> None:
        self.task, self.test = task, test
        sample = np.random.default_rng(task.seed).permutation(len(task)) < TRAINING_SAMPLE
        self._sample = keep(task.corpus, sample)
        self._readers: dict[tuple[tuple[str, ...], int], _Remembering] = {}
        self._begun: dict[str, tuple[dict[Any, Any], float, float]] = {}
        _load_kernels()

    def resolve_auto(self, name: str) -> tuple[Recipe, tuple[str, ...]]:
        """The recipe that `auto` or `best` picks, and its reasons. The work of picking counts towards its run."""
        task, start = replace(self.task, cache={}), time.perf_counter()
        resolved = training.Method.of(name).validate(task)
        self._begun[name] = (
            task.cache,
            time.perf_counter() - start,
            task.store.seconds(_blocks(resolved.validation.recipe)),
        )
        picked = resolved.validation.recipe
        return replace(picked, name=name), (f"{name} chose {picked.name}.", *resolved.choices)

    def _sharing(self, model: Model) -> Model:
        def shared(clean: tuple[str, ...], extractor: Extractor) -> _Remembering:
            return self._readers.setdefault(
                (clean, id(extractor)), _Remembering(clean, extractor, spill.budget() // 400)
            )

        readers = [replace(it, clean=(), extractor=shared(it.clean, it.extractor)) for it in model.ensemble.extractors]
        return replace(model, ensemble=replace(model.ensemble, extractors=tuple(readers)))

    def run(self, recipe: Recipe) -> TimedRun:
        cache, earlier, own_features = self._begun.pop(recipe.name, ({}, 0.0, 0.0))
        shared, start = max(self.task.store.seconds(_blocks(recipe)) - own_features, 0.0), time.perf_counter()
        # A plan depends only on the task and the number of folds, so making it again gives the same rows.
        validation = validate(replace(self.task, cache=cache), recipe)
        model = finish(validation, contrast=False)
        seconds = earlier + time.perf_counter() - start + shared
        self.task.store.forget_views()
        progress.advance("Scoring")
        scoring = self._sharing(model)
        outcomes = validation.judged if self.test is None else outcomes_of(scoring, self.test)
        estimate = model.summary.estimate
        return TimedRun(
            recipe=recipe,
            plan=validation.plan,
            outcomes=outcomes,
            macro_f1=estimate.macro_f1 if estimate and self.test is None else outcomes.macro_f1,
            on_training=outcomes_of(scoring, self._sample),
            features=_feature_count(model),
            seconds=seconds,
            shared_seconds=shared,
            histories={
                it.learners[0]: it.scorer.history for it in model.ensemble.members if isinstance(it.scorer, Layers)
            },
        )
