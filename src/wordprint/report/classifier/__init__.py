"""What the pages of a classifier show, worked out from its answers."""
