"""Maps of texts by style: distances, trees and projections."""

from wordprint.style.mapping.results import StyleMap
from wordprint.style.mapping.run import MapSettings, map_texts

__all__ = ["MapSettings", "StyleMap", "map_texts"]
