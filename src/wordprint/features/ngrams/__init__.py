"""N-grams of words or characters: counting, choosing and weighting them."""

from wordprint.features.ngrams.block import NgramBlock

__all__ = ["NgramBlock"]
