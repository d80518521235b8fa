"""Answering texts in languages that a model was not trained in, through its multilingual encoder.

To n-grams such a text is gibberish: their scores would be noise, and their doubt would overrule the encoder. So it is
answered by the encoder's member alone, and is as familiar as its embedding is. Real gibberish is in no language, and
stays unfamiliar.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.text.language import is_in

# No held-out row is in another language, so the logits of such a text are scaled down by this. Between the training
# files of Arabic, French and German tweets, the best factor ran from 0.2 to 0.7, with a median of 0.5.
LOGIT_WEIGHT = 0.5


@dataclass(frozen=True)
class Transfer:
    member: int
    """The place, in `Ensemble.members`, of the member that reads the encoder's embedding."""
    languages: tuple[str, ...]
    """Those that the encoder knows, and that few or none of the training texts were in."""

    def rows(self, texts: pa.Array, doubted: np.ndarray) -> np.ndarray:
        """The texts that are in one of these languages, among those that the n-grams doubt."""
        return np.array([at for at in np.flatnonzero(doubted) if is_in(texts[at].as_py(), self.languages)], int)
