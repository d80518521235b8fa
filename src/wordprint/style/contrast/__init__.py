"""The words that one group of texts prefers and avoids beside another."""

from wordprint.style.contrast.run import Contrast, LabelContrast, Marker, contrast
from wordprint.style.contrast.segments import ConcordanceLine

__all__ = ["ConcordanceLine", "Contrast", "LabelContrast", "Marker", "contrast"]
