"""Reading one of a case's several inputs, which share one set of reading options."""

from dataclasses import replace
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.io.load import check_suited
from wordprint.io.options import ReadOptions
from wordprint.io.paths import names_files
from wordprint.style.own_words import load_own_words


def load_input(data: Any, options: ReadOptions) -> Corpus:
    """A case may mix files with data in memory, and the encoding is for the files."""
    return load_own_words(data, options if names_files(data) else replace(options, encoding=None))


def check_encoding(options: ReadOptions, *inputs: Any) -> None:
    """Refuse an encoding if none of the inputs is a file."""
    if not any(map(names_files, inputs)):
        check_suited(inputs[0], ReadOptions(encoding=options.encoding))
