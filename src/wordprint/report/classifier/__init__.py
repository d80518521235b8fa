"""The values and charts that the pages of a classifier show."""
