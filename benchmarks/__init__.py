"""Accuracy, speed and memory on public data, beside peers in the same run. `make bench DATA=folder` runs them all."""
