"""Distillation: a recipe answers the unlabelled rows, and a model of n-grams learns from its answers."""
