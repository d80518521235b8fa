"""Answering texts in languages that a model was not trained in, through its multilingual encoder.

To n-grams such a text is gibberish: their scores would be noise, and their doubt would overrule the encoder. So it is
answered by the encoder's members alone, and is as familiar as its embedding is. Real gibberish is in no language, and
stays unfamiliar.
"""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from wordprint.corpus.target_kinds import TargetKind
from wordprint.text.language import is_in

# No held-out row is in another language, so the logits of such a text are scaled down by this. Between the training
# files of Arabic, French and German tweets, the best factor ran from 0.2 to 0.7, with a median of 0.5.
_LOGIT_WEIGHT = 0.5


@dataclass(frozen=True)
class Transfer:
    member: int
    """The place, in `Ensemble.members`, of the member that reads the encoder's embedding."""
    languages: tuple[str, ...]
    """Those that the encoder knows, and that few or none of the training texts were in."""
    middle: tuple[int, ...] = ()
    """The places of the members that read the same encoder's middle layers."""
    bias: np.ndarray = field(default_factory=lambda: np.zeros(1, np.float32))
    """It is added to the mean of the members' logits."""

    @property
    def members(self) -> tuple[int, ...]:
        return self.member, *self.middle

    def weights(self, kind: TargetKind) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the bias of the blend of the `members`."""
        factor = np.float32(kind.tempering(_LOGIT_WEIGHT))
        return np.full(len(self.members), factor / len(self.members)), factor * self.bias

    def rows(self, texts: pa.Array, doubted: np.ndarray) -> np.ndarray:
        """The texts that are in one of these languages, among those that the n-grams doubt."""
        return np.array([at for at in np.flatnonzero(doubted) if is_in(texts[at].as_py(), self.languages)], int)
