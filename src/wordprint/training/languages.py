"""The languages of a task's texts, and the further ones that its model can answer in."""

from dataclasses import replace

import numpy as np

from wordprint.features.encoders.block import UNRELATED_TEXTS, EncoderBlock
from wordprint.model.ensemble import Ensemble
from wordprint.model.recipe import Recipe
from wordprint.model.transfer import Transfer
from wordprint.text import buffers
from wordprint.text.language import Languages, find_languages
from wordprint.training.task import Task

_TRAINED_SHARE = 0.1  # With a smaller share of the texts in a language, the n-grams know too little of it.
# Texts in another language tend to be on other subjects too, where a model leans to one label. This share of that is
# taken away. It did better than 0 and than 1 over 14 pairs of the training files of tweets, sst2 and chnsenticorp.
_LEANING_REMOVED = 0.5


def languages_of(task: Task, recipe: Recipe) -> Languages:
    """The languages of the texts, as the recipe cleans them. They are found once for a task."""
    if (Languages, recipe.clean) not in task.cache:
        task.cache[Languages, recipe.clean] = find_languages(task.store.cleaned(recipe.clean))
    return task.cache[Languages, recipe.clean]


def with_transfer(task: Task, recipe: Recipe, ensemble: Ensemble) -> Ensemble:
    """If a member reads only a multilingual embedding, it and those on its middle layers answer in other languages."""
    found = {
        place: (block, member.blocks[0].extractor_index)
        for place, member in enumerate(ensemble.members)
        if len(member.blocks) == 1 and isinstance(block := recipe.features.get(member.blocks[0].name), EncoderBlock)
    }
    for place, (block, extractor) in found.items():
        if block.layers == "last" and len(block.known_languages) > 1:
            shares = languages_of(task, recipe).shares
            languages = tuple(it for it in block.known_languages if shares.get(it, 0) < _TRAINED_SHARE)
            middle = tuple(at for at, (each, its) in found.items() if its == extractor and each.layers == "middle")
            transfer = Transfer(place, languages, middle)
            bias = -_LEANING_REMOVED * _leaning(task, ensemble, transfer)
            return replace(ensemble, transfer=replace(transfer, bias=bias.astype(np.float32)))
    return ensemble


def _leaning(task: Task, ensemble: Ensemble, transfer: Transfer) -> np.ndarray:
    """How far the members favour each label, beyond its share of the rows, on texts of unrelated subjects.

    Labels that do not exclude each other are rightly all unlikely there, so those have no leaning to remove.
    """
    kind, alone = task.targets.kind, replace(ensemble, transfer=transfer).transferring()
    if not kind.exclusive:
        return np.zeros(len(task.targets.labels))
    features = alone.features(buffers.from_strings(list(UNRELATED_TEXTS)))
    logits = np.mean([member.scores(features) for member in alone.members], axis=(0, 1))
    return logits - logits.mean() - kind.log_prior(task.targets.counts(), len(task))
