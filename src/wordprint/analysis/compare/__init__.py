"""Ranking recipes on the same rows, and telling which differences between them are real."""
