"""Training on a cluster: the usual steps, on a task whose features and learners are on workers."""

from dataclasses import fields, replace
from typing import Any

from wordprint.cluster.connection import connect
from wordprint.cluster.intake import prepare
from wordprint.cluster.mail import reading_of
from wordprint.cluster.shards import files_of
from wordprint.cluster.store import ClusterStore
from wordprint.cluster.svm import ClusterSvm
from wordprint.corpus.corpus import Origin
from wordprint.errors import SettingError
from wordprint.features.ngrams import NgramBlock
from wordprint.io.options import ReadOptions, read_options
from wordprint.learners.linear.svm import Svm
from wordprint.model.model import Model
from wordprint.model.recipe import Objective, Recipe, load_recipe
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.runtime.threads import count as count_threads
from wordprint.runtime.wording import option
from wordprint.training import training
from wordprint.training.choice.mail import unclean_mail
from wordprint.training.task import Task, check_seed

_MOST_WEIGHTS = 60_000_000
_FITS_AT_ONCE = 2  # The workers then pass over their rows for one fit while the other's sums are on their way.


def _obstacle(recipe: Recipe) -> str | None:
    for name, learner in recipe.learners.items():
        if type(learner) is not Svm or learner.emphasis:
            return f"its learner {name} is not a plain SVM"
        for title, block in zip(recipe.block_names(name), recipe.blocks(name), strict=True):
            if not isinstance(block, NgramBlock):
                return f"its block {title} is not n-grams"
            if block.select or block.min_max:
                return f"its block {title} uses {'select' if block.select else 'min_max'}"
    return None


def _check(method: training.Method) -> None:
    if method.best:
        raise SettingError("A cluster trains on n-grams only, and best fine-tunes an encoder. Train on one machine.")
    if method.encoder:
        raise SettingError("A cluster trains on n-grams only. Leave out the encoder, or train on one machine.")
    if method.recipe and (why := _obstacle(method.recipe)):
        raise SettingError(
            f"The recipe {method.recipe.name} cannot run on a cluster: {why}. "
            f"Use {option('recipe', 'fast')} or another recipe of plain SVMs on n-grams, or train on one machine."
        )


def _fast(labels: int) -> Recipe:
    """With as many features as the labels leave room for."""
    recipe = load_recipe("fast")
    ((name, words),) = recipe.features.items()
    assert isinstance(words, NgramBlock)
    return replace(
        recipe, features={name: replace(words, max_features=min(words.max_features, _MOST_WEIGHTS // labels))}
    )


def _auto(task: Task) -> tuple[Recipe, tuple[str, ...]]:
    assert isinstance(task.store, ClusterStore)
    reading, labels = reading_of(task, task.store), len(task.targets.labels)
    recipe, choices = _fast(labels), [*reading.choices, "On a cluster, auto chooses fast."]
    if recipe != load_recipe("fast"):
        choices.append(
            f"To fit {labels:,} labels in memory, it keeps the {_MOST_WEIGHTS // labels:,} commonest n-grams."
        )
    return reading.applied_to(recipe), tuple(choices)


def _on_workers(recipe: Recipe) -> Recipe:
    def moved(learner: Any) -> ClusterSvm:
        return ClusterSvm(**{each.name: getattr(learner, each.name) for each in fields(Svm)})

    return replace(recipe, learners={name: moved(learner) for name, learner in recipe.learners.items()})


def run(data: Any, cluster: Any, method: training.Method, options: ReadOptions, seed: int) -> tuple[Model, Origin]:
    """The model, and how the data was read. What is wrong with the call is said before any worker starts."""
    _check(method)
    check_seed(seed)
    files_of(data, options)
    with connect(cluster) as workers:
        task = prepare(workers, data, options, seed, lambda labels: method.recipe or _fast(labels))
        recipe, choices = (method.recipe, unclean_mail(task, method.recipe)) if method.recipe else _auto(task)
        recipe = replace(recipe, optimize=method.optimize or recipe.optimize)
        with limits(threads=min(count_threads(), _FITS_AT_ONCE)):
            model = training.run(task, training.Method(_on_workers(recipe))).model
    return replace(model, recipe=recipe, summary=replace(model.summary, choices=choices)), task.corpus.origin


def train(
    data: Any,
    cluster: Any,
    *,
    recipe: Recipe | PathLike = "auto",
    optimize: Objective | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Model:
    """Like `wordprint.train`, on a table or its shards, which every worker must see at the same path.

    `cluster` is a scheduler's address, "local", or a `distributed.Client`. `threads` and `memory` hold for this
    process and for a local cluster.
    """
    if not isinstance(reading.get("group"), str | int | None):
        raise SettingError("On a cluster, group must be the name of a column.")
    method = training.Method.of(recipe, optimize)
    with limits(threads, memory):
        return run(data, cluster, method, read_options(**reading), seed)[0]
