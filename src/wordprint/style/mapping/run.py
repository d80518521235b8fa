"""The entry point: count the most frequent words, and from them make distances, trees and projections."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.load import load_corpus
from wordprint.io.options import ReadOptions, take_reading
from wordprint.runtime import progress, threads
from wordprint.runtime.limits import limits, serial_blas
from wordprint.runtime.wording import option
from wordprint.style import distances, passages
from wordprint.style.cautions import Caution
from wordprint.style.frequencies import WordList, most_frequent
from wordprint.style.mapping import trees
from wordprint.style.mapping.projection import classical_mds, principal_components
from wordprint.style.mapping.results import MappedText, StyleMap
from wordprint.style.mapping.trees import Tree
from wordprint.style.record import case_record

MOST_TEXTS = 2000
_SHORT_WORDS = 1000
"""A note says how many texts are shorter than this, since their word frequencies are noisy."""


@dataclass(frozen=True)
class MapSettings:
    """The keywords of `map_texts`, and the flags of the command."""

    distance: str = "delta"
    words: int = WordList.words
    """This, `chars` and `culling` are as in `WordList`."""
    chars: int | None = None
    culling: float = 0
    linkage: str = "ward.D"
    sample: int | None = None
    """Cut each text into consecutive samples of so many words."""
    random: int | None = None
    """Draw this many bags of `sample` words from each text, in place of consecutive samples."""
    strength: float = 0.5
    """The share of the trees that must have a branch for the consensus to keep it."""
    typography: bool = False
    """Keep quotation marks and dashes as typed. By default they are normalised, since a publisher may choose them."""

    def __post_init__(self) -> None:
        distances.check_distance(self.distance)
        trees.check_linkage(self.linkage)
        WordList(self.words, self.chars, self.culling)
        if any(value is not None and value < 1 for value in (self.sample, self.random)):
            raise SettingError(f"{option('sample')} and {option('random')} must be 1 or more.")
        if self.random and not self.sample:
            raise SettingError(
                f"{option('random')} needs the length of a sample. Add one, such as {option('sample', 5000)}."
            )
        if not 0.5 <= self.strength <= 1:
            raise SettingError(f"{option('strength')} must be from 0.5 to 1, not {self.strength}.")


def map_texts(data: Any, *, seed: int = 0, threads: int | None = None, **keywords: Any) -> StyleMap:
    """Compare the style of every text with that of every other.

    Args:
        data: A Corpus or anything that `read` takes. Labels are optional, and only colour the pictures.
        seed: Decides which words are drawn with `random`.
        threads: The most threads to use. It does not change the answer.
        **keywords: The fields of `MapSettings`, such as `distance="wurzburg"` and `words=2000`, and those of `read`.

    Returns:
        The word frequencies, the distances, a dendrogram, a consensus tree and two projections.
    """
    options, settings = take_reading(keywords), MapSettings(**keywords)
    with limits(threads):
        return _map(data, options, settings, seed)


def _map(data: Any, options: ReadOptions, settings: MapSettings, seed: int) -> StyleMap:
    corpus = load_corpus(data, options)
    notes = list(corpus.origin.notes)
    texts, ids, labels = _texts(corpus, settings, seed, notes)
    counts = _consensus_words(settings.words)
    counted = most_frequent(texts, WordList(counts[-1], settings.chars, settings.culling))
    if not (kept := counted.totals > 0).all():
        notes.append(Caution.listing("Left out for having no words", [ids[row] for row in np.flatnonzero(~kept)], 5))
        ids, labels = [ids[row] for row in np.flatnonzero(kept)], [labels[row] for row in np.flatnonzero(kept)]
        _check_size(corpus, len(ids))
    percent, tokens = counted.percent[kept], counted.totals[kept].astype(int).tolist()
    counts = sorted({min(words, len(counted.names)) for words in counts})
    words = min(settings.words, len(counted.names))
    notes += _cautions(settings, words, tokens)

    def tree_on(words: int) -> Tree:
        return trees.dendrogram(
            distances.pairwise_distances(percent[:, :words], settings.distance), ids, settings.linkage
        )

    progress.advance("Comparing the texts")
    with serial_blas():
        table = distances.pairwise_distances(percent[:, :words], settings.distance)
        nearest = (table + np.diag(np.full(len(ids), np.inf))).argmin(axis=1).tolist()
        mapped = [
            MappedText(ids[row], labels[row], tokens[row], ids[other], labels[other], float(table[row, other]))
            for row, other in enumerate(nearest)
        ]
        return StyleMap(
            distance=settings.distance,
            linkage=settings.linkage,
            texts=tuple(mapped),
            feature_type=f"character {settings.chars}-grams" if settings.chars else "words",
            words=counted.names[:words],
            frequencies=percent[:, :words],
            distances=table,
            tree=trees.dendrogram(table, ids, settings.linkage),
            consensus=trees.consensus(threads.run(tree_on, counts), settings.strength),
            consensus_words=tuple(counts),
            pca=principal_components(percent[:, :words]),
            mds=classical_mds(table),
            notes=tuple(notes),
            record=case_record({"texts": (data, corpus)}, settings, seed, options),
        )


def _consensus_words(words: int) -> list[int]:
    """Ten even steps up to 1,000 words, or up to the number asked for if that is more."""
    return [max(words, 1000) * step // 10 for step in range(1, 11)]


def _texts(
    corpus: Corpus, settings: MapSettings, seed: int, notes: list[str]
) -> tuple[pa.ChunkedArray, list[str], list[str | None]]:
    labels = [("|".join(label) if isinstance(label, list) else label) or None for label in corpus.labels]
    ids, size = column_names.distinct(corpus.ids), settings.sample
    if not size:
        _check_size(corpus, len(corpus))
        return passages.normalised_texts(corpus, settings.typography), ids, labels
    whole = passages.passages(passages.normalised_texts(corpus, settings.typography))
    counts = [1 if len(text) < size else settings.random or len(text) // size for text in whole]
    _check_size(corpus, sum(counts))
    if short := [id_ for id_, text in zip(ids, whole, strict=True) if len(text) < size]:
        notes.append(Caution.listing("Kept whole, being shorter than a sample", short, 5))
    random = np.random.default_rng(seed)
    places = [(row, nth) for row, count in enumerate(counts) for nth in range(count)]
    samples = [
        whole[row].bag(size, random)
        if settings.random and len(whole[row]) >= size
        else whole[row].cut(nth * size, (nth + 1) * size)
        for row, nth in places
    ]
    numbered = [f"{ids[row]}#{nth + 1}" for row, nth in places]
    return passages.as_texts(samples), numbered, [labels[row] for row, _ in places]


def _check_size(corpus: Corpus, texts: int) -> None:
    if texts < 2:
        raise DataError(
            f"{corpus.origin.name}: a map needs two texts or more. "
            f"Give a folder, or cut one text with {option('unit', 2000)}."
        )
    if texts > MOST_TEXTS:
        raise DataError(
            f"{corpus.origin.name}: {texts:,} texts are over a map's limit of {MOST_TEXTS:,}. "
            "Use fewer, or longer samples."
        )


def _cautions(settings: MapSettings, words: int, tokens: list[int]) -> list[str]:
    notes = []
    if words < settings.words:
        notes.append(f"The texts give only {words:,} of the {settings.words:,} words that were asked for.")
    if len(tokens) == 2 and settings.distance in distances.ON_Z_SCORES:
        notes.append("With two texts, z-scores make any pair about equally far apart. Add texts, or use minmax.")
    if not settings.chars and (short := sum(count < _SHORT_WORDS for count in tokens)):
        notes.append(f"Texts under {_SHORT_WORDS:,} words lie partly by chance: {short:,} of these {len(tokens):,}.")
    return [*map(Caution, notes)]
