"""The raw scores of a case: impostors, residual similarity and a grammar model."""
