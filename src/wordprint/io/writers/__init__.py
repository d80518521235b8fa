"""Writing tables and corpora."""
