"""Learners whose scores are a product of the features and a matrix of weights."""
