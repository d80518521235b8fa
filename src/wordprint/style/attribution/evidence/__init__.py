"""What supports an answer but has no part in it: the votes, the deciding words and the tree."""
