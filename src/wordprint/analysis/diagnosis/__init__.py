"""Where a classifier goes wrong: its confusions, its surest mistakes, and whether more data would help."""
