"""The raw scores of a case: impostors, residual similarity, a grammar model and the closeness in topic."""
