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
from wordprint.runtime.wording import listed, names_flags, option
from wordprint.style import passages
from wordprint.style.attribution.background import prepare_background
from wordprint.style.attribution.cross_validation import CrossValidation
from wordprint.style.attribution.findings import find_authors
from wordprint.style.attribution.known import KnownCorpus, KnownTexts, prepare_known
from wordprint.style.attribution.language import in_another_language
from wordprint.style.attribution.methods.method import NO_WORK
from wordprint.style.attribution.results import Attribution, Candidate, ErrorRate
from wordprint.style.attribution.rolling import quoted
from wordprint.style.attribution.settings import ENSEMBLE, AttributionSettings
from wordprint.style.attribution.unedited import is_unedited
from wordprint.style.case.record import case_record
from wordprint.style.cautions import Caution
from wordprint.style.controls import Controls, take_controls
from wordprint.style.frequency_files import refuse_frequencies
from wordprint.style.passages import Passage
from wordprint.style.reading import check_encoding, load_input
from wordprint.style.works.overlap import Shingles


def attribute(
    known: Any, questioned: Any, *, background: Any = None, seed: int = 0, threads: int | None = None, **keywords: Any
) -> Attribution:
    """Rank the authors of the known texts for each questioned text, or find that none of them wrote it.

    Args:
        known: Texts labelled by author. It is a Corpus or anything that `read` takes.
        questioned: The texts to attribute, in any of the same forms. Each file or row is one text.
        background: Texts of the same kind by people who are not candidates, with or without labels. They help to tell
            a stranger from a candidate.
        seed: Only goes into the case record, since no step is random.
        threads: The most threads to use. It does not change the answer.
        **keywords: The fields of `AttributionSettings`, such as `method="delta"`, `open_set=False` and `rolling=True`,
            the controls `word_list`, `stop_words`, `lemmas`, `no_dialogue` and `no_punctuation`,
            and the keywords of `read`, which say how to read the inputs.

    Returns:
        The answers in `.labels` and `.confidence`, and in `.findings` each text's ranking, error rate, stability and
        deciding words.
    """
    options, (controls, settings) = take_reading(keywords), _take_settings(keywords)
    if background is not None and not settings.open_set:
        closed = option("closed_set") if names_flags() else "open_set=False"
        raise SettingError(f"{option('background')} shows what strangers are like, but {closed} rules them out.")
    inputs = {"known": known, "questioned": questioned} | ({} if background is None else {"background": background})
    refuse_frequencies(options.encoding, *inputs.values())
    check_encoding(options, *inputs.values())
    with limits(threads):
        return _attribute(inputs, options, controls, settings, seed)


def _take_settings(keywords: dict[str, Any]) -> tuple[Controls, AttributionSettings]:
    """A distance uses all of a word list, unless `words` cuts it short."""
    controls = take_controls(keywords).first(keywords.get("words"))
    controls.check_features(keywords.get("chars"))
    if controls.word_list and keywords.get("method", ENSEMBLE) != ENSEMBLE and keywords.get("words") is None:
        keywords["words"] = len(controls.counted)
    return controls, AttributionSettings(**keywords)


