"""Judging cases one at a time. A finding depends on the case, the source and the seed, and on no other case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from wordprint.runtime import progress, threads
from wordprint.style.cautions import Caution
from wordprint.style.passages import Passage, total_words
from wordprint.style.verification.calibration import (
    RatioCalibrator,
    ScoredCase,
    calibrate,
    enough_cases,
    fit_genre_check,
)
from wordprint.style.verification.cases import Case
from wordprint.style.verification.genre_check import UNUSUAL_Z
from wordprint.style.verification.results import LEAST_SUPPORT, CalibrationSummary, Evidence, Finding, Outcome, strength
from wordprint.style.verification.scores.constructions import top_constructions
from wordprint.style.verification.scores.reference import LEAST_PIECES, SCORES, PairScores
from wordprint.style.verification.sides import LEAST_WORDS, Sides, excerpt, prepare
from wordprint.style.verification.sizes import LENGTH_TOLERANCE, CaseSize, Lengths, SideSize, count_works
from wordprint.style.verification.sources.source import CalibrationSource
from wordprint.style.works.overlap import OverlapIndex

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
_SHORT_WORDS = 1000
"""If a side is shorter than this, a useless calibration is put down to too little text."""
_LEAST_COMMON_SHARE = 0.5
"""A side in the reference's language uses its commonest words at least this much, relative to the reference."""
_LENGTH_MISMATCH = 3
"""A case gets a note if a side is this many times as long as in the calibration cases."""
_CASES_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class _Compared:
    finding: Finding
    """It is final if the case was declined before its sides were compared."""
    excluded: frozenset[int] = frozenset()
    comparison: PairScores | None = None
    evidence: Evidence | None = None
    works: tuple[int, int] = (1, 1)
    atypicality: np.ndarray | None = None


