"""Who among some candidates wrote each questioned text, and how far that answer can be trusted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np

from wordprint.corpus import duplicates, names
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.options import ReadOptions
from wordprint.corpus.read import load, take_reading
from wordprint.errors import DataError, SettingError
from wordprint.runtime import progress
from wordprint.runtime.limits import limits, serial_blas
from wordprint.style import passages
from wordprint.style.attribution import rolling
from wordprint.style.attribution.calibration import named
from wordprint.style.attribution.cross_validation import SelfTest, trial_length
from wordprint.style.attribution.deciding_words import deciding
from wordprint.style.attribution.known import Gathered, Known, gather
from wordprint.style.attribution.language import foreign
from wordprint.style.attribution.methods.ensemble import ViewEnsemble
from wordprint.style.attribution.methods.method import NOTHING, AttributionMethod
from wordprint.style.attribution.methods.nearest import Nearest
from wordprint.style.attribution.results import AttributedText, Attribution, Candidate, ErrorRate, Ranked
from wordprint.style.attribution.stability import stability
from wordprint.style.cautions import Caution
from wordprint.style.distances import check_distance
from wordprint.style.frequencies import WordList
from wordprint.style.overlap import Runs
from wordprint.style.passages import Passage
from wordprint.style.record import case_record

ENSEMBLE = "ensemble"
FEWEST_WORDS, ENOUGH_WORDS, LEAST_SKILL = 50, 500, 0.5
"""Between the two lengths, a text is too short if trials at its length avoid under half of a guesser's errors."""


