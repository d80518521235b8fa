"""Folders and archives of documents, and the formats that documents come in."""
