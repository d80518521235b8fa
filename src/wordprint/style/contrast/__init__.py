"""The words that one group of texts prefers and avoids beside another."""

from wordprint.style.contrast.results import ConcordanceLine, Contrast, LabelContrast, Marker
from wordprint.style.contrast.run import ContrastSettings, contrast

__all__ = ["ConcordanceLine", "Contrast", "ContrastSettings", "LabelContrast", "Marker", "contrast"]
