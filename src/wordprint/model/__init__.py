"""Recipes, the training pipeline, the trained model and its file."""
