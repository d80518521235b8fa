"""Authorship attribution: which of the known authors wrote each questioned text?"""

from wordprint.style.attribution.results import AttributedText, Attribution, ErrorRate
from wordprint.style.attribution.run import attribute, error_rate
from wordprint.style.attribution.settings import AttributionSettings

__all__ = ["AttributedText", "Attribution", "AttributionSettings", "ErrorRate", "attribute", "error_rate"]
