"""The frequencies that a map is made from: counted in texts, or joined from saved tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.errors import DataError, SettingError
from wordprint.io.options import ReadOptions
from wordprint.runtime.wording import option
from wordprint.style import passages
from wordprint.style.case.record import Source
from wordprint.style.cautions import Caution
from wordprint.style.controls import Controls
from wordprint.style.frequencies import WordList, most_frequent
from wordprint.style.frequency_files import SavedFrequencies
from wordprint.style.mapping import inputs
from wordprint.style.mapping.inputs import Entry
from wordprint.style.mapping.settings import MapSettings

_NEED_TEXTS = ("chars", "sample", "typography", "lemmas", "no_dialogue", "no_punctuation")
_NEED_COLUMNS = ("text", "label", "group", "id", "time", "unit", "names", "metadata", "multi_label")


@dataclass(frozen=True, eq=False)
class Counted:
    entries: list[Entry]
    words: Sequence[str]
    percent: np.ndarray
    """Entries by words."""
    tokens: Sequence[int | None]
    listed: bool
    """Whether a list or a table chose the words and their order, and not their frequency."""
    sources: list[tuple[str, Source]]
    notes: list[str]


def count_texts(
    known: list[Any], asked: list[Any], options: ReadOptions, controls: Controls, settings: MapSettings, seed: int
) -> Counted:
    read_known, read_asked = inputs.read_texts(known, asked, options)
    corpora = [controls.select(corpus) for _, corpus in read_known + read_asked]
    name, notes = corpora[0].origin.name, [note for corpus in corpora for note in corpus.origin.notes]
    entries = inputs.entries([(x.origin.name, x.ids, inputs.labels_of(x)) for x in corpora], len(read_known))
    if not settings.sample:
        inputs.check_size(name, len(entries))
    chunks = [chunk for each in corpora for chunk in passages.normalised_texts(each, settings.typography).chunks]
    texts = controls.rewrite(pa.chunked_array(chunks, pa.large_string()))
    if settings.sample:
        texts, entries = inputs.samples(name, texts, entries, settings.sample, settings.random, seed, notes)
    table = most_frequent(
        texts, WordList(len(controls.counted) or settings.most_words, settings.chars, settings.culling)
    )
    if not (kept := table.totals > 0).all():
        notes.append(Caution.listing("Left out for having no words", [x.id for x in compress(entries, ~kept)], 5))
        inputs.check_size(name, kept.sum())
    place = {word: column for column, word in enumerate(table.names)}
    words = [word for word in controls.counted if word in place] or table.names
    return Counted(
        entries=list(compress(entries, kept)),
        words=words,
        percent=table.percent[kept].take([place[word] for word in words], axis=1),
        tokens=table.totals[kept].astype(int).tolist(),
        listed=bool(controls.word_list),
        sources=[("texts", each) for each in read_known] + [("questioned", each) for each in read_asked],
        notes=notes,
    )


def join_tables(
    saved: list[SavedFrequencies | None], known: int, options: ReadOptions, controls: Controls, settings: MapSettings
) -> Counted:
    """The tables' rows, on the words that all of them have, in the first one's order. `known` tables lead."""
    tables = [table for table in saved if table]
    name = tables[0].name
    if len(tables) < len(saved):
        raise DataError(f"{name} is a table of frequencies, but another input is not. Give only tables, or only texts.")
    given = vars(options) | vars(settings) | controls.given
    if refused := next((each for each in (*_NEED_TEXTS, *_NEED_COLUMNS) if given.get(each)), None):
        raise SettingError(f"{name} is a table of frequencies, and {option(refused)} needs the texts. Give those.")
    entries = inputs.entries([(table.name, table.ids, table.labels) for table in tables], known)
    inputs.check_size(name, len(entries))
    places = [{word: column for column, word in enumerate(table.words)} for table in tables]
    wanted = [word for word in controls.counted or places[0] if word not in controls.stop_words]
    words = [word for word in wanted if all(word in place for place in places)]
    notes: list[str] = []
    if lost := sum(word in places[0] for word in wanted) - len(words):
        notes.append(Caution(f"Left out for not being in every table: {lost:,} of the words."))
    columns = [[place[word] for word in words] for place in places]
    percent = np.vstack([table.percent[:, own] for table, own in zip(tables, columns, strict=True)])
    kept = 100 * (percent > 0).sum(axis=0) >= settings.culling * len(percent)
    if kept.sum() < 2:
        raise DataError(f"{name}: fewer than two words are left. Check {option('culling')} and any list of words.")
    roles = ["texts" if number < known else "questioned" for number in range(len(tables))]
    return Counted(
        entries=entries,
        words=list(compress(words, kept)),
        percent=percent.compress(kept, axis=1),
        tokens=[None] * len(entries),
        listed=True,
        sources=[(role, (table.name, None)) for role, table in zip(roles, tables, strict=True)],
        notes=notes,
    )
