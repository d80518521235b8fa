"""Making one label of several spellings, and noticing cells that hold several labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.errors import DataError
from wordprint.runtime.wording import listed, option

_SEPARATORS = frozenset("|;,#+")
# These two are judgements from examples such as `credit card` and `[0, 18)`, and were not tuned.
_FEW_LABELS = 4  # Among more labels than this, a single one that looks joined is more likely a name.
_MANY_JOINED = 10  # This many joined labels are no coincidence, even if most others hold a part that is never alone.
_WHOLE_FLOAT = re.compile(r"(0|-?[1-9][0-9]*)\.0+")
_STRUCTURE = re.compile(r"""\[\s*(?:[\[({]|\d+\s*,(?![^\]]*\)$)|(["']).*\1\s*[,\]])|\{\s*(["']).*\2\s*:""")
_SPAN = re.compile(r"""[\[(]\s*\d+,\s*\d+,\s*["']|["']start(?:_?offset|_?pos)?["']\s*:""", re.IGNORECASE)
_WORD_TAG = re.compile(r"O|[BIESLU]-.+")


def settle_labels(corpus: Corpus) -> Corpus:
    """Merge the spellings of each label, and refuse cells such as `a|b` that were not split. It needs every row."""
    if not corpus.has("label"):
        return corpus
    column, origin = corpus.table["label"], corpus.origin
    counts = _counts(column)
    spelling, note = _commonest_spellings(counts)
    if not origin.whole_labels:
        _refuse_structures(counts, corpus)
        # A separator that split no cell may have been the wrong one.
        if not corpus.multi_label or (origin.separator and counts.total() <= len(column) - column.null_count):
            _refuse_joined(set(spelling.values()), origin)
    if any(typed != label for typed, label in spelling.items()):
        if corpus.multi_label:
            column = arrays.string_lists(
                [x and list(dict.fromkeys(map(spelling.__getitem__, x))) for x in corpus.labels]
            )
        else:
            column = arrays.strings([spelling.get(label) for label in corpus.labels], pa.string())
    if origin.indicators and not origin.separator and corpus.multi_label:
        rows = column.to_pylist()
        if all(row is None or len(row) == 1 for row in rows):  # One-hot columns are one label a text.
            column = arrays.strings([row and row[0] for row in rows], pa.string())
    return corpus.with_column("label", column).with_notes(*note)


def fold_label(label: str) -> str:
    """The label without its case and surrounding space, and with `1.0` as `1`, so that its spellings compare equal."""
    if whole := _WHOLE_FLOAT.fullmatch(label.strip()):
        return whole[1]
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", label.strip()).casefold())


def lost_zeros(known: Collection[str]) -> dict[str, str]:
    """For each known label such as `07`, the `7` that a spreadsheet makes of it, unless that could be another label."""
    numbers = {label: label.lstrip("0") or "0" for label in known if label.isdecimal()}
    counts = Counter(numbers.values())
    return {number: label for label, number in numbers.items() if counts[number] == 1 and number != label}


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
    note = f"Merged labels that differ only by case, surrounding space or a decimal point: {listed(merged, 5)}."
    return spelling, (note,) if merged else ()


def find_joined(labels: Iterable[str], known: Collection[str]) -> tuple[str, str, list[str]] | None:
    """A label that joins several `known` ones, with its separator and those parts. `known` holds folded labels."""
    folded = {label: fold_label(label) for label in sorted(labels)}
    marks = "".join(
        mark for mark in set("".join(folded)) if unicodedata.category(mark)[0] in "PSZC" and mark not in ".'"
    )
    runs = re.compile(f"[{re.escape(marks)}]+" if marks else "(?!)")
    holding: Counter[str] = Counter()
    joined = defaultdict(list)
    for label, key in folded.items():
        for separator in {x for run in runs.findall(key[:1000]) for x in (run.strip() or " ", *run.strip())}:
            holding[separator] += 1
            if separator != "|" and fold_label(key.partition(separator)[0]) not in known:
                continue
            parts = [fold_label(part) for part in key.split(separator)]
            alone = list(dict.fromkeys(part for part in parts if part in known))
            numeric = separator in "-/:" and all(map(str.isdigit, parts))  # A range, a fraction or a time.
            # A label such as `urgent` may never stand alone, but a bar is seldom anything but a separator.
            if (separator == "|" and alone) or (len(alone) == len(parts) > 1 and not numeric):
                joined[separator].append((label, separator, alone))
    for separator in sorted(joined, key=lambda each: (-len(each), each)):
        # Spaces, dashes and the like are also found inside names, such as `Science Fiction` among many genres.
        count = len(joined[separator])
        usual = 2 * count >= holding[separator] and (count > 1 or len(known) <= _FEW_LABELS)
        if separator in _SEPARATORS or usual or count >= _MANY_JOINED:
            return joined[separator][0]
    return None


def _refuse_joined(labels: Collection[str], origin: Origin) -> None:
    known = {fold_label(label): label for label in labels}
    # The labels of documents are mostly the names of folders and people, which spaces and dashes do not join.
    if (found := find_joined(labels, known)) and (found[1] in _SEPARATORS or not origin.documents):
        label, separator, parts = found
        alone = [repr(known[part]) for part in parts]
        reason = f"{alone[0]} and {alone[1]} are labels" if len(alone) > 1 else f"{alone[0]} is a label"
        raise DataError(
            f"{origin.name}: the label {label!r} looks like several, since {reason} too. "
            f"Split such cells with {option('multi_label', separator)}, "
            f"or keep them whole with {option('multi_label', 'none')}."
        )


def _refuse_structures(labels: Collection[str], corpus: Corpus) -> None:
    """Refuse spans, a tag for each word, and any other list or object that would become a class as it is printed."""
    place = f"{corpus.origin.name}: {corpus.origin.label or 'the label'}"
    tags = corpus.multi_label and "O" in labels and all(map(_WORD_TAG.fullmatch, labels))
    for label in sorted(label for label in labels if _STRUCTURE.match(label) or (tags and label != "O")):
        if tags or _SPAN.search(label):
            raise DataError(
                f"{place} holds span annotations, such as {label[:60]}, which mark parts of a text. A model labels "
                f"whole texts: export a classification project, or choose another column with {option('label')}."
            )
        split = f", split lists with {option('multi_label', True)}" * (label[0] == "[" and not corpus.multi_label)
        raise DataError(
            f"{place} holds lists or objects such as {label[:60]}, and not labels. Choose another column with "
            f"{option('label')}{split}, or keep the cells whole with {option('multi_label', 'none')}."
        )
