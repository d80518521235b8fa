"""Fitting the parts of a model that turn its members' scores into probabilities and answers."""
