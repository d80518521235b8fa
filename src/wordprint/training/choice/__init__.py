"""Choosing a concrete recipe from the data, for `auto`, `best` and a codebook."""