@dataclass(frozen=True)
class AttributionSettings:
    """The keywords of `attribute`, and the flags of the command."""

    method: str = ENSEMBLE
    """`ensemble`, or the name of a distance."""
    words: int | None = None
    chars: int | None = None
    culling: float = 0
    sample: int | None = None
    """For a distance: cut the known texts into samples of so many words."""
    open_set: bool = False
    rolling: bool = False
    window: int | None = None
    step: int | None = None
    min_words: int | None = None
    """Answer for every text this long, in place of the rule for "too little text"."""
    typography: bool = False
    """Take the form of quotation marks and dashes for the writer's own."""

    def __post_init__(self) -> None:
        check_distance(self.method, "--method", (ENSEMBLE,))
        for name in ("words", "sample", "window", "step", "min_words"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise SettingError(f"--{name.replace('_', '-')} must be 1 or more, not {value}.")
        given = [name for name in ("words", "chars", "culling", "sample") if getattr(self, name)]
        if given and self.method == ENSEMBLE:
            raise SettingError(f"--{given[0]} is a setting of the plain distances. Add one, such as --method delta.")
        if (self.window or self.step) and not self.rolling:
            raise SettingError("--window and --step go with --rolling.")
        if self.window and self.window < (self.min_words or FEWEST_WORDS):
            raise SettingError(f"--window must be {self.min_words or FEWEST_WORDS} words or more, not {self.window}.")
        if self.method != ENSEMBLE:
            object.__setattr__(self, "words", self.word_list.words)

    @property
    def word_list(self) -> WordList:
        return WordList(self.words or WordList.words, self.chars, self.culling)

    def fit(self, known: Known) -> AttributionMethod:
        if self.method == ENSEMBLE:
            return ViewEnsemble(known)
        if size := self.sample:
            whole = known.joined()
            known = whole.split([text.samples(size) for text in whole.texts])
        return Nearest(known, self.method, self.word_list)


def attribute(
    known: Any, questioned: Any, *, seed: int = 0, threads: int | None = None, **keywords: Any
) -> Attribution:
    """Rank the authors of `known` for each text of `questioned`. Each is a Corpus, or anything that `read` takes.

    The keywords are the fields of `AttributionSettings`, such as `method="delta"`, `open_set=True` and `rolling=True`.
    Those of `read` say how to read both inputs. Nothing here is random: `seed` only goes into the case record.
    """
    options, chosen = take_reading(keywords), AttributionSettings(**keywords)
    with limits(threads):
        return _attribute(known, questioned, options, chosen, seed)


def _attribute(
    known: Any, questioned: Any, options: ReadOptions, chosen: AttributionSettings, seed: int
) -> Attribution:
    corpus = load(known, replace(options, labelled=True))
    asked = _read_questioned(questioned, corpus, options)
    gathered = gather(corpus, chosen.typography)
    texts = passages.passages(passages.evened(asked, chosen.typography))
    notes = [*corpus.origin.notes, *asked.origin.notes, *gathered.notes]
    case, works = _set_aside(gathered, texts, asked.ids, notes)
    with serial_blas():
        test = _self_test(replace(gathered, known=case), chosen)
        findings = _findings(case, test, chosen, texts, works, asked.ids)
    counts = zip(case.candidates, gathered.known.work_counts.tolist(), case.words.tolist(), strict=True)
    return Attribution(
        chosen.method,
        chosen.open_set,
        tuple(Candidate(*each) for each in counts),
        tuple(findings),
        tuple(dict.fromkeys(notes + _cautions(test, len(case.candidates), chosen))),
        case_record({"known": (known, corpus), "questioned": (questioned, asked)}, chosen, seed, options),
        (corpus, asked),
    )


def error_rate(known: Any, length: int | None = None, **settings: Any) -> ErrorRate:
    """Leave out each known work in turn, and attribute it whole or in samples of `length` words."""
    if length is not None and length < 1:
        raise SettingError(f"length must be 1 or more, not {length}.")
    chosen, corpus = AttributionSettings(**settings), load(known, ReadOptions(labelled=True))
    gathered = gather(corpus, chosen.typography)
    with serial_blas():
        error = _self_test(gathered, chosen).at(length or int(gathered.known.words.sum())).error
    if error is None:
        raise DataError(f"{corpus.origin.name}: no candidate has a second work, so none can be left out.")
    return error


def _read_questioned(data: Any, known: Corpus, options: ReadOptions) -> Corpus:
    """Only the known texts have labels and groups, and only they are cut into units."""
    own = ReadOptions(text=options.text, id=options.id, encoding=options.encoding, labelled=False, like=known.origin)
    asked = data if isinstance(data, Corpus) else load(data, replace(own, unit="document"))  # Not a text a line
    if not len(asked):
        raise DataError(f"{asked.origin.name}: there is no questioned text.")
    return asked


def _self_test(gathered: Gathered, chosen: AttributionSettings) -> SelfTest:
    first_ids = dict(zip(gathered.known.works.tolist()[::-1], gathered.ids[::-1], strict=True))
    return SelfTest(gathered.known, chosen.fit, first_ids, chosen.open_set)


def _set_aside(gathered: Gathered, texts: list[Passage], ids: list[str], notes: list[str]) -> tuple[Known, np.ndarray]:
    """For each questioned text, the known work that repeats it and so may not vouch for it. Several become one."""
    known, copied = gathered.known, defaultdict(list)
    for row, source in gathered.runs.copies(Runs.of(passages.as_texts(texts), gathered.runs.step)).T.tolist():
        copied[row].append(source)
    aside, needed = {}, []
    for row, sources in copied.items():
        links = np.stack(np.broadcast_arrays(known.works[sources[0]], known.works[sources]))
        merged = replace(known, works=duplicates.components(known.works.max() + 1, *links)[known.works])
        if merged.spare(merged.works[sources[0]]):
            known, aside[row] = merged, sources
        else:
            needed.append(_with_sources(ids[row], sources, gathered))
    if aside:
        pairs = [_with_sources(ids[row], sources, gathered) for row, sources in aside.items()]
        notes.append(
            Caution.listing("Also among the known texts, and so attributed with the known copy left out", pairs, 3)
        )
    if needed:
        upshot = "The answer there recognises the text, and is no evidence of style."
        notes.append(Caution.listing("Also among the known texts, in a candidate's only work", needed, 3, upshot))
    return known, np.array([known.works[aside[row][0]] if row in aside else NOTHING for row in range(len(texts))])


def _with_sources(id_: str, sources: list[int], gathered: Gathered) -> str:
    return f"{id_} ({names.listed([gathered.ids[source] for source in sources], 1)})"


def _enough(test: SelfTest, words: int, chosen: AttributionSettings) -> bool:
    if chosen.min_words:
        return words >= chosen.min_words
    return words >= ENOUGH_WORDS or (words >= FEWEST_WORDS and test.at(trial_length(words)).skill >= LEAST_SKILL)


def _findings(
    known: Known, test: SelfTest, chosen: AttributionSettings, texts: list[Passage], works: np.ndarray, ids: list[str]
) -> list[AttributedText]:
    lengths = {trial_length(len(text)) for text in texts if len(text) >= (chosen.min_words or FEWEST_WORDS)}
    for done, length in enumerate(sorted(lengths)):
        progress.advance("Trying the method on the known works", done, len(lengths))
        test.at(length)
    findings = []
    unlike = foreign(known.texts, texts)
    for id_, text, is_unlike in zip(ids, texts, unlike, strict=True):
        tried = len(text) >= (chosen.min_words or FEWEST_WORDS) and not is_unlike
        error = test.at(trial_length(len(text))).error if tried else None
        findings.append(
            AttributedText(id_, len(text), "unlike the known texts" if is_unlike else "too little text", error=error)
        )
    rows = [row for row, text in enumerate(texts) if not unlike[row] and _enough(test, len(text), chosen)]
    if not rows:
        return findings
    progress.advance("Attributing")
    texts, works = [texts[row] for row in rows], works[rows]
    scores = test.method.score(texts, works)
    overall = scores.overall
    probabilities = test.probabilities(texts, works, overall)
    has_name = named(probabilities)
    stable = stability(known, chosen.word_list, texts, works, test.method.members, scores)
    words = deciding(known, test.method, texts, works, overall)
    for at, (row, text) in enumerate(zip(rows, texts, strict=True)):
        apart = repeat(None) if scores.distances is None else scores.distances[at].tolist()
        ranked = map(Ranked, known.candidates, probabilities[at].tolist(), overall[at].tolist(), apart)
        answer = _answer(findings[row], ranked, has_name[at], chosen.open_set)
        findings[row] = replace(answer, stability=stable[at], deciding=words[at])
        if chosen.rolling:
            progress.advance("Rolling", at, len(rows))
            size = rolling.window_for(len(text), chosen.window)
            windows = rolling.roll(test, known.candidates, text, works[at], size, chosen.step)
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


def _cautions(test: SelfTest, candidates: int, chosen: AttributionSettings) -> list[str]:
    notes = []
    if len(test.untested) == candidates:
        notes.append("There is no error rate: that needs a second work by a candidate, to leave out.")
    elif test.untested:
        notes.append(f"The error rate leaves out {names.listed(test.untested, 5)}, with no second work to test on.")
    if test.within_works:
        notes.append("The probabilities are rough. They come from parts of one work, which share its subject.")
    if chosen.open_set and candidates == 2:
        notes.append(
            'With two candidates, "none of these" only means that a text is as like the one as the other. '
            "Add other writers of the same kind to the known texts, or use verify."
        )
    return [*map(Caution, notes)]
