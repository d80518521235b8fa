"""The default recipe: choosing a concrete one from the size and shape of the data, never from the clock."""

from dataclasses import replace

import numpy as np

from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.ngrams import NgramBlock
from wordprint.learners.learner import FeatureLearner
from wordprint.learners.linear.svm import Svm
from wordprint.model.recipe import Objective, Recipe, load_recipe
from wordprint.runtime import spill
from wordprint.training.choice.encoders import EncoderCandidate, Resolved, choose_encoders, joined
from wordprint.training.choice.mail import choose_reading
from wordprint.training.languages import languages_of
from wordprint.training.task import Task
from wordprint.training.validation import validate

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
# Work is sparse entries times panels of 16 labels. These keep each recipe to a minute or two on a laptop.
_NGRAMS_WORK, _WORDS_WORK = 100e6, 100e6
# Where the median text is longer than this many bytes, a member on this many of the commonest n-grams joins the recipe.
_LONG_BYTES, _COMMON = 4096, 30_000
_MOST_WEIGHTS = 60_000_000  # The most features times labels.
_BYTES_A_WEIGHT = 60  # This allows for several members' weights at once, and for what is needed to fit them.


def with_encoder(recipe: Recipe, model: str) -> Recipe:
    """The recipe with this encoder in place of its own or, if it has none, as one more member."""
    own = {
        name: replace(block, model=model) for name, block in recipe.features.items() if isinstance(block, EncoderBlock)
    }
    if own:
        return replace(recipe, features=recipe.features | own)
    return joined(recipe, [EncoderCandidate(model)])


def _with_common(recipe: Recipe) -> Recipe:
    """In a long text most of a row's length goes to rare n-grams, which drown the rates of the common ones."""
    return replace(
        recipe,
        name=f"{recipe.name} + common",
        about=f"{recipe.about} An SVM on the commonest word n-grams joins it, since the texts are long.",
        features=recipe.features | {"common": NgramBlock(max_features=_COMMON)},
        learners=recipe.learners | {"common": Svm(features=("common",))},
    )


def _fitting(task: Task) -> tuple[Recipe, list[str]]:
    """The heaviest n-gram recipe that the data allows."""
    labels, sizes = len(task.targets.labels), task.sizes
    # Distinct n-grams in a text: about 3.5 a byte, and fewer as a text grows long and repeats itself.
    entries = float((3.5 * sizes / (1 + sizes / 600) ** (1 / 3)).sum())
    work = entries * -(-labels // 16)
    name = (
        "ngrams"
        if work <= _NGRAMS_WORK
        else "words"
        if work / 9 <= _WORDS_WORK and entries / 9 < spill.budget() / 40
        else "fast"
    )
    recipe = load_recipe(name)
    choices = [] if name == "ngrams" else ["The data is too large for ngrams, so character n-grams are left out."]
    if name == "ngrams" and np.median(sizes) > _LONG_BYTES:
        recipe = _with_common(recipe)
    blocks = {name: block for name, block in recipe.features.items() if isinstance(block, NgramBlock)}
    most = max(min(_MOST_WEIGHTS, spill.budget() // _BYTES_A_WEIGHT) // labels // min(len(blocks), 2), 1000)
    dense = not all(isinstance(it, FeatureLearner) and it.is_sparse(task.targets) for it in recipe.learners.values())
    if dense and most < min(entries / 20, max(block.max_features for block in blocks.values())):
        choices.append(f"To fit {labels:,} labels in memory, a block keeps its {most:,} commonest n-grams.")
        recipe = replace(
            recipe, features={name: replace(it, max_features=min(most, it.max_features)) for name, it in blocks.items()}
        )
    return recipe, choices


def resolve(task: Task, optimize: Objective, encoder: str | None, encoder_fits: bool = True) -> Resolved:
    task.check_labelled()
    reading = choose_reading(task)
    recipe, choices = _fitting(task := reading.task)
    recipe, choices = reading.applied_to(recipe), [*reading.choices, *choices]
    if not encoder_fits:
        left_out = "The sentence encoder is left out: it would not fit in the size allowed."
        return Resolved(validate(task, replace(recipe, optimize=optimize)), (*choices, left_out))
    languages = languages_of(task, recipe)
    resolved = choose_encoders(validate(task, replace(recipe, optimize=optimize)), languages, encoder)
    return replace(resolved, choices=(*choices, *resolved.choices))
