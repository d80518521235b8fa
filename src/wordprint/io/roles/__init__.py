"""Which columns are the text, label, id, group and time, and turning their cells into a Corpus."""
