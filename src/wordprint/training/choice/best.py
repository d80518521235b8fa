"""The `best` recipe: what `auto` resolves to, and a fine-tuned encoder chosen by the size and language of the data."""

from dataclasses import replace

import numpy as np

from wordprint.features.encoders import catalogue
from wordprint.features.encoders.files import locate
from wordprint.learners.finetune.learner import FineTune
from wordprint.model.recipe import Objective
from wordprint.text.language import find_languages
from wordprint.training.choice import auto
from wordprint.training.choice.encoders import BYTES_A_TOKEN, Resolved
from wordprint.training.task import Task
from wordprint.training.validation import combine, validate

MEMBER = "finetuned"

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
_SPECIAL_TOKENS = 2  # A tokeniser adds one at each end of a text.
# The most tokens times epochs, for a base-sized encoder and a small one. Two cores that have bfloat16 instructions
# train on this many within half an hour.
_BASE_TOKENS, _SMALL_TOKENS = 1_000_000, 3_000_000
_BASE_WIDTH = 768  # An encoder this wide counts as base-sized.
# An encoder that already embeds sentences needs few rows. One that only fills in words needs this many, and this many
# for each label, and then learns style and tone better. Both were set by judgement.
_MANY_ROWS, _MANY_ROWS_A_LABEL = 4000, 200
_EPOCHS_ON_FEW, _EPOCHS_ON_MANY = 3.0, 2.0
_BASE_RATE, _SMALL_RATE = 3e-5, 5e-5  # These learning rates are customary for the two sizes.
_FEWEST_STEPS, _BATCH_RANGE = 180, (8, 32)  # Batches shrink on small data, to keep this many steps.
_COVERED = 0.9  # An encoder suits the data if it lists the language of this share of the texts whose language is told.


def _encoder(task: Task, tokens: float, many: bool) -> str:
    """The first in order of strength that suits the languages, or else the one with the most languages."""
    if tokens > _BASE_TOKENS:
        ranked = [catalogue.E5_SMALL, catalogue.MULTILINGUAL]
    elif many:
        ranked = [catalogue.ROBERTA, catalogue.XLM_ROBERTA]
    else:
        ranked = [catalogue.MPNET, catalogue.MULTILINGUAL_MPNET, catalogue.XLM_ROBERTA]
    languages = find_languages(task.corpus.table["text"])
    enough = _COVERED * sum(languages.shares.values())
    return next((row for row in ranked if languages.share_in(row.languages) >= enough), ranked[-1]).name


def _learner(task: Task, encoder: str | None) -> FineTune:
    longest = FineTune.max_tokens * FineTune.windows
    tokens = float(np.minimum(task.sizes / BYTES_A_TOKEN + _SPECIAL_TOKENS, longest).sum())
    many = len(task) >= max(_MANY_ROWS, _MANY_ROWS_A_LABEL * len(task.targets.labels))
    learner = FineTune(model=encoder or _encoder(task, tokens, many))
    learner.check()
    base = (locate(learner.model).config or {})["hidden_size"] >= _BASE_WIDTH
    affordable = float(f"{(_BASE_TOKENS if base else _SMALL_TOKENS) / tokens:.2g}")
    epochs = min(_EPOCHS_ON_MANY if many else _EPOCHS_ON_FEW, affordable)
    batch = int(np.clip(len(task) * epochs / _FEWEST_STEPS, *_BATCH_RANGE))
    return replace(learner, epochs=epochs, batch=batch, rate=_BASE_RATE if base else _SMALL_RATE)


def resolve(task: Task, optimize: Objective, encoder: str | None) -> Resolved:
    """The encoder is fetched first, so that a failure to do so comes before any training."""
    task.check_labelled()
    learner = _learner(task, encoder)
    resolved = auto.resolve(task, optimize, encoder)
    task, base = resolved.validation.task, resolved.validation.recipe
    recipe = replace(
        base,
        name=f"{base.name} + {MEMBER}",
        about=f"{base.about} A fine-tuned encoder joins it.",
        folds=1,
        learners=base.learners | {MEMBER: learner},
    )
    along = validate(task, recipe)
    passes = f"{learner.epochs:g} epoch{'s' * (learner.epochs != 1)}"
    choice = f"{learner.model} was fine-tuned for {passes}."
    if MEMBER not in along.used:
        choice += " It added nothing on the held-out rows, so the model leaves it out."
        return replace(resolved, choices=(*resolved.choices, choice))
    if len(along.outcomes):
        others = {name: along.members[name] for name in base.learners}
        without = combine(task, base, along.plan, others).judged.micro_f1
        measure = task.targets.kind.measure
        choice += f" On the rows held out from it, it took {measure} from {without:.1%} to {along.judged.micro_f1:.1%}."
    cost = "The fine-tuned encoder makes the model larger and prediction slower than the default recipe's."
    return Resolved(along, (*resolved.choices, choice), (cost,))
