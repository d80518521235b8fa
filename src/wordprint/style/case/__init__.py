"""The record of a case, and repeating a case from it."""
