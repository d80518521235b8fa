"""Maps of texts by style: distances, trees and projections."""

from wordprint.style.mapping.results import StyleMap
from wordprint.style.mapping.run import map_texts
from wordprint.style.mapping.settings import MapSettings

__all__ = ["MapSettings", "StyleMap", "map_texts"]
