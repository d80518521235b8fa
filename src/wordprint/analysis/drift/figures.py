"""The share of unfamiliar texts, the accuracy to expect and the label mix, for any part of the sample."""

import numpy as np

from wordprint.analysis.drift.mix import HELD_OUT_WEIGHT, label_mix
from wordprint.analysis.drift.results import Change, Figures, Histogram
from wordprint.analysis.drift.scored import BELOW_ONE, Scored, stand_in
from wordprint.metrics.intervals import wilson
from wordprint.model.declining import FEWEST_TO_COMPARE
from wordprint.model.familiarity import LEAST_FAMILIAR

# These are judgements, not tuned.
_LEAST_CHANGE = 0.05  # A smaller rise in the unfamiliar share, or fall in accuracy, does not matter.
_NOVEL_ODDS = 0.25  # That some texts are novel, beforehand. Beside a new topic the odds are even.
_SIGNIFICANCE, _Z_SIGNIFICANT = 0.002, 2.9  # A change must have a p-value below this, or the z-score that matches it.
_UNFAMILIAR = 0.03  # A text is unfamiliar if it is less familiar than all but this share of the held-out rows.
# The final model is surer than the ones that scored the held-out rows. This part of that is a real gain. It was chosen
# with the constants of topics.py.
_GAIN_BELIEVED = 0.5
# Novel texts that the model is sure of pass for known ones, so there may be this many more, as a multiple of those that
# were found. It was chosen in the same way.
_MISSED = 0.4


def _least_familiar(scored: Scored) -> float:
    held_out = scored.held_out
    if not (held_out and held_out.comparable_familiarity):
        return LEAST_FAMILIAR
    return float(np.clip(np.quantile(held_out.answers.familiarity, _UNFAMILIAR), LEAST_FAMILIAR, 0.99))


def unfamiliar_rows(scored: Scored) -> np.ndarray:
    return scored.answers.familiarity < _least_familiar(scored)


def familiarity(scored: Scored, among: np.ndarray) -> Histogram | None:
    if not scored.held_out:
        return None
    both = scored.held_out.answers.familiarity, scored.answers.familiarity[among]
    return Histogram(*(tuple((np.histogram(each, 10, (0, 1))[0] / len(each)).tolist()) for each in both))


def _unfamiliar(scored: Scored, rows: np.ndarray, in_topic: np.ndarray) -> Change:
    from scipy.special import betainc

    then, old = BELOW_ONE, float(scored.model.summary.rows)
    if held_out := scored.held_out:
        then, old = float((held_out.answers.familiarity < _least_familiar(scored)).mean()), held_out.effective_rows
    now = float((unfamiliar_rows(scored) | in_topic)[rows].mean())
    new, old = scored.independent(rows), max(old, FEWEST_TO_COMPARE)
    real = now - then >= _LEAST_CHANGE and betainc(now * new, then * old + 1, new / (new + old)) < _SIGNIFICANCE
    return Change(then, now, wilson(now, new), bool(real))


def _accuracy(scored: Scored, rows: np.ndarray, in_topic: np.ndarray) -> Change | None:
    """The held-out score, moved by the new label mix and by the change in confidence, with novel texts as wrong.

    Novel texts are those of the new topics, and those that `shift.novel_texts` finds among the others.
    """
    model, held_out, estimate = scored.model, scored.held_out, scored.model.summary.estimate
    old = held_out.answers if held_out else stand_in(model)
    if not (estimate and model.curve and old):
        return None
    known, topics = scored.answers.take(rows[~in_topic[rows]]), float(in_topic[rows].mean())
    n, measured = scored.independent(rows), held_out.effective_rows if held_out else model.curve.effective_rows
    credit = held_out.credit if held_out else np.full(len(old), model.curve.precision[-1])
    then = float(credit.mean()) if held_out is not None and held_out is model.held_out_documents else estimate.micro_f1
    weights, novel, clear = np.ones(len(old)), np.zeros(3), False
    if held_out and scored.independent(rows[~in_topic[rows]]) >= FEWEST_TO_COMPARE:
        found = held_out.shift_to(known, len(model.labels) + 1, n)
        weights, measured, clear = found.weights, measured / found.inflation, found.novel.clear
        (fewest, many), chance = found.novel.interval, found.novel.chance
        likely = chance if topics else _NOVEL_ODDS * chance / (_NOVEL_ODDS * chance + 1 - chance)
        novel = np.array([fewest * clear, found.novel.share * likely, many * chance**0.5])
    surer = known.confidence.mean() - weights @ old.confidence / len(old) if len(known) else 0.0
    # Novel texts lower the confidence too, and must not count twice.
    surer = _GAIN_BELIEVED * surer if surer > 0 else min(surer + novel[1], 0)
    right = float(np.clip((weights @ credit / len(old) + surer) * then / max(credit.mean(), 1e-9), 0, 1))
    least, most = wilson(right, 1 / (1 / (HELD_OUT_WEIGHT * measured) + 1 / n))
    fewest, share, many = (topics + (1 - topics) * novel).tolist()
    many *= 1 + _MISSED
    # A question with two answers, such as good or bad, has one for any text. And any novel text may yet fit a label.
    luck = 0.5 if len(model.labels) == 2 and model.decision.kind.exclusive else 0.0
    strangest = rows[np.lexsort((-scored.strangeness[rows], ~in_topic[rows]))[: max(round(share * len(rows)), 1)]]
    at_best = max(float(scored.answers.confidence[strangest].mean()), luck)
    now = (1 - share) * right + share * luck
    low = now - np.hypot((1 - share) * (right - least), (many - share) * right + share * luck / 2)
    high = now + np.hypot((1 - share) * (most - right), (share - fewest) * right + share * (at_best - luck))
    noise = np.sqrt(max(old.confidence.var(), known.confidence.var() if len(known) else 0) * (1 / measured + 1 / n))
    real = then - now >= _LEAST_CHANGE and (
        clear or topics > 0 or np.ptp(weights) > 0 or -surer > _Z_SIGNIFICANT * noise
    )
    return Change(then, now, (max(float(low), 0.0), min(float(high), 1.0)), bool(real and n >= FEWEST_TO_COMPARE))


def figures(scored: Scored, among: np.ndarray, in_topic: np.ndarray, seed: int) -> Figures:
    """For the rows in the mask `among`. Texts that were in training count only toward the label mix."""
    if not len(fresh := np.flatnonzero(among & ~scored.trained_on)):
        return Figures(None, None, label_mix(scored, np.flatnonzero(among), seed))
    unfamiliar = _unfamiliar(scored, fresh, in_topic)
    # The labels that a flood of gibberish happens to get are no change in the mix.
    known = among & ~in_topic & ~(unfamiliar_rows(scored) & unfamiliar.changed)
    return Figures(unfamiliar, _accuracy(scored, fresh, in_topic), label_mix(scored, np.flatnonzero(known), seed))
