"""Explaining one answer.

The score is the label's log-odds. With logits z, and q the softmax of the other labels' logits,

    ln(p / (1 - p)) = z[label] - sum of q[k] z[k] - entropy(q)

which for this text's q is linear in z. So a word counts as far as it favours the label over its actual rivals, and the
entropy joins the baseline. With several labels a text, the log-odds are z[label] itself.

A vote does not move until a learner changes its answer, which one word seldom brings about. So its words are weighed in
the mean of the learners' scores, and what counting ballots makes of those scores is left to the remainder.
"""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from wordprint.analysis.explain.exact import exact
from wordprint.analysis.explain.explanation import Explanation, Word
from wordprint.analysis.explain.mail import as_read, past_mail_step
from wordprint.analysis.explain.measured import Measured, measure, only
from wordprint.analysis.explain.words import Words
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError, SettingError
from wordprint.model.ensemble import Ensemble
from wordprint.model.model import Model
from wordprint.runtime.short_names import some
from wordprint.text import buffers, cleaning

MAX_CHARACTERS = 10_000_000
_RIVALS = 3  # The number of other labels whose probability is given.
_DIGITS = 9  # Weights are rounded to this many decimals.
_MAIL = "The text is shown as the model reads it, after the cleaning step mail."
_VOTE = "The learners vote. Weights are shares of their mean score, and the remainder is how the vote differs from it."


def _number(labels: tuple[str, ...], label: str) -> int:
    if label in labels:
        return labels.index(label)
    folded = {name.casefold(): name for name in labels}
    near = get_close_matches(label.casefold(), folded, 1)
    hint = f"Did you mean {folded[near[0]]}?" if near else f"Its labels are {some(labels, 10)}."
    raise SettingError(f"The model has no label {label!r}. {hint}")


def _averaged(vote: Ensemble) -> Ensemble:
    blend = vote.blend
    equal = np.full_like(blend.weights, 1 / len(blend.weights))
    return replace(vote, blend=replace(blend, weights=equal, bias=np.zeros_like(blend.bias), vote=False))


def _log_odds(model: Model, by_piece: np.ndarray, label: int) -> tuple[float, np.ndarray, float]:
    """The log-odds of the whole text, and the d and c of `TargetKind.log_odds`."""
    logits = by_piece.astype(float)
    if model.pooling:
        logits = model.pooling.pool(logits, np.zeros(1, int))
    direction, constant = model.decision.kind.log_odds(logits[0], label)
    return float(logits[0] @ direction) + constant, direction, constant


def _notes(words: int, trust: float, unit: str, pieces: int, measured: tuple[str, ...], passage: int) -> list[str]:
    if not words:
        return ["The text has no words, so the answer is a guess."]
    notes = []
    if trust == 0:
        notes.append("The text is unlike any that the model learnt from, so the answer is a guess.")
    elif trust < 0.9:
        notes.append(
            "The text is unlike most that the model learnt from, so confidence is lower than the score implies."
        )
    if pieces > 1:
        size = f"{unit}-word piece" if unit.isdecimal() else unit
        notes.append(f"The model read {pieces:,} {size}s and pooled them. Weights are shares of the pooled score.")
    if measured:
        how = "each word" if passage == 1 else f"passages of up to {passage:,} words"
        notes.append(f"The share of {', '.join(measured)} was measured by leaving out {how}, and is not exact.")
    return notes


def explain(model: Model, text: str, label: str | None = None) -> Explanation:
    """How each word of a text counts for or against a label.

    Args:
        model: A trained model.
        text: One text.
        label: The label to explain. By default it is the model's answer.
    """
    if not isinstance(text, str):
        raise DataError(f"explain takes one text as a string, not a {type(text).__name__}. Call it once for each text.")
    if len(text) > MAX_CHARACTERS:
        raise DataError(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Explain a part.")
    asked = None if label is None else _number(model.labels, str(label))
    whole = buffers.from_strings([text])
    pieces, starts = model.pieces(whole)
    ensemble = model.ensemble.answering(pieces)
    by_piece, _, trusted = ensemble.assess(pieces)
    share, prior = 1.0, np.zeros(len(model.labels))
    if model.pooling and len(pieces) > 1:
        share, prior = 1 / (1 + (len(pieces) - 1) * model.pooling.correlation), model.pooling.log_prior
    trust = float(np.median(trusted))
    probabilities = model.pool_probabilities(by_piece, trusted, starts)
    chosen = set(Targets(model.labels, model.decision.choose(probabilities)[0]).lists()[1].tolist())
    by_label = probabilities[0]
    ranked = np.argsort(-by_label, kind="stable").tolist()
    given = [number for number in ranked if number in chosen]
    number = (given or ranked)[0] if asked is None else asked

    score, direction, constant = _log_odds(model, by_piece, number)
    if vote := ensemble.blend.vote:
        ensemble = _averaged(ensemble)
        by_piece = ensemble.assess(pieces).logits
        _, direction, constant = _log_odds(model, by_piece, number)
    read = cleaning.clean(whole, cleaning.NEW_MESSAGE) if model.origin.new_messages else as_read(ensemble, whole)
    original = Words.of(read.to_pylist())
    known, bias = exact(ensemble, pieces, original, direction), float(ensemble.blend.bias @ direction)
    others = [member for member in range(len(ensemble.members)) if member not in known.members]
    rest = Measured(np.zeros(len(original)), 0.0, 1)
    if others:
        scores = by_piece @ direction - known.pieces - bias
        rest = measure(*past_mail_step(only(ensemble, others), pieces), scores, original, direction)

    baseline = constant + share * (known.constant + rest.constant + len(pieces) * bias)
    baseline += (1 - share * len(pieces)) * float(prior @ direction)
    weights, measured = (np.round(share * part, _DIGITS) + 0.0 for part in (known.words + rest.words, rest.words))
    spans = zip(*(each.tolist() for each in (original.starts, original.ends, weights, measured)), strict=True)
    learners = tuple(name for member in others for name in ensemble.members[member].learners)
    unit = model.pooling.unit if model.pooling else ""
    notes = _notes(len(original), trust, unit, len(pieces), learners, rest.passage)
    cleaned = original.text != whole[0].as_py()
    return Explanation(
        label=model.labels[number],
        probability=float(by_label[number]),
        predicted=tuple(model.labels[each] for each in given),
        rivals={model.labels[each]: float(by_label[each]) for each in [k for k in ranked if k != number][:_RIVALS]},
        score=score,
        baseline=baseline,
        remainder=score - baseline - float(weights.sum()),
        exact=not (others or vote),
        measured=learners,
        trust=trust,
        pieces=len(pieces),
        notes=(*notes, *[_VOTE] * vote, *[_MAIL] * cleaned),
        words=tuple(Word(spelling, *fields) for spelling, fields in zip(original.spellings, spans, strict=True)),
        text=original.text if cleaned else text,
    )
