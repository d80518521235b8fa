"""Reading one of a case's several inputs, which share one set of reading options."""

from dataclasses import replace
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.io.load import load_corpus
from wordprint.io.options import ReadOptions
from wordprint.io.paths import names_files


def load_input(data: Any, options: ReadOptions) -> Corpus:
    """A case may mix files with data in memory, and the encoding is for the files."""
    return load_corpus(data, options if names_files(data) else replace(options, encoding=None))
