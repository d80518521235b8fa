"""Normalising, cleaning, tokens and hashing."""
