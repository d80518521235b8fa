"""The entry point: count the most frequent words, and from them make distances, trees and projections."""

from dataclasses import replace
from typing import Any

import numpy as np

from wordprint.io.options import ReadOptions, take_reading
from wordprint.runtime import progress, threads
from wordprint.runtime.limits import limits, serial_blas
from wordprint.style import distances
from wordprint.style.case.record import case_record
from wordprint.style.cautions import Caution
from wordprint.style.controls import Controls, take_controls
from wordprint.style.frequencies import WordList
from wordprint.style.frequency_files import read_frequencies
from wordprint.style.mapping import inputs, trees
from wordprint.style.mapping.counting import Counted, count_texts, join_tables
from wordprint.style.mapping.projection import classical_mds, principal_components
from wordprint.style.mapping.results import MappedText, StyleMap
from wordprint.style.mapping.settings import MapSettings
from wordprint.style.mapping.trees import Tree
from wordprint.style.reading import check_encoding

# No tuning of this is recorded, so take it as a judgement.
_SHORT_WORDS = 1000
"""A note says how many texts are shorter than this, since their word frequencies are noisy."""


def map_texts(
    data: Any, *more: Any, questioned: Any = None, seed: int = 0, threads: int | None = None, **keywords: Any
) -> StyleMap:
    """Compare the style of every text with that of every other.

    Args:
        data: A Corpus, anything that `read` takes, or the path of a table of frequencies. Labels are optional.
        *more: Further inputs of the same kinds.
        questioned: Texts to mark on the map, each with its nearest known text. It is one input, or a list of paths.
        seed: Decides which words are drawn with `random`.
        threads: The most threads to use. It does not change the answer.
        **keywords: The fields of `MapSettings`, such as `distance="wurzburg"` and `words=2000`, the controls
            `word_list`, `stop_words`, `lemmas`, `no_dialogue` and `no_punctuation`, and the keywords of `read`.

    Returns:
        The word frequencies, the distances, a dendrogram, a consensus tree and two projections.
    """
    options, controls, settings = take_reading(keywords), take_controls(keywords), MapSettings(**keywords)
    controls.check_features(settings.chars)
    known, asked = [each for given in (data, *more) for each in inputs.separate(given)], inputs.separate(questioned)
    check_encoding(options, *known, *asked)
    with limits(threads):
        tables = [read_frequencies(each, options.encoding) for each in known + asked]
        if any(tables):
            counted = join_tables(tables, len(known), options, controls, settings)
        else:
            counted = count_texts(known, asked, options, controls, settings, seed)
        return _map(counted, options, controls, settings, seed)


def _map(counted: Counted, options: ReadOptions, controls: Controls, settings: MapSettings, seed: int) -> StyleMap:
    percent, ids, available = counted.percent, [each.id for each in counted.entries], len(counted.words)
    asked = settings.words or (available if counted.listed else WordList.words)
    words, counts = min(asked, available), settings.consensus_counts(available, counted.listed)
    lacking = "the texts lack or culling took" if settings.culling else "the texts lack"
    notes = [*counted.notes, *controls.notes, *controls.missing(counted.words, lacking)]
    notes += _cautions(replace(settings, words=asked), counted, controls)

    def tree_on(words: int) -> Tree:
        return trees.dendrogram(
            distances.pairwise_distances(percent[:, :words], settings.distance), ids, settings.linkage
        )

    progress.advance("Comparing the texts")
    word_form = "lemmas" if controls.lemmas else "words"
    with serial_blas():
        table = distances.pairwise_distances(percent[:, :words], settings.distance)
        return StyleMap(
            distance=settings.distance,
            linkage=settings.linkage,
            texts=_with_nearest(counted, table),
            feature_type=f"character {settings.chars}-grams" if settings.chars else word_form,
            words=tuple(counted.words[:words]),
            frequencies=percent[:, :words],
            distances=table,
            tree=trees.dendrogram(table, ids, settings.linkage),
            consensus=trees.consensus(threads.run(tree_on, counts), settings.strength),
            consensus_words=tuple(counts),
            pca=principal_components(percent[:, :words]),
            mds=classical_mds(table),
            notes=tuple(dict.fromkeys(notes)),
            record=case_record(counted.sources, replace(settings, words=asked), seed, options, controls),
        )


def _with_nearest(counted: Counted, table: np.ndarray) -> tuple[MappedText, ...]:
    entries = counted.entries
    # A questioned text is no one's nearest, unless there is no other to choose.
    apart = table + (table.max() + 1) * np.array([each.questioned for each in entries])
    nearest = (apart + np.diag(np.full(len(entries), np.inf))).argmin(axis=1).tolist()
    return tuple(
        MappedText(it.id, it.label, tokens, entries[other].id, entries[other].label, float(row[other]), it.questioned)
        for it, tokens, row, other in zip(entries, counted.tokens, table, nearest, strict=True)
    )


def _cautions(settings: MapSettings, counted: Counted, controls: Controls) -> list[str]:
    notes, words, texts = [], len(counted.words), len(counted.entries)
    if words < (most := max([settings.words or 0, *settings.consensus_range])):
        notes.append(f"The texts give only {words:,} of the {most:,} words that were asked for.")
    if texts == 2 and settings.distance in distances.ON_Z_SCORES:
        notes.append("With two texts, z-scores make any pair about equally far apart. Add texts, or use minmax.")
    if not settings.chars and (short := sum(count < _SHORT_WORDS for count in filter(None, counted.tokens))):
        notes.append(f"Texts under {_SHORT_WORDS:,} words lie partly by chance: {short:,} of these {texts:,}.")
    if controls.no_punctuation and not settings.chars:
        notes.append("Words are counted without punctuation in any case.")
    return [*map(Caution, notes)]
