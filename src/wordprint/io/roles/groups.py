"""Whether a column that is merely named `group` should keep its rows together in folds."""

from collections import Counter, defaultdict
from dataclasses import replace

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.io import column_names

INSIST = "To insist: --group"
"""Notes from reading are saved in the model, so they name the flag in Python too."""
_COINCIDES = 0.5  # From this value of lambda (see below), the group is taken to repeat the label.
_COINCIDES_IF_NESTED = 0.9  # The same, where no group has two labels, as is usual for real groups too.
_FEW_GROUPS = 20  # A column with no more values than this could be a label.


def settle_group(corpus: Corpus) -> Corpus:
    """If a group that was found only by its name acts as a label, such as a ticket's team, make it an attribute."""
    origin = corpus.origin
    if not (origin.group_found and corpus.has("group") and corpus.has("label")):
        return corpus
    origin = replace(origin, group_found=False)
    if (reason := _why_not(corpus)) is None:
        return replace(corpus, origin=origin)
    columns = corpus.table.column_names
    table = corpus.table.rename_columns([column_names.attribute(x, columns) if x == "group" else x for x in columns])
    if origin.unit and corpus.has("document"):  # The pieces of a document still belong together.
        own = [f"document {position + 1}" for position in table["document"].to_pylist()]
        table = table.append_column("group", arrays.strings(own, pa.string()))
    note = f"The column {origin.group} {reason}, so folds do not keep it together. {INSIST} {origin.group!r}."
    return replace(corpus, table=table, origin=replace(origin, group=None, notes=(*origin.notes, note)))


def _why_not(corpus: Corpus) -> str | None:
    """The reason for not using the group, or None if it is a real one."""
    pairs: Counter[tuple[object, str]] = Counter()
    for batch in corpus.table.select(["label", "group"]).to_batches(100_000):
        labels = batch["label"].to_pylist()
        if corpus.multi_label:
            labels = [row and tuple(sorted(row)) for row in labels]
        pairs.update(zip(labels, batch["group"].to_pylist(), strict=True))
    pairs = Counter({pair: count for pair, count in pairs.items() if all(pair)})
    by_label = defaultdict(list)
    sizes: Counter[str] = Counter()
    for (label, group), count in pairs.items():
        sizes[group] += count
        by_label[label].append(count)
    if len(by_label) < 2:
        return None
    nested = len(sizes) == len(pairs)
    # Books inside authors are real groups, even where one book is most of its author's text.
    if nested and 2 * sum(len(counts) > 1 for counts in by_label.values()) >= len(by_label):
        return None
    # Goodman and Kruskal's lambda: the share of wrong guesses at a row's group that knowing its label puts right.
    wrong = pairs.total() - max(sizes.values())
    still_wrong = pairs.total() - sum(map(max, by_label.values()))
    if wrong - still_wrong >= (_COINCIDES_IF_NESTED if nested else _COINCIDES) * wrong:
        return "nearly coincides with the label"
    # Beside `label` or `author`, a group is meant as one. Beside `priority` it is more likely a team.
    plain = column_names.key(corpus.origin.label or "label") in column_names.LABEL | {"author"}
    if not plain and not nested and len(sizes) <= _FEW_GROUPS:
        return "could itself be a label"
    return None
