"""The ways of scoring a text against each candidate: an ensemble of classifiers, or a plain distance."""
