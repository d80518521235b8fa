"""How far coders agree, where their answers files overlap. Each file is one coder.

    alpha = 1 - disagreement within rows / disagreement between any two answers

is Krippendorff's (Content Analysis, 2nd edition, 2004, chapter 11). The disagreement of two answers is the number of
labels that only one of them has. With one label a text, that gives the usual alpha for nominal data.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from wordprint.analysis.audit.results import Coders, Confused, Dispute
from wordprint.analysis.locations import excerpt, locate
from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.labels import fold_label, lost_zeros
from wordprint.io import answered_rows
from wordprint.io.answers import REVIEW, RowAnswer, as_list, label_names

_DRAWS, _ROWS_RESAMPLED = 1000, 5000  # Of the bootstrap. Past this many rows, they are resampled in random bundles.
_RELIABLE, _TENTATIVE = 0.8, 0.667  # Krippendorff's own bars.

Answers = dict[int, frozenset[str]]
"""One row's labels, by the number of each coder who answered it."""


def _by_row(corpus: Corpus, files: Sequence[Sequence[RowAnswer]]) -> tuple[dict[int, Answers], set[int]]:
    """The rows that several coders answered, and the rows that a review has settled. A review is no coding."""
    given = label_names(each.label for answers in files for each in answers)
    known = label_names(corpus.labels)
    spelling = {fold_label(name): name for name in (*given, *known)} | lost_zeros([*{*given, *known}])
    rows: dict[int, Answers] = defaultdict(dict)
    settled = set()
    for coder, answers in enumerate(files):
        for each in answers:
            if (names := as_list(each.label)) is None:
                continue
            if each.chosen == REVIEW:
                settled.add(each.position)
            else:
                rows[each.position][coder] = frozenset(spelling[fold_label(name)] for name in names)
    return {row: rows[row] for row in sorted(rows) if len(rows[row]) > 1}, settled


def _sums(rows: list[Answers], labels: list[str]) -> np.ndarray:
    """For bundles of rows, by labels: the answers, those that have the label, and the disagreement about it."""
    place, bundles = {label: at for at, label in enumerate(labels)}, min(len(rows), _ROWS_RESAMPLED)
    sums = np.zeros((3, bundles, len(labels)))
    for bundle, answers in zip(np.random.default_rng(0).permutation(len(rows)) % bundles, rows, strict=True):
        sums[0, bundle] += len(answers)
        for label, having in Counter(label for each in answers.values() for label in each).items():
            sums[1:, bundle, place[label]] += having, having * (len(answers) - having) / (len(answers) - 1)
    return sums


def _alpha(totals: np.ndarray) -> np.ndarray:
    """The last axis of `totals` has the labels. It is NaN where all answers are the same."""
    answers, having, observed = totals
    expected = (having * (answers - having) / (answers - 1)).sum(axis=-1)
    return 1 - observed.sum(axis=-1) / np.where(expected > 0, expected, np.nan)


def _interval(sums: np.ndarray) -> tuple[float, float] | None:
    """The 95% bootstrap interval. There is none where every draw gives the same, as with no disagreement."""
    bundles = sums.shape[1]
    draws = _alpha(np.random.default_rng(0).multinomial(bundles, np.full(bundles, 1 / bundles), _DRAWS) @ sums)
    draws = draws[~np.isnan(draws)]
    low, high = np.quantile(draws, [0.025, 0.975]).tolist() if len(draws) else (0.0, 0.0)
    return (low, high) if high - low > 1e-9 else None


def _confused(rows: list[Answers]) -> tuple[Confused, ...]:
    """Two labels are confused in a row if one coder gave the first and not the second, and another the reverse."""
    counts: Counter[tuple[str, str]] = Counter()
    for answers in rows:
        pairs = (pair for a, b in combinations(answers.values(), 2) for pair in product(a - b, b - a))
        counts.update({(min(pair), max(pair)) for pair in pairs})
    return tuple(Confused(pair, counts[pair]) for pair in sorted(counts, key=lambda pair: (-counts[pair], pair)))


def _advice(alpha: float | None) -> str:
    if alpha is None:
        return "The coders always gave one and the same answer, so alpha cannot be computed."
    if alpha >= _RELIABLE:
        return f"From {_RELIABLE} up, coding counts as reliable."
    if alpha >= _TENTATIVE:
        return f"Under {_RELIABLE}, coding supports only tentative conclusions. Sharpen the codebook."
    return f"Under {_TENTATIVE}, coding counts as unreliable. Sharpen the codebook, and code a new batch."


def _names(sources: Sequence[Any]) -> list[str]:
    names = [os.fspath(each) if isinstance(each, str | os.PathLike) else "" for each in sources]
    taken = ("", "id", "text", "label", "chosen")
    return [f"answers {at + 1}" if name in taken or name in names[:at] else name for at, name in enumerate(names)]


def coders(corpus: Corpus, sources: Sequence[Any], files: Sequence[Sequence[RowAnswer]]) -> Coders | None:
    """None unless two of the files answer the same row. `corpus` has the answers laid over it."""
    if len(files) < 2:
        return None
    by_row, settled = _by_row(corpus, files)
    if not (rows := list(by_row.values())):
        return None
    labels = sorted({label for answers in rows for each in answers.values() for label in each})
    sums, names = _sums(rows, labels), _names(sources)
    totals = sums.sum(axis=1)
    alpha = None if np.isnan(value := float(_alpha(totals))) else value
    by_label = sorted(zip(_alpha(totals[..., None]).tolist(), labels, strict=True), key=lambda it: np.nan_to_num(it[0]))
    differing = [row for row, answers in by_row.items() if len(set(answers.values())) > 1]
    unsettled, active = [row for row in differing if row not in settled], sorted({at for each in rows for at in each})
    texts, disputes = [corpus.table["text"][row].as_py() for row in unsettled], []
    for row, text in zip(unsettled, texts, strict=True):
        at, answers = locate(corpus, row), {names[coder]: "|".join(sorted(each)) for coder, each in by_row[row].items()}
        disputes.append(Dispute(row + 1, at.id, at.sheet_row, answers, excerpt(text)))
    columns = {"id": [each.id for each in disputes], "text": [*map(answered_rows.excerpt, texts)]}
    # The prefix keeps a reader from taking a coder's column for the label, whatever the file is called.
    columns |= {f"by {names[at]}": [each.answers.get(names[at], "") for each in disputes] for at in active}
    columns |= {"label": [""] * len(disputes), "chosen": [REVIEW] * len(disputes)}
    return Coders(
        files=tuple(names[at] for at in active),
        rows=len(rows),
        agreement=1 - len(differing) / len(rows),
        alpha=alpha,
        interval=_interval(sums),
        alpha_by_label={label: value for value, label in by_label if not np.isnan(value)},
        confused=_confused(rows),
        to_settle=tuple(disputes),
        advice=_advice(alpha),
        table=arrays.string_table(columns),
    )
