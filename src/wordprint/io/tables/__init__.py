"""One reader a format. Each gives columns of strings, and knows nothing of their roles."""
