"""The fitted members as the model holds them: linear ones on the same features are added into one, and quantised."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from wordprint.features.matrix import Sparse
from wordprint.features.store import RowFeatures, View
from wordprint.learners.linear.quantised import Quantised
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.sparse_weights import added, scaled
from wordprint.training.calibration.blend import Calibration
from wordprint.training.members import FittedMember
from wordprint.training.task import Task
from wordprint.training.validation import Validation

_LARGEST_HALF = 60_000  # Half precision overflows at 65,504.
_SAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Part:
    """What becomes one member of the model."""

    learners: tuple[str, ...]
    member: FittedMember
    weight: float
    summed: bool = False
    """Whether it is a sum of linear members, whose scores are added to the logits as they are."""

    @property
    def can_be_quantised(self) -> bool:
        return self.summed and isinstance(self.member.features, View)

    @property
    def linear(self) -> Linear:
        assert isinstance(self.member.scorer, Linear)
        return self.member.scorer

    def with_scorer(self, scorer: Linear) -> "Part":
        return replace(self, member=replace(self.member, scorer=scorer))


def _sum(parts: list[Part]) -> Part:
    """A smaller file, and one product to predict."""

    def term(part: Part) -> Linear:
        scorer, factor = part.linear, np.float32(part.weight * part.member.calibration.scale)
        return Linear(scaled(scorer.table, np.full(scorer.weights.shape[0], factor)), factor * scorer.bias)

    total = reduce(lambda a, b: Linear(added(a.table, b.table), a.bias + b.bias), map(term, parts))
    offsets = np.sum([np.float32(part.weight) * part.member.calibration.offsets for part in parts], axis=0)
    member = FittedMember(parts[0].member.features, total, Calibration(1.0, offsets))
    return Part(tuple(part.learners[0] for part in parts), member, 1.0, summed=True)


def merged(validation: Validation, fitted: list[FittedMember]) -> list[Part]:
    """`fitted` has a fit of each member that the validation's blend uses."""
    shared: dict[tuple[RowFeatures, int], list[Part]] = {}
    rest = []
    for name, member, weight in zip(validation.used, fitted, validation.used_blend.weights.tolist(), strict=True):
        part = Part((name,), member, weight)
        if isinstance(member.scorer, Linear) and not validation.blend.vote:
            shared.setdefault((member.features, len(member.scorer.bias)), []).append(part)
        else:
            rest.append(part)
    return [*map(_sum, shared.values()), *rest]


def quantised(task: Task, part: Part, noise: float) -> Linear:
    """A part's scorer, with the step at which rounding moves a typical text's logits by about `noise`.

    A rounding error has a variance of step^2 / 12, and a text's errors add up by its squared length.
    """
    rows = np.unique(np.linspace(0, len(task) - 1, min(_SAMPLE_ROWS, len(task))).astype(int))
    weights, sample = part.linear.table, part.member.features.take(rows)
    if task.targets.kind.exclusive and isinstance(weights, np.ndarray) and weights.shape[1] > 1:
        # A softmax ignores what all labels share. Without it, a feature's weight is near 0 for the labels that lack it.
        middle = weights.shape[1] // 2
        weights = weights - np.partition(weights, middle, axis=1)[:, middle, None]
    values = sample.values if isinstance(sample, Sparse) else sample
    mean_length = float(np.square(values).sum(dtype=float)) / max(len(rows), 1) or 1.0
    return Linear(Quantised.of(weights, noise * (12 / mean_length) ** 0.5), part.linear.bias)


def as_saved(task: Task, parts: list[Part], noise: float | None) -> list[Part]:
    """With their weights quantised or, if there is no `noise`, in half precision."""

    def saved(part: Part) -> Part:
        if noise and part.can_be_quantised:
            return part.with_scorer(quantised(task, part, noise))
        if not part.summed or not isinstance(weights := part.linear.weights, np.ndarray):
            return part
        fits = max(weights.max(initial=0), -weights.min(initial=0)) < _LARGEST_HALF
        return part.with_scorer(Linear(weights.astype(np.float16) if fits else weights, part.linear.bias))

    return list(map(saved, parts))
