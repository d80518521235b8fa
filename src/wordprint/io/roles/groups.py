"""Whether a column that is merely named `group` should keep its rows together in folds."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.targets import codes
from wordprint.io import column_names

INSIST = "To insist: --group"
"""Notes from reading are saved in the model, so they name the flag in Python too."""
# No tuning of these constants is recorded, so take them as judgements.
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


def _label_numbers(corpus: Corpus) -> np.ndarray:
    """A number for each row's label or set of labels, and -1 for none."""
    if not corpus.multi_label:
        return codes(corpus.table["label"])[0]
    numbers: dict[frozenset[str], int] = {frozenset(): -1}
    rows = (row for batch in corpus.table.select(["label"]).to_batches(100_000) for row in batch["label"].to_pylist())
    return np.fromiter((numbers.setdefault(frozenset(row or ()), len(numbers)) for row in rows), np.int64)


def _why_not(corpus: Corpus) -> str | None:
    """The reason for not using the group, or None if it is a real one."""
    labels, (groups, names) = _label_numbers(corpus), codes(corpus.table["group"])
    both = (labels >= 0) & (groups >= 0)
    pairs, counts = np.unique(labels[both] * np.int64(len(names)) + groups[both], return_counts=True)
    labels, groups = np.divmod(pairs, len(names))
    _, firsts, groups_of_label = np.unique(labels, return_index=True, return_counts=True)
    if len(firsts) < 2:
        return None
    sizes = np.bincount(groups, counts)
    sizes = sizes[sizes > 0]
    nested = len(sizes) == len(pairs)
    # Books inside authors are real groups, even where one book is most of its author's text.
    if nested and 2 * np.count_nonzero(groups_of_label > 1) >= len(firsts):
        return None
    # Goodman and Kruskal's lambda: the share of wrong guesses at a row's group that knowing its label puts right.
    wrong, still_wrong = counts.sum() - sizes.max(), counts.sum() - np.maximum.reduceat(counts, firsts).sum()
    if wrong - still_wrong >= (_COINCIDES_IF_NESTED if nested else _COINCIDES) * wrong:
        return "nearly coincides with the label"
    # Beside `label` or `author`, a group is meant as one. Beside `priority` it is more likely a team.
    plain = column_names.key(corpus.origin.label or "label") in column_names.LABEL | {"author"}
    if not plain and not nested and len(sizes) <= _FEW_GROUPS:
        return "could itself be a label"
    return None
