"""One file a learner: features and labels in, scores out."""
