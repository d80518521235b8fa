"""The confusion matrix, with the rows behind each cell."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.metrics.outcomes import Outcomes

MOST_LABELS = 80  # A matrix with more labels than this does not fit a page.
_IN_OWN_ORDER = 12  # With more labels than this, those that are confused are put side by side.
_EXAMPLES, _EXAMPLES_A_CELL = 2400, 6  # The most rows that the whole matrix cites, and that one cell does.


@dataclass(frozen=True)
class Cell:
    count: int
    share: float
    """The count as a share of the rows that have the true label."""
    rows: tuple[int, ...]
    """The positions in the outcomes of a few of its rows, the most confident first."""


@dataclass(frozen=True)
class ConfusionMatrix:
    labels: tuple[str, ...]
    cells: dict[tuple[int, int], Cell]
    """The key is the positions in `labels` of the true label and of the answer. Empty cells are absent."""
    left_out: int
    """The number of labels for which there was no room."""

    @cached_property
    def _places(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self.labels)}

    def find(self, label: str, predicted: str) -> tuple[int, int] | None:
        """The key of the cell for this mistake, if the matrix has it."""
        key = self._places.get(label, -1), self._places.get(predicted, -1)
        return key if key in self.cells else None

    @property
    def largest_error_share(self) -> float:
        """The largest share off the diagonal, among cells with more than one text if there are any."""
        mistakes = [(cell.count > 1, cell.share) for (true, given), cell in self.cells.items() if true != given]
        return max(mistakes, default=(False, 1.0))[1]

    @property
    def worst(self) -> tuple[int, int] | None:
        """The fullest cell off the diagonal or, if there is none, on it."""
        return max(self.cells, key=lambda pair: (pair[0] != pair[1], self.cells[pair].count), default=None)


def _most_mistaken(outcomes: Outcomes, cited: set[str]) -> np.ndarray:
    truth, chosen = outcomes.truth, outcomes.chosen
    hits = np.bincount(truth.kind.hits(truth.values, chosen.values)[1], minlength=len(truth.labels))
    mistakes = truth.counts() + chosen.counts() - 2 * hits
    occurring = np.flatnonzero(truth.counts() + chosen.counts())
    optional = [truth.labels[label] not in cited for label in occurring]
    return np.sort(occurring[np.lexsort((-mistakes[occurring], optional))[:MOST_LABELS]])


def _entries(outcomes: Outcomes, shown: np.ndarray) -> np.ndarray:
    """Three arrays: a row, and the places in `shown` of its true label and its answer.

    With several labels a text, a row enters for each hit, and for each pair of a label missed and one wrongly given.
    """
    truth, chosen = outcomes.truth.has(shown), outcomes.chosen.has(shown)
    rows, labels = np.nonzero(truth & chosen)
    found, missed, wrong = [np.stack([rows, labels, labels])], truth & ~chosen, chosen & ~truth
    for label in range(len(shown)):
        lacking = np.flatnonzero(missed[:, label])
        places, given = np.nonzero(wrong[lacking])
        found.append(np.stack([lacking[places], np.full(len(places), label), given]))
    return np.hstack(found)


def _order_by_confusion(counts: np.ndarray) -> list[int]:
    """An order that puts labels near those they are taken for: runs are joined, the most confused pair first."""
    mutual = np.triu(counts + counts.T, 1)
    runs = {label: [label] for label in range(len(counts))}
    pairs = np.argwhere(mutual)
    for one, other in pairs[np.argsort(-mutual[mutual > 0], kind="stable")].tolist():
        left, right = runs[one], runs[other]
        if left is not right:
            left = left[::-1] if 2 * left.index(one) < len(left) - 1 else left
            right = right[::-1] if 2 * right.index(other) > len(right) - 1 else right
            runs |= dict.fromkeys(joined := left + right, joined)
    return list(dict.fromkeys(label for run in sorted(runs.values(), key=len, reverse=True) for label in run))


def confusion_matrix(outcomes: Outcomes, cited: Iterable[str] = ()) -> ConfusionMatrix:
    """The `cited` labels are those that the page links to. They get a place before any other."""
    shown = _most_mistaken(outcomes, set(cited))
    rows, true, given = _entries(outcomes, shown)
    size, support = len(shown), outcomes.truth.counts()
    keys = true * size + given
    counts = np.bincount(keys, minlength=size * size).reshape(size, size)
    order = _order_by_confusion(counts) if size > _IN_OWN_ORDER else list(range(size))
    places = np.argsort(order).tolist()
    ranked = rows[np.lexsort((-outcomes.confidence[rows], keys))]
    starts = (np.cumsum(counts) - counts.ravel()).reshape(size, size)
    each = int(np.clip(_EXAMPLES // max(int(np.count_nonzero(counts)), 1), 1, _EXAMPLES_A_CELL))
    cells = {}
    for row, column in np.argwhere(counts).tolist():
        count, start = int(counts[row, column]), starts[row, column]
        examples = tuple(ranked[start : start + min(count, each)].tolist())
        cells[places[row], places[column]] = Cell(count, count / int(support[shown[row]]), examples)
    labels = tuple(outcomes.truth.labels[label] for label in shown[order])
    return ConfusionMatrix(labels, cells, int(np.count_nonzero(support + outcomes.chosen.counts())) - size)
