"""The entry point: read the cases and what to calibrate on, and judge each case."""

from dataclasses import replace
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions, take_reading
from wordprint.io.paths import shards
from wordprint.runtime.limits import limits, serial_blas
from wordprint.runtime.wording import listed, option
from wordprint.style.case.record import case_record
from wordprint.style.cautions import Caution
from wordprint.style.passages import total_words
from wordprint.style.reading import check_encoding
from wordprint.style.verification.cases import Case, candidates, pair_up, read_background, read_side, read_table
from wordprint.style.verification.pairs import are_pairs, read_pairs, with_truth
from wordprint.style.verification.results import Verification
from wordprint.style.verification.scores import grammar, impostors, reference
from wordprint.style.verification.sides import MOST_WORDS
from wordprint.style.verification.sources.background import Background
from wordprint.style.verification.sources.solved import Solved
from wordprint.style.verification.sources.source import CalibrationSource
from wordprint.style.verification.verifier import Verifier

_METHOD_SETTINGS = {
    "most_words": MOST_WORDS,
    "unmasked_words": reference.UNMASKED_WORDS,
    "impostors": impostors.IMPOSTORS,
    "grammar_order": grammar.ORDER,
    "grammar_models": grammar.MODELS,
}


def verify(
    known: Any = None,
    questioned: Any = None,
    *,
    cases: Any = None,
    background: Any = None,
    solved: Any = None,
    truth: Any = None,
    pool: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Verification:
    """Weigh the evidence that the `known` texts' writer wrote each `questioned` text, or judge a table of `cases`.

    Give either `known` and `questioned`, or `cases`. Give either `background` or `solved`, to calibrate on. Each input
    is a Corpus or anything that `read` takes.

    Args:
        known: Texts by one author.
        questioned: Texts that are each compared with all of `known`.
        cases: A table with the columns `text`, `group` (the case) and `role` (known or unknown), or a file of PAN's
            pairs in JSON Lines.
        background: Other authors' works of the same language, genre and period, labelled by author.
        solved: A table as for `cases`, with a `label` of Y (one author) or N, or PAN's pairs.
        truth: PAN's file of answers, if `solved` is a file of pairs.
        pool: Take all the `questioned` texts to be by one person, and judge them as one case.
        seed: Decides which texts are drawn for the reference, the calibration cases and the grammar models.
        threads: The most threads to use. It does not change the answer.
        **reading: The keywords of `read`, such as `text` and `label`.

    Returns:
        A `Finding` for each case in `.cases`, with its likelihood ratio, verdict and error rates.
    """
    if (known is None) != (questioned is None) or (known is None) == (cases is None):
        raise SettingError(f"Give either KNOWN and QUESTIONED, or a table of cases with {option('cases')}.")
    if (background is None) == (solved is None):
        raise SettingError(
            f"Give one thing to calibrate on: other authors' texts with {option('background')}, "
            f"or solved cases with {option('solved')}."
        )
    if pool and cases is not None:
        raise SettingError(f"{option('pool')} joins the texts of QUESTIONED. A table's cases are pooled by group.")
    if seed < 0:
        raise SettingError(f"seed must be 0 or more, not {seed}.")
    options = take_reading(reading)
    if reading:
        raise TypeError(f"verify() got an unexpected keyword argument {next(iter(reading))!r}")
    if solved is not None and (options.unit or options.names or options.metadata):
        raise SettingError(
            f"{option('unit')}, {option('names')} and {option('metadata')} describe a {option('background')}. "
            f"With {option('solved')}, leave them out."
        )
    if truth is not None and not (are_pairs(solved, options.encoding) and shards(truth)):
        raise SettingError(
            f"{option('truth')} names the file of answers to PAN's pairs, given with {option('solved')}."
        )
    check_encoding(options, known, questioned, cases, background, solved)
    inputs: dict[str, tuple[Any, Corpus]] = {}
    with limits(threads), serial_blas():
        if cases is None:
            inputs["known"] = known, read_side(known, options, labelled=None)
            inputs["questioned"] = questioned, read_side(questioned, options, labelled=False, id_=options.id)
            asked = pair_up(inputs["known"][1], inputs["questioned"][1], pool)
        else:
            asked, corpus = _read_cases(cases, options)
            inputs["cases"] = cases, corpus
        source: CalibrationSource
        if background is None:
            answered, corpus = _read_solved(solved, truth, options)
            inputs["solved"], source = (solved, corpus), Solved(answered, corpus.origin.name, seed)
            if truth is not None:
                inputs["truth"] = truth, corpus
        else:
            # Beside a table of cases, `group` names the case.
            corpus = read_background(
                background, replace(options, id=None, group=options.group if cases is None else None)
            )
            inputs["background"], source = (background, corpus), Background(corpus, seed)
        notes = [note for _, corpus in inputs.values() for note in corpus.origin.notes] + source.notes
        if cases is None:
            notes += _check_known(inputs["known"][1], source)
        findings = Verifier(source).judge(asked)
    if cases is None and sum(case.verdict == "too little text" for case in findings) > 1:
        notes.append(Caution(f"If one person wrote all the questioned texts, {option('pool')} judges them together."))
    settings = {"calibration": source.kind, **({"pool": True} if pool else {}), **_METHOD_SETTINGS}
    return Verification(
        cases=tuple(findings),
        reference_authors=len(set(source.reference.authors.tolist())),
        authors_inferred=source.authors_inferred,
        reference_words=total_words(source.reference.pieces),
        notes=tuple(dict.fromkeys(notes)),
        record=case_record(inputs, settings, seed, options),
    )


def _read_cases(data: Any, options: ReadOptions) -> tuple[list[Case], Corpus]:
    if are_pairs(data, options.encoding):
        return read_pairs(data, options.encoding)
    return read_table(data, options, solved=False)


def _read_solved(data: Any, truth: Any, options: ReadOptions) -> tuple[list[Case], Corpus]:
    if not are_pairs(data, options.encoding):
        return read_table(data, options, solved=True)
    cases, corpus = read_pairs(data, options.encoding)
    return with_truth(cases, data if truth is None else truth, options.encoding), corpus


def _check_known(known: Corpus, source: CalibrationSource) -> list[str]:
    """Refuse known texts that are by several authors.

    Files named letter_1 and diary_2 get labels too. Those are taken for authors only if the background has them.
    """
    labels = candidates(known)
    if len(labels) < 2:
        return []
    stated = column_names.key(known.origin.label or "") in ("folder", "label") or (
        not known.origin.documents and "author" in column_names.key(known.origin.label or "")
    )
    if not stated and sum(bool(source.authors_named(label)) for label in labels) < 2:
        named = f"All of {known.origin.name} is taken to be by one author: {listed(labels, 4)}."
        return [Caution(named, "All the known texts are taken to be by one author, though their names differ.")]
    raise DataError(
        f"{known.origin.name} has several labels ({listed(labels, 4)}), but the known texts must be by one "
        "author. Give that author's texts alone and in one folder, or use attribute to choose among candidates."
    )
