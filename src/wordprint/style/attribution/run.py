"""The entry points: read a case, validate the method on its known texts, and attribute the questioned ones."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from wordprint.corpus import duplicates
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError, SettingError
from wordprint.io.options import ReadOptions, take_reading
from wordprint.runtime.limits import limits, serial_blas
from wordprint.runtime.wording import listed
from wordprint.style import passages
from wordprint.style.attribution.cross_validation import CrossValidation
from wordprint.style.attribution.findings import find_authors
from wordprint.style.attribution.known import KnownCorpus, KnownTexts, prepare_known
from wordprint.style.attribution.language import in_another_language
from wordprint.style.attribution.methods.method import NO_WORK
from wordprint.style.attribution.results import Attribution, Candidate, ErrorRate
from wordprint.style.attribution.settings import ENSEMBLE, AttributionSettings
from wordprint.style.cautions import Caution
from wordprint.style.controls import Controls, take_controls
from wordprint.style.frequency_files import refuse_frequencies
from wordprint.style.overlap import Shingles
from wordprint.style.passages import Passage
from wordprint.style.reading import check_encoding, load_input
from wordprint.style.record import case_record


def attribute(
    known: Any, questioned: Any, *, seed: int = 0, threads: int | None = None, **keywords: Any
) -> Attribution:
    """Rank the authors of the known texts for each questioned text.

    Args:
        known: Texts labelled by author. It is a Corpus or anything that `read` takes.
        questioned: The texts to attribute, in any of the same forms. Each file or row is one text.
        seed: Only goes into the case record, since no step is random.
        threads: The most threads to use. It does not change the answer.
        **keywords: The fields of `AttributionSettings`, such as `method="delta"`, `open_set=True` and `rolling=True`,
            the controls `word_list`, `stop_words`, `lemmas`, `no_dialogue` and `no_punctuation`,
            and the keywords of `read`, which say how to read both inputs.

    Returns:
        The answers in `.labels` and `.confidence`, and in `.findings` each text's ranking, error rate, stability and
        deciding words.
    """
    options, (controls, settings) = take_reading(keywords), _take_settings(keywords)
    refuse_frequencies(options.encoding, known, questioned)
    check_encoding(options, known, questioned)
    with limits(threads):
        return _attribute(known, questioned, options, controls, settings, seed)


def _take_settings(keywords: dict[str, Any]) -> tuple[Controls, AttributionSettings]:
    """A distance uses all of a word list, unless `words` cuts it short."""
    controls = take_controls(keywords).first(keywords.get("words"))
    controls.check_features(keywords.get("chars"))
    if controls.word_list and keywords.get("method", ENSEMBLE) != ENSEMBLE and keywords.get("words") is None:
        keywords["words"] = len(controls.counted)
    return controls, AttributionSettings(**keywords)


def _attribute(
    known: Any, questioned: Any, options: ReadOptions, controls: Controls, settings: AttributionSettings, seed: int
) -> Attribution:
    corpus = controls.select(load_input(known, replace(options, labelled=True)))
    asked = controls.select(_read_questioned(questioned, corpus, options))
    prepared = prepare_known(corpus, settings.typography)
    texts = passages.passages(passages.normalised_texts(asked, settings.typography))
    notes = [*corpus.origin.notes, *asked.origin.notes, *prepared.notes, *controls.notes]
    case, works = _works_to_leave_out(prepared, texts, asked.ids, notes)
    # Copies and other languages are recognised in the texts as they were written, and style in what the controls leave.
    unlike = in_another_language(case.texts, texts)
    case, texts = replace(case, texts=controls.apply(case.texts)), controls.apply(texts)
    notes += controls.unused(case.texts)
    with serial_blas():
        validation = _cross_validation(replace(prepared, known=case), settings)
        findings = find_authors(case, validation, settings, texts, works, asked.ids, unlike)
    counts = zip(case.candidates, prepared.known.work_counts.tolist(), case.words.tolist(), strict=True)
    return Attribution(
        settings.method,
        settings.open_set,
        tuple(Candidate(*each) for each in counts),
        tuple(findings),
        tuple(dict.fromkeys(notes + _cautions(validation, len(case.candidates), settings))),
        case_record({"known": (known, corpus), "questioned": (questioned, asked)}, settings, seed, options, controls),
        (corpus, asked),
    )


def error_rate(known: Any, length: int | None = None, **keywords: Any) -> ErrorRate:
    """Measure a method by leaving out each known work in turn and attributing it.

    Args:
        known: Texts labelled by author, as for `attribute`.
        length: Attribute samples of so many words. By default, whole works are attributed.
        **keywords: The fields of `AttributionSettings`, such as `method="delta"`, and the controls.
    """
    if length is not None and length < 1:
        raise SettingError(f"length must be 1 or more, not {length}.")
    controls, settings = _take_settings(keywords)
    corpus = controls.select(load_input(known, ReadOptions(labelled=True)))
    prepared = prepare_known(corpus, settings.typography)
    prepared = replace(prepared, known=replace(prepared.known, texts=controls.apply(prepared.known.texts)))
    with serial_blas():
        error = _cross_validation(prepared, settings).at(length or int(prepared.known.words.sum())).error
    if error is None:
        raise DataError(f"{corpus.origin.name}: no candidate has a second work, so none can be left out.")
    return error


def _read_questioned(data: Any, known: Corpus, options: ReadOptions) -> Corpus:
    """Only the known texts have labels and groups, and only they are cut into units."""
    own = ReadOptions(text=options.text, id=options.id, encoding=options.encoding, labelled=False, like=known.origin)
    # A questioned file is one text, however many lines it has.
    asked = load_input(data, own if isinstance(data, Corpus) else replace(own, unit="document"))
    if not len(asked):
        raise DataError(f"{asked.origin.name}: there is no questioned text.")
    return asked


def _cross_validation(prepared: KnownCorpus, settings: AttributionSettings) -> CrossValidation:
    first_ids = dict(zip(prepared.known.works.tolist()[::-1], prepared.ids[::-1], strict=True))
    return CrossValidation(prepared.known, settings.fit, first_ids, settings.open_set)


def _works_to_leave_out(
    prepared: KnownCorpus, texts: list[Passage], ids: list[str], notes: list[str]
) -> tuple[KnownTexts, np.ndarray]:
    """For each questioned text, the known work that repeats it, which must be left out when it is attributed.

    Several works that repeat one text become one work, so the known texts are returned too.
    """
    known, copied = prepared.known, defaultdict(list)
    theirs = Shingles.of(passages.as_texts(texts), prepared.shingles.step)
    for row, source in prepared.shingles.copies(theirs).T.tolist():
        copied[row].append(source)
    aside, needed = {}, []
    for row, sources in copied.items():
        links = np.stack(np.broadcast_arrays(known.works[sources[0]], known.works[sources]))
        merged = replace(known, works=duplicates.components(known.works.max() + 1, *links)[known.works])
        if merged.can_leave_out(merged.works[sources[0]]):
            known, aside[row] = merged, sources
        else:
            needed.append(_with_sources(ids[row], sources, prepared))
    if aside:
        pairs = [_with_sources(ids[row], sources, prepared) for row, sources in aside.items()]
        notes.append(
            Caution.listing("Also among the known texts, and so attributed with the known copy left out", pairs, 3)
        )
    if needed:
        upshot = "The answer there recognises the text, and is no evidence of style."
        notes.append(Caution.listing("Also among the known texts, in a candidate's only work", needed, 3, upshot))
    return known, np.array([known.works[aside[row][0]] if row in aside else NO_WORK for row in range(len(texts))])


def _with_sources(id_: str, sources: list[int], prepared: KnownCorpus) -> str:
    return f"{id_} ({listed([prepared.ids[source] for source in sources], 1)})"


def _cautions(validation: CrossValidation, candidates: int, settings: AttributionSettings) -> list[str]:
    notes = []
    if len(validation.untested) == candidates:
        notes.append("There is no error rate: that needs a second work by a candidate, to leave out.")
    elif validation.untested:
        notes.append(f"The error rate leaves out {listed(validation.untested, 5)}, with no second work to test on.")
    if validation.within_works:
        notes.append("The probabilities are rough. They come from parts of one work, which share its subject.")
    if settings.open_set and candidates == 2:
        notes.append(
            'With two candidates, "none of these" only means that a text is as like the one as the other. '
            "Add other writers of the same kind to the known texts, or use verify."
        )
    return [*map(Caution, notes)]
