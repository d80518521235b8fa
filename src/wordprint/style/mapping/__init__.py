"""Maps of texts by style: distances, trees and projections."""

from wordprint.style.mapping.run import StyleMap, map_texts

__all__ = ["StyleMap", "map_texts"]
