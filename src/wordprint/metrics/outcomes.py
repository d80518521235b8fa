"""What happened to each row, and the scores that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.corpus.targets import Targets


@dataclass(frozen=True)
class LabelScore:
    support: int
    """Rows that have the label."""
    predicted: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    label: str
    predicted: str
    count: int


@dataclass(frozen=True)
class ConfusedPair:
    """Two labels that are taken for each other. The commoner mistake is to take `label` for `other`."""

    label: str
    other: str
    count: int
    reverse_count: int
    """Rows of `other` that were taken for `label`."""

    @property
    def total(self) -> int:
        return self.count + self.reverse_count


@dataclass(frozen=True, eq=False)
class Outcomes:
    truth: Targets
    chosen: Targets
    """The answers, over the same labels as `truth`."""
    confidence: np.ndarray
    loss: np.ndarray

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(self.truth.take(rows), self.chosen.take(rows), self.confidence[rows], self.loss[rows])

    @cached_property
    def _row_counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row, how many labels were rightly given, how many it has, and how many were given."""
        rows, _ = self.truth.kind.hits(self.truth.values, self.chosen.values)
        return np.bincount(rows, minlength=len(self)), self.truth.sizes(), self.chosen.sizes()

    @property
    def right(self) -> np.ndarray:
        """Whether each row got its label, or exactly its labels."""
        hits, true, given = self._row_counts
        return (hits == true) & (hits == given)

    @property
    def credit(self) -> np.ndarray:
        """The share of each row's answer that is right, which is what confidence estimates."""
        hits, _, given = self._row_counts
        return np.where(given, hits / np.maximum(given, 1), self.right)

    def f1_terms(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, twice its hits, and its true plus its chosen labels. Micro-F1 is the ratio of their sums."""
        hits, true, given = self._row_counts
        return 2.0 * hits, (true + given).astype(float)

    @property
    def row_scores(self) -> np.ndarray:
        """Each row's F1, for paired tests. With one label a text, 1 if it is right."""
        hits, sizes = self.f1_terms()
        return np.where(sizes, hits / np.maximum(sizes, 1), 1.0)

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def micro_f1(self) -> float:
        hits, sizes = self.f1_terms()
        return float(hits.sum() / max(sizes.sum(), 1))

    @property
    def macro_f1(self) -> float:
        """The mean over labels that occur or are predicted."""
        return float(np.mean([score.f1 for score in self.per_label().values()] or [0]))

    @property
    def log_loss(self) -> float | None:
        known = self.loss[~np.isnan(self.loss)]
        return float(known.mean()) if len(known) else None

    def per_label(self) -> dict[str, LabelScore]:
        truth, chosen = self.truth, self.chosen
        hits = np.bincount(truth.kind.hits(truth.values, chosen.values)[1], minlength=len(truth.labels))
        rows = zip(truth.labels, truth.counts().tolist(), chosen.counts().tolist(), hits.tolist(), strict=True)
        return {
            label: LabelScore(support, given, hit / max(given, 1), hit / max(support, 1), 2 * hit / (support + given))
            for label, support, given, hit in rows
            if support or given
        }

    def confusions(self, most: int | None = 10) -> tuple[Confusion, ...]:
        """The commonest mistakes. With several labels a text, a label missed where another was given in error."""
        labels = self.truth.labels
        pairs, counts = self.truth.kind.confusions(self.truth.values, self.chosen.values, len(labels))
        top = np.argsort(-counts, kind="stable")[:most]
        return tuple(
            Confusion(labels[pairs[at] // len(labels)], labels[pairs[at] % len(labels)], int(counts[at])) for at in top
        )

    def confused_pairs(self) -> tuple[ConfusedPair, ...]:
        """The ten pairs of labels with the most mistakes between them, counting both directions."""
        counts = {(each.label, each.predicted): each.count for each in self.confusions(None)}
        pairs: dict[frozenset[str], ConfusedPair] = {}
        for (label, other), count in counts.items():
            pairs.setdefault(
                frozenset((label, other)), ConfusedPair(label, other, count, counts.get((other, label), 0))
            )
        return tuple(sorted(pairs.values(), key=lambda pair: -pair.total)[:10])


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    labels = parts[0].truth.labels
    return Outcomes(
        Targets(labels, np.concatenate([part.truth.values for part in parts])),
        Targets(labels, np.concatenate([part.chosen.values for part in parts])),
        np.concatenate([part.confidence for part in parts]),
        np.concatenate([part.loss for part in parts]),
    )


def majority_score(truth: Targets, known: np.ndarray) -> float:
    """The accuracy of always giving the label that is commonest by the counts `known`.

    With several labels a text, the micro-F1 of always giving as many of the commonest as does best.
    """
    counts, order = truth.counts(), np.argsort(-known, kind="stable")[: 1 if truth.kind.exclusive else None]
    return float((2 * np.cumsum(counts[order]) / (counts.sum() + len(truth) * np.arange(1, len(order) + 1))).max())
