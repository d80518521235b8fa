"""Making one label of several spellings, and noticing cells that hold several labels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.runtime.wording import listed, option

SEPARATORS = "|;,"


def settle_labels(corpus: Corpus) -> Corpus:
    """Merge the spellings of each label, and refuse cells such as `a|b` that were not split. It needs every row."""
    if not corpus.has("label"):
        return corpus
    column, origin = corpus.table["label"], corpus.origin
    counts = _counts(column)
    spelling, note = _commonest_spellings(counts)
    if not (corpus.multi_label or origin.whole_labels):
        _refuse_joined(set(spelling.values()), origin.name)
    if any(typed != label for typed, label in spelling.items()):
        if corpus.multi_label:
            column = arrays.string_lists(
                [x and list(dict.fromkeys(map(spelling.__getitem__, x))) for x in corpus.labels]
            )
        else:
            column = arrays.strings([spelling.get(label) for label in corpus.labels], pa.string())
    if origin.indicators and corpus.multi_label:
        rows = column.to_pylist()
        if all(row is None or len(row) == 1 for row in rows):  # One-hot columns are one label a text.
            column = arrays.strings([row and row[0] for row in rows], pa.string())
    table = corpus.table.set_column(corpus.table.column_names.index("label"), "label", column)
    return replace(corpus, table=table, origin=replace(origin, notes=origin.notes + note))


def fold_label(label: str) -> str:
    """The label without its case and surrounding space, so that its spellings compare equal."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", label.strip()).casefold())


def _counts(column: pa.ChunkedArray) -> Counter[str]:
    if len(column) <= 1000 and not pa.types.is_list(column.type):  # A few rows do not repay loading Arrow's functions.
        return Counter(label for label in column.to_pylist() if label is not None)
    counts: Counter[str] = Counter()
    for chunk in column.chunks:
        values, numbers = (
            (chunk.flatten() if pa.types.is_list(chunk.type) else chunk).drop_null().value_counts().flatten()
        )
        counts.update(dict(zip(values.to_pylist(), numbers.to_pylist(), strict=True)))
    return counts


def _commonest_spellings(counts: Counter[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    families = defaultdict(list)
    for typed in counts:
        families[fold_label(typed)].append(typed)
    spelling: dict[str, str] = {}
    merged = []
    for family in families.values():
        trimmed: Counter[str] = Counter()
        for typed in family:
            trimmed[typed.strip()] += counts[typed]
        # A tie goes by spelling and not by position, so that the order of the rows changes nothing.
        label = max(trimmed, key=lambda each: (trimmed[each], each))
        spelling |= dict.fromkeys(family, label)
        if len(family) > 1:
            merged += [f"{typed!r} as {label!r}" for typed in family if typed != label]
    note = f"Merged labels that differ only by case or surrounding space: {listed(merged, 5)}."
    return spelling, (note,) if merged else ()


def _refuse_joined(labels: Iterable[str], name: str) -> None:
    known = {fold_label(label): label for label in sorted(labels)}
    for separator in SEPARATORS:
        joined = {
            label: [part.strip() for part in key.split(separator)] for key, label in known.items() if separator in key
        }
        for label, parts in joined.items():
            alone = [repr(known[part]) for part in parts if part in known]
            # A label such as `urgent` may never stand alone. Commas and semicolons are also found inside names.
            if len(alone) >= (1 if separator == "|" else len(parts)):
                reason = f"{alone[0]} and {alone[1]} are labels" if len(alone) > 1 else f"{alone[0]} is a label"
                raise DataError(
                    f"{name}: the label {label!r} looks like several, since {reason} too. "
                    f"Split such cells with {option('multi_label', separator)}, "
                    f"or keep them whole with {option('multi_label', 'none')}."
                )
