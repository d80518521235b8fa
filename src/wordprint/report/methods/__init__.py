"""The paragraphs that say, in the manner of a paper, how a result was made."""
