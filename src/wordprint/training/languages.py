"""The languages of a task's texts, and the further ones that its model can answer in."""

from collections.abc import Sequence

from wordprint.features.encoders.block import EncoderBlock
from wordprint.model.ensemble import Member
from wordprint.model.recipe import Recipe
from wordprint.model.transfer import Transfer
from wordprint.text.language import Languages, find_languages
from wordprint.training.task import Task

_TRAINED_SHARE = 0.1  # With a smaller share of the texts in a language, the n-grams know too little of it.


def languages_of(task: Task, recipe: Recipe) -> Languages:
    """The languages of the texts, as the recipe cleans them. They are found once for a task."""
    if (Languages, recipe.clean) not in task.cache:
        task.cache[Languages, recipe.clean] = find_languages(task.store.cleaned(recipe.clean))
    return task.cache[Languages, recipe.clean]


def fit_transfer(task: Task, recipe: Recipe, members: Sequence[Member]) -> Transfer | None:
    """The first member that reads only a multilingual embedding, if any. Middle layers differ more by language."""
    for place, member in enumerate(members):
        block = recipe.features.get(member.blocks[0].name) if len(member.blocks) == 1 else None
        if isinstance(block, EncoderBlock) and block.layers == "last" and len(block.known_languages) > 1:
            shares = languages_of(task, recipe).shares
            return Transfer(place, tuple(it for it in block.known_languages if shares.get(it, 0) < _TRAINED_SHARE))
    return None
