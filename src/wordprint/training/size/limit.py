"""Meeting a limit on the size of the model's file: fewer n-grams, coarser weights, and fewer of the extras."""

import bisect
import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wordprint.errors import SettingError
from wordprint.features.block import Block
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.encoders.files import locate
from wordprint.features.ngrams import NgramBlock
from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.learners.finetune.learner import FineTune
from wordprint.model.held_out import HeldOutAnswers
from wordprint.model.model import Model
from wordprint.model.recipe import Recipe
from wordprint.model.storage import codec
from wordprint.model.storage.file import to_bytes
from wordprint.model.summary import SizeLimit
from wordprint.runtime.limits import serial_blas
from wordprint.runtime.spill import bytes_in
from wordprint.runtime.wording import file_size, option
from wordprint.training.final_model import FinalFit, assemble, fit_all
from wordprint.training.out_of_fold import cross_validate
from wordprint.training.size.merging import quantised
from wordprint.training.size.quantising import quantised_if_free, quantised_to
from wordprint.training.validation import Validation, combine

SMALLEST_MODEL = 10_000
SMALLEST_ENCODER = 20_000_000
"""No built-in encoder fits in a smaller file."""

_SPARE = 600  # Bytes that are left for what the summary gains, or changes by, after the model is measured.
_NOISES = tuple((0.01 * 1.12 ** np.arange(50)).tolist())  # The finest that fits is taken. See `quantising.py`.
# On held-out rows of the training files of banking77 and spooky, the first noise cost next to nothing, and the second
# under 0.01 in log loss. Beyond it, fewer n-grams with finer weights may do better, so that is tried too.
_FAIR_NOISE, _COARSE_NOISE = 0.1, 0.2
_SHARE_FOR_HASHES = 0.6  # The first try leaves the n-grams at least this share of the room. A judgement, not tuned.
_BYTES_A_HASH = 8
_LEAST_BYTES_AN_NGRAM = 9.5  # The weights of a rare n-gram may all be zero, but those of one that is kept are not.
_FEWEST_NGRAMS = 100
# The most that each extra may take of the file. These are judgements, not tuned.
_SHARE_FOR_FINGERPRINTS, _SHARE_FOR_ANSWERS, _SHARE_FOR_STRONGEST = 0.25, 0.12, 0.1
_BYTES_AN_ANSWER, _BYTES_A_FEATURE = 10, 12


class TooSmallError(SettingError):
    """No model of the recipe fits in the limit."""


def _too_small(what: str, needed: float, way_out: str = "") -> TooSmallError:
    return TooSmallError(
        f"{what} at least {file_size(needed)}. Raise {option('max_size')}{way_out and ', or '}{way_out}."
    )


def parse_limit(max_size: str | int | None) -> int | None:
    if max_size is None:
        return None
    if (limit := bytes_in(max_size)) is None:
        raise SettingError(f"{option('max_size', max_size)} is not a size. Write it as 1MB or 500kB.")
    if limit < SMALLEST_MODEL:
        raise SettingError(f"No model fits in {option('max_size', max_size)}. Give 10kB or more, with its unit.")
    return limit


def encoders_of(recipe: Recipe) -> list[str]:
    """The encoders that a model of this recipe may hold."""
    blocks = [block for name in recipe.learners for block in recipe.blocks(name)]
    frozen = dict.fromkeys(block.model for block in blocks if isinstance(block, EncoderBlock))
    return [*frozen, *(each.model for each in recipe.learners.values() if isinstance(each, FineTune))]


def encoder_size(name: str) -> int:
    """The least that it takes in a model. An ONNX file is held as it is, and other weights get a byte for four."""
    files = locate(name)
    return files.weights.stat().st_size // (4 if files.config else 1)


def check_encoders(names: list[str], built_in: bool, limit: int) -> None:
    """Refuse before any training if these encoders cannot fit or, with `built_in`, if no built-in one can."""
    if (needed := sum(map(encoder_size, names)) or SMALLEST_ENCODER * built_in) > limit:
        what = f"A model with {' and '.join(names) or 'a sentence encoder'} takes"
        raise _too_small(what, needed, f"train {option('recipe', 'ngrams')} with no encoder or codebook")


def _size(model: Model) -> int:
    return len(to_bytes(model)) + _SPARE


def _ngrams(model: Model) -> int:
    return sum(len(it.extractor.keys) for it in model.ensemble.extractors if isinstance(it.extractor, Vocabulary))


def _first_answers(held_out: HeldOutAnswers | None, most: int) -> HeldOutAnswers | None:
    """They are in random order, so the first are a random sample."""
    if not held_out or len(held_out.truth) <= most:
        return held_out
    rows, effective_rows = np.arange(most), held_out.effective_rows * most / len(held_out.truth)
    sample = held_out.answers.take(rows), held_out.truth[rows], held_out.credit[rows]
    return HeldOutAnswers(*sample, effective_rows, held_out.comparable_familiarity)


def _with_fewer_extras(model: Model, limit: int) -> Model:
    """None of these has any part in the probabilities."""
    answers = int(_SHARE_FOR_ANSWERS * limit / _BYTES_AN_ANSWER) // (2 if model.held_out_documents else 1)
    shown = int(_SHARE_FOR_STRONGEST * limit / _BYTES_A_FEATURE / len(model.labels))
    strongest = {label: features[:shown] for label, features in model.summary.strongest.items() if shown}
    return replace(
        model,
        summary=replace(model.summary, strongest=strongest),
        fingerprints=model.fingerprints[: None if model.fingerprints.nbytes <= _SHARE_FOR_FINGERPRINTS * limit else 0],
        held_out=_first_answers(model.held_out, answers),
        held_out_documents=_first_answers(model.held_out_documents, answers),
    )


