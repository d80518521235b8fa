"""How texts lie to one another by style: their distances, a dendrogram, a consensus tree and two projections."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays, names
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.options import ReadOptions
from wordprint.corpus.read import load, take_reading
from wordprint.errors import DataError, SettingError
from wordprint.runtime import progress, threads
from wordprint.runtime.display import Displayed
from wordprint.runtime.limits import limits, serial_blas
from wordprint.runtime.plain import DETAIL
from wordprint.style import distances, passages
from wordprint.style.cautions import Caution
from wordprint.style.frequencies import WordList, tally
from wordprint.style.mapping import trees
from wordprint.style.mapping.projection import Projection, principal_components, scaling
from wordprint.style.mapping.trees import Tree
from wordprint.style.record import CaseRecord, case_record

MOST_TEXTS = 2000
_SHORT_WORDS = 1000


@dataclass(frozen=True)
class MapSettings:
    """The keywords of `map_texts`, and the flags of the command."""

    distance: str = "delta"
    words: int = WordList.words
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

    def __post_init__(self) -> None:
        distances.check_distance(self.distance)
        trees.check_linkage(self.linkage)
        WordList(self.words, self.chars, self.culling)
        if any(value is not None and value < 1 for value in (self.sample, self.random)):
            raise SettingError("--sample and --random must be 1 or more.")
        if self.random and not self.sample:
            raise SettingError("--random needs the length of a sample. Add one, such as --sample 5000.")
        if not 0.5 <= self.strength <= 1:
            raise SettingError(f"--strength must be from 0.5 to 1, not {self.strength}.")


@dataclass(frozen=True)
class MappedText:
    id: str
    label: str | None
    tokens: int
    nearest: str
    nearest_label: str | None
    distance: float


@dataclass(frozen=True, eq=False)
class StyleMap(Displayed):
    distance: str
    linkage: str
    texts: tuple[MappedText, ...]
    unit: str
    """What `words` are: "words", or such as "character 3-grams"."""
    words: tuple[str, ...]
    """The most frequent first."""
    frequencies: np.ndarray = field(metadata=DETAIL)
    """Texts by words, in percent."""
    distances: np.ndarray
    tree: Tree
    consensus: Tree
    consensus_words: tuple[int, ...]
    """The word counts of the trees behind the consensus."""
    pca: Projection
    mds: Projection
    notes: tuple[str, ...]
    record: CaseRecord

    @property
    def ids(self) -> list[str]:
        return [text.id for text in self.texts]

    @property
    def labels(self) -> list[str | None]:
        return [text.label for text in self.texts]

    @property
    def features(self) -> str:
        return f"{len(self.words):,} {self.unit}"

    def table(self) -> pa.Table:
        """The distances, with a row and a column for each text."""
        return self._by_text(self.ids, self.distances)

    def frequency_table(self) -> pa.Table:
        return self._by_text(self.words, self.frequencies)

    def _by_text(self, header: Sequence[str], values: np.ndarray) -> pa.Table:
        corner = "id" if "id" not in header else "(id)"
        return pa.Table.from_arrays([arrays.strings(self.ids), *map(arrays.numbers, values.T)], [corner, *header])


def map_texts(data: Any, *, seed: int = 0, threads: int | None = None, **keywords: Any) -> StyleMap:
    """Compare every text of `data`, a Corpus or anything that `read` takes, with every other. Labels only colour.

    The keywords are those of `read` and the fields of `MapSettings`, such as `distance="wurzburg"` and `words=2000`.
    """
    options, chosen = take_reading(keywords), MapSettings(**keywords)
    with limits(threads):
        return _map(data, options, chosen, seed)


def _map(data: Any, options: ReadOptions, chosen: MapSettings, seed: int) -> StyleMap:
    corpus = load(data, options)
    notes = list(corpus.origin.notes)
    texts, ids, labels = _texts(corpus, chosen, seed, notes)
    counts = _consensus_words(chosen.words)
    counted = tally(texts, WordList(counts[-1], chosen.chars, chosen.culling))
    if not (kept := counted.totals > 0).all():
        notes.append(Caution.listing("Left out for having no words", [ids[row] for row in np.flatnonzero(~kept)], 5))
        ids, labels = [ids[row] for row in np.flatnonzero(kept)], [labels[row] for row in np.flatnonzero(kept)]
        _check_size(corpus, len(ids))
    percent, tokens = counted.percent[kept], counted.totals[kept].astype(int).tolist()
    counts = sorted({min(words, len(counted.names)) for words in counts})
    words = min(chosen.words, len(counted.names))
    notes += _cautions(chosen, words, tokens)

    def grow(words: int) -> Tree:
        return trees.dendrogram(distances.among(percent[:, :words], chosen.distance), ids, chosen.linkage)

    progress.advance("Comparing the texts")
    with serial_blas():
        table = distances.among(percent[:, :words], chosen.distance)
        nearest = (table + np.diag(np.full(len(ids), np.inf))).argmin(axis=1).tolist()
        mapped = [
            MappedText(ids[row], labels[row], tokens[row], ids[other], labels[other], float(table[row, other]))
            for row, other in enumerate(nearest)
        ]
        return StyleMap(
            distance=chosen.distance,
            linkage=chosen.linkage,
            texts=tuple(mapped),
            unit=f"character {chosen.chars}-grams" if chosen.chars else "words",
            words=counted.names[:words],
            frequencies=percent[:, :words],
            distances=table,
            tree=trees.dendrogram(table, ids, chosen.linkage),
            consensus=trees.consensus(threads.run(grow, counts), chosen.strength),
            consensus_words=tuple(counts),
            pca=principal_components(percent[:, :words]),
            mds=scaling(table),
            notes=tuple(notes),
            record=case_record({"texts": (data, corpus)}, chosen, seed, options),
        )


def _consensus_words(words: int) -> list[int]:
    """Ten even steps up to 1,000 words, or up to the number asked for if that is more."""
    return [max(words, 1000) * step // 10 for step in range(1, 11)]


def _texts(
    corpus: Corpus, chosen: MapSettings, seed: int, notes: list[str]
) -> tuple[pa.ChunkedArray, list[str], list[str | None]]:
    labels = [("|".join(label) if isinstance(label, list) else label) or None for label in corpus.labels]
    ids, size = names.distinct(corpus.ids), chosen.sample
    if not size:
        _check_size(corpus, len(corpus))
        return passages.evened(corpus, chosen.typography), ids, labels
    whole = passages.passages(passages.evened(corpus, chosen.typography))
    counts = [1 if len(text) < size else chosen.random or len(text) // size for text in whole]
    _check_size(corpus, sum(counts))
    if short := [id_ for id_, text in zip(ids, whole, strict=True) if len(text) < size]:
        notes.append(Caution.listing("Kept whole, being shorter than a sample", short, 5))
    random = np.random.default_rng(seed)
    places = [(row, nth) for row, count in enumerate(counts) for nth in range(count)]
    samples = [
        whole[row].bag(size, random)
        if chosen.random and len(whole[row]) >= size
        else whole[row].cut(nth * size, (nth + 1) * size)
        for row, nth in places
    ]
    numbered = [f"{ids[row]}#{nth + 1}" for row, nth in places]
    return passages.as_texts(samples), numbered, [labels[row] for row, _ in places]


def _check_size(corpus: Corpus, texts: int) -> None:
    if texts < 2:
        raise DataError(
            f"{corpus.origin.name}: a map needs two texts or more. Give a folder, or cut one text with --unit 2000."
        )
    if texts > MOST_TEXTS:
        raise DataError(
            f"{corpus.origin.name}: {texts:,} texts are over a map's limit of {MOST_TEXTS:,}. "
            "Use fewer, or longer samples."
        )


def _cautions(chosen: MapSettings, words: int, tokens: list[int]) -> list[str]:
    notes = []
    if words < chosen.words:
        notes.append(f"The texts give only {words:,} of the {chosen.words:,} words that were asked for.")
    if len(tokens) == 2 and chosen.distance in distances.ON_Z_SCORES:
        notes.append("With two texts, z-scores make any pair about equally far apart. Add texts, or use minmax.")
    if not chosen.chars and (short := sum(count < _SHORT_WORDS for count in tokens)):
        notes.append(f"Texts under {_SHORT_WORDS:,} words lie partly by chance: {short:,} of these {len(tokens):,}.")
    return [*map(Caution, notes)]
