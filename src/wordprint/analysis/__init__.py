"""Studying models and data: comparing recipes, auditing labels, and explaining answers."""
