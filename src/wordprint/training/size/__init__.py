"""Making the model small: merging linear members, quantising their weights, and meeting a limit on the file."""
