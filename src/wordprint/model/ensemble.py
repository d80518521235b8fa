"""The fitted parts of a model, and the path of texts through them: extractors, blocks, members and their blend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordprint.corpus.target_kinds import TargetKind, target_kind
from wordprint.features.block import Extractor, Features, Transform
from wordprint.features.matrix import Matrix, side_by_side
from wordprint.learners.learner import Scorer
from wordprint.model.familiarity import ClosenessScale, familiarity_and_trust
from wordprint.model.transfer import Transfer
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

    @property
    def kind(self) -> TargetKind:
        return target_kind(self.multi_label)

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        total = np.zeros(scores[0].shape, np.float32) + self.bias
        for weight, member in zip(self.weights, scores, strict=True):
            total += weight * (self.kind.ballots(member) if self.vote else member)
        return total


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
    transfer: Transfer | None = None

    def features(self, texts: pa.Array) -> list[Features]:
        """The output of each extractor."""
        cleaned = {steps: cleaning.clean(texts, steps) for steps in {each.clean for each in self.extractors}}
        return [each.extractor.extract(cleaned[each.clean]) for each in self.extractors]

    def assess(self, texts: pa.Array, features: list[Features] | None = None) -> Assessment:
        """Score the texts, and judge how like the training texts they are. Their `features` may be known already."""
        features, scales = features or self.features(texts), [each.closeness for each in self.extractors]
        scores = [member.scores(features) for member in self.members]
        logits, (familiarity, trust) = self.blend.logits(scores), familiarity_and_trust(features, scales)
        if self.transfer and len(rows := self._in_other_languages(texts, features)):
            at = self.members[self.transfer.member].blocks[0].extractor_index
            logits[rows] = self._transfer_blend().logits([scores[place][rows] for place in self.transfer.members])
            familiarity[rows], trust[rows] = (it[rows] for it in familiarity_and_trust([features[at]], [scales[at]]))
        return Assessment(logits, familiarity, trust)

    def _transfer_blend(self) -> Blend:
        assert self.transfer
        weights, bias = self.transfer.weights(self.blend.kind)
        return replace(self.blend, weights=weights, bias=np.broadcast_to(bias, self.blend.bias.shape), vote=False)

    def _in_other_languages(self, texts: pa.Array, features: list[Features]) -> np.ndarray:
        assert self.transfer
        doubted = np.zeros(len(texts), bool)
        for found, scale in zip(features, (each.closeness for each in self.extractors), strict=True):
            if found.closeness is not None and scale.embedding_median is None:
                doubted |= found.closeness <= (scale.first_percentile + scale.median) / 2
        return self.transfer.rows(texts, doubted)

    def answering(self, pieces: pa.Array) -> "Ensemble":
        """The members that answer the pieces of one text, as a plain blend that can be explained."""
        if not self.transfer or 2 * len(self._in_other_languages(pieces, self.features(pieces))) <= len(pieces):
            return replace(self, transfer=None)
        return self.transferring()

    def transferring(self) -> "Ensemble":
        """The part that answers texts in other languages."""
        assert self.transfer
        members = [self.members[place] for place in self.transfer.members]
        alone = tuple(replace(each, blocks=(replace(each.blocks[0], extractor_index=0),)) for each in members)
        return Ensemble((self.extractors[members[0].blocks[0].extractor_index],), alone, self._transfer_blend())
