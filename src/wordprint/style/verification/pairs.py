"""PAN's pairs in JSON Lines: `{"id": ..., "pair": [known, questioned]}`, with the answers in a file of their own."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io.options import ReadOptions
from wordprint.io.paths import name_of, shards
from wordprint.io.tables import detect
from wordprint.runtime.wording import option
from wordprint.style.reading import load_input
from wordprint.style.verification.cases import IS_SAME, Case


def are_pairs(data: Any, encoding: str | None) -> bool:
    sources = [detect.source_of(path, encoding) for path in shards(data)]
    return bool(sources) and all(
        detect.FORMATS.get(source.extension) == "json" and re.search(r'"pair"\s*:\s*\[', " ".join(source.opening))
        for source in sources
    )


def read_pairs(data: Any, encoding: str | None) -> tuple[list[Case], Corpus]:
    """A case for each pair, and all their texts. A pair with no id is named by its position."""
    name, cases = name_of(data), {}
    for number, record in enumerate(_records(shards(data), encoding), 1):
        id_, pair = str(record.get("id") or number), record.get("pair") or []
        if len(pair) != 2:
            raise DataError(f"{name}: the pair of case {id_} must be a list of two texts, but has {len(pair)}.")
        if id_ in cases:
            raise DataError(f"{name}: two cases have the id {id_}. Give each its own.")
        cases[id_] = Case(id_, (pair[0],), (pair[1],))
    texts = [text for case in cases.values() for text in (*case.known, *case.questioned)]
    corpus = load_input(texts, ReadOptions(labelled=False))
    return list(cases.values()), replace(corpus, origin=replace(corpus.origin, name=name))


def with_truth(cases: list[Case], truth: Any, encoding: str | None) -> list[Case]:
    """The cases with their answers, from records of `id`, `same` and, if they are known, the two `authors`."""
    records = {str(x.get("id") or number): x for number, x in enumerate(_records(shards(truth), encoding), 1)}
    solved = []
    for case in cases:
        record = records.get(case.id, {})
        if (same := IS_SAME.get(str(record.get("same")).lower())) is None:
            raise DataError(
                f"{name_of(truth)} has no answer for case {case.id}. Give {option('truth')} a file with a line such as "
                f'{{"id": "{case.id}", "same": true}} for each solved pair.'
            )
        authors = record.get("authors")
        named = tuple(authors) if isinstance(authors, list) and len(authors) == 2 else ()
        solved.append(replace(case, same=same, authors=named))
    return solved


def _records(paths: list[Path], encoding: str | None) -> list[dict[str, Any]]:
    return [record for path in paths for record in detect.read_table(path, encoding).to_pylist()]
