"""From a corpus to a model: the task, its splits, out-of-fold scores, blending and the summary."""
