"""From the vectors of a text's tokens to one vector: sentence-transformers' pooling modes and Dense layers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordprint.features.encoders.centres import unit_length

PoolingMode = Literal["mean", "cls", "max", "last", "mean_sqrt_len_tokens", "weightedmean"]
Activation = Literal["identity", "tanh", "relu", "sigmoid", "gelu"]


def pool(states: np.ndarray, mode: PoolingMode, skipped: int = 0) -> np.ndarray:
    """One vector from an array of tokens by channels, whose first `skipped` tokens are left out."""
    kept = states[min(skipped, len(states) - 1) :]
    match mode:
        case "mean":
            return kept.mean(axis=0)
        case "cls":
            return kept[0]
        case "last":
            return kept[-1]
        case "max":
            return kept.max(axis=0)
        case "mean_sqrt_len_tokens":
            return kept.sum(axis=0) / len(kept) ** 0.5
        case "weightedmean":
            return np.average(kept, axis=0, weights=np.arange(1, len(states) + 1)[-len(kept) :])


@dataclass(frozen=True, eq=False)
class Dense:
    """A linear layer on the pooled vector."""

    weight: np.ndarray
    """Outputs by inputs."""
    bias: np.ndarray
    activation: Activation
    normalize_input: bool
    """Whether a Normalize module comes just before it."""

    def apply(self, vector: np.ndarray) -> np.ndarray:
        from scipy.special import expit, ndtr

        # Double precision hides the differences between BLAS's thread counts.
        x = self.weight @ (unit_length(vector) if self.normalize_input else vector).astype(np.float64) + self.bias
        match self.activation:
            case "identity":
                return x
            case "tanh":
                return np.tanh(x)
            case "relu":
                return np.maximum(x, 0)
            case "sigmoid":
                return expit(x)
            case "gelu":
                return x * ndtr(x)