def _attribute(
    inputs: dict[str, Any], options: ReadOptions, controls: Controls, settings: AttributionSettings, seed: int
) -> Attribution:
    corpus = controls.select(load_input(inputs["known"], replace(options, labelled=True)))
    asked = controls.select(_read_questioned(inputs["questioned"], corpus, options))
    notes = [*corpus.origin.notes, *asked.origin.notes, *controls.notes]
    typography = _counts_typography(corpus, settings, notes)
    settings, prepared = replace(settings, typography=typography), prepare_known(corpus, typography)
    texts = passages.passages(passages.normalised_texts(asked, typography))
    notes += prepared.notes
    read, others = {"known": corpus, "questioned": asked}, []
    if "background" in inputs:
        read["background"] = controls.select(_read_background(inputs["background"], corpus, options))
        notes += read["background"].origin.notes
        others = controls.apply(prepare_background(read["background"], prepared, texts, typography, notes))
    case, works = _works_to_leave_out(prepared, texts, asked.ids, notes)
    # Copies and other languages are recognised in the texts as they were written, and style in what the controls leave.
    unlike = in_another_language(case.texts, texts)
    case, texts = replace(case, texts=controls.apply(case.texts)), controls.apply(texts)
    notes += controls.unused(case.texts)
    with serial_blas():
        validation = _cross_validation(replace(prepared, known=case), settings, others)
        findings = find_authors(case, validation, settings, texts, works, asked.ids, unlike)
    if settings.rolling:
        written = zip(findings, passages.passages(passages.normalised_texts(asked, typography=True)), strict=True)
        findings = [replace(each, rolling=each.rolling and quoted(each.rolling, text)) for each, text in written]
    counts = zip(case.candidates, prepared.known.work_counts.tolist(), case.words.tolist(), strict=True)
    return Attribution(
        settings.method,
        settings.open_set,
        tuple(Candidate(*each) for each in counts),
        tuple(findings),
        tuple(dict.fromkeys(notes + _cautions(validation, len(case.candidates), settings.open_set and not others))),
        case_record({role: (inputs[role], each) for role, each in read.items()}, settings, seed, options, controls),
        (corpus, asked),
        len(others),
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
    prepared = prepare_known(corpus, _counts_typography(corpus, settings, []))
    prepared = replace(prepared, known=replace(prepared.known, texts=controls.apply(prepared.known.texts)))
    with serial_blas():
        error = _cross_validation(prepared, settings, []).at(length or int(prepared.known.words.sum())).error
    if error is None:
        raise DataError(f"{corpus.origin.name}: no candidate has a second work, so none can be left out.")
    return error


def _counts_typography(known: Corpus, settings: AttributionSettings, notes: list[str]) -> bool:
    if settings.typography is not None:
        return settings.typography
    if (settings.method != ENSEMBLE and not settings.chars) or not is_unedited(known):
        return False
    even = option("no_typography") if names_flags() else "typography=False"
    notes.append(
        Caution(
            "The known texts have slips that an editor would correct, so their quotation marks, dashes and line "
            f"breaks count as the writers' own. If someone else typeset any of the texts, set {even}."
        )
    )
    return True


def _read_questioned(data: Any, known: Corpus, options: ReadOptions) -> Corpus:
    """Only the known texts have labels and groups, and only they are cut into units."""
    own = ReadOptions(text=options.text, id=options.id, encoding=options.encoding, labelled=False, like=known.origin)
    # A questioned file is one text, however many lines it has.
    asked = load_input(data, own if isinstance(data, Corpus) else replace(own, unit="document"))
    if not len(asked):
        raise DataError(f"{asked.origin.name}: there is no questioned text.")
    return asked


def _read_background(data: Any, known: Corpus, options: ReadOptions) -> Corpus:
    """Its columns may be named as those of the known texts are, but it needs no labels. A file is one text."""
    own = ReadOptions(text=options.text, encoding=options.encoding, like=known.origin)
    return load_input(data, own if isinstance(data, Corpus) else replace(own, unit="document"))


def _cross_validation(prepared: KnownCorpus, settings: AttributionSettings, others: list[Passage]) -> CrossValidation:
    first_ids = dict(zip(prepared.known.works.tolist()[::-1], prepared.ids[::-1], strict=True))
    return CrossValidation(prepared.known, settings.fit, first_ids, settings.open_set, others)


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


def _cautions(validation: CrossValidation, candidates: int, lacks_background: bool) -> list[str]:
    notes = []
    if len(validation.untested) == candidates:
        notes.append("There is no error rate: that needs a second work by a candidate, to leave out.")
    elif validation.untested:
        notes.append(f"The error rate leaves out {listed(validation.untested, 5)}, with no second work to test on.")
    if validation.within_works:
        notes.append("The probabilities are rough. They come from parts of one work, which share its subject.")
    if lacks_background and candidates == 2:
        notes.append(
            "Two candidates show little of how strangers write, so neither can get over 75%. "
            f"Give other writers of the same kind with {option('background')}."
        )
    return [*map(Caution, notes)]
