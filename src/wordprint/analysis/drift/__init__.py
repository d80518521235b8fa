"""Comparing new texts, which need no labels, with what a model was trained on."""
