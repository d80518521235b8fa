"""Judging cases one at a time. A finding depends on the case, the source and the seed, and on no other case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from wordprint.runtime import progress, threads
from wordprint.style.cautions import Caution
from wordprint.style.overlap import Overlaps
from wordprint.style.verification import sides as passages
from wordprint.style.verification.calibration import Calibrator, Scored, calibrate, enough, norm_of
from wordprint.style.verification.cases import Case
from wordprint.style.verification.results import CalibrationSummary, Evidence, Finding, Verdict, strength
from wordprint.style.verification.scores.constructions import weightiest
from wordprint.style.verification.scores.reference import LEAST_PIECES, SCORES, PairScores, Sides, prepare
from wordprint.style.verification.shapes import LEAST_WORDS, NEARLY, Lengths, Shape, Size, count_works
from wordprint.style.verification.sources.source import CalibrationSource

USELESS_CLLR = 0.95
_SHORT = 1000
_FOREIGN = 0.5
_UNUSUAL = 2
_MISMATCH = 3
_BATCH = 64


@dataclass(frozen=True, eq=False)
class _Examined:
    finding: Finding
    """Final, if there is no comparison."""
    barred: frozenset[int] = frozenset()
    comparison: PairScores | None = None
    evidence: Evidence | None = None
    works: tuple[int, int] = (1, 1)


class Examiner:
    def __init__(self, source: CalibrationSource) -> None:
        self._source = source
        self._scored = cache(source.scored)
        self._calibrator = cache(self._calibrate)
        self._reference = lru_cache(4)(source.reference.masked_without)
        self._read = lru_cache(2)(self._read_known)  # Many questioned texts may share one known side.
        self._usual_share = self._common_share(source.reference.pieces)

    def judge(self, cases: Sequence[Case]) -> list[Finding]:
        findings: list[Finding] = []
        for first in range(0, len(cases), _BATCH):
            progress.advance("Comparing", first, len(cases))
            findings += map(self._weigh, threads.run(self._examine, cases[first : first + _BATCH]))
        return findings

    def _common_share(self, pieces: Sequence[passages.Passage]) -> float:
        """The share of words that are among the reference's commonest. It is low in another language."""
        kept = sum(int(self._source.reference.mask.keeps(piece).sum()) for piece in pieces)
        return kept / passages.count_words(pieces)

    def _read_known(self, texts: tuple[str, ...]) -> tuple[list[passages.Passage], Overlaps, frozenset[int]]:
        distinct = list(dict.fromkeys(texts))
        return [*map(passages.tokenize, distinct)], Overlaps(distinct), self._source.authors_of(distinct)

    def _examine(self, case: Case) -> _Examined:
        source, notes = self._source, []
        known, overlaps, barred = self._read(case.known)
        questioned = [*map(passages.tokenize, dict.fromkeys(case.questioned))]
        copies = set(overlaps.find(case.questioned).tolist())
        sides = prepare([passage for at, passage in enumerate(known) if at not in copies], questioned)
        if copies and sides.known:
            notes.append(Caution(f"Left out {len(copies)} of the known texts, for repeating the questioned text."))
        barred = barred | source.authors_of(case.questioned) | source.authors_named(case.candidate)
        if barred:
            notes.append(
                source.caution(f"Left out {len(barred)} of the authors in {{source}}, whose texts are in this case.")
            )
        finding = Finding(case.id, "inconclusive", *sides.words, notes=tuple(notes))
        given = passages.count_words(known), passages.count_words(questioned)
        if obstacle := self._obstacle(sides, given, barred):
            return _Examined(replace(finding, verdict=obstacle[0], reason=obstacle[1]))
        reference = self._reference(barred)
        found = reference.compare(sides, barred)
        scores = dict(zip(SCORES, found.scores.tolist(), strict=True))
        weighty = weightiest(sides, reference.mask, found.token_ratios)
        evidence = Evidence(found.wins, float(found.token_ratios.sum()), scores, {}, *weighty)
        titles = dict(zip(case.known, case.works, strict=False))
        parts = [(titles.get(text) or text, x.words) for text, x in zip(dict.fromkeys(case.known), known, strict=True)]
        works = (
            count_works(part for at, part in enumerate(parts) if at not in copies),
            count_works(enumerate(passage.words for passage in questioned)),
        )
        return _Examined(finding, barred, found, evidence, works)

    def _obstacle(self, sides: Sides, given: Lengths, barred: frozenset[int]) -> tuple[Verdict, str] | None:
        for side, words in zip(("known", "questioned"), given, strict=True):
            if words < LEAST_WORDS:
                return "too little text", Caution(f"A side needs {LEAST_WORDS} words, and the {side} side has {words}.")
        if min(sides.words) < LEAST_WORDS:
            return (
                "shared text",
                Caution("Much of one side is in the other word for word, which shows copying. Remove that part."),
            )
        for side, pieces in (("known", sides.known), ("questioned", sides.questioned)):
            if (share := self._common_share(pieces)) < _FOREIGN * self._usual_share:
                return "unlike the reference", self._source.caution(
                    f"The commonest words of {{source}} make up {self._usual_share:.0%} of it, but {share:.0%} of the "
                    f"{side} side. Use texts of the case's own language and kind."
                )
        if self._source.reference.usable(barred).sum() < LEAST_PIECES:
            return "inconclusive", self._too_few()
        return None

    def _too_few(self) -> str:
        return self._source.caution(
            "Apart from this case's own authors, {source} gives too few cases to calibrate on. "
            "Add texts by more authors."
        )

    def _cases(self, shape: Shape, barred: frozenset[int]) -> list[Scored]:
        return [case for case in self._scored(shape) if barred.isdisjoint(case.authors)]

    def _calibrate(self, shape: Shape, barred: frozenset[int]) -> Calibrator | None:
        source, cases = self._source, self._cases(shape, barred)
        if not enough(cases):
            return None
        calibrator = calibrate(cases, source.kind, source.within_works)
        summary = calibrator.summary
        # Short sides stray far from the reference by chance, so a norm made of them would admit a whole other genre.
        short = min(summary.known_words / shape[0].words, summary.questioned_words / shape[1].words) < NEARLY
        if short and enough(full := self._cases(source.pooled(shape), barred)):
            return replace(calibrator, norm=norm_of(full, source.kind))
        return calibrator

    def _weigh(self, examined: _Examined) -> Finding:
        finding, found = examined.finding, examined.comparison
        if found is None or examined.evidence is None:
            return finding
        words = finding.known_words, finding.questioned_words
        known, questioned = map(Size, words, examined.works)
        calibrator = self._calibrator(self._source.shape((known, questioned)), examined.barred)
        if calibrator is None:
            return replace(finding, reason=self._too_few())
        summary, terms = calibrator.summary, calibrator.line.terms(found.scores).tolist()
        evidence = replace(examined.evidence, contributions=dict(zip(SCORES, terms, strict=True)))
        finding = replace(
            finding, calibration=summary, evidence=evidence, notes=finding.notes + _mismatch(words, summary)
        )
        if summary.cllr >= USELESS_CLLR:
            reason = Caution(
                f"On the calibration cases the method does little better than chance (Cllr {summary.cllr:.2f})."
            )
            return replace(finding, verdict="too little text" if min(words) < _SHORT else "inconclusive", reason=reason)
        ratio = calibrator.log10_lr(found.scores)
        if ratio > 0 and calibrator.norm.excludes(found.strangeness, found.wording):
            reason = self._source.caution(
                "The two sides are unlike the texts of {source}, so what they share may be their genre or "
                "period. Use texts of the case's own kind."
            )
            return replace(finding, verdict="unlike the reference", reason=reason)
        if ratio > 0 and calibrator.norm.oddness(found.strangeness) > _UNUSUAL:
            note = self._source.caution(
                "Both sides are unusual for {source}. Check that it has texts of their genre and period."
            )
            finding = replace(finding, notes=(*finding.notes, note))
        finding = replace(finding, log10_lr=ratio, probability=1 / (1 + 10**-ratio), strength=strength(ratio))
        if finding.strength != "none":
            return replace(finding, verdict="same author" if ratio > 0 else "different authors")
        if summary.within_works and ratio == 0:
            return replace(
                finding, reason=Caution("Nothing supports one author, and this background cannot rule one out.")
            )
        return finding


def _mismatch(words: Lengths, summary: CalibrationSummary) -> tuple[str, ...]:
    if words[0] > _MISMATCH * summary.known_words or words[1] > _MISMATCH * summary.questioned_words:
        note = "The calibration cases are much shorter than this one, so its error rates may differ."
        if summary.source == "background":
            note += " Add longer works to the background or, if a text of the case joins several works, part them."
        return (Caution(note),)
    return ()
