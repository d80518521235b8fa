"""Which sentence encoders `auto` adds to its recipe: those that know the texts' languages, and that earn their cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wordprint.errors import UnavailableError
from wordprint.features.encoders import catalogue
from wordprint.features.encoders.block import Embeddings, EncoderBlock
from wordprint.features.encoders.files import locate
from wordprint.learners.ridge import Ridge
from wordprint.metrics import intervals
from wordprint.model.recipe import Recipe
from wordprint.runtime.wording import option
from wordprint.text.language import Languages
from wordprint.training.task import Task, subtask
from wordprint.training.validation import Validation, validate

ENCODER = "encoder"

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
BYTES_A_TOKEN = 4  # This is the usual rule of thumb for English.
_AFFORDABLE_TOKENS = 1_200_000  # An encoder of six layers reads this many in one or two minutes on two cores.
_LONG_TEXT = 8  # If the median text is this many times the encoder's limit, it would read too little to help.
# Encoders are first tried on a sample of at most these rows and tokens, but with at least these rows for each label.
_SAMPLE_ROWS, _SAMPLE_TOKENS, _SAMPLE_ROWS_A_LABEL = 2000, 60_000, 10
_CLEAR_GAIN = 0.02  # An encoder must save this share of the log loss or mistakes that a cheaper choice leaves.
_LEAST_EXPLAINED = 0.1  # Even a useless model counts as saving this share of the loss. It is a judgement, not tuned.
_CHANCE = 0.2  # On all rows, that gain must also have a p-value below this.
# Fewer rows than this can seldom rule out chance, so a first encoder need not. On 8 draws of 60 to 300 tweets it did
# better on unseen rows every time, and passed that test in only 5.
_FEW_ROWS = 300
# These shares of the texts must be English for the English encoders, and in its languages for the multilingual one.
# They allow for the identifier's mistakes, which are more frequent among closely related languages.
_ENGLISH_SHARE, _MULTILINGUAL_SHARE = 0.95, 0.85


@dataclass(frozen=True)
class EncoderCandidate:
    """An encoder that may join a recipe, with what is known of it before any download."""

    model: str
    member: str = ENCODER
    """The name of its block and of its learner."""
    max_tokens: int = 128
    cost: float = 1.0
    """The time that a token takes, as a multiple of the time with six layers."""
    middle_layers: bool = False

    def tokens(self, task: Task) -> np.ndarray:
        """About how many it reads of each text. Starting a run costs as much as a few more."""
        return np.minimum(task.sizes / BYTES_A_TOKEN, self.max_tokens) + 6

    def affordable(self, task: Task) -> bool:
        short = np.median(task.sizes) <= _LONG_TEXT * BYTES_A_TOKEN * self.max_tokens
        return bool(short and self.cost * self.tokens(task).sum() <= _AFFORDABLE_TOKENS)

    def __str__(self) -> str:
        return Path(self.model).name + " (with its middle layers)" * self.middle_layers


_ENGLISH = (
    EncoderCandidate(catalogue.MINILM_ONNX.name),
    EncoderCandidate(catalogue.E5_SMALL.name, "e5", 512, 2.2, True),
)
_MULTILINGUAL = (EncoderCandidate(catalogue.MULTILINGUAL.name, ENCODER, 128, 2.2, True),)


@dataclass(frozen=True, eq=False)
class Resolved:
    """A validated recipe, with sentences for the user on what `auto` chose and what that costs."""

    validation: Validation
    choices: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()


def joined(recipe: Recipe, encoders: Sequence[EncoderCandidate]) -> Recipe:
    """The recipe with kernel ridge on each encoder's embedding, and on its middle layers as a member of their own."""
    blocks = {}
    for each in encoders:
        blocks[each.member] = EncoderBlock(model=each.model)
        if each.middle_layers:
            blocks[f"{each.member}-middle"] = EncoderBlock(model=each.model, layers="middle")
    learners = {name: replace(each, features=recipe.block_names(name)) for name, each in recipe.learners.items()}
    return replace(
        recipe,
        name=f"{recipe.name} + {ENCODER}",
        about=f"{recipe.about} Kernel ridge on sentence embeddings joins it.".strip(),
        features=recipe.features | blocks,
        learners=learners | {name: Ridge(features=(name,)) for name in blocks},
    )


