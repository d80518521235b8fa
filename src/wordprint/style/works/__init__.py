"""Finding the texts that belong to one work, by their words or by their names."""
