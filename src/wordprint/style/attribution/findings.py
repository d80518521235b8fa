"""The finding for each questioned text: whether it can be judged, its ranking, and the evidence behind that."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat

import numpy as np

from wordprint.runtime import progress
from wordprint.style.attribution import rolling
from wordprint.style.attribution.calibration import is_named
from wordprint.style.attribution.cross_validation import CrossValidation, sample_length
from wordprint.style.attribution.evidence.deciding_words import deciding_words
from wordprint.style.attribution.evidence.stability import stability
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.results import AttributedText, Ranked
from wordprint.style.attribution.settings import FEWEST_WORDS, AttributionSettings
from wordprint.style.passages import Passage

# No tuning of these constants is recorded, so take them as judgements.
_ENOUGH_WORDS, _LEAST_SKILL = 500, 0.5
"""A shorter text is judged only if, at its length, cross-validation avoids half of the errors of blind guessing."""


def _long_enough(validation: CrossValidation, words: int, settings: AttributionSettings) -> bool:
    if settings.min_words:
        return words >= settings.min_words
    if words >= _ENOUGH_WORDS:
        return True
    return words >= FEWEST_WORDS and validation.at(sample_length(words)).skill >= _LEAST_SKILL


def find_authors(
    known: KnownTexts,
    validation: CrossValidation,
    settings: AttributionSettings,
    texts: list[Passage],
    works: np.ndarray,
    ids: list[str],
    unlike: np.ndarray,
) -> list[AttributedText]:
    """`works` has, for each text, the known work to leave out when attributing it. `unlike` marks other languages."""
    lengths = {sample_length(len(text)) for text in texts if len(text) >= settings.fewest_words}
    for done, length in enumerate(sorted(lengths)):
        progress.advance("Trying the method on the known works", done, len(lengths))
        validation.at(length)
    findings = []
    for id_, text, is_unlike in zip(ids, texts, unlike, strict=True):
        tried = len(text) >= settings.fewest_words and not is_unlike
        error = validation.at(sample_length(len(text))).error if tried else None
        findings.append(
            AttributedText(id_, len(text), "unlike the known texts" if is_unlike else "too little text", error=error)
        )
    rows = [row for row, text in enumerate(texts) if not unlike[row] and _long_enough(validation, len(text), settings)]
    if not rows:
        return findings
    progress.advance("Attributing")
    texts, works = [texts[row] for row in rows], works[rows]
    scores = validation.method.score(texts, works)
    overall = scores.overall
    probabilities = validation.probabilities(texts, works, scores)
    has_name = is_named(probabilities)
    stable = stability(known, settings.word_list, texts, works, validation.method.members, scores)
    words = deciding_words(known, validation.method, texts, works, overall)
    for at, (row, text) in enumerate(zip(rows, texts, strict=True)):
        distances = repeat(None) if scores.distances is None else scores.distances[at].tolist()
        ranked = map(Ranked, known.candidates, probabilities[at].tolist(), overall[at].tolist(), distances)
        answer = _answer(findings[row], ranked, has_name[at], settings.open_set)
        findings[row] = replace(answer, stability=stable[at], deciding=words[at])
        if settings.rolling:
            progress.advance("Rolling", at, len(rows))
            size = rolling.window_for(len(text), settings.window)
            windows = rolling.roll(validation, known.candidates, text, works[at], size, settings.step)
            findings[row] = replace(findings[row], rolling=windows)
    return findings


def _answer(finding: AttributedText, ranked: Iterable[Ranked], has_name: bool, open_set: bool) -> AttributedText:
    ranking = tuple(sorted(ranked, key=lambda each: -each.score))
    return replace(
        finding,
        verdict="attributed" if has_name else "none of these",
        label=ranking[0].label if has_name else None,
        confidence=ranking[0].probability,
        none=max(1 - sum(each.probability for each in ranking), 0) if open_set else None,
        ranking=ranking,
    )