def encoders_for(languages: Languages) -> tuple[EncoderCandidate, ...]:
    """The built-in encoders for these languages, cheapest first. Texts in no language, such as codes, do not count."""
    written = max(sum(languages.shares.values()), 0.5)
    if languages.share_in(["en"]) >= _ENGLISH_SHARE * written:
        return _ENGLISH
    return (
        _MULTILINGUAL if languages.share_in(catalogue.MULTILINGUAL.languages) >= _MULTILINGUAL_SHARE * written else ()
    )


def _downloaded(candidate: EncoderCandidate) -> EncoderCandidate | None:
    try:
        files = locate(candidate.model)
    except UnavailableError:
        return None
    return replace(candidate, max_tokens=files.max_tokens, middle_layers=bool(files.config))


def _gain(new: Validation, old: Validation, beyond_chance: bool) -> float:
    """The share of the log loss that `new` saves.

    The share is of the loss or, if that is less, of what `old` itself saves over guessing: with noisy labels most of
    the loss is beyond any model, and a gain that is small beside it still matters.

    With `beyond_chance`, it is that or the share of the mistakes, whichever is more. A gain that may be chance then
    counts for nothing, and so does one at a cost in the other measure.
    """
    groups, truth, loss = old.plan.resampling_group[: len(old.outcomes)], old.outcomes.truth, old.outcomes.loss.mean()
    saved = intervals.paired(old.outcomes.loss, new.outcomes.loss, groups)
    answers = intervals.paired(new.outcomes.row_scores, old.outcomes.row_scores, groups)
    explained = truth.losses(np.tile(truth.counts() / len(truth), (len(truth), 1))).mean() - loss
    share = saved.change / max(min(loss, explained), _LEAST_EXPLAINED * loss, 1e-9)
    if not beyond_chance:
        return share
    if share <= 0 or (answers.real and answers.change < 0):
        return 0.0
    mended = answers.change / max(1 - old.outcomes.row_scores.mean(), 1e-9)
    return max(share * (saved.p_value < _CHANCE), mended * (answers.p_value < _CHANCE))


def _select(
    plain: Validation, candidates: Sequence[EncoderCandidate], sampled: float, required: bool
) -> tuple[list[EncoderCandidate], Validation]:
    """The encoders to keep. Each alone, cheapest first, and then all together must clearly beat the choice so far.

    Args:
        plain: The results with no encoder.
        candidates: The encoders to try.
        sampled: The share of the rows that `plain` has. A sample must show more gain over the n-grams alone, which
            catch up with more rows. It need not rule out chance, since the trial on all rows will.
        required: Whether to keep the first encoder even if it does not help.
    """

    def tried(encoders: list[EncoderCandidate]) -> tuple[list[EncoderCandidate], Validation]:
        return encoders, validate(plain.task, joined(plain.recipe, encoders))

    def beats(new: Validation, old: Validation) -> bool:
        benefit_of_doubt = sampled < 1 or (old is plain and len(plain.task) < _FEW_ROWS)
        return _gain(new, old, not benefit_of_doubt) >= _CLEAR_GAIN / (sampled**0.5 if old is plain else 1)

    alone = [tried([each]) for each in candidates]
    kept, best = alone[0] if required else ([], plain)
    for encoders, along in alone[required:]:
        if beats(along, best):
            kept, best = encoders, along
    # The kept one comes first, because on few rows the blend leans toward its first encoder.
    if kept and len(candidates) > 1:
        encoders, along = tried([*kept, *(each for each in candidates if each not in kept)])
        if beats(along, best):
            kept, best = encoders, along
    if any(each.middle_layers for each in kept):
        encoders, along = tried([replace(each, middle_layers=False) for each in kept])
        if not len(along.outcomes) or along.outcomes.loss.mean() <= best.outcomes.loss.mean():
            kept, best = encoders, along
    return kept, best


