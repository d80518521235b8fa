"""Asking a person for labels: on a local page, or as a table of the rows to label next."""
