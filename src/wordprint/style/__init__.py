"""Authorship cases: distances, attribution, verification, maps and contrasts."""