def _promising(plain: Validation, candidates: list[EncoderCandidate]) -> list[EncoderCandidate]:
    """Those that help on a sample, with middle layers if those do. All go on if sampling would save little."""
    task = plain.task
    tokens = candidates[0].tokens(task)
    size = max(min(_SAMPLE_ROWS, int(_SAMPLE_TOKENS / tokens.mean())), _SAMPLE_ROWS_A_LABEL * len(task.targets.labels))
    if 1.5 * size >= len(task) or tokens.sum() <= 3 * _SAMPLE_TOKENS:
        return candidates
    sample = subtask(task, np.sort(np.random.default_rng(task.seed).choice(len(task), size, replace=False)))
    without_time = replace(sample.corpus, table=sample.corpus.table.select(["text"]))
    without = validate(replace(sample, corpus=without_time), replace(plain.recipe, folds=5))
    if not len(without.outcomes):
        return candidates
    kept = {each.model: each for each in _select(without, candidates, size / len(task), required=False)[0]}
    return [kept[each.model] for each in candidates if each.model in kept]


def _described(plain: Validation, along: Validation, kept: list[EncoderCandidate]) -> tuple[str, tuple[str, ...]]:
    """What the encoders gained, and what they cost."""
    task, said = plain.task, f"The encoder{'s' * (len(kept) > 1)} {' and '.join(map(str, kept))}"
    if len(plain.outcomes) and (saved := 1 - along.outcomes.loss.mean() / plain.outcomes.loss.mean()) >= 0.005:
        said += f" took {task.targets.kind.measure} from {plain.judged.micro_f1:.1%} to {along.judged.micro_f1:.1%}"
        said += f", and cut log loss by {saved:.0%}."
    else:
        said += " is kept, though held-out rows showed no gain from it."
    found = [task.store.extraction(along.recipe.block(each.member)) for each in kept]
    rate = 1 / sum(1 / each.texts_a_second for each in found if isinstance(each, Embeddings))
    slows = f"That slows prediction to about {float(f'{rate:.2g}'):,.0f} texts a second."
    return said, (slows, f"{option('recipe', 'ngrams')} uses no encoder.")


def choose_encoders(plain: Validation, languages: Languages, named: str | None) -> Resolved:
    """Add the encoders that help to a validated recipe.

    Args:
        plain: The results with no encoder.
        languages: Those of the texts.
        named: The only encoder to try, on any amount of text. If it is multilingual it is kept whatever it gains,
            since the user may want answers in languages that no held-out row is in.
    """
    task, found = plain.task, f"The texts are in {languages}."
    required = bool(named and len(EncoderBlock(model=named).known_languages) > 1)

    def left_out(why: str) -> Resolved:
        return Resolved(plain, (f"{found} The sentence encoder is left out: {why}.",))

    if not len(plain.outcomes) and not required:
        return left_out("there are too few rows to tell whether it helps")
    if not (suiting := (EncoderCandidate(named),) if named else encoders_for(languages)):
        return left_out("no built-in one knows enough of them")
    if not (affordable := [each for each in suiting if named or each.affordable(task)]):
        return left_out("there is too much text for it")
    downloaded = list(map(_downloaded, affordable))
    if not (candidates := list(filter(None, downloaded))):
        return left_out("it could not be downloaded. Train again with a network, or give its folder as the encoder")
    for wanted, got in zip(affordable, downloaded, strict=True):
        found += "" if got else f" {Path(wanted.model).name} could not be downloaded, and was not tried."
    if not required and not (candidates := _promising(plain, candidates)):
        return left_out("it did not help on a sample")
    kept, along = _select(plain, candidates, 1.0, required)
    if not kept:
        return left_out("it did not clearly help")
    gained, costs = _described(plain, along, kept)
    return Resolved(along, (f"{found} {gained}",), costs)
