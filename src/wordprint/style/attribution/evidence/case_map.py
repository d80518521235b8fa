"""A map of an attribution's known and questioned texts, for the tree in its report."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.errors import DataError
from wordprint.style.attribution.results import Attribution
from wordprint.style.mapping import StyleMap, map_texts

_KNOWN_IN_TREE = 120
_MAP_SETTINGS = ("words", "chars", "culling", "typography", "word_list", "stop_words", "lemmas", "no_punctuation")
"""Dialogue, if it was to be left out, is already gone from a result's corpora."""


def _known_leaves(known: Corpus) -> list[tuple[str, str | None, str]]:
    """The id, label and text of each. Too many texts for a legible tree are joined into a few parts a candidate."""
    rows = [row for row in zip(known.ids, known.labels, known.texts, strict=True) if row[1]]
    if len(rows) <= _KNOWN_IN_TREE:
        return rows
    by_label: dict[str, list[str]] = {}
    for _, label, text in rows:
        by_label.setdefault(label, []).append(text)
    parts = max(_KNOWN_IN_TREE // 2 // len(by_label), 1)
    return [
        (f"{label}, part {number}", label, "\n\n".join(texts[row] for row in some))
        for label, texts in by_label.items()
        for number, some in enumerate(np.array_split(np.arange(len(texts)), min(parts, len(texts))), 1)
    ]


def _corpus(name: str, leaves: Sequence[tuple[str, str | None, str]]) -> Corpus:
    ids, labels, texts = map(list, zip(*leaves, strict=True))
    columns = {"id": arrays.strings(ids, pa.string()), "label": arrays.strings(labels, pa.string())}
    return Corpus(arrays.table({"text": arrays.strings(texts, pa.large_string()), **columns}), Origin(name))


def map_case(result: Attribution, most: int, named: bool = True) -> StyleMap | None:
    """Map the known texts with the ranked ones among the first `most` questioned texts, if that can be done.

    Unless `named`, known texts are numbered. The ensemble is not a distance, so cosine Delta stands in for it.
    """
    known, questioned = result.corpora
    ranked = [(number, each) for number, each in enumerate(result.findings[:most]) if each.ranking]
    if not ranked:
        return None
    leaves = _known_leaves(known)
    if not named:
        leaves = [(f"{label} {number}", label, text) for number, (_, label, text) in enumerate(leaves, 1)]
    asked = [(each.id, None, questioned.table["text"][number].as_py()) for number, each in ranked]
    given = {name: it for name in _MAP_SETTINGS if (it := result.record.settings.get(name))}
    distance = "wurzburg" if result.method == "ensemble" else result.method
    with suppress(DataError):  # There may be too many candidates, or too few words in common.
        return map_texts(_corpus("known", leaves), questioned=_corpus("questioned", asked), distance=distance, **given)
    return None
