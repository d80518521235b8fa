"""The fitted parts of a model, and the path of texts through them: extractors, blocks, members and their blend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordprint.features.block import Extractor, Features, Transform
from wordprint.features.matrix import Matrix, side_by_side
from wordprint.learners.learner import Scorer
from wordprint.model.familiarity import ClosenessScale, familiarity_and_trust
from wordprint.text import cleaning


@dataclass(frozen=True, eq=False)
class FittedExtractor:
    """An extractor with the cleaning steps before it. Several blocks may share one."""

    clean: tuple[str, ...]
    extractor: Extractor
    closeness: ClosenessScale


@dataclass(frozen=True, eq=False)
class FittedBlock:
    """A block of the recipe: a transform of the output of one of `Ensemble.extractors`."""

    name: str
    extractor_index: int
    transform: Transform


@dataclass(frozen=True, eq=False)
class Member:
    """One learner, or several linear ones on the same features, added into one."""

    learners: tuple[str, ...]
    blocks: tuple[FittedBlock, ...]
    scorer: Scorer
    scale: float
    offsets: np.ndarray

    def matrix(self, features: list[Features]) -> Matrix:
        return side_by_side([block.transform.apply(features[block.extractor_index].matrix) for block in self.blocks])

    def scores(self, features: list[Features]) -> np.ndarray:
        return np.float32(self.scale) * self.scorer.scores(self.matrix(features)) + self.offsets


@dataclass(frozen=True, eq=False)
class Blend:
    """logits = sum of weights[m] * scores[m] + bias. In a vote, a member's scores are first turned into its ballot."""

    weights: np.ndarray
    bias: np.ndarray
    vote: bool = False
    multi_label: bool = False

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        total = np.zeros(scores[0].shape, np.float32) + self.bias
        for weight, member in zip(self.weights, scores, strict=True):
            total += weight * (_ballots(member, self.multi_label) if self.vote else member)
        return total


def _ballots(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    """1 for a member's answer, and a trace of its scores to break ties."""
    chosen = scores > 0 if multi_label else scores == scores.max(axis=1, keepdims=True)
    return chosen + np.float32(1e-4) * np.arctan(scores - (0 if multi_label else scores.max(axis=1, keepdims=True)))


class Assessment(NamedTuple):
    logits: np.ndarray
    """Texts by labels."""
    familiarity: np.ndarray
    trust: np.ndarray
    """How far each text's logits are to be believed, from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    extractors: tuple[FittedExtractor, ...]
    members: tuple[Member, ...]
    blend: Blend

    def features(self, texts: pa.Array) -> list[Features]:
        """The output of each extractor."""
        cleaned = {steps: cleaning.clean(texts, steps) for steps in {each.clean for each in self.extractors}}
        return [each.extractor.extract(cleaned[each.clean]) for each in self.extractors]

    def assess(self, texts: pa.Array) -> Assessment:
        """Score the texts, and judge how like the training texts they are."""
        features = self.features(texts)
        logits = self.blend.logits([member.scores(features) for member in self.members])
        return Assessment(logits, *familiarity_and_trust(features, [each.closeness for each in self.extractors]))
