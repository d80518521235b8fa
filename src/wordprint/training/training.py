"""Training, from whatever the user has to a model."""

from dataclasses import dataclass, replace
from typing import Any

from wordprint.features.encoders.files import locate
from wordprint.io.codebook import read_codebook
from wordprint.io.load import load_corpus
from wordprint.io.options import read_options
from wordprint.learners.finetune import checkpoints
from wordprint.learners.finetune.learner import check_installed
from wordprint.model.model import Model
from wordprint.model.recipe import ADAPTIVE, Objective, Recipe, load_recipe
from wordprint.model.storage import codec
from wordprint.runtime import progress
from wordprint.runtime.display import Displayed
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.training.choice import auto, best
from wordprint.training.choice import codebook as codebooks
from wordprint.training.choice.mail import unclean_mail
from wordprint.training.distil.run import distilled, suggestion
from wordprint.training.held_out import HeldOutProbabilities, held_out_probabilities
from wordprint.training.size import limit
from wordprint.training.task import Task, prepare
from wordprint.training.validation import Validation, validate


@dataclass(frozen=True)
class Method:
    """What the user asked for, checked before any data is read."""

    recipe: Recipe | None = None
    """None for `auto` and `best`."""
    optimize: Objective | None = None
    encoder: str | None = None
    best: bool = False
    codebook: bool = False
    """Whether to add the member that reads a task's descriptions and its pool."""
    encoder_fits: bool = True
    """Whether `auto` may try encoders."""

    @staticmethod
    def of(
        recipe: Recipe | PathLike = "auto", optimize: str | None = None, encoder: PathLike | None = None
    ) -> "Method":
        if recipe == "best":
            check_installed()
        if encoder is not None:
            locate(str(encoder))
        objective = codec.load(Objective | None, optimize, "optimize")
        fixed = None if recipe in ADAPTIVE else load_recipe(recipe)
        for learner in fixed.learners.values() if fixed else ():
            learner.check()
        return Method(fixed, objective, None if encoder is None else str(encoder), recipe == "best")

    def within(self, max_size: int, codebook: bool) -> "Method":
        """For a model of at most so many bytes. An encoder that was asked for and cannot fit is refused."""
        recipe = auto.with_encoder(self.recipe, self.encoder) if self.recipe and self.encoder else self.recipe
        named = limit.encoders_of(recipe) if recipe else [self.encoder] if self.encoder else []
        limit.check_encoders(named, self.best or codebook, max_size)
        return replace(self, encoder_fits=bool(named) or max_size >= limit.SMALLEST_ENCODER)

    def validate(self, task: Task) -> auto.Resolved:
        if not self.codebook:
            return self._validate(task)
        named = self.best or self.recipe is not None
        return codebooks.resolve(task, self._validate, named, self.optimize or "accuracy", self.encoder)

    def _validate(self, task: Task) -> auto.Resolved:
        if self.best:
            return best.resolve(task, self.optimize or "accuracy", self.encoder)
        if self.recipe is None:
            return auto.resolve(task, self.optimize or "accuracy", self.encoder, self.encoder_fits)
        recipe = auto.with_encoder(self.recipe, self.encoder) if self.encoder else self.recipe
        validation = validate(task, replace(recipe, optimize=self.optimize or recipe.optimize))
        return auto.Resolved(validation, unclean_mail(task, recipe))


@dataclass(frozen=True, eq=False)
class Training(Displayed):
    """A model, and the held-out results behind its summary, which reports and audits draw on."""

    model: Model
    validation: Validation

    def held_out_probabilities(self, every_row: bool = True) -> HeldOutProbabilities:
        """Each training row's probabilities, from a model that did not learn from the row, its group or its copies.

        The estimate may have held out only some rows, as it does with `time` or on large data. With `every_row`,
        further fits score the others. Rows with no text or no label are left out, and so are all rows if the data was
        too small for an estimate.
        """
        return held_out_probabilities(self.validation, every_row)


def run(task: Task, method: Method, max_size: int | None = None) -> Training:
    with checkpoints.removed_on_success():
        resolved = method.validate(task)
        try:
            model, validation = limit.finished(resolved.validation, resolved.choices, max_size)
        except limit.TooSmallError:
            encoders = limit.encoders_of(resolved.validation.recipe)
            if method.recipe or method.best or method.codebook or not encoders:
                raise
            # `auto` tries the smallest of its encoders, and then none. The task still has the members' scores.
            smaller = min(encoders, key=limit.encoder_size) if len(encoders) > 1 else None
            return run(task, replace(method, encoder=smaller, encoder_fits=bool(smaller)), max_size)
        model = codebooks.with_pool_closeness(model, validation)
    costs = resolved.costs if method.recipe else (*resolved.costs, *suggestion(validation))
    return Training(replace(model, summary=replace(model.summary, costs=costs)), validation)


def fit(
    data: Any,
    labels: Any = None,
    *,
    recipe: Recipe | PathLike = "auto",
    optimize: Objective | None = None,
    encoder: PathLike | None = None,
    codebook: Any = None,
    distil: bool = False,
    max_size: str | int | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Training:
    """Train a classifier, and keep the held-out results that `write_report` and `learning_curve` draw on.

    Args:
        data: A Corpus, or anything that `wordprint.read` takes.
        labels: A label, or a list of labels, for each text, if `data` is a list of texts.
        recipe: `auto`, `best`, the name of a built-in recipe, a TOML file or a Recipe.
        optimize: `accuracy` or `macro-f1`. By default it is what the recipe says.
        encoder: The name of a sentence encoder on the Hugging Face hub, or its folder.
        codebook: The labels' names and what they mean: a file, a frame, a list of names, or a mapping from names to
            descriptions. With it, few rows need labels, or none.
        distil: Let the recipe teach a model of n-grams on the rows that have no label, and give that much faster model.
        max_size: The most that the saved model may take, such as "1MB". `summary.size_limit` tells what that cost.
        seed: It decides the folds. The same data and seed give the same model.
        threads: The most threads to use. By default, one for each core.
        memory: A budget such as "2GB". What does not fit in it goes to disk.
        **reading: The keywords of `wordprint.read`.
    """
    method, most_bytes = Method.of(recipe, optimize, encoder), limit.parse_limit(max_size)
    method = method.within(most_bytes, codebook is not None) if most_bytes and not distil else method
    described = None if codebook is None else read_codebook(codebook)
    options = replace(read_options(**reading), labelled=None if described else True)
    with limits(threads, memory):
        corpus = load_corpus(data, options, labels, reading.get("group"))
        if described:
            from wordprint.io.answers import without_other_labels  # It loads Arrow's compute functions, which is slow.

            corpus = without_other_labels(corpus, described, options)
        for note in corpus.origin.notes:  # Training can be long or fail, and a note may say why.
            progress.announce(note)
        if described:
            task = codebooks.prepare_with(corpus, described, seed, options.multi_label not in (None, "none"))
        else:
            task = prepare(corpus, seed)
        method = replace(method, codebook=task.pool is not None)
        if distil:
            return Training(*distilled(corpus, task, method.validate, most_bytes))
        return run(task, method, most_bytes)


def train(data: Any, labels: Any = None, **settings: Any) -> Model:
    """Train a classifier on a path, a frame, a Corpus, or texts and labels. The estimate is in `model.summary`.

    The keywords are `recipe`, `optimize`, `encoder`, `codebook`, `distil`, `max_size`, `seed`, `threads`, `memory` and
    those of `read`: see `fit`.
    """
    return fit(data, labels, **settings).model