def _without_ngrams(model: Model) -> Model:
    """What no choice of n-grams makes smaller. It serves only to be measured."""
    extractors, members = model.ensemble.extractors, model.ensemble.members
    fixed = [place for place, each in enumerate(extractors) if not isinstance(each.extractor, Vocabulary)]
    members = tuple(each for each in members if all(block.extractor_index in fixed for block in each.blocks))
    return replace(
        model, ensemble=replace(model.ensemble, extractors=tuple(extractors[at] for at in fixed), members=members)
    )


def _with_fewer_ngrams(validation: Validation, share: float) -> Validation:
    """The recipe validated anew, with each block cut to this share of its n-grams: those that most texts have."""
    task, plan, recipe = validation.task, validation.plan, validation.recipe

    def cut(block: Block) -> Block:
        if not isinstance(block, NgramBlock):
            return block
        return replace(block, max_features=max(int(share * task.store.extraction(block).features.matrix.shape[1]), 1))

    read = {title: recipe.block(title) for name in validation.members for title in recipe.block_names(name)}
    blocks = {title: replace(cut(block), clean=recipe.features[title].clean) for title, block in read.items()}
    recipe = replace(recipe, features=recipe.features | blocks)
    specs = {
        name: replace(member.spec, blocks=recipe.blocks(name))  # type: ignore[call-arg]
        for name, member in validation.members.items()
        if any(isinstance(block, NgramBlock) for block in getattr(member.spec, "blocks", ()))
    }
    with serial_blas():
        refitted = dict(zip(specs, cross_validate(task, plan, list(specs.values())), strict=True))
    return combine(task, recipe, plan, validation.members | refitted)


def _finest_noise(validation: Validation, fit: FinalFit, room: int) -> float:
    """The least noise at which the model takes no more than this, or else the most that is tried."""

    def weights_size(noise: float) -> int:
        arrays: codec.Arrays = {}
        codec.dump([quantised(validation.task, part, noise) for part in fit.parts if part.can_be_quantised], arrays)
        return sum(each.nbytes for each in arrays.values())

    fair = _with_fewer_extras(assemble(replace(validation, noise=_FAIR_NOISE), fit), room)
    left = room - _size(fair) + weights_size(_FAIR_NOISE) - _SPARE
    place = bisect.bisect_left(_NOISES, True, key=lambda noise: weights_size(noise) <= left)
    return _NOISES[min(place, len(_NOISES) - 1)]


def _first_share(validation: Validation, fit: FinalFit, limit: int) -> tuple[float, int]:
    """The share of the n-grams to try first, and how many there are."""
    model = _with_fewer_extras(assemble(replace(validation, noise=_FAIR_NOISE), fit), limit)
    fixed, ngrams = _size(_without_ngrams(model)), _ngrams(model)
    if (needed := fixed + _SPARE + 2 * _BYTES_A_HASH * min(_FEWEST_NGRAMS, ngrams)) > limit:
        what = f"With its {len(model.labels):,} labels and its summary, a model of {model.recipe.name} takes"
        raise _too_small(what, needed)
    room = limit - fixed - _SPARE
    share = room / max(_size(model) - fixed, _LEAST_BYTES_AN_NGRAM * ngrams, 1)
    if any(part.can_be_quantised for part in fit.parts):
        share = max(share, _SHARE_FOR_HASHES * room / max(_BYTES_A_HASH * ngrams, 1))
    return min(share, 1.0), ngrams


def _attempts(whole: Validation, fit: FinalFit, limit: int) -> Iterator[tuple[Model, Validation]]:
    """Models that fit, with ever fewer n-grams and finer weights. There is at least one, or a TooSmallError."""
    (share, ngrams), found = _first_share(whole, fit, limit), False
    while True:
        validation = whole if share == 1 else _with_fewer_ngrams(whole, share)
        fit = fit if share == 1 else fit_all(validation)
        validation = quantised_to(validation, fit.parts, _finest_noise(validation, fit, limit))
        model = _with_fewer_extras(assemble(validation, fit), limit)
        if (size := _size(model)) <= limit:
            found = True
            yield model, validation
        if share * ngrams < _FEWEST_NGRAMS:
            break
        fixed = _size(_without_ngrams(model))
        share *= min(0.9 * max(limit - fixed, 0) / max(size - fixed, 1), 0.6 if found else 1)
    if not found:
        raise _too_small(f"A model of {model.recipe.name} on this data takes", size)


def _within(whole: Validation, fit: FinalFit, limit: int) -> tuple[Model, Validation]:
    """The first attempt whose weights are not coarse, unless held-out rows prefer an earlier one."""
    attempts = _attempts(whole, fit, limit)
    model, best = next(attempts)
    while (best.noise or 0) > _COARSE_NOISE and (other := next(attempts, None)):
        if len(best.outcomes) and other[1].outcomes.loss.mean() >= best.outcomes.loss.mean():
            break
        model, best = other
    return model, best


def finished(validation: Validation, choices: tuple[str, ...], limit: int | None = None) -> tuple[Model, Validation]:
    """The model of a validated recipe, in at most `limit` bytes, and the held-out results of that very model.

    `choices` are the sentences for its summary.
    """
    fit = fit_all(validation)
    saved = quantised_if_free(validation, fit.parts)
    model, traded = assemble(saved, fit), None
    if limit is not None:
        room, estimate = limit - len(json.dumps(choices)), model.summary.estimate
        figures = (estimate.micro_f1, estimate.log_loss) if estimate else (None, None)
        if (size := _size(model)) > room:
            ngrams, (model, saved) = _ngrams(model), _within(validation, fit, room)
            traded = SizeLimit(limit, _ngrams(model), size - _SPARE, ngrams, *figures)
    return replace(model, summary=replace(model.summary, choices=choices, size_limit=traded)), saved
