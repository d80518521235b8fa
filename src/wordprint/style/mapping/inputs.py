"""The texts of a map, from all of its inputs: named, labelled, and cut or pooled into samples."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions
from wordprint.io.paths import names_files
from wordprint.io.tables.detect import FORMATS
from wordprint.io.tables.file import extension
from wordprint.runtime.wording import option
from wordprint.style import passages
from wordprint.style.cautions import Caution
from wordprint.style.passages import Passage
from wordprint.style.reading import load_input

MOST_TEXTS = 2000


@dataclass(frozen=True)
class Entry:
    """A text or a sample on the map."""

    id: str
    label: str | None
    questioned: bool


def separate(data: Any) -> list[Any]:
    """The inputs in `data`. A list of paths is several, unless they are tables, which may be shards of one."""
    if data is None:
        return []
    return list(data) if isinstance(data, list | tuple) and names_files(data) else [data]


def read_texts(
    known: list[Any], questioned: list[Any], options: ReadOptions
) -> tuple[list[tuple[Any, Corpus]], list[tuple[Any, Corpus]]]:
    """Each input with its corpus. Beside other inputs, a file of plain text is one text and not a text a line."""
    if len(known) > 1 and all(names_files(each) and extension(str(each)) in FORMATS for each in known):
        known = [list(map(Path, known))]
    alone = len(known) + len(questioned) == 1

    def read(data: Any, options: ReadOptions) -> tuple[Any, Corpus]:
        whole = not alone and names_files(data) and not options.unit
        return data, load_input(data, replace(options, unit="document") if whole else options)

    read_known = [read(each, options) for each in known]
    own = ReadOptions(text=options.text, id=options.id, encoding=options.encoding, unit=options.unit, labelled=False)
    return read_known, [read(each, replace(own, like=read_known[0][1].origin)) for each in questioned]


def labels_of(corpus: Corpus) -> list[str | None]:
    return [("|".join(label) if isinstance(label, list) else label) or None for label in corpus.labels]


def entries(sources: Sequence[tuple[str, Sequence[str], Sequence[str | None]]], known: int) -> list[Entry]:
    """An entry for each text of the inputs, which are given as (name, ids, labels). The first `known` are not asked.

    An input with no labels, beside one that has some, is questioned too. If none has any, folders lend their names.
    """
    labelled = any(any(labels) for _, _, labels in sources[:known])
    holders = Counter(id_ for _, ids, _ in sources for id_ in set(ids))
    found = []
    for number, (name, ids, labels) in enumerate(sources):
        asked = number >= known or (labelled and not any(labels))
        folder = Path(name).resolve().name if known > 1 and not labelled and Path(name).is_dir() else None
        prefix = f"{name.rstrip('/')}/" if any(holders[id_] > 1 for id_ in ids) else ""
        for id_, label in zip(ids, labels, strict=True):
            full = name if prefix and Path(name).name == id_ else prefix + id_
            found.append(Entry(full, None if asked else label or folder, asked))
    return with_distinct_ids(found)


def with_distinct_ids(found: list[Entry]) -> list[Entry]:
    ids = column_names.distinct(each.id for each in found)
    return [replace(each, id=id_) for each, id_ in zip(found, ids, strict=True)]


def check_size(name: str, texts: int, sampled: bool = False) -> None:
    if texts < 2:
        raise DataError(
            f"{name}: a map needs two texts or more. Give a folder, or cut one text with {option('unit', 2000)}."
        )
    if texts > MOST_TEXTS:
        way_out = f"Use fewer, or join each label's short texts into samples, as with {option('sample', 5000)}."
        if sampled:
            way_out = "Use fewer, or longer samples. Short texts are joined only if they have a label."
        raise DataError(f"{name}: {texts:,} texts are over a map's limit of {MOST_TEXTS:,}. {way_out}")


def samples(
    name: str, texts: pa.ChunkedArray, found: list[Entry], size: int, bags: int | None, seed: int, notes: list[str]
) -> tuple[pa.ChunkedArray, list[Entry]]:
    """Consecutive samples of `size` words from each text, or so many random `bags` of that size."""

    def count(text: Passage) -> int:
        return 1 if len(text) < size else bags or len(text) // size

    whole = passages.passages(texts)
    # A text of half a sample can stand for itself, if the map has room for it.
    shortest = size if sum(map(count, whole)) > MOST_TEXTS else size // 2
    whole, found = _pooled(whole, found, shortest, notes)
    check_size(name, sum(map(count, whole)), sampled=True)
    if short := [each.id for each, text in zip(found, whole, strict=True) if len(text) < size]:
        notes.append(Caution.listing("Kept whole, being shorter than a sample", short, 5))
    random = np.random.default_rng(seed)
    places = [(each, text, nth) for each, text in zip(found, whole, strict=True) for nth in range(count(text))]
    cut = [
        text.bag(size, random) if bags and len(text) >= size else text.cut(nth * size, (nth + 1) * size)
        for _, text, nth in places
    ]
    return passages.as_texts(cut), [replace(each, id=f"{each.id}#{nth + 1}") for each, _, nth in places]


def _pooled(
    texts: list[Passage], found: list[Entry], shortest: int, notes: list[str]
) -> tuple[list[Passage], list[Entry]]:
    """Each label's texts of under `shortest` words become one, which is named after the label."""
    pools: dict[str | int, list[int]] = defaultdict(list)
    for row, (text, each) in enumerate(zip(texts, found, strict=True)):
        pools[each.label if each.label and len(text) < shortest else row].append(row)
    if pooled := sum(len(rows) for rows in pools.values() if len(rows) > 1):
        notes.append(Caution(f"The {pooled:,} texts of under {shortest:,} words were joined by label before sampling."))
    named = [replace(found[rows[0]], id=str(key)) if rows[1:] else found[rows[0]] for key, rows in pools.items()]
    return [passages.joined([texts[row] for row in rows]) for rows in pools.values()], with_distinct_ids(named)
