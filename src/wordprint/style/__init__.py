"""Stylometry. Each job has a package: attribution, verification, mapping and contrast. The modules here are shared."""