class Verifier:
    def __init__(self, source: CalibrationSource) -> None:
        self._source = source
        self._scored = cache(source.scored)
        self._calibrator = cache(self._calibrate)
        self._reference = lru_cache(4)(source.reference.masked_without)
        self._read = lru_cache(2)(self._read_known)  # Many questioned texts may share one known side.
        self._usual_share = self._common_share(source.reference.pieces)

    def judge(self, cases: Sequence[Case]) -> list[Finding]:
        findings: list[Finding] = []
        for first in range(0, len(cases), _CASES_AT_ONCE):
            progress.advance("Comparing", first, len(cases))
            findings += map(self._conclude, threads.run(self._compare, cases[first : first + _CASES_AT_ONCE]))
        return findings

    def _common_share(self, pieces: Sequence[Passage]) -> float:
        """The share of words that are among the reference's commonest. It is low in another language."""
        kept = sum(int(self._source.reference.mask.keeps(piece.tokens.keys).sum()) for piece in pieces)
        return kept / total_words(pieces)

    def _read_known(self, texts: tuple[str, ...]) -> tuple[list[Passage], OverlapIndex, frozenset[int]]:
        distinct = list(dict.fromkeys(texts))
        return [*map(excerpt, distinct)], OverlapIndex(distinct), self._source.authors_of(distinct)

    def _compare(self, case: Case) -> _Compared:
        """Score the two sides against the reference, less any of its authors whose texts are in the case."""
        source, notes = self._source, []
        known, overlaps, excluded = self._read(case.known)
        questioned = [*map(excerpt, dict.fromkeys(case.questioned))]
        copies = set(overlaps.find(case.questioned).tolist())
        sides = prepare([passage for at, passage in enumerate(known) if at not in copies], questioned)
        if copies and sides.known:
            notes.append(Caution(f"Left out {len(copies)} of the known texts, for repeating the questioned text."))
        excluded = excluded | source.authors_of(case.questioned) | source.authors_named(case.candidate)
        if excluded:
            notes.append(
                source.caution(f"Left out {len(excluded)} of the authors in {{source}}, whose texts are in this case.")
            )
        finding = Finding(case.id, "inconclusive", *sides.words, notes=tuple(notes))
        given = total_words(known), total_words(questioned)
        if declined := self._reason_to_decline(sides, given, excluded):
            return _Compared(replace(finding, verdict=declined[0], reason=declined[1]))
        reference = self._reference(excluded)
        found = reference.compare(sides, excluded)
        scores = dict(zip(SCORES, found.scores.tolist(), strict=True))
        constructions = top_constructions(sides, reference.mask, found.token_ratios)
        evidence = Evidence(found.wins, float(found.token_ratios.sum()), scores, {}, {}, *constructions)
        titles = dict(zip(case.known, case.works, strict=False))
        parts = [(titles.get(text) or text, len(x)) for text, x in zip(dict.fromkeys(case.known), known, strict=True)]
        works = (
            count_works(part for at, part in enumerate(parts) if at not in copies),
            count_works(enumerate(map(len, questioned))),
        )
        return _Compared(finding, excluded, found, evidence, works, reference.atypicality(sides, excluded))

    def _reason_to_decline(self, sides: Sides, given: Lengths, excluded: frozenset[int]) -> tuple[Outcome, str] | None:
        for side, words in zip(("known", "questioned"), given, strict=True):
            if words < LEAST_WORDS:
                return "too little text", Caution(f"A side needs {LEAST_WORDS} words, and the {side} side has {words}.")
        if min(sides.words) < LEAST_WORDS:
            return (
                "shared text",
                Caution("Much of one side is in the other word for word, which shows copying. Remove that part."),
            )
        for side, pieces in (("known", sides.known), ("questioned", sides.questioned)):
            if (share := self._common_share(pieces)) < _LEAST_COMMON_SHARE * self._usual_share:
                return "unlike the reference", self._source.caution(
                    f"The commonest words of {{source}} make up {self._usual_share:.0%} of it, but {share:.0%} of the "
                    f"{side} side. Use texts of the case's own language and kind."
                )
        if self._source.reference.usable(excluded).sum() < LEAST_PIECES:
            return "inconclusive", self._too_few()
        return None

    def _too_few(self) -> str:
        return self._source.caution(
            "Apart from this case's own authors, {source} gives too few cases to calibrate on. "
            "Add texts by more authors."
        )

    def _cases(self, sizes: CaseSize, excluded: frozenset[int]) -> list[ScoredCase]:
        return [case for case in self._scored(sizes) if excluded.isdisjoint(case.authors)]

    def _calibrate(self, sizes: CaseSize, excluded: frozenset[int]) -> RatioCalibrator | None:
        source, cases = self._source, self._cases(sizes, excluded)
        if not enough_cases(cases):
            return None
        calibrator = calibrate(cases, source.kind, source.within_works)
        summary = calibrator.summary
        # Short sides stray far from the reference by chance, so a check fitted to them would admit another genre.
        short = min(summary.known_words / sizes[0].words, summary.questioned_words / sizes[1].words) < LENGTH_TOLERANCE
        if short and enough_cases(full := self._cases(source.pooled(sizes), excluded)):
            return replace(calibrator, genre_check=fit_genre_check(full, source.kind))
        return calibrator

    def _conclude(self, compared: _Compared) -> Finding:
        """Turn the raw scores into a likelihood ratio and a verdict, unless the calibration cannot bear one."""
        finding, found, atypicality = compared.finding, compared.comparison, compared.atypicality
        if found is None or compared.evidence is None or atypicality is None:
            return finding
        words = finding.known_words, finding.questioned_words
        known, questioned = map(SideSize, words, compared.works)
        calibrator = self._calibrator(self._source.calibration_sizes((known, questioned)), compared.excluded)
        if calibrator is None:
            return replace(finding, reason=self._too_few())
        summary, terms = calibrator.summary, calibrator.fusion.terms(found.scores).tolist()
        fused, within_bounds, ratio = calibrator.steps(found.scores, found.topic)
        adjustments = {
            "starting point": calibrator.fusion.bias,
            "bounds": within_bounds - fused,
            "topic check": ratio - within_bounds,
        }
        contributions = dict(zip(SCORES, terms, strict=True))
        evidence = replace(compared.evidence, contributions=contributions, adjustments=adjustments)
        finding = replace(
            finding, calibration=summary, evidence=evidence, notes=finding.notes + _mismatch(words, summary)
        )
        if not calibrator.beats_chance:
            reason = Caution(
                f"On the calibration cases the method cannot be shown to beat chance (AUC {summary.auc:.2f}, "
                f"Cllr {summary.cllr:.2f})."
            )
            return replace(
                finding, verdict="too little text" if min(words) < _SHORT_WORDS else "inconclusive", reason=reason
            )
        if within_bounds > 0 and calibrator.genre_check.rejects(atypicality, found.wording_gap):
            reason = self._source.caution(
                "The two sides are unlike the texts of {source}, so what they share may be their genre or "
                "period. Use texts of the case's own kind."
            )
            return replace(finding, verdict="unlike the reference", reason=reason)
        if ratio > 0 and calibrator.genre_check.z_score(atypicality) > UNUSUAL_Z:
            note = self._source.caution(
                "Both sides are unusual for {source}. Check that it has texts of their genre and period."
            )
            finding = replace(finding, notes=(*finding.notes, note))
        finding = replace(finding, log10_lr=ratio, probability=1 / (1 + 10**-ratio), strength=strength(ratio))
        if finding.strength != "none":
            return replace(finding, verdict="same author" if ratio > 0 else "different authors")
        if within_bounds >= LEAST_SUPPORT:
            return replace(finding, topic_may_explain=True)
        if summary.within_works and ratio == 0:
            return replace(
                finding, reason=Caution("Nothing supports one author, and this background cannot rule one out.")
            )
        return finding


def _mismatch(words: Lengths, summary: CalibrationSummary) -> tuple[str, ...]:
    if words[0] > _LENGTH_MISMATCH * summary.known_words or words[1] > _LENGTH_MISMATCH * summary.questioned_words:
        note = "The calibration cases are much shorter than this one, so its error rates may differ."
        if summary.source == "background":
            note += " Add longer works to the background or, if a text of the case joins several works, part them."
        return (Caution(note),)
    return ()
