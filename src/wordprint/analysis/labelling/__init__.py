"""Choosing the rows that are most worth labelling, and learning from the answers as they come."""
