"""Reading one of a case's several inputs, which share one set of reading options."""

from dataclasses import replace
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.io.inputs import names_files
from wordprint.io.options import ReadOptions
from wordprint.io.read import load


def load_input(data: Any, options: ReadOptions) -> Corpus:
    """A case may mix files with data in memory, and the encoding is for the files."""
    return load(data, options if names_files(data) else replace(options, encoding=None))
