"""The text of one document, with a module for each format."""
