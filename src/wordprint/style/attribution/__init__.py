"""Authorship attribution: which of the known authors wrote each questioned text?"""

from wordprint.style.attribution.results import AttributedText, Attribution, ErrorRate
from wordprint.style.attribution.run import AttributionSettings, attribute, error_rate

__all__ = ["AttributedText", "Attribution", "AttributionSettings", "ErrorRate", "attribute", "error_rate"]
