"""`drift`: sample the new texts, score them, look for new topics, and compare the figures with training's."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wordprint.analysis.drift import verdict
from wordprint.analysis.drift.batch import batch_to_label
from wordprint.analysis.drift.figures import familiarity, figures, unfamiliar_rows
from wordprint.analysis.drift.periods import period_name
from wordprint.analysis.drift.results import Drift, Example, Period, Topic
from wordprint.analysis.drift.sample import Sample, draw
from wordprint.analysis.drift.scored import Scored, score
from wordprint.analysis.drift.topics import FEWEST_IN_PERIOD, LEAST_SHARE, FoundTopic, find_topics
from wordprint.analysis.locations import excerpt
from wordprint.errors import SettingError
from wordprint.io.load import scan
from wordprint.io.options import read_options
from wordprint.model.model import Model
from wordprint.model.storage.file import load
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits
from wordprint.training.task import check_seed

# No tuning of these constants is recorded, so take them as judgements.
_EXAMPLES, _MOST_PERIODS = 5, 60


def _described(topic: FoundTopic, scored: Scored, sample: Sample) -> Topic:
    inside, latest = np.isin(np.arange(len(sample.uniform)), topic.rows), np.isin(sample.period, sample.latest)
    recent = sum(sample.sizes[start] for start in sample.latest)
    parts = ((latest, recent), (sample.uniform & ~latest, sample.n - recent))
    size = round(sum(inside[part].mean() * rows for part, rows in parts if part.any()))
    shown = scored.rows.take(topic.typical[:_EXAMPLES])
    labels, counts = np.unique(scored.given(topic.rows), return_counts=True)
    order = np.argsort(-counts, kind="stable")[:3]
    taken_for = [label for label in labels[order[counts[order] >= counts.max() / 3]].tolist() if label]
    examples = tuple(map(Example, shown.ids, map(excerpt, shown.texts)))
    return Topic(size, size / sample.n, topic.words, examples, tuple(taken_for))


def _period(scored: Scored, sample: Sample, starts: tuple[float, ...], topic_of: np.ndarray, seed: int) -> Period:
    """`topic_of` has each row's topic, from 1, or 0."""
    among, count = np.isin(sample.period, starts), topic_of.max()
    found, members = figures(scored, among, topic_of > 0, seed), np.bincount(topic_of[among], minlength=count + 1)[1:]
    shares = members / max(among.sum(), 1)
    name = " to ".join(dict.fromkeys(period_name(start, sample.unit or "") for start in (starts[0], starts[-1])))
    drifted = found.changed or ((shares >= LEAST_SHARE) & (members >= FEWEST_IN_PERIOD)).any()
    size = sum(sample.sizes[start] for start in starts)
    return Period(found.unfamiliar, found.accuracy, found.mix, name, size, tuple(shares.tolist()), bool(drifted))


def _compare(model: Model, sample: Sample, seed: int) -> Drift:
    scored, latest = score(model, sample.rows), np.isin(sample.period, sample.latest)
    progress.advance("Looking for new topics")
    found = find_topics(scored, sample.uniform, sample.period, [])
    overall, found = len(found), found + find_topics(scored, latest, sample.period, found)
    described = {topic: _described(topic, scored, sample) for topic in found}
    ranked, topic_of = sorted(found, key=lambda topic: -described[topic].size), np.zeros(len(latest), int)
    for number, topic in enumerate(ranked, 1):
        topic_of[topic.rows] = number
    progress.advance("Comparing with training")
    whole, measure = figures(scored, sample.uniform, topic_of > 0, seed), model.decision.kind.measure
    starts = list(sample.sizes)[-_MOST_PERIODS:] if len(sample.sizes) > 1 else []
    periods = tuple(_period(scored, sample, (start,), topic_of, seed) for start in starts)
    reasons = verdict.reasons(whole, [described[topic].share for topic in found[:overall]], measure)
    recent = _period(scored, sample, sample.latest, topic_of, seed) if sample.latest else None
    recent = recent if recent and recent.drifted else None
    headline = bool(reasons), recent.name if recent else None
    if recent:
        lately = verdict.reasons(recent, [share for share in recent.topics if share >= LEAST_SHARE], measure)
        reasons += [f"In {recent.name}, {lately[0][0].lower()}{lately[0][1:]}"] if reasons else lately
    unfamiliar, drifted = unfamiliar_rows(scored) & ~scored.trained_on, bool(reasons)
    independent = scored.independent(np.flatnonzero(sample.uniform & ~scored.trained_on))
    batch = batch_to_label(scored, ranked, (sample.uniform if headline[0] else latest) & drifted, unfamiliar)
    changed = whole if headline[0] else recent
    return Drift(
        unfamiliar=whole.unfamiliar,
        accuracy=whole.accuracy,
        mix=whole.mix,
        drifted=drifted,
        verdict=verdict.verdict(*headline, scored, independent),
        reasons=tuple(reasons),
        next_step=verdict.next_step(model, changed, bool(ranked), len(batch), independent),
        n=sample.n,
        sampled=int(sample.uniform.sum()),
        measure=measure,
        topics=tuple(described[topic] for topic in ranked),
        period=None if not periods else (sample.column or "time") if sample.unit == "number" else sample.unit,
        periods=periods,
        limits=tuple(verdict.limits(scored, sample, unfamiliar & (topic_of == 0))),
        notes=sample.rows.origin.notes,
        familiarity=familiarity(scored, sample.uniform),
        source=Path(sample.rows.origin.name).name,
        batch=batch,
    )


def drift(
    model: Model | PathLike,
    data: Any,
    *,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> Drift:
    """Compare new texts, which need no labels, with what a model was trained on.

    Args:
        model: A model, or the path of its file.
        data: Anything that `wordprint.read` takes, of any size. It is read once, and a random sample is kept.
        seed: It decides that sample.
        threads: The most threads to use. By default, one for each core.
        memory: A budget such as "2GB". What does not fit in it goes to disk.
        **reading: The keywords of `wordprint.read`. A column of dates is found unless `time` names one, or is `none`.
    """
    check_seed(seed)
    if not isinstance(model, Model | str | Path):
        raise SettingError(f"drift takes a model and then the new texts, but got a {type(model).__name__} first.")
    model = model if isinstance(model, Model) else load(model)
    options = replace(read_options(**reading), labelled=False, like=model.origin)
    with limits(threads, memory):
        return _compare(model, draw(scan(data, options), model.origin, options.time != "none", seed), seed)
