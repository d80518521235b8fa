"""The model file and recipe files."""
