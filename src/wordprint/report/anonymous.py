"""Authorship results for a page without quotes: texts are numbered, and their words are gone."""

from dataclasses import replace

from wordprint.style.attribution import Attribution
from wordprint.style.attribution.results import Rolling
from wordprint.style.contrast import Contrast, LabelContrast, Marker
from wordprint.style.mapping import StyleMap
from wordprint.style.verification import Verification

# No tuning of this is recorded, so take it as a judgement.
FEWEST_SEGMENTS = 10
"""A word that occurs in fewer segments than this could be a name or a secret, so it is left out."""


def attribution(result: Attribution) -> Attribution:
    findings = (
        replace(each, id=f"Text {number}", deciding=(), rolling=each.rolling and _unquoted(each.rolling))
        for number, each in enumerate(result.findings, 1)
    )
    return replace(result, findings=tuple(findings))


def _unquoted(rolled: Rolling) -> Rolling:
    windows = tuple(replace(each, opening="") for each in rolled.windows)
    stretches = tuple(replace(each, opening="", closing="") for each in rolled.stretches)
    return replace(rolled, windows=windows, stretches=stretches)


def verification(result: Verification) -> Verification:
    cases = (
        replace(
            case,
            id=f"Case {number}",
            evidence=case.evidence and replace(case.evidence, for_same=(), for_different=()),
            reason=case.reason and getattr(case.reason, "nameless", "No ratio can be given."),
        )
        for number, case in enumerate(result.cases, 1)
    )
    return replace(result, cases=tuple(cases))


def style_map(result: StyleMap) -> StyleMap:
    names = {text.id: f"Text {number}" for number, text in enumerate(result.texts, 1)}
    return replace(
        result,
        texts=tuple(replace(text, id=names[text.id], nearest=names[text.nearest]) for text in result.texts),
        tree=replace(result.tree, names=tuple(names.values())),
        consensus=replace(result.consensus, names=tuple(names.values())),
    )


def contrast(result: Contrast) -> Contrast:
    def common(markers: tuple[Marker, ...], comparison: LabelContrast) -> tuple[Marker, ...]:
        ours, theirs = comparison.segments
        kept = (each for each in markers if round(each.target * ours + each.against * theirs) >= FEWEST_SEGMENTS)
        return tuple(replace(each, examples=()) for each in kept)

    comparisons = (
        replace(each, preferred=common(each.preferred, each), avoided=common(each.avoided, each))
        for each in result.comparisons
    )
    return replace(result, comparisons=tuple(comparisons))
