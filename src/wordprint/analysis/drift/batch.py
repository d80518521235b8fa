"""The texts to label next, under the training data's own column names, so that the two can be trained on together."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wordprint.analysis.drift.scored import Scored
from wordprint.analysis.drift.topics import FoundTopic
from wordprint.corpus import arrays
from wordprint.corpus.corpus import Origin
from wordprint.errors import SettingError
from wordprint.io.answered_rows import excerpt
from wordprint.io.tables.detect import read_table
from wordprint.runtime.files import PathLike

_ROWS_A_TOPIC, _ROWS_OTHERWISE = 30, 50  # What a person labels in a few minutes. Both are judgements, not tuned.


def _table_origin(trained: Origin) -> Origin:
    """Documents have no columns to follow."""
    return Origin(id="id") if trained.documents else trained


def _label_columns(trained: Origin) -> tuple[str, ...]:
    return trained.indicators or (trained.label or "label",)


def check_unlabelled(path: PathLike, trained: Origin) -> None:
    """Refuse to write a new batch over one that someone has filled in."""
    if Path(path).is_file() and Path(path).stat().st_size:
        table, names = read_table(path), {"label", *_label_columns(_table_origin(trained))}
        if any(any(table[name].to_pylist()) for name in names & set(table.column_names)):
            raise SettingError(f"{path} has labels, which would be lost. Train on it, and name another file.")


def _picked(scored: Scored, topics: list[FoundTopic], among: np.ndarray, unfamiliar: np.ndarray) -> dict[int, str]:
    """Rows with their topic's number: a spread of each topic's, or else of `among`, up to half of them unfamiliar."""
    if topics:
        return {
            row: str(number)
            for number, topic in enumerate(topics, 1)
            for row in topic.typical[np.linspace(0, len(topic.typical) - 1, _ROWS_A_TOPIC).astype(int)].tolist()
        }
    copies = np.bincount(scored.original[among & unfamiliar])
    odd = np.argsort(-copies, kind="stable")[: min(np.count_nonzero(copies), _ROWS_OTHERWISE // 2)]
    usual = np.unique(scored.original[among & ~scored.trained_on])[:_ROWS_OTHERWISE]
    return dict.fromkeys([*dict.fromkeys(np.append(odd, usual).tolist())][:_ROWS_OTHERWISE], "")


def batch_to_label(scored: Scored, topics: list[FoundTopic], among: np.ndarray, unfamiliar: np.ndarray) -> pa.Table:
    picked, trained = _picked(scored, topics, among, unfamiliar), _table_origin(scored.model.origin)
    rows = np.array(list(picked), np.int64)
    chosen, empty = scored.rows.take(rows), [""] * len(rows)
    # A column called id would be asked of the training file too. Of several text columns, the last gets the whole text.
    *others, text = trained.text or ("text",)
    columns = {trained.id or "row": chosen.ids, **dict.fromkeys(others, empty), text: [*map(excerpt, chosen.texts)]}
    columns |= {"suggested": scored.given(rows), **dict.fromkeys(_label_columns(trained), empty)}
    if trained.group:
        columns[trained.group] = chosen.table["group"].to_pylist() if chosen.has("group") else empty
    if trained.time:
        columns[trained.time] = empty
    for name, cells in (("chosen", ["picked"] * len(rows)), ("topic_number", list(picked.values()))):
        columns.setdefault(name, cells)
    return arrays.table({name: arrays.strings(cells) for name, cells in columns.items()})
