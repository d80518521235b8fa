"""Reading every input as a Corpus, and writing tables. Nothing above this package knows about formats."""
