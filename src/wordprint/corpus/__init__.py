"""Every input as one table, and the ways to cut, split and write it."""
