"""The default recipe: choosing a concrete one from the size and shape of the data, never from the clock."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.errors import UnavailableError
from wordprint.features.encoders.block import Embeddings, EncoderBlock
from wordprint.features.encoders.files import DEFAULT_ENCODER, locate
from wordprint.features.ngrams import NgramBlock
from wordprint.learners.linear.svm import Svm
from wordprint.learners.ridge import Ridge
from wordprint.metrics import intervals
from wordprint.model.recipe import Objective, Recipe, load_recipe
from wordprint.runtime import spill
from wordprint.runtime.wording import option
from wordprint.training.mail import choose_reading
from wordprint.training.task import Task, subtask
from wordprint.training.validation import Validation, validate

ENCODER = "encoder"

# Work is sparse entries times panels of 16 labels. These keep each recipe to a minute or two on a laptop.
_NGRAMS_WORK, _WORDS_WORK = 100e6, 100e6
# Where the median text is longer than this many bytes, a member on this many of the commonest n-grams joins the recipe.
_LONG_BYTES, _COMMON = 4096, 30_000
_MOST_WEIGHTS = 60_000_000  # The most features times labels.
_BYTES_A_WEIGHT = 60  # This allows for several members' weights at once, and for what is needed to fit them.

_BYTES_A_TOKEN = 4
_AFFORDABLE_TOKENS = 1_200_000  # The default encoder reads this many in two or three minutes on two cores.
_LONG_TEXT = 8  # If the median text is this many times the encoder's limit, it would read too little to help.
# The encoder is first tried on a sample of at most these rows and tokens, but with at least these rows for each label.
_SAMPLE_ROWS, _SAMPLE_TOKENS, _SAMPLE_ROWS_A_LABEL = 2000, 80_000, 10
_QUICK_TOKENS = 3 * _SAMPLE_TOKENS  # Up to here no sample is tried, since it would cost a third as much as the whole.
_CLEAR_GAIN = 0.02  # The encoder is kept if it saves this share of the log loss.


@dataclass(frozen=True, eq=False)
class Resolved:
    """A validated recipe, with sentences for the user on what `auto` chose and what that costs."""

    validation: Validation
    choices: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()


def with_encoder(recipe: Recipe, model: str) -> Recipe:
    """The recipe with this encoder in place of its own or, if it has none, as one more member."""
    own = {
        name: replace(block, model=model) for name, block in recipe.features.items() if isinstance(block, EncoderBlock)
    }
    if own:
        return replace(recipe, features=recipe.features | own)
    learners = {name: replace(each, features=recipe.block_names(name)) for name, each in recipe.learners.items()}
    return replace(
        recipe,
        name=f"{recipe.name} + {ENCODER}",
        about=f"{recipe.about} Kernel ridge on sentence embeddings joins it.".strip(),
        features=recipe.features | {ENCODER: EncoderBlock(model=model)},
        learners=learners | {ENCODER: Ridge(features=(ENCODER,))},
    )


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
    if most < min(entries / 20, max(block.max_features for block in blocks.values())):
        choices.append(f"To fit {labels:,} labels in memory, a block keeps its {most:,} commonest n-grams.")
        recipe = replace(
            recipe, features={name: replace(it, max_features=min(most, it.max_features)) for name, it in blocks.items()}
        )
    return recipe, choices


def _gain(new: Validation, old: Validation) -> tuple[float, bool]:
    """The log loss that `new` saves, as a share, and whether that beats chance at no clear cost in answers.

    The share is of the loss or, if that is less, of what `old` itself saves over guessing: with noisy labels most of
    the loss is beyond any model, and a gain that is small beside it still matters.
    """
    groups, truth, loss = old.plan.resampling_group[: len(old.outcomes)], old.outcomes.truth, old.outcomes.loss.mean()
    saved = intervals.paired(old.outcomes.loss, new.outcomes.loss, groups)
    answers = intervals.paired(new.outcomes.row_scores, old.outcomes.row_scores, groups)
    explained = truth.losses(np.tile(truth.counts() / len(truth), (len(truth), 1))).mean() - loss
    share = saved.change / max(min(loss, explained), 1e-9)
    return share, saved.p_value < 0.2 and not (answers.real and answers.change < 0)


def _promising(task: Task, base: Recipe, joined: Recipe, tokens: np.ndarray) -> bool:
    """Whether the encoder helps on a sample. It must gain more there, since n-grams catch up with more rows."""
    size = max(min(_SAMPLE_ROWS, int(_SAMPLE_TOKENS / tokens.mean())), _SAMPLE_ROWS_A_LABEL * len(task.targets.labels))
    if 1.5 * size >= len(task) or tokens.sum() <= _QUICK_TOKENS:
        return True
    sample = subtask(task, np.sort(np.random.default_rng(task.seed).choice(len(task), size, replace=False)))
    sample = replace(
        sample, corpus=replace(sample.corpus, table=sample.corpus.table.select(["text"]))
    )  # Drop any time.
    without, along = (validate(sample, replace(recipe, folds=5)) for recipe in (base, joined))
    return not len(without.outcomes) or _gain(along, without)[0] > _CLEAR_GAIN * (len(task) / size) ** 0.5


def _try_encoder(plain: Validation, encoder: str | None) -> Resolved:
    """An encoder that the user named must be found, and is tried on any amount of text."""
    task, base = plain.task, plain.recipe

    def left_out(why: str) -> Resolved:
        return Resolved(plain, (f"The sentence encoder is left out: {why}.",))

    def affordable(limit: int) -> np.ndarray | None:
        tokens = np.minimum(task.sizes / _BYTES_A_TOKEN, limit) + 6  # Starting a run costs as much as a few tokens.
        fits = tokens.sum() <= _AFFORDABLE_TOKENS and np.median(task.sizes) <= _LONG_TEXT * _BYTES_A_TOKEN * limit
        return tokens if fits or encoder else None

    if not len(plain.outcomes):
        return left_out("there are too few rows to tell whether it helps")
    # The default encoder's limit is known, so that nothing is downloaded for data that cannot use it.
    tokens = affordable(locate(encoder).max_tokens if encoder else 128)
    if tokens is None:
        return left_out("there is too much text for it")
    try:
        locate(encoder or DEFAULT_ENCODER)
    except UnavailableError:
        return left_out("it could not be downloaded. Train again with a network, or give its folder as the encoder")
    joined = with_encoder(base, encoder or DEFAULT_ENCODER)
    if not _promising(task, base, joined, tokens):
        return left_out("it did not help on a sample")
    along = validate(task, joined)
    saved, clear = _gain(along, plain)
    if saved < _CLEAR_GAIN or not clear:
        return left_out("it did not clearly help")
    measure = task.targets.kind.measure
    gained = f"The encoder took {measure} from {plain.judged.micro_f1:.1%} to {along.judged.micro_f1:.1%}"
    embeddings = task.store.extraction(joined.blocks(ENCODER)[0])
    assert isinstance(embeddings, Embeddings)
    cost = f"It slows prediction to about {float(f'{embeddings.texts_a_second:.2g}'):,.0f} texts a second."
    return Resolved(
        along,
        (f"{gained}, and cut log loss by {1 - along.outcomes.loss.mean() / plain.outcomes.loss.mean():.0%}.",),
        (cost, f"{option('recipe', 'ngrams')} leaves it out."),
    )


def resolve(task: Task, optimize: Objective, encoder: str | None) -> Resolved:
    task.check_labelled()
    reading = choose_reading(task)
    recipe, choices = _fitting(task := reading.task)
    recipe, choices = reading.applied_to(recipe), [*reading.choices, *choices]
    resolved = _try_encoder(validate(task, replace(recipe, optimize=optimize)), encoder)
    return replace(resolved, choices=(*choices, *resolved.choices))
