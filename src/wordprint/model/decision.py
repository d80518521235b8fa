"""From probabilities to an answer and its confidence."""

from dataclasses import dataclass

import numpy as np

from wordprint.corpus.target_kinds import TargetKind, target_kind


@dataclass(frozen=True, eq=False)
class Decision:
    """With one label a text, the answer is the highest probability / threshold. With several, all that reach theirs."""

    thresholds: np.ndarray
    multi_label: bool = False
    never_empty: bool = True
    """With several labels a text, give the nearest miss if none reaches its threshold."""

    @property
    def kind(self) -> TargetKind:
        return target_kind(self.multi_label)

    def choose(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of `Targets`, and the confidence: the mean probability of the labels given."""
        return self.kind.decide(probabilities, self.thresholds, self.never_empty)
