"""The fitted parts of a model, and the path of texts through them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.features.block import Extractor, Features, Transform
from wordprint.features.matrix import Matrix, side_by_side
from wordprint.learners.learner import Scorer
from wordprint.model import familiarity
from wordprint.model.blend import Blend
from wordprint.text import cleaning


@dataclass(frozen=True, eq=False)
class Reader:
    clean: tuple[str, ...]
    extractor: Extractor
    familiar: familiarity.Level


@dataclass(frozen=True, eq=False)
class Feed:
    block: str
    reader: int
    transform: Transform


@dataclass(frozen=True, eq=False)
class Member:
    """One learner, or several linear ones on the same features, added into one."""

    learners: tuple[str, ...]
    feeds: tuple[Feed, ...]
    scorer: Scorer
    scale: float
    offsets: np.ndarray

    def matrix(self, features: list[Features]) -> Matrix:
        return side_by_side([feed.transform.apply(features[feed.reader].matrix) for feed in self.feeds])

    def scores(self, features: list[Features]) -> np.ndarray:
        return np.float32(self.scale) * self.scorer.scores(self.matrix(features)) + self.offsets


@dataclass(frozen=True, eq=False)
class Ensemble:
    readers: tuple[Reader, ...]
    members: tuple[Member, ...]
    blend: Blend

    def features(self, texts: pa.Array) -> list[Features]:
        """One for each reader."""
        cleaned = {steps: cleaning.clean(texts, steps) for steps in {reader.clean for reader in self.readers}}
        return [reader.extractor.extract(cleaned[reader.clean]) for reader in self.readers]

    def logits(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Texts by labels, and how far each row is to be trusted."""
        logits, _, trust = self.assess(texts)
        return logits, trust

    def assess(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The logits of texts by labels, each text's familiarity, and the trust in its logits."""
        features = self.features(texts)
        logits = self.blend.logits([member.scores(features) for member in self.members])
        return logits, *familiarity.assess(features, [reader.familiar for reader in self.readers])
